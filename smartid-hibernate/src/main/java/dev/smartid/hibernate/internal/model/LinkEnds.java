package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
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

  private static List<RowState> search(
      SmartModel model,
      SharedSessionContractImplementor session,
      SmartType link,
      ComposedIdPart end,
      List<RowRef> rows,
      RowLock lock) {
    List<String> values = rows.stream().map(row -> end.columnValue(row.id())).toList();
    String table = link.key().table();
    String hint =
        lock == RowLock.NONE ? "" : model.database().namedIndexHint(indexName(table, end));
    List<RowState> found = new ArrayList<>();
    for (List<String> chunk : Sql.chunks(values)) {
      Sql where = new Sql(hint + " where ").in(end.column(), chunk, Sql::value);
      found.addAll(
          RowState.where(session, link, link.key(), where.add(model.database().clause(lock))));
    }
    return found;
  }
}
