package dev.smartid.hibernate.internal.history.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Finds the entities in the queue, for one piece of work. */
public final class QueueReader {
  private static final System.Logger LOG = System.getLogger(QueueReader.class.getName());

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final Capture capture;
  private final RowLock lock;
  private final CaptureQueue queue;
  private final TableRows tables;

  /** The entries that were decoded last, which are often asked for again at once. */
  private Map<Long, TableRow> decoded = Map.of();

  /**
   * The texts under which the last entries that it was given are queued. A search finds those, even
   * if a column's type gives its keys another text than the mapping expects.
   */
  private Map<RowRef, Set<String>> knownTexts = Map.of();

  private RowReader.@Nullable Row overwritten;

  /** Takes the lock to read with, which decides whether InnoDB shows more than the snapshot. */
  public QueueReader(
      HistoryServices history, SharedSessionContractImplementor session, RowLock lock) {
    this.history = history;
    this.session = session;
    this.capture = history.capture();
    this.lock = lock;
    this.queue = new CaptureQueue(capture, session, lock);
    this.tables = new TableRows(history, session);
  }

  /** Has it take an entity as it was before an update of the library's, which no trigger sees. */
  public QueueReader before(RowReader.@Nullable Row updated) {
    overwritten = updated;
    return this;
  }

  /** The same reader with another lock. */
  public QueueReader with(RowLock other) {
    return new QueueReader(history, session, other).before(overwritten);
  }

  public CaptureQueue queue() {
    return queue;
  }

  /** The entities of some entries. This deletes the entries that name none. */
  public List<RowRef> entitiesOf(List<Entry> entries) {
    List<RowRef> entities = identify(entries);
    List<Entry> useless =
        entries.stream().filter(entry -> !decoded.containsKey(entry.id())).toList();
    useless.stream()
        .filter(entry -> !entry.own())
        .map(Entry::source)
        .distinct()
        .forEach(
            source ->
                LOG.log(
                    System.Logger.Level.WARNING,
                    "The triggers %s_* have queued rows that belong to no entity of today's mapping, and get no versions. Check SmartMaintenance.missingDdl() and verify()."
                        .formatted(source)));
    queue.delete(useless.stream().map(Entry::id).toList());
    return entities;
  }

  /** The entities of some entries. */
  List<RowRef> identify(List<Entry> entries) {
    decode(entries);
    knownTexts = new LinkedHashMap<>();
    for (Entry entry : entries) {
      TableRow row = decoded.get(entry.id());
      if (row != null) {
        knownTexts.computeIfAbsent(row.entity(), absent -> new HashSet<>()).add(entry.keyText());
      }
    }
    return List.copyOf(knownTexts.keySet());
  }

  /** Whether it also sees what InnoDB's snapshot lacks. */
  public boolean readsPastSnapshot() {
    return lock != RowLock.NONE;
  }

  /** Those of some entities that have entries. */
  public List<QueuedEntity> find(Collection<RowRef> rows) {
    Map<Long, Entry> entries = new LinkedHashMap<>();
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              if (capture.types().contains(type)) {
                for (List<Object> chunk : Sql.chunks(keys)) {
                  queue
                      .of(type, chunk, knownTextsOf(type, chunk))
                      .forEach(entry -> entries.put(entry.id(), entry));
                }
              }
            });
    decode(entries.values());
    Set<RowRef> wanted = new HashSet<>(rows);
    Map<RowRef, List<QueuedEntity.Write>> writes = new LinkedHashMap<>();
    for (Entry entry : entries.values()) {
      TableRow row = decoded.get(entry.id());
      if (row != null && wanted.contains(row.entity())) {
        writes
            .computeIfAbsent(row.entity(), absent -> new ArrayList<>())
            .add(new QueuedEntity.Write(entry, row));
      }
    }
    List<QueuedEntity> found = new ArrayList<>();
    writes.forEach(
        (row, own) -> found.add(new QueuedEntity(row, history.readerOf(row.type()), own)));
    return found;
  }

  /** The same, without what those who can still write have queued after each entity's end. */
  public List<QueuedEntity> findUpTo(Map<RowRef, Long> ends) {
    List<QueuedEntity> found = find(ends.keySet());
    if (!readsPastSnapshot()) {
      found.forEach(entity -> entity.retainUpTo(requireNonNull(ends.get(entity.row()))));
    }
    return found;
  }

  private List<String> knownTextsOf(SmartType type, List<Object> keys) {
    return keys.stream()
        .flatMap(key -> knownTexts.getOrDefault(type.row(key), Set.of()).stream())
        .toList();
  }

  /**
   * Leaves out the entities whose last queued write has left a state that the mapping cannot load.
   */
  public List<RowRef> loadableAmong(List<RowRef> rows) {
    Set<RowRef> loadable = new LinkedHashSet<>(rows);
    timelines(find(rows), row -> false)
        .forEach(
            (row, timeline) -> {
              if (!timeline.states().get(timeline.states().size() - 1).readable()) {
                loadable.remove(row);
              }
            });
    return List.copyOf(loadable);
  }

  /**
   * Whether some locked entities have entries that InnoDB's snapshot, in which some were found,
   * lacks.
   */
  public boolean hasEntriesPastSnapshot(List<RowRef> rows, List<QueuedEntity> found) {
    Set<Long> ids = new HashSet<>();
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) ->
                Sql.chunks(keys).forEach(chunk -> ids.addAll(queue.pastSnapshot(type, chunk))));
    found.stream().flatMap(QueuedEntity::allEntries).forEach(entry -> ids.remove(entry.id()));
    return !ids.isEmpty();
  }

  /** The first entity that has entries of others up to an id, and that the session can see. */
  Optional<QueuedEntity> firstVisible(long last) {
    for (List<Entry> page = queue.ofOthers(0, last);
        !page.isEmpty();
        page = queue.ofOthers(page.get(page.size() - 1).id(), last)) {
      List<QueuedEntity> entities = find(identify(page));
      Set<RowRef> hidden = hiddenAmong(entities);
      Optional<QueuedEntity> visible =
          entities.stream().filter(entity -> !hidden.contains(entity.row())).findFirst();
      if (visible.isPresent()) {
        return visible;
      }
    }
    return Optional.empty();
  }

  /**
   * Leaves out the postponed entries that this session cannot take either. Locking those would hold
   * up the transactions that can.
   */
  public List<Entry> withoutStillHidden(List<Entry> entries) {
    List<Entry> postponed =
        entries.stream().filter(entry -> OutsideChange.isPostponed(entry.change())).toList();
    if (postponed.isEmpty()) {
      return entries;
    }
    List<QueuedEntity> entities = find(identify(postponed));
    Set<RowRef> hidden = hiddenAmong(entities);
    Set<Entry> left =
        entities.stream()
            .filter(entity -> hidden.contains(entity.row()))
            .flatMap(QueuedEntity::allEntries)
            .filter(entry -> OutsideChange.isPostponed(entry.change()))
            .collect(toSet());
    return entries.stream().filter(entry -> !left.contains(entry)).toList();
  }

  private Set<RowRef> hiddenAmong(List<QueuedEntity> entities) {
    Set<SmartId> versioned =
        history
            .table(session, (String) null)
            .latest(entities.stream().map(entity -> entity.row().id()).toList())
            .keySet();
    return hiddenAmong(
        entities, timelines(entities, row -> false), row -> versioned.contains(row.id()));
  }

  /** The entities of which row-level security may be hiding something that their versions need. */
  public Set<RowRef> hiddenAmong(
      List<QueuedEntity> entities,
      Map<RowRef, QueuedEntity.Timeline> timelines,
      Predicate<RowRef> showsVersions) {
    RowSecurity security = history.model().database().rowSecurity();
    Map<RowRef, String> conditions = new HashMap<>();
    for (QueuedEntity entity : entities) {
      if (requireNonNull(timelines.get(entity.row())).now() == null) {
        hidingTables(entity, showsVersions).stream()
            .flatMap(table -> security.appliesTo(table).stream())
            .reduce((first, second) -> first + " and " + second)
            .ifPresent(condition -> conditions.put(entity.row(), condition));
      }
    }
    conditions.values().retainAll(security.holding(session, Set.copyOf(conditions.values())));
    return conditions.keySet();
  }

  /**
   * For an entity whose row the session has not found: the tables that keep it from getting its
   * versions, if there are policies on them all. The queue has all of an entity with one table.
   */
  private List<String> hidingTables(QueuedEntity entity, Predicate<RowRef> showsVersions) {
    RowRef row = entity.row();
    if (entity.tenantIfDeleted().isPresent()) {
      return showsVersions.test(row) ? List.of() : List.of(history.tableName());
    }
    String own = row.type().tables().get(0).table();
    return entity.isComplete() && capture.sourcesOf(row.type()).size() == 1
        ? List.of(own, history.tableName())
        : List.of(own);
  }

  /**
   * Reads the rows that some entities have now, and works out their states.
   *
   * @param inserted whether the library has just inserted an entity
   */
  public Map<RowRef, QueuedEntity.Timeline> timelines(
      List<QueuedEntity> entities, Predicate<RowRef> inserted) {
    return timelines(
        entities,
        currentRows(entities, (source, keys) -> tables.current(source, keys, lock)),
        Map.of(),
        inserted);
  }

  /**
   * The same for entities that outside writers may be changing. Their states end with the known
   * entries. To start over for each later one would never end beside a busy writer.
   *
   * @param ends for each entity, the id up to which all its entries must be known
   * @return empty if the entities must be found again: such an entry is new, another drain has
   *     postponed a known one, or this reader has only now locked their writers out
   */
  public Optional<Map<RowRef, QueuedEntity.Timeline>> timelinesUpTo(
      List<Entry> known,
      Map<RowRef, Long> ends,
      List<QueuedEntity> entities,
      Predicate<RowRef> inserted) {
    Map<RowRef, QueuedEntity.Timeline> timelines = timelines(entities, inserted);
    Map<Long, String> changes = known.stream().collect(toMap(Entry::id, Entry::change));
    Set<RowRef> busy = new HashSet<>();
    for (QueuedEntity entity : find(timelines.keySet())) {
      for (Entry entry : entity.entries(false)) {
        if (!entry.change().equals(changes.get(entry.id()))) {
          if (entry.id() <= requireNonNull(ends.get(entity.row())) || readsPastSnapshot()) {
            return Optional.empty();
          }
          busy.add(entity.row());
        }
      }
    }
    timelines.putAll(
        withoutLaterWrites(
            entities.stream().filter(entity -> busy.contains(entity.row())).toList(),
            changes.keySet(),
            inserted));
    return Optional.of(timelines);
  }

  private Map<RowRef, QueuedEntity.Timeline> withoutLaterWrites(
      List<QueuedEntity> entities, Set<Long> known, Predicate<RowRef> inserted) {
    Map<List<Object>, Set<Long>> seen = new HashMap<>();
    List<TableRow> rows =
        currentRows(
            entities,
            (source, keys) -> {
              Set<Long> ids = new HashSet<>();
              keys.forEach(key -> seen.put(List.of(source, source.type.row(key)), ids));
              Sql select = queue.selectIdsOf(source.type, keys, knownTextsOf(source.type, keys));
              return tables.current(source, keys, select, ids);
            });
    Map<RowRef, List<QueuedEntity.Write>> later =
        find(entities.stream().map(QueuedEntity::row).toList()).stream()
            .flatMap(entity -> entity.writes().stream())
            .filter(write -> !write.entry().own() && !known.contains(write.entry().id()))
            .filter(
                write ->
                    requireNonNull(seen.get(List.of(write.row().source(), write.row().entity())))
                        .contains(write.entry().id()))
            .collect(groupingBy(write -> write.row().entity()));
    return timelines(entities, rows, later, inserted);
  }

  private List<TableRow> currentRows(
      List<QueuedEntity> entities, BiFunction<CaptureSource, List<Object>, List<TableRow>> read) {
    List<TableRow> rows = new ArrayList<>();
    RowRef.keysByType(entities.stream().map(QueuedEntity::row).toList())
        .forEach(
            (type, keys) -> {
              for (CaptureSource source : capture.sourcesOf(type)) {
                Sql.chunks(keys).forEach(chunk -> rows.addAll(read.apply(source, chunk)));
              }
            });
    RowReader.Row before = overwritten;
    if (before != null) {
      rows.replaceAll(
          row ->
              row.entity().equals(before.ref())
                  ? row.with(TableRow.Missing.allOf(row.source(), Documents.of(before)))
                  : row);
    }
    return rows;
  }

  private Map<RowRef, QueuedEntity.Timeline> timelines(
      List<QueuedEntity> entities,
      List<TableRow> rows,
      Map<RowRef, List<QueuedEntity.Write>> later,
      Predicate<RowRef> inserted) {
    Map<RowRef, List<TableRow>> current = rows.stream().collect(groupingBy(TableRow::entity));
    Map<RowRef, QueuedEntity.Timeline> timelines = new HashMap<>();
    for (QueuedEntity entity : entities) {
      timelines.put(
          entity.row(),
          entity.timeline(
              current.getOrDefault(entity.row(), List.of()),
              later.getOrDefault(entity.row(), List.of()),
              inserted.test(entity.row()),
              () -> tables.cascaded(entity.row().type())));
    }
    return timelines;
  }

  private void decode(Collection<Entry> entries) {
    Map<Long, TableRow> rows = new HashMap<>();
    Map<String, List<Entry>> unknown = new HashMap<>();
    for (Entry entry : entries) {
      TableRow known = decoded.get(entry.id());
      if (known != null) {
        rows.put(entry.id(), known);
      } else {
        unknown.computeIfAbsent(entry.source(), absent -> new ArrayList<>()).add(entry);
      }
    }
    unknown.forEach(
        (name, own) ->
            capture.source(name).ifPresent(source -> rows.putAll(tables.queued(source, own))));
    decoded = rows;
  }
}
