package dev.smartid.hibernate.internal.history.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.IdRange;
import dev.smartid.hibernate.internal.model.SmartType;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** What maintenance reads from, and does to, the committed versions of every tenant. */
public final class HistoryMaintenance {
  private final SharedSessionContractImplementor session;
  private final HistoryServices services;
  private final HistoryTable table;

  /**
   * The versions of one entity, which have no gap.
   *
   * @param firstYoung the lowest number among those after the time that was asked about, or 0
   * @param lastOld the highest number among the others, or 0
   * @param latest the time of the newest
   */
  public record Span(
      SmartId id,
      String tenant,
      long first,
      long last,
      long firstYoung,
      long lastOld,
      Instant latest) {
    public long size() {
      return last - first + 1;
    }
  }

  /** Consecutive versions of one entity, both ends included. */
  public record Cut(Span span, long from, long to) {
    public long size() {
      return to - from + 1;
    }
  }

  public HistoryMaintenance(HistoryServices services, SharedSessionContractImplementor session) {
    this.services = services;
    this.session = session;
    this.table = services.table(session, (String) null);
  }

  /** See {@link HistoryTable#lockDeletes}. */
  public void lockDeletes(List<SmartId> ids) {
    table.lockDeletes(ids);
  }

  /**
   * The id of the version that comes a number of versions after those of an id. With no upper
   * bound, PostgreSQL walks the index even before it has statistics.
   */
  public Optional<String> idAfter(String id, int versions) {
    List<String> found = new ArrayList<>();
    table.query(
        table
            .select("entity_id")
            .add(" and entity_id > ? order by entity_id", Sql.text(id))
            .add(table.database().limits().slice(versions, 1)),
        row -> found.add(row.getString(1)));
    return found.stream().findFirst();
  }

  /** The entities after one id and up to another, with their versions divided at a time. */
  public List<Span> spans(String after, String upTo, Instant time) {
    return spans(
        new Sql("").add("entity_id > ? and entity_id <= ?", Sql.text(after), Sql.text(upTo)), time);
  }

  /** Those of the entities that have versions. */
  public List<Span> spans(Collection<SmartId> ids) {
    return Sql.chunks(ids).stream()
        .flatMap(
            chunk -> spans(new Sql("").in("entity_id", chunk, Sql::id), Instant.EPOCH).stream())
        .toList();
  }

  /** The ids in some ranges that have versions, with or without a row. */
  public List<SmartId> idsIn(List<IdRange> ranges) {
    List<SmartId> ids = new ArrayList<>();
    for (List<IdRange> chunk : Sql.chunks(ranges)) {
      Sql union = new Sql("");
      String joiner = "";
      for (IdRange range : chunk) {
        union
            .add(joiner + "select distinct entity_id from " + table.name())
            .add(
                " where entity_id > ? and entity_id < ?",
                Sql.text(range.after()),
                Sql.text(range.before()));
        joiner = " union all ";
      }
      table.query(union, row -> ids.add(SmartId.parse(row.getString(1))));
    }
    return ids;
  }

  private List<Span> spans(Sql condition, Instant time) {
    Sql sql =
        new Sql("select entity_id, tenant, min(version_number), max(version_number),")
            .add(" min(case when changed_at > ? then version_number end),", table.time(time))
            .add(" max(case when changed_at <= ? then version_number end),", table.time(time))
            .add(" max(changed_at) from " + table.name() + " where ")
            .add(condition)
            .add(" group by entity_id, tenant order by entity_id, tenant");
    List<Span> spans = new ArrayList<>();
    table.query(
        sql,
        row ->
            spans.add(
                new Span(
                    SmartId.parse(row.getString(1)),
                    row.getString(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getLong(6),
                    table.database().readTime(row, 7))));
    return spans;
  }

  /** Whether any version of a type has a large field. */
  public boolean hasLargeFields(SmartType type) {
    return services.parts(session).hasAny(type.name());
  }

  /** Some versions with their large fields. See {@link PartsReader#whole}. */
  public List<StoredVersion> whole(List<StoredVersion> stored) {
    return new PartsReader(services, session).whole(stored);
  }

  /** The versions of the entities between two ids, without those of either. */
  public List<StoredVersion> between(String after, String before) {
    return table.read(
        table
            .select()
            .add(" and entity_id > ? and entity_id < ?", Sql.text(after), Sql.text(before)));
  }

  public List<StoredVersion> read(Cut cut, RowLock lock) {
    return table.read(
        table
            .select()
            .add(
                " and entity_id = ? and tenant = ? and version_number between ? and ?"
                    + table.database().clause(lock))
            .bind(parameters(cut)));
  }

  /**
   * Hands over the versions of some types that are dated from a time on, a page at a time. The
   * version before each entity's first comes too, as a long transaction may have committed it late.
   */
  public void forEachSince(Instant time, Set<String> types, Consumer<StoredVersion> work) {
    Map<SmartId, List<Long>> numbers = new HashMap<>();
    table.query(
        table
            .select("entity_id, version_number, entity_type")
            .add(" and changed_at >= ?", table.time(time)),
        row -> {
          // In SQL, this test would lure the planner from the index on the time.
          if (types.contains(row.getString(3))) {
            numbers
                .computeIfAbsent(SmartId.parse(row.getString(1)), id -> new ArrayList<>())
                .add(row.getLong(2));
          }
        });
    numbers.values().forEach(own -> own.add(Collections.min(own) - 1));
    while (!numbers.isEmpty()) {
      for (List<SmartId> chunk : Sql.chunks(numbers.keySet())) {
        Map<SmartId, Long> page = new HashMap<>();
        for (SmartId id : chunk) {
          List<Long> open = requireNonNull(numbers.get(id));
          page.put(id, open.remove(open.size() - 1));
        }
        PartsReader.batches(table.byNumber(page, RowLock.NONE).values())
            .forEach(batch -> whole(batch).forEach(work));
      }
      numbers.values().removeIf(List::isEmpty);
    }
  }

  /**
   * Deletes old versions, and returns how many there still were. An entity that has been erased and
   * created anew since its span was read has later versions, and loses nothing.
   */
  public long prune(List<Cut> cuts) {
    List<SmartId> ids = cuts.stream().map(cut -> cut.span.id).distinct().toList();
    long highest = cuts.stream().mapToLong(Cut::to).max().orElse(0);
    AttributeTable attributes = new AttributeTable(services, session);
    Set<Instant> attributed = attributes.timesOf(ids, highest);
    int[] counts =
        table
            .database()
            .deleteRanges(
                session,
                table.name(),
                "entity_id = ? and tenant = ? and version_number between ? and ?",
                "select 1 from "
                    + table.name()
                    + " k where k.entity_id = ? and k.tenant = ? and k.version_number = ? and k.changed_at <= ?",
                cuts.stream().map(this::rangeOf).toList());
    deleteUnusedParts(ids, highest + 1);
    attributes.deleteUnused(attributed);
    return IntStream.range(0, counts.length)
        .mapToLong(i -> counts[i] == Statement.SUCCESS_NO_INFO ? cuts.get(i).size() : counts[i])
        .sum();
  }

  /**
   * Deletes the large fields that some entities had only before their oldest version.
   *
   * @param oldest a number that none of those versions exceeds
   */
  public void deleteUnusedParts(List<SmartId> ids, long oldest) {
    new PartsWriter(services, session).deleteUnused(ids, oldest);
  }

  private Database.Range rangeOf(Cut cut) {
    List<Sql.Parameter> parameters = new ArrayList<>(parameters(cut));
    Collections.addAll(
        parameters,
        Sql.id(cut.span.id),
        Sql.text(cut.span.tenant),
        Sql.value(cut.span.last),
        table.time(cut.span.latest));
    return new Database.Range(parameters, cut.size());
  }

  /** Whether the first version of a cut is still there, and is not that of a newer entity. */
  public boolean remains(Cut cut) {
    return LongStream.of(cut.from, cut.span.last)
        .allMatch(
            number ->
                table
                    .version(cut.span.id, number)
                    .filter(stored -> !stored.transaction().at().isAfter(cut.span.latest))
                    .isPresent());
  }

  /**
   * Deletes every version of entities whose rows the transaction has locked: one tenant's, or with
   * null those of all.
   */
  public void delete(Collection<SmartId> ids, @Nullable String tenant) {
    AttributeTable attributes = new AttributeTable(services, session);
    Set<Instant> attributed = attributes.timesOf(ids, Long.MAX_VALUE);
    Jdbc.batch(
        session,
        "delete from "
            + table.name()
            + " where entity_id = ?"
            + (tenant == null ? "" : " and tenant = ?"),
        ids.stream()
            .sorted()
            .map(id -> tenant == null ? List.of(Sql.id(id)) : List.of(Sql.id(id), Sql.text(tenant)))
            .toList());
    services.parts(session).deleteAll(ids, tenant);
    attributes.deleteUnused(attributed);
  }

  /**
   * Gives whole versions another document, unless they have changed since they were read, and
   * counts them.
   */
  public int rewrite(Map<StoredVersion, String> states) {
    return new VersionRewriter(services, session, this).rewrite(states);
  }

  private static List<Sql.Parameter> parameters(Cut cut) {
    return List.of(
        Sql.id(cut.span.id), Sql.text(cut.span.tenant), Sql.value(cut.from), Sql.value(cut.to));
  }

  /** Those of some versions that are their entity's last, and so equal a row. */
  public Set<StoredVersion> currentAmong(List<StoredVersion> versions) {
    Set<List<Object>> last =
        spans(versions.stream().map(StoredVersion::id).collect(toSet())).stream()
            .map(span -> List.<Object>of(span.id, span.tenant, span.last))
            .collect(toSet());
    return versions.stream()
        .filter(stored -> stored.action() != VersionAction.DELETED)
        .filter(
            stored -> last.contains(List.<Object>of(stored.id(), stored.tenant(), stored.number())))
        .collect(toSet());
  }

  /**
   * Gives a trashed entity's new version the time, actor and reason of the one before, which are
   * those of its delete. A baseline has no author, and stays as it is.
   */
  public void dateAsPredecessor(SmartId id, long number) {
    StoredVersion before = table.version(id, number - 1).orElseThrow();
    TransactionInfo transaction =
        TransactionInfo.at(
            before.version().at(), before.version().actor(), before.version().reason());
    Jdbc.update(
        session,
        new Sql("update " + table.name())
            .add(
                " set changed_at = ?, change_number = ?, actor = ?, reason = ?",
                table.time(transaction.at()),
                Sql.value(transaction.number()),
                Sql.text(transaction.actor()),
                Sql.text(transaction.reason()))
            .add(
                " where entity_id = ? and tenant = ? and version_number = ? and action <> ?",
                Sql.id(id),
                Sql.text(before.tenant()),
                Sql.value(number),
                VersionAction.FOUND.parameter()));
    services.journal(session).feed().redated(transaction);
  }
}
