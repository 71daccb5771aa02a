package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.spi.CascadeStyle;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * An attribute that leads to a smart entity, seen as pairs of keys in one table.
 *
 * @param ownerType null if the owner is a plain entity
 * @param ownerColumn null if the owner is a plain entity with a composite key
 */
public record Association(
    AttributeMapping attribute,
    Kind kind,
    EntityPersister owner,
    @Nullable SmartType ownerType,
    @Nullable SqlColumn ownerColumn,
    SmartType target,
    SqlColumn targetColumn) {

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

  /** The attribute as users know it, such as {@code Order.lines}. */
  public String name() {
    return owner.getMappedClass().getSimpleName() + "." + attribute.getAttributeName();
  }

  /** Whether removing the owner removes the target. */
  public boolean cascadesRemove() {
    CascadeStyle style = attribute.getAttributeMetadata().getCascadeStyle();
    return style.hasOrphanDelete() || style.doCascade(CascadingActions.REMOVE);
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

  /** The owner's column, where start-up has made sure that there is one. */
  public SqlColumn requireOwnerColumn() {
    return requireNonNull(ownerColumn);
  }

  /** The keys of the owners, trashed or not, that lead to any of these targets. */
  public Set<Object> ownersOf(
      SharedSessionContractImplementor session,
      SqlFlavor flavor,
      java.util.Collection<Object> targetKeys,
      RowLock lock) {
    SqlColumn column = requireOwnerColumn();
    String hint = kind == Kind.JOIN_COLUMN && lock != RowLock.NONE ? flavor.primaryKeyHint() : "";
    Set<Object> owners = new LinkedHashSet<>();
    for (List<Object> chunk : Sql.chunks(targetKeys)) {
      Sql sql =
          new Sql("select " + column.name() + " from " + column.table() + hint + " where ")
              .in(targetColumn.name(), chunk, targetColumn::parameter)
              .add(flavor.clause(lock));
      Jdbc.query(session, sql, row -> owners.add(column.read(row, 1, session)));
    }
    owners.remove(null);
    return owners;
  }

  /** Counts the live targets of one owner, under the collection's own SQL restriction. */
  public int countLive(
      SharedSessionContractImplementor session, Object ownerKey, @Nullable String restriction) {
    SqlColumn column = requireOwnerColumn();
    Sql sql =
        new Sql("select count(*) from " + column.table() + " l where " + column.name() + " = ?")
            .add(
                restriction == null ? "" : " and (" + restriction + ")", column.parameter(ownerKey))
            .add(
                " and exists (select 1 from "
                    + target.table()
                    + " t where t."
                    + target.key().name()
                    + " = l."
                    + targetColumn.name())
            .add(" and t." + HiddenColumns.MARK + " = 0)");
    int[] count = new int[1];
    Jdbc.query(session, sql, row -> count[0] = row.getInt(1));
    return count[0];
  }

  /** The targets of one owner, each with whether its row is trashed. */
  public Map<RowRef, Boolean> targetsOf(SharedSessionContractImplementor session, Object ownerKey) {
    SqlColumn column = requireOwnerColumn();
    Sql sql =
        new Sql("select t." + target.key().name() + ", t." + HiddenColumns.MARK)
            .add(" from " + column.table() + " l join " + target.table() + " t")
            .add(" on t." + target.key().name() + " = l." + targetColumn.name())
            .add(" where l." + column.name() + " = ?", column.parameter(ownerKey));
    Map<RowRef, Boolean> targets = new LinkedHashMap<>();
    Jdbc.query(
        session,
        sql,
        row ->
            targets.put(
                target.row(requireNonNull(target.key().read(row, 1, session))),
                row.getLong(2) != 0));
    return targets;
  }
}
