package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.boot.model.naming.NamingHelper;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Finds the links of entities in the database, by the indexed columns that repeat their ends. */
public final class LinkEnds {
  private LinkEnds() {}

  /** The name of the index that the library defines on an end's column of a table. */
  public static String indexName(String table, ComposedIdPart end) {
    String name = SqlColumn.bare(table.substring(table.lastIndexOf('.') + 1));
    return end.column() + "_" + NamingHelper.INSTANCE.hashedName(name);
  }

  /** The links, of every type and tenant, live or trashed, that have one of some rows at an end. */
  public static List<RowState> at(
      SmartModel model,
      SharedSessionContractImplementor session,
      ComposedIdPart end,
      Collection<RowRef> rows,
      RowLock lock) {
    List<RowState> found = new ArrayList<>();
    model.linkTypes().forEach(link -> found.addAll(at(model, session, link, end, rows, lock)));
    return found;
  }

  /** The same for one type of link. It runs no statement if none of the rows can be at that end. */
  public static List<RowState> at(
      SmartModel model,
      SharedSessionContractImplementor session,
      SmartType link,
      ComposedIdPart end,
      Collection<RowRef> rows,
      RowLock lock) {
    List<RowRef> possible =
        rows.stream().filter(row -> link.declaration().takes(end, row.type().name())).toList();
    Function<RowLock, List<RowState>> search =
        searchLock -> search(model, session, link, end, possible, searchLock);
    return end == ComposedIdPart.PARENT
        ? ComposedRows.links(model, session, link, possible, lock, search)
        : search.apply(lock);
  }

  /**
   * Hands over the live links, of every type and tenant, that lead to one of some rows, as they are
   * read. The work must not run SQL.
   */
  public static void forEachLiveTo(
      SmartModel model,
      SharedSessionContractImplementor session,
      Collection<RowRef> rows,
      RowLock lock,
      Consumer<RowRef> work) {
    for (SmartType link : model.linkTypes()) {
      KeyColumns key = link.key();
      for (Sql condition : conditions(model, link, ComposedIdPart.TARGET, rows, lock)) {
        Jdbc.query(
            session,
            new Sql("select " + key.list("") + " from " + key.table())
                .add(condition)
                .add(" and " + HiddenColumns.MARK + " = 0" + model.database().clause(lock)),
            row -> work.accept(link.row(requireNonNull(key.read(row, 1, session)))));
      }
    }
  }

  private static List<RowState> search(
      SmartModel model,
      SharedSessionContractImplementor session,
      SmartType link,
      ComposedIdPart end,
      List<RowRef> rows,
      RowLock lock) {
    List<RowState> found = new ArrayList<>();
    for (Sql condition : conditions(model, link, end, rows, lock)) {
      found.addAll(
          RowState.where(session, link, link.key(), condition.add(model.database().clause(lock))));
    }
    return found;
  }

  /** What follows the table in each select of the links that have one of some rows at an end. */
  private static List<Sql> conditions(
      SmartModel model, SmartType link, ComposedIdPart end, Collection<RowRef> rows, RowLock lock) {
    List<String> values =
        rows.stream()
            .filter(row -> link.declaration().takes(end, row.type().name()))
            .map(row -> end.columnValue(row.id()))
            .toList();
    String hint =
        lock == RowLock.NONE
            ? ""
            : model.database().namedIndexHint(indexName(link.key().table(), end));
    return Sql.chunks(values).stream()
        .map(chunk -> new Sql(hint + " where ").in(end.column(), chunk, Sql::value))
        .toList();
  }
}
