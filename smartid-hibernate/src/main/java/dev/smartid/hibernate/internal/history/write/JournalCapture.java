package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.capture.QueueReader;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction does about the capture's queue. Others' entries become versions before its
 * own do. Its own entries bring their rows into the journal, and go when those get their versions.
 */
final class JournalCapture {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final LockedRows locked;
  private final VersionAppender appender;
  private final LargeCollections large;
  private final Function<RowRef, @Nullable PendingChange> pending;

  private boolean holdsEntries;
  private boolean foundNoOwn;

  /**
   * What the queue had for some rows that are entering the journal.
   *
   * @param drained the rows that may have got versions
   * @param adopted what the transaction's native SQL has already done to a row
   */
  record Claimed(Set<RowRef> drained, Map<RowRef, PendingChange> adopted) {
    static final Claimed NOTHING = new Claimed(Set.of(), Map.of());

    boolean isEmpty() {
      return drained.isEmpty() && adopted.isEmpty();
    }
  }

  JournalCapture(
      HistoryServices history,
      SharedSessionContractImplementor session,
      LockedRows locked,
      VersionAppender appender,
      LargeCollections large,
      Function<RowRef, @Nullable PendingChange> pending) {
    this.history = history;
    this.session = session;
    this.locked = locked;
    this.appender = appender;
    this.large = large;
    this.pending = pending;
  }

  /** Whether the transaction has locked entries of others, for which any other drain would wait. */
  boolean holdsEntries() {
    return holdsEntries;
  }

  /** The fast route has written a version, and so has found that the transaction has no entries. */
  void passedFastRoute() {
    foundNoOwn = true;
  }

  /** Has a batch run some work if the capture is on, and the snapshot has an entry of any kind. */
  void ifAnyEntry(SelectBatch batch, Runnable work) {
    if (isOn()) {
      new QueueReader(history, session, RowLock.NONE).queue().ifAnyEntry(batch, work);
    }
  }

  /**
   * Brings the history of some locked rows up to where the transaction has found them.
   *
   * @param read those that have been read, perhaps under another spelling of their keys
   * @param anyEntry false if the queue has been found empty since they were locked
   */
  Claimed claim(List<RowRef> rows, List<LockedRows.Found> read, boolean anyEntry) {
    return claim(rows, read, anyEntry, null);
  }

  /** The same for a row that the fast route has updated, given what that found it to be before. */
  Claimed claimUpdated(RowReader.Row before) {
    return claim(List.of(before.ref()), List.of(), /* anyEntry= */ true, before);
  }

  private Claimed claim(
      List<RowRef> rows,
      List<LockedRows.Found> read,
      boolean anyEntry,
      RowReader.@Nullable Row updated) {
    if (!isOn()) {
      return Claimed.NOTHING;
    }
    Set<RowRef> all = new LinkedHashSet<>(rows);
    read.forEach(each -> all.add(each.row().ref()));
    Set<RowRef> inDoubt = new LinkedHashSet<>(all);
    inDoubt.removeIf(row -> !history.capture().mayHideEntries(session, row.type()));
    for (LockedRows.Found found : read) {
      if (inDoubt.contains(found.asked()) && isUntouched(found)) {
        inDoubt.remove(found.asked());
        inDoubt.remove(found.row().ref());
      }
    }
    QueueReader reader = new QueueReader(history, session, RowLock.NONE).before(updated);
    return take(reader, anyEntry ? reader.find(all) : List.of(), List.copyOf(inDoubt), pending);
  }

  /** Whether a row shows that nobody has queued anything for it since its last version. */
  private boolean isUntouched(LockedRows.Found found) {
    StoredVersion last = found.last();
    return last != null
        && history.capture().clearsCounter(found.asked().type())
        && HiddenColumns.versionNumberIn(found.row().counter()) == last.number()
        && history.matches(session, last, found.row());
  }

  /**
   * Drains some locked entities, and adopts those that the transaction's native SQL has changed.
   *
   * @param found those that have entries in the snapshot
   * @param inDoubt the rows that may have further entries, which only a locking read shows
   */
  private Claimed take(
      QueueReader reader,
      List<QueuedEntity> found,
      List<RowRef> inDoubt,
      Function<RowRef, @Nullable PendingChange> changes) {
    if (!inDoubt.isEmpty()) {
      // This waits for any drain that is at work on them, with which a locking read would deadlock.
      holdsEntries |= new QueueDrain(history, session, locked, reader, changes).lock(found);
    }
    QueueReader complete = reader;
    List<QueuedEntity> all = found;
    if (reader.hasEntriesPastSnapshot(inDoubt, found)) {
      complete = reader.with(RowLock.CURRENT);
      all =
          complete.find(
              Stream.concat(inDoubt.stream(), found.stream().map(QueuedEntity::row))
                  .distinct()
                  .toList());
    }
    Set<RowRef> drained = drain(complete, all, changes);
    return new Claimed(drained, adopt(complete, withEntries(all, true), changes));
  }

  /** Some rows are about to get their versions, which stand for the transaction's own entries. */
  void beforeVersions(Map<RowRef, PendingChange> rows, boolean completing) {
    foundNoOwn = false;
    if (rows.isEmpty() || !isOn()) {
      return;
    }
    Function<RowRef, @Nullable PendingChange> all =
        row -> rows.containsKey(row) ? rows.get(row) : pending.apply(row);
    QueueReader reader = new QueueReader(history, session, RowLock.NONE);
    boolean empty = reader.queue().isEmpty();
    List<QueuedEntity> found = empty ? List.of() : reader.find(rows.keySet());
    // An insert has locked nothing before. It may follow a delete, which then needs its baseline.
    take(
        reader,
        found.stream().filter(each -> isInserted(all, each.row())).toList(),
        rows.entrySet().stream()
            .filter(each -> each.getValue().isInsertedUnlocked())
            .filter(
                each ->
                    history
                        .capture()
                        .mayHideEarlierLife(session, each.getKey(), each.getValue().freshId))
            .map(Map.Entry::getKey)
            .toList(),
        all);
    drain(reader, found.stream().filter(each -> !isInserted(all, each.row())).toList(), all);
    if (empty) {
      foundNoOwn = completing;
      return;
    }
    List<QueuedEntity> moved =
        withEntries(found, true).stream()
            .filter(each -> each.changesTenant() || isReplaced(all, each))
            .toList();
    TenantMoves.record(historiesOf(reader, moved, row -> null), rows, appender);
    List<Long> own = new ArrayList<>();
    for (QueuedEntity entity : withEntries(found, true)) {
      PendingChange change = rows.getOrDefault(entity.row(), new PendingChange());
      entity
          .tenantIfDeleted()
          .ifPresent(
              tenant -> {
                change.deleted = true;
                change.tenant = change.tenant == null ? tenant : change.tenant;
              });
      change.expectsLive &= !entity.isTrashedByOwn();
      large.read(entity.row(), entity.writtenCollections());
      entity.entries(true).forEach(entry -> own.add(entry.id()));
    }
    reader.queue().delete(own);
    history.capture().claimConnection(session);
  }

  /**
   * Hands over the rows that still have entries of this transaction, some hundreds at a time. Those
   * that the mapping cannot load stay queued, and the next drain warns of them.
   */
  void forEachOwn(Consumer<List<RowRef>> work) {
    boolean known = foundNoOwn;
    foundNoOwn = false;
    if (known || !isOn()) {
      return;
    }
    QueueReader reader = new QueueReader(history, session, RowLock.NONE);
    CaptureQueue queue = reader.queue();
    for (List<Entry> page = queue.own(0); !page.isEmpty(); page = queue.own(lastOf(page))) {
      work.accept(reader.loadableAmong(reader.entitiesOf(page)));
    }
    foundNoOwn = false;
  }

  /** Drains the next entries of others, up to an id, and returns the id that it has reached. */
  long drainPage(long after, long last) {
    QueueReader reader = new QueueReader(history, session, RowLock.NONE);
    List<Entry> page = reader.queue().ofOthers(after, last);
    if (page.isEmpty()) {
      return last;
    }
    holdsEntries |= new QueueDrain(history, session, locked, reader, pending).runFrom(page);
    return lastOf(page);
  }

  /** Returns those of the entities that had entries of others. */
  private Set<RowRef> drain(
      QueueReader reader,
      List<QueuedEntity> entities,
      Function<RowRef, @Nullable PendingChange> changes) {
    Set<RowRef> rows =
        withEntries(entities, false).stream().map(QueuedEntity::row).collect(Collectors.toSet());
    if (!rows.isEmpty()) {
      holdsEntries |= new QueueDrain(history, session, locked, reader, changes).run(entities);
      entities.forEach(entity -> entity.retain(Set.of()));
    }
    return rows;
  }

  /** Records the baselines of rows that native SQL has changed, and says what it has done. */
  private Map<RowRef, PendingChange> adopt(
      QueueReader reader,
      List<QueuedEntity> entities,
      Function<RowRef, @Nullable PendingChange> changes) {
    entities.forEach(entity -> large.read(entity.row(), entity.writtenCollections()));
    Map<RowRef, PendingChange> adopted = new HashMap<>();
    List<VersionAppender.Next> baselines = new ArrayList<>();
    for (DueVersions each : historiesOf(reader, entities, changes)) {
      StoredVersion last = each.last();
      PendingChange change = new PendingChange();
      change.rewrites = last != null && appender.isOwn(last);
      change.hasEvents = change.rewrites;
      change.comparesFields = true;
      change.tenant = each.tenant();
      change.created = !change.rewrites && !each.existed();
      RowReader.Row baseline = change.rewrites ? null : each.baseline();
      if (baseline != null) {
        baselines.add(new VersionAppender.Next(baseline, last, EntityVersion.Kind.BASELINE, null));
        change.afterBaseline = true;
      }
      change.previous =
          (last == null ? 0 : last.number())
              + (baseline != null ? 1 : 0)
              - (change.rewrites ? 1 : 0);
      adopted.put(each.row(), change);
    }
    appender.append(baselines);
    return adopted;
  }

  /** A last version that is newer than the snapshot shows that the rows may be so too. */
  private List<DueVersions> historiesOf(
      QueueReader reader,
      List<QueuedEntity> entities,
      Function<RowRef, @Nullable PendingChange> changes) {
    List<DueVersions> histories =
        DueVersions.of(
            history,
            session,
            locked,
            entities,
            reader.timelines(entities, row -> isInserted(changes, row)));
    RowLock needed = locked.optionalLock(entities.stream().map(QueuedEntity::row).toList());
    return needed == RowLock.NONE || reader.readsPastSnapshot()
        ? histories
        : historiesOf(reader.with(needed), entities, changes);
  }

  private boolean isOn() {
    return history.capture().isOn(session);
  }

  private static boolean isInserted(Function<RowRef, @Nullable PendingChange> changes, RowRef row) {
    PendingChange change = changes.apply(row);
    return change != null && change.isInsertedUnlocked();
  }

  /** The library's insert may not be queued, and may be another tenant's than the deleted row. */
  private static boolean isReplaced(
      Function<RowRef, @Nullable PendingChange> changes, QueuedEntity entity) {
    return entity.row().type().tenant() != null
        && isInserted(changes, entity.row())
        && entity.tenantIfDeleted().isPresent();
  }

  private static List<QueuedEntity> withEntries(List<QueuedEntity> entities, boolean own) {
    return entities.stream().filter(entity -> !entity.entries(own).isEmpty()).toList();
  }

  private static long lastOf(List<Entry> page) {
    return page.get(page.size() - 1).id();
  }
}
