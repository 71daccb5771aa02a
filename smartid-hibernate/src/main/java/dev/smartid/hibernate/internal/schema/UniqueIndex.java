package dev.smartid.hibernate.internal.schema;

import static dev.smartid.hibernate.internal.db.SqlColumn.bareNames;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.hibernate.boot.model.naming.NamingHelper;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * A unique constraint that the database has on the values of a smart entity.
 *
 * @param owner the entity's key in the constraint's table
 * @param columns the constraint's columns but for the mark, as the catalog spells them
 */
public record UniqueIndex(
    String indexName, String constraintName, KeyColumns owner, List<String> columns, Reach reach) {
  /** What the constraint means for a trashed row. */
  public enum Reach {
    /** It includes the mark, so the row frees its values. */
    LIVE_ROWS,
    /** It predates the library, and must be replaced before the row frees them. */
    OUTDATED,
    /**
     * The row never frees them: they are a primary or derived key or the target of a foreign key,
     * the type has no trash, the table has no mark, or a replacement would lose the constraint's
     * options.
     */
    ALL_ROWS
  }

  /**
   * Reads the constraints of all tables that hold a type's data. Those that contain the entity's
   * key do not matter.
   */
  public static List<UniqueIndex> read(
      SmartModel model, SharedSessionContractImplementor session, SmartType type) {
    List<UniqueIndex> keys = new ArrayList<>();
    for (KeyColumns owner : EntityTables.holdingDataOf(type.persister())) {
      Catalog catalog = new Catalog(model, session);
      for (Catalog.Index index : catalog.indexes(owner.table())) {
        List<String> columns =
            index.columns().stream()
                .filter(column -> !HiddenColumns.MARK.equalsIgnoreCase(column))
                .toList();
        if (index.unique()
            && !columns.isEmpty()
            && !bareNames(columns).containsAll(bareNames(owner.names()))) {
          keys.add(
              new UniqueIndex(
                  index.name(),
                  catalog.constraintOf(index),
                  owner,
                  columns,
                  columns.size() < index.columns().size()
                      ? Reach.LIVE_ROWS
                      : !type.declaration().hasTrash()
                              || mustStay(model, catalog, owner.table(), index)
                              || bareNames(columns).equals(bareNames(type.derivedKeyColumn()))
                          ? Reach.ALL_ROWS
                          : Reach.OUTDATED));
        }
      }
    }
    return keys;
  }

  private static boolean mustStay(
      SmartModel model, Catalog catalog, String table, Catalog.Index index) {
    Set<String> columns = bareNames(index.columns());
    return index.hasOptions()
        || !model.tables().hasMark(table)
        || model.tables().referencedColumnsOf(table).stream()
            .anyMatch(referenced -> bareNames(referenced).equals(columns))
        || catalog.identifiesRows(table, columns);
  }

  /** The columns, as {@link SqlColumn#bare} has them. */
  public Set<String> bareColumns() {
    return bareNames(columns);
  }

  public List<String> quotedColumns(Dialect dialect) {
    return columns.stream().map(dialect::toQuotedIdentifier).toList();
  }

  /**
   * The statements that replace an outdated constraint. The new one may be among the others
   * already.
   */
  public List<String> replacement(SmartModel model, List<UniqueIndex> others) {
    return model.database().replacing(drop(model), successor(model, others));
  }

  List<String> successor(SmartModel model, List<UniqueIndex> others) {
    Dialect dialect = model.factory().getJdbcServices().getDialect();
    List<String> ddl = new ArrayList<>();
    if (others.stream()
        .noneMatch(
            other ->
                other.reach == Reach.LIVE_ROWS
                    && other.owner.equals(owner)
                    && other.bareColumns().equals(bareColumns()))) {
      List<String> widened = new ArrayList<>(quotedColumns(dialect));
      widened.add(HiddenColumns.MARK);
      ddl.add(
          model
              .database()
              .ddl()
              .addUnique(owner.table(), nameFor(owner.table(), columns), widened));
    }
    return ddl;
  }

  List<String> drop(SmartModel model) {
    return model
        .database()
        .ddl()
        .dropUnique(
            owner.table(), Catalog.schemaPrefix(model, owner.table()), indexName, constraintName);
  }

  /** The name of a constraint that the library defines. */
  public static String nameFor(String table, Collection<String> columns) {
    String name = SqlColumn.bare(table.substring(table.lastIndexOf('.') + 1));
    return "smartid_uk_"
        + NamingHelper.INSTANCE.hashedName(name + " " + String.join(" ", bareNames(columns)));
  }

  /** The name of the constraint on a table's {@code @IdempotencyKey}. */
  public static String nameForDerived(String table) {
    return nameFor(table, List.of("@derived"));
  }
}
