package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Cluster;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Locks made of rows in the history table. Each is deleted as soon as it is inserted, which keeps
 * its lock and shows to nobody.
 */
public final class Placeholders {
  public static final String HISTORY_TABLE = "smartid_history";

  /** The columns of the history table that take no null. */
  public static final String COLUMNS =
      " (entity_id, tenant, version_number, entity_type, change_number, changed_at, block_number, action, state)";

  private static final int KEY_SIZE = 3;
  private static final int MOST_AT_ONCE = 5_000;

  private Placeholders() {}

  /**
   * Takes the key of a row's version 1, and returns whether it was free. It waits for a transaction
   * that is taking it.
   */
  public static boolean claimFirstVersion(
      SharedSessionContractImplementor session, Database database, RowRef row) {
    String tenant =
        row.type().tenant() == null
            ? Tenants.SHARED
            : session.getTenantIdentifierValue().toString();
    List<Sql.Parameter> values = values(database, row, tenant, 1);
    boolean free = database.insertAbsent(session, table(session) + COLUMNS, row.toString(), values);
    if (free) {
      delete(session, List.of(values));
    }
    return free;
  }

  /**
   * Takes a lock under a name until the commit, and waits for whoever holds it. A transaction must
   * take each name only once.
   */
  public static void takeTurn(
      SharedSessionContractImplementor session, Database database, SmartType type, String key) {
    List<Sql.Parameter> values = values(database, key, type.name(), Tenants.SHARED, -1);
    if (database.insertAbsent(session, table(session) + COLUMNS, key, values)) {
      delete(session, List.of(values));
    }
  }

  /**
   * The numbers of the last versions of some locked rows, where a snapshot may lack the newest. It
   * tries to take the following numbers, which unlike a locking search locks no gap on InnoDB.
   *
   * @param known for some hundreds of rows at most, the number of the last version that is known
   */
  public static Map<RowRef, Long> lastVersionNumbers(
      SharedSessionContractImplementor session,
      Database database,
      String tenant,
      Map<RowRef, Long> known) {
    Map<RowRef, Long> last = new LinkedHashMap<>(known);
    Map<String, RowRef> open = new LinkedHashMap<>();
    known.keySet().forEach(row -> open.put(row.toString(), row));
    for (int width = 1;
        !open.isEmpty();
        width = Math.min(16 * width, MOST_AT_ONCE / Math.max(1, open.size()))) {
      List<List<Sql.Parameter>> tried = new ArrayList<>();
      for (RowRef row : open.values()) {
        for (int step = 1; step <= width; step++) {
          tried.add(values(database, row, tenant, requireNonNull(last.get(row)) + step));
        }
      }
      if (database.insertAllAbsent(session, table(session) + COLUMNS, tried) == tried.size()) {
        delete(session, tried);
        break;
      }
      Map<String, Long> firstFree = new HashMap<>();
      List<List<Sql.Parameter>> taken = new ArrayList<>();
      Sql own =
          new Sql(
              "select entity_id, version_number from "
                  + table(session)
                  + " where action = 0 and (");
      String or = "";
      for (RowRef row : open.values()) {
        own.add(
            or + "entity_id = ? and tenant = ? and version_number > ?",
            Sql.id(row.id()),
            Sql.text(tenant),
            Sql.value(last.get(row)));
        or = " or ";
      }
      Jdbc.lookUp(
          session,
          own.add(")"),
          result -> {
            firstFree.merge(result.getString(1), result.getLong(2), Math::min);
            taken.add(
                values(
                    database,
                    requireNonNull(open.get(result.getString(1))),
                    tenant,
                    result.getLong(2)));
          });
      delete(session, taken);
      long passed = width;
      open.forEach(
          (id, row) ->
              last.compute(
                  row,
                  (same, number) ->
                      firstFree.containsKey(id)
                          ? firstFree.get(id) - 1
                          : requireNonNull(number) + passed));
      open.keySet().removeAll(firstFree.keySet());
    }
    return last;
  }

  /**
   * The ids in some ranges that have versions, including those newer than the snapshot. It takes a
   * locking read, and a placeholder at each end of a range keeps InnoDB's gap locks inside it.
   */
  static Set<SmartId> idsIn(
      SharedSessionContractImplementor session, Database database, List<IdRange> ranges) {
    List<List<Sql.Parameter>> ends =
        ranges.stream()
            .flatMap(range -> Stream.of(range.after(), range.before()))
            .filter(end -> end.length() <= SmartId.MAX_LENGTH)
            .map(end -> values(database, end, "", Tenants.SHARED, 0))
            .toList();
    if (!ends.isEmpty()) {
      database.insertAllAbsent(session, table(session) + COLUMNS, ends);
    }
    Sql select = new Sql("select entity_id from " + table(session) + database.primaryKeyHint());
    String keyword = " where ";
    for (IdRange range : ranges) {
      select.add(
          keyword + "entity_id > ? and entity_id < ?",
          Sql.text(range.after()),
          Sql.text(range.before()));
      keyword = " or ";
    }
    Set<SmartId> ids = new LinkedHashSet<>();
    Jdbc.query(
        session,
        select.add(database.clause(RowLock.CURRENT)),
        row -> ids.add(SmartId.parse(row.getString(1))));
    delete(session, ends);
    return ids;
  }

  /**
   * Makes the locks on some rows count on every node of a Galera cluster, which compares only the
   * keys that transactions write. Of two that lock a row on different nodes, one then fails.
   */
  static void spreadLocks(
      SharedSessionContractImplementor session, Database database, List<RowState> locked) {
    Optional<Cluster> cluster = locked.isEmpty() ? Optional.empty() : database.cluster(session);
    if (cluster.isEmpty()) {
      return;
    }
    List<List<Sql.Parameter>> rows =
        locked.stream().map(state -> values(database, state.row(), Tenants.SHARED, 0)).toList();
    cluster.get().insertLocks(session, table(session) + COLUMNS, "action", rows);
    delete(session, rows);
  }

  private static void delete(
      SharedSessionContractImplementor session, List<List<Sql.Parameter>> rows) {
    Jdbc.batch(
        session,
        "delete from "
            + table(session)
            + " where entity_id = ? and tenant = ? and version_number = ?",
        rows.stream().map(row -> row.subList(0, KEY_SIZE)).toList());
  }

  private static List<Sql.Parameter> values(
      Database database, RowRef row, String tenant, long number) {
    return values(database, row.toString(), row.type().name(), tenant, number);
  }

  private static List<Sql.Parameter> values(
      Database database, String id, String type, String tenant, long number) {
    return Stream.of(id, tenant, number, type, 0, database.timeValue(Instant.EPOCH), 0, 0, "")
        .map(Sql::value)
        .toList();
  }

  private static String table(SharedSessionContractImplementor session) {
    return MappedTables.ownName(session.getFactory(), HISTORY_TABLE);
  }
}
