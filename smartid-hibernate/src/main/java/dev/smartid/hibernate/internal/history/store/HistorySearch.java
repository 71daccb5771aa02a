package dev.smartid.hibernate.internal.history.store;

import static dev.smartid.hibernate.internal.db.Sql.text;
import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.SmartType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The queries of the history table that look across entities. */
public final class HistorySearch {

  /** Of the order by time, the indexes have the time and the block. */
  private static final int INDEXED_COLUMNS = 2;

  private final HistoryTable table;

  /**
   * Where an entity's versions begin: at its creation, after the delete of one that had its key, or
   * at the oldest that a prune has left.
   *
   * @param change that of the creation. Empty if SQL has inserted the row, which counts as having
   *     happened just after the delete.
   * @param followsKept whether the version before it is kept, which is then another entity's
   */
  public record Start(
      String tenant, long number, String change, Instant at, boolean followsKept, Kind kind) {
    /** What is known of the entity. */
    public enum Kind {
      /** It has the oldest version, and no other is known to have had its key. */
      FIRST,
      /** It has taken the key of another. */
      LATER,
      /** The last version is a delete, so it exists only if SQL has inserted a row since. */
      POSSIBLE
    }

    /** The place of any version among the starts. */
    public static Start of(StoredVersion stored) {
      EntityVersion version = stored.version();
      return new Start(
          stored.tenant(), version.number(), version.change(), version.at(), false, Kind.FIRST);
    }
  }

  HistorySearch(HistoryTable table) {
    this.table = table;
  }

  /** One page of the versions that pass a filter, by time. */
  public List<StoredVersion> matching(VersionFilter filter, Paging paging) {
    String columns =
        filter.readsState()
            ? HistoryTable.COLUMNS
            : HistoryTable.COLUMNS.replace("h.state", "'' as state");
    List<String> order = List.of(table.byTime());
    if (filter.namesEntities()) {
      return table.read(
          filter
              .addTo(table.selectByKey(columns))
              .add(table.database().limits().page(paging, order)));
    }
    Sql select = filter.addTo(table.select(columns));
    List<StoredVersion> page = new ArrayList<>();
    table.searchByTime(
        table
            .database()
            .pageByIndex(
                select, filter.fixedColumns(), filter.hasCursor(), order, INDEXED_COLUMNS, paging),
        row -> page.add(table.read(row)));
    return page;
  }

  /** How many versions there are in one of several periods, and the time of the oldest. */
  public record Count(int period, long versions, Instant oldest) {}

  /**
   * Counts the versions that pass a filter, in consecutive periods. It leaves out those with none.
   *
   * @param bounds the start of each period, and the end of the last
   */
  public List<Count> count(VersionFilter filter, List<Instant> bounds) {
    int periods = bounds.size() - 1;
    Sql times =
        filter.from(bounds.get(0)).until(bounds.get(periods)).addTo(table.select("changed_at"));
    Sql sql =
        new Sql("select period_number, count(*), min(changed_at) from (select changed_at, ")
            .add(periodAmong(bounds, 0, periods))
            .add(" as period_number from (")
            .add(times)
            .add(") t) p group by period_number");
    List<Count> counts = new ArrayList<>();
    table.searchByTime(
        sql,
        row ->
            counts.add(
                new Count(row.getInt(1), row.getLong(2), table.database().readTime(row, 3))));
    return counts;
  }

  /** A binary search for the period of a version's time, as that runs for each row. */
  private Sql periodAmong(List<Instant> bounds, int from, int until) {
    int middle = (from + until) / 2;
    return middle == from
        ? new Sql(String.valueOf(from))
        : new Sql("")
            .add("case when changed_at < ? then ", table.time(bounds.get(middle)))
            .add(periodAmong(bounds, from, middle))
            .add(" else ")
            .add(periodAmong(bounds, middle, until))
            .add(" end");
  }

  /** Hands over each entity with a version that passes a filter. The work must not run SQL. */
  public void forEachEntity(VersionFilter filter, Consumer<SmartId> work) {
    table.query(
        filter.addTo(table.select("distinct entity_id")),
        row -> work.accept(SmartId.parse(row.getString(1))));
  }

  /** Whether a transaction has a version that is no baseline. */
  public boolean hasOwnVersions(TransactionInfo transaction) {
    VersionFilter own =
        new VersionFilter(table.database()).inTransactions(List.of(transaction)).withoutBaselines();
    return !matching(own.withoutState(), Paging.newest(1)).isEmpty();
  }

  /** Those of some ids that have versions under more than one tenant. */
  public List<SmartId> withSeveralTenants(Collection<SmartId> ids) {
    List<SmartId> found = new ArrayList<>();
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      table.query(
          table
              .selectByKey("entity_id")
              .add(" and ")
              .in("entity_id", chunk, Sql::id)
              .add(" group by entity_id having min(tenant) <> max(tenant)"),
          row -> found.add(SmartId.parse(row.getString(1))));
    }
    return found;
  }

  /** The versions under one id, by number. */
  public List<StoredVersion> of(SmartId id, @Nullable StoredVersion after, Paging paging) {
    Sql sql = table.select().add(" and entity_id = ?", Sql.id(id));
    List<String> order = List.of("version_number", "tenant");
    return table.read(
        following(sql, after, paging, order).add(table.database().limits().page(paging, order)));
  }

  public Map<SmartId, List<Start>> startsOf(List<SmartId> ids) {
    Map<SmartId, List<Start>> starts = new HashMap<>();
    String columns =
        "entity_id, tenant, version_number, change_number, changed_at, action, min(version_number) over (partition by entity_id, tenant) oldest, lead(action) over (partition by entity_id, tenant order by version_number) next_action";
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      table.query(
          new Sql("select * from (")
              .add(table.select(columns))
              .add(" and ")
              .in("entity_id", chunk, Sql::id)
              .add(
                  ") v where action in (?, ?, ?) or (version_number = oldest and oldest > 1)",
                  VersionAction.CREATED.parameter(),
                  VersionAction.REPLACED.parameter(),
                  VersionAction.DELETED.parameter()),
          row ->
              addStarts(
                  row,
                  starts.computeIfAbsent(
                      SmartId.parse(row.getString(1)), id -> new ArrayList<>())));
    }
    return starts;
  }

  private void addStarts(ResultSet row, List<Start> starts) throws SQLException {
    String tenant = row.getString(2);
    long number = row.getLong(3);
    Instant at = table.database().readTime(row, 5);
    VersionAction action = VersionAction.of(row.getInt(6));
    boolean followsKept = number > row.getLong(7);
    boolean begins = action == VersionAction.CREATED || action == VersionAction.REPLACED;
    if (begins || !followsKept) {
      String change = new TransactionInfo(at, row.getLong(4), null, null).change();
      starts.add(
          new Start(
              tenant,
              number,
              change,
              at,
              followsKept,
              begins && number > 1 ? Start.Kind.LATER : Start.Kind.FIRST));
    }
    int next = row.getInt(8);
    if (action == VersionAction.DELETED && (next == 0 || next == VersionAction.FOUND.code())) {
      starts.add(
          new Start(
              tenant,
              number + 1,
              "",
              at.plus(1, ChronoUnit.MICROS),
              true,
              next == 0 ? Start.Kind.POSSIBLE : Start.Kind.LATER));
    }
  }

  static Sql containsAny(String column, Collection<String> fragments) {
    Sql sql = new Sql("1 = 0");
    fragments.forEach(
        fragment ->
            sql.add(" or " + column + " like ? escape '!'", text("%" + literally(fragment) + "%")));
    return sql;
  }

  /** Hands over each entity of a type that has a version. */
  public void forEachEntity(SmartType type, Consumer<SmartId> work) {
    forEachEntity(new VersionFilter(table.database()).ofTypes(List.of(type.name())), work);
  }

  /** Every type that has a version. */
  public Set<String> types() {
    Set<String> types = new TreeSet<>();
    table.query(table.select("distinct entity_type"), row -> types.add(row.getString(1)));
    return types;
  }

  /** Restricts a select to what comes after a version in an order, if there is such a version. */
  private Sql following(Sql sql, @Nullable StoredVersion last, Paging paging, List<String> order) {
    if (last == null) {
      return sql;
    }
    Map<String, Sql.Parameter> values =
        Map.ofEntries(
            Map.entry("tenant", text(last.tenant())),
            Map.entry("version_number", Sql.value(last.number())));
    List<Sql.Parameter> position =
        order.stream().map(column -> requireNonNull(values.get(column))).toList();
    return sql.add(" and ").add(table.database().after(paging.newestFirst(), order, position));
  }

  /** Escapes text for a {@code like} pattern. */
  static String literally(String text) {
    return text.replaceAll("[!%_]", "!$0");
  }
}
