package dev.smartid.hibernate.internal.db.postgresql;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.ListedVersionQueries;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.List;
import java.util.Map;

/**
 * Selects versions by one lookup for each id. PostgreSQL answers a list of values for the first
 * column of an index by scanning the table, until it has statistics, which a first big load lacks.
 * These selects take no lock, as the lock on an entity's row protects its versions.
 */
final class LateralVersionQueries extends ListedVersionQueries {
  LateralVersionQueries(Database database) {
    super(database);
  }

  @Override
  public Sql byNumber(Source history, List<Map.Entry<SmartId, Long>> numbers, RowLock lock) {
    return numbers.size() == 1
        ? super.byNumber(history, numbers, lock)
        : lateral(history, numbers, " and version_number = w.n limit 1");
  }

  /** The offset keeps the planner from turning the lookups into a join. */
  @Override
  public Sql fromNumber(Source history, Map<SmartId, Long> numbers, RowLock lock) {
    return lateral(history, List.copyOf(numbers.entrySet()), " and version_number >= w.n offset 0");
  }

  @Override
  public Sql latest(Source history, List<SmartId> ids, RowLock lock) {
    return lateral(
        history,
        ids.stream().map(id -> Map.entry(id, 0L)).toList(),
        " order by version_number desc limit 1");
  }

  /** In the condition, {@code w.n} is the id's number. */
  private static Sql lateral(
      Source history, List<Map.Entry<SmartId, Long>> numbers, String condition) {
    return new Sql("select v.* from unnest(")
        .add(
            "cast(? as varchar array), cast(? as bigint array)) w (id, n)",
            Sql.value(
                numbers.stream().map(each -> each.getKey().toString()).toArray(String[]::new)),
            Sql.value(numbers.stream().map(Map.Entry::getValue).toArray(Long[]::new)))
        .add(" cross join lateral (")
        .add(history.select(history.columns(), ""))
        .add(" and entity_id = w.id" + condition + ") v");
  }
}
