package dev.smartid.hibernate.internal.history.capture;

import static java.util.stream.Collectors.groupingBy;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Finds the entities in the queue, for one piece of work. */
public final class QueueReader {
  private static final System.Logger LOG = System.getLogger(QueueReader.class.getName());

  private final HistoryServices history;
  private final Capture capture;
  private final RowLock lock;
  private final CaptureQueue queue;
  private final TableRows tables;

  /** The entries that were decoded last, which are often asked for again at once. */
  private Map<Long, TableRow> decoded = Map.of();

  /** Takes the lock to read with, which decides whether InnoDB shows more than the snapshot. */
  public QueueReader(
      HistoryServices history, SharedSessionContractImplementor session, RowLock lock) {
    this.history = history;
    this.capture = history.capture();
    this.lock = lock;
    this.queue = new CaptureQueue(capture, session, lock);
    this.tables = new TableRows(history.model(), session);
  }

  public CaptureQueue queue() {
    return queue;
  }

  /** The entities of some entries. This deletes the entries that name none. */
  public List<RowRef> entitiesOf(List<Entry> entries) {
    decode(entries);
    Set<RowRef> entities = new LinkedHashSet<>();
    List<Entry> useless = new ArrayList<>();
    for (Entry entry : entries) {
      TableRow row = decoded.get(entry.id());
      if (row == null) {
        useless.add(entry);
      } else {
        entities.add(row.entity());
      }
    }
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
    return List.copyOf(entities);
  }

  /** Those of some entities that have entries. */
  public List<QueuedEntity> find(Collection<RowRef> rows) {
    Map<Long, Entry> entries = new LinkedHashMap<>();
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              if (capture.types().contains(type)) {
                for (List<Object> chunk : Sql.chunks(keys)) {
                  queue.of(type, chunk).forEach(entry -> entries.put(entry.id(), entry));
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

  /** Whether others have queued an entry for some entities that is not among the known ones. */
  public boolean hasOtherEntries(Collection<RowRef> rows, Set<Long> known) {
    return find(rows).stream()
        .flatMap(entity -> entity.entries(false).stream())
        .anyMatch(entry -> !known.contains(entry.id()));
  }

  /**
   * Reads the rows that some entities have now, and works out their states.
   *
   * @param inserted whether the library has just inserted an entity
   */
  public Map<RowRef, QueuedEntity.Timeline> timelines(
      List<QueuedEntity> entities, Predicate<RowRef> inserted) {
    List<TableRow> rows = new ArrayList<>();
    RowRef.keysByType(entities.stream().map(QueuedEntity::row).toList())
        .forEach(
            (type, keys) -> {
              for (CaptureSource source : capture.sourcesOf(type)) {
                Sql.chunks(keys).forEach(chunk -> rows.addAll(tables.current(source, chunk, lock)));
              }
            });
    Map<RowRef, List<TableRow>> current = rows.stream().collect(groupingBy(TableRow::entity));
    Map<RowRef, QueuedEntity.Timeline> timelines = new HashMap<>();
    for (QueuedEntity entity : entities) {
      timelines.put(
          entity.row(),
          entity.timeline(
              current.getOrDefault(entity.row(), List.of()), inserted.test(entity.row())));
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
