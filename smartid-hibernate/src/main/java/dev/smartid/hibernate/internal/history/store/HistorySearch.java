package dev.smartid.hibernate.internal.history.store;

import static dev.smartid.hibernate.internal.db.Sql.text;
import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.SmartType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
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
   * A version with which an entity begins: its creation, or the oldest that a prune has left.
   *
   * @param followsKept whether the version before it is kept, which is then another entity's
   */
  public record Start(String tenant, long number, String change, Instant at, boolean followsKept) {
    /** The place of any version among the starts. */
    public static Start of(StoredVersion stored) {
      EntityVersion version = stored.version();
      return new Start(stored.tenant(), version.number(), version.change(), version.at(), false);
    }
  }

  HistorySearch(HistoryTable table) {
    this.table = table;
  }

  public List<StoredVersion> matching(
      VersionQuery query, @Nullable StoredVersion after, Paging paging) {
    List<String> fixed =
        query.actor() != null
            ? List.of("actor")
            : query.type() != null ? List.of("entity_type") : List.of();
    List<String> order = List.of(table.byTime());
    Sql select = following(where(query), after, paging, order);
    return table.read(table.database().pageByIndex(select, fixed, order, INDEXED_COLUMNS, paging));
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
        "entity_id, tenant, version_number, change_number, changed_at, action, min(version_number) over (partition by entity_id, tenant) oldest";
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      table.query(
          new Sql("select * from (")
              .add(table.select(columns))
              .add(" and ")
              .in("entity_id", chunk, Sql::id)
              .add(
                  ") v where action in (?, ?) or (version_number = oldest and oldest > 1)",
                  VersionAction.CREATED.parameter(),
                  VersionAction.REPLACED.parameter()),
          row ->
              starts
                  .computeIfAbsent(SmartId.parse(row.getString(1)), id -> new ArrayList<>())
                  .add(
                      new Start(
                          row.getString(2),
                          row.getLong(3),
                          new TransactionInfo(
                                  table.database().readTime(row, 5), row.getLong(4), null, null)
                              .change(),
                          table.database().readTime(row, 5),
                          row.getLong(3) > row.getLong(7))));
    }
    return starts;
  }

  private Sql where(VersionQuery query) {
    Sql sql = table.select();
    if (query.type() != null) {
      sql.add(" and entity_type = ?", text(query.type()));
    }
    if (query.actor() != null) {
      sql.add(" and actor = ?", text(query.actor()));
    }
    if (query.change() != null) {
      TransactionInfo.parse(query.change())
          .ifPresentOrElse(
              change ->
                  sql.add(
                      " and changed_at = ? and change_number = ?",
                      table.time(change.at()),
                      Sql.value(change.number())),
              () -> sql.add(" and 1 = 0"));
    }
    if (query.from() != null) {
      sql.add(
          " and changed_at " + (isWhole(query.from()) ? ">=" : ">") + " ?",
          table.time(query.from()));
    }
    if (query.until() != null) {
      sql.add(
          " and changed_at " + (isWhole(query.until()) ? "<" : "<=") + " ?",
          table.time(query.until()));
    }
    return sql;
  }

  /**
   * The entities of a type with a version, not later than a time, whose document contains one of
   * some texts. A large field counts whichever version has it.
   */
  public Set<SmartId> mentioning(
      SmartType type, List<String> fragments, Instant time, PartsTable parts) {
    Sql sql =
        table
            .select("distinct entity_id")
            .add(" and entity_type = ? and changed_at <= ?", text(type.name()), table.time(time));
    // A text may lie across two pieces, so whatever has a second piece is found too.
    return ids(
        sql.add(" and (")
            .add(containsAny("state", fragments))
            .add(" or entity_id in (")
            .add(parts.idsOf(type.name()))
            .add(" and (piece > 0 or ")
            .add(containsAny("content", fragments))
            .add(")))"));
  }

  private static Sql containsAny(String column, List<String> fragments) {
    Sql sql = new Sql("1 = 0");
    fragments.forEach(
        fragment ->
            sql.add(" or " + column + " like ? escape '!'", text("%" + literally(fragment) + "%")));
    return sql;
  }

  /** The entities whose state at a time has been pruned, if they existed then. */
  public Set<SmartId> prunedAt(SmartType type, Instant time) {
    return ids(
        table
            .select("entity_id")
            .add(" and entity_type = ? group by entity_id", text(type.name()))
            .add(" having min(version_number) > 1 and min(changed_at) > ?", table.time(time)));
  }

  private Set<SmartId> ids(Sql sql) {
    Set<SmartId> ids = new TreeSet<>();
    table.query(sql, row -> ids.add(SmartId.parse(row.getString(1))));
    return ids;
  }

  /** Hands over each entity of a type that has a version. */
  public void forEachEntity(SmartType type, Consumer<SmartId> work) {
    table.query(
        table.select("distinct entity_id").add(" and entity_type = ?", text(type.name())),
        row -> work.accept(SmartId.parse(row.getString(1))));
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
            Map.entry("changed_at", table.time(last.transaction().at())),
            Map.entry("block_number", Sql.value(last.block())),
            Map.entry("entity_id", Sql.id(last.id())),
            Map.entry("tenant", text(last.tenant())),
            Map.entry("version_number", Sql.value(last.number())));
    List<Sql.Parameter> position =
        order.stream().map(column -> requireNonNull(values.get(column))).toList();
    return sql.add(" and ").add(table.database().after(paging.newestFirst(), order, position));
  }

  private static boolean isWhole(Instant time) {
    return time.equals(time.truncatedTo(ChronoUnit.MICROS));
  }

  /** Escapes text for a {@code like} pattern. */
  private static String literally(String text) {
    return text.replaceAll("[!%_]", "!$0");
  }
}
