package dev.smartid.hibernate.internal.db;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.SmartId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Selects versions by lists of ids, in standard SQL. */
public class ListedVersionQueries implements VersionQueries {
  private final Database database;

  public ListedVersionQueries(Database database) {
    this.database = database;
  }

  @Override
  public Sql byNumber(Source history, List<Map.Entry<SmartId, Long>> numbers, RowLock lock) {
    return compared(history, numbers, " = ?", lock);
  }

  @Override
  public Sql fromNumber(Source history, Map<SmartId, Long> numbers, RowLock lock) {
    return compared(history, numbers.entrySet(), " >= ?", lock);
  }

  private Sql compared(
      Source history,
      Collection<Map.Entry<SmartId, Long>> numbers,
      String comparison,
      RowLock lock) {
    Map<Long, List<SmartId>> groups =
        numbers.stream()
            .collect(
                groupingBy(Map.Entry::getValue, Collectors.mapping(Map.Entry::getKey, toList())));
    boolean several = groups.size() > 1;
    Sql sql = new Sql("");
    String union = "";
    for (Map.Entry<Long, List<SmartId>> group : groups.entrySet()) {
      String number = group.getValue().size() > 1 ? besideList("version_number") : "version_number";
      sql.add(union + (several ? "(" : "")) // so that each select has its own lock
          .add(history.select(history.columns(), database.primaryKeyHint()))
          .add(" and ")
          .in("entity_id", group.getValue(), Sql::id)
          .add(" and " + number + comparison, Sql.value(group.getKey()))
          .add(database.clause(lock) + (several ? ")" : ""));
      union = " union all ";
    }
    return sql;
  }

  @Override
  public Sql latest(Source history, List<SmartId> ids, RowLock lock) {
    return new Sql("select " + history.columns() + " from (")
        .add(history.select("entity_id, tenant, max(version_number) n", ""))
        .add(" and ")
        .in("entity_id", ids, Sql::id)
        .add(
            " group by entity_id, tenant) m"
                + orderedJoin()
                + history.table()
                + " h"
                + database.primaryKeyHint())
        .add(" on h.entity_id = m.entity_id and h.tenant = m.tenant and h.version_number = m.n")
        .add(database.clause(lock));
  }

  /** A number column, for a condition beside a list of values for the first column of its index. */
  protected String besideList(String column) {
    return column;
  }

  /** A join that reads its left table first. */
  protected String orderedJoin() {
    return " left join ";
  }
}
