package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.CascadeStyle;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * An attribute that leads to a smart entity, seen as pairs of keys.
 *
 * @param ownerType null if the owner is a plain entity
 * @param source the table, or union of tables, that has the pairs
 */
public record Association(
    AttributeMapping attribute,
    Kind kind,
    EntityPersister owner,
    @Nullable SmartType ownerType,
    SmartType target,
    String source,
    End ownerEnd,
    End targetEnd) {

  /** Where the pairs are. */
  public enum Kind {
    /** In the owner's row, or in a row of its element collection. */
    TO_ONE,
    /** In the target's row, for the inverse side of a one-to-one. */
    INVERSE_ONE,
    /** In the target's row, for a one-to-many. */
    JOIN_COLUMN,
    /** In a table of their own. */
    JOIN_TABLE
  }

  /**
   * One side of the pairs.
   *
   * @param columns where a pair names the entity
   * @param referenced the entity's unique columns that those hold, if they do not hold its key
   */
  public record End(EntityPersister entity, KeyColumns columns, @Nullable KeyColumns referenced) {
    /** Where {@link #join} makes the entity's key available. */
    public KeyColumns key() {
      return referenced == null ? columns : EntityTables.keyIn(entity, referenced.table());
    }

    String alias(String own) {
      return referenced == null ? "l" : own;
    }

    String join(String alias) {
      return referenced == null
          ? ""
          : " join "
              + EntityTables.sourceOf(entity, referenced.table())
              + " "
              + alias
              + " on "
              + referenced.joins(alias, columns, "l");
    }
  }

  /** One pair. */
  public record Pair(Object ownerKey, RowRef target) {}

  /** The attribute as users know it, such as {@code Order.lines}. */
  public String name() {
    return owner.getMappedClass().getSimpleName() + "." + attribute.getAttributeName();
  }

  /** Whether removing the owner removes the target. */
  public boolean cascadesRemove() {
    return cascadesRemove(attribute);
  }

  /** The same, for any attribute. */
  public static boolean cascadesRemove(AttributeMapping attribute) {
    CascadeStyle style = attribute.getAttributeMetadata().getCascadeStyle();
    return style.hasOrphanDelete() || style.doCascade(CascadingActions.REMOVE);
  }

  /** Whether taking the target out of the attribute removes it. */
  public boolean removesOrphans() {
    return attribute.getAttributeMetadata().getCascadeStyle().hasOrphanDelete();
  }

  /** Whether a foreign key would have kept the target from being deleted. */
  public boolean pinsTarget() {
    return kind == Kind.TO_ONE || (kind == Kind.JOIN_TABLE && !isInverseCollection());
  }

  /** Whether a trashed target drops out of the attribute. */
  public boolean hidesTrashed() {
    return kind != Kind.TO_ONE;
  }

  public boolean isInverseCollection() {
    return attribute instanceof PluralAttributeMapping plural
        && plural.getCollectionDescriptor().isInverse();
  }

  /** Whether some columns are those in which the pairs name the owner. */
  public boolean namesOwnerIn(KeyColumns columns) {
    return (kind != Kind.JOIN_TABLE && EntityTables.isTablePerClass(target.persister()))
        ? columns.hasNamesOf(ownerEnd.columns)
        : columns.isSameAs(ownerEnd.columns);
  }

  /** The keys of the owners, trashed or not, that lead to any of these targets. */
  public Set<Object> ownersOf(
      SharedSessionContractImplementor session,
      Database database,
      Collection<Object> targetKeys,
      RowLock lock) {
    String hint = kind == Kind.JOIN_COLUMN && lock != RowLock.NONE ? database.primaryKeyHint() : "";
    KeyColumns key = ownerEnd.key();
    Set<Object> owners = new LinkedHashSet<>();
    for (List<Object> chunk : Sql.chunks(targetKeys)) {
      Sql sql =
          new Sql("select " + key.list(ownerEnd.alias("o")) + from(hint) + " where ")
              .add(targetEnd.key().in(targetEnd.alias("t"), chunk))
              .add(database.clause(lock));
      Jdbc.query(
          session,
          sql,
          row -> Optional.ofNullable(key.read(row, 1, session)).ifPresent(owners::add));
    }
    return owners;
  }

  /** The targets of one owner, each with whether its row is trashed. */
  public Map<RowRef, Boolean> targetsOf(SharedSessionContractImplementor session, Object ownerKey) {
    Sql sql =
        new Sql(
                "select m."
                    + HiddenColumns.MARK
                    + ", "
                    + target.key().list("m")
                    + from("")
                    + joinMarks(target, targetEnd, "t")
                    + " where ")
            .add(ownerEnd.key().in(ownerEnd.alias("o"), List.of(ownerKey)));
    Map<RowRef, Boolean> targets = new LinkedHashMap<>();
    Jdbc.query(
        session,
        sql,
        row ->
            targets.put(
                target.row(requireNonNull(target.key().read(row, 2, session))),
                row.getLong(1) != 0));
    return targets;
  }

  /**
   * Counts the live targets of one owner.
   *
   * @param value what the pairs name the owner by
   * @param restriction the collection's own SQL, whose columns have no alias
   */
  public int countLive(
      SharedSessionContractImplementor session, Object value, @Nullable String restriction) {
    Sql sql =
        new Sql("select count(*) from " + source + " l where ")
            .add(ownerEnd.columns.in("l", List.of(value)))
            .add(restriction == null ? "" : " and (" + restriction + ")")
            .add(
                " and exists (select 1 from "
                    + target.source()
                    + " m where "
                    + target.key().joins("m", targetEnd.columns, "l"))
            .add(" and m." + HiddenColumns.MARK + " = 0)");
    int[] count = new int[1];
    Jdbc.query(session, sql, row -> count[0] = row.getInt(1));
    return count[0];
  }

  /**
   * Some of the pairs in which a live owner leads to one of these targets, as a write would meet
   * them.
   */
  public List<Pair> livePairs(
      SharedSessionContractImplementor session,
      Database database,
      List<Object> targetKeys,
      int limit) {
    KeyColumns ownerKey = ownerEnd.key();
    KeyColumns targetKey = targetEnd.key();
    Sql sql =
        new Sql(
                "select "
                    + ownerKey.list(ownerEnd.alias("o"))
                    + ", "
                    + targetKey.list(targetEnd.alias("t")))
            .add(
                from(
                    source.equals(targetEnd.columns.table())
                        ? database.indexHint(session, targetEnd.columns)
                        : ""))
            .add(
                ownerType == null
                    ? ""
                    : joinMarks(ownerType, ownerEnd, "o") + " and m." + HiddenColumns.MARK + " = 0")
            .add(" where ")
            .add(targetKey.in(targetEnd.alias("t"), targetKeys))
            .add(database.limits().first(limit) + database.clause(RowLock.CURRENT));
    List<Pair> pairs = new ArrayList<>();
    Jdbc.query(
        session,
        sql,
        row ->
            pairs.add(
                new Pair(
                    requireNonNull(ownerKey.read(row, 1, session)),
                    target.row(
                        requireNonNull(targetKey.read(row, 1 + ownerKey.size(), session))))));
    return pairs;
  }

  /** An owner, for a message. */
  public String describeOwner(Object ownerKey) {
    return ownerType == null
        ? "the " + owner.getMappedClass().getSimpleName() + " " + ownerKey
        : ownerType.row(ownerKey).toString();
  }

  private String from(String hint) {
    return " from " + source + " l" + hint + ownerEnd.join("o") + targetEnd.join("t");
  }

  private static String joinMarks(SmartType type, End end, String alias) {
    return " join " + type.source() + " m on " + type.key().joins("m", end.key(), end.alias(alias));
  }
}
