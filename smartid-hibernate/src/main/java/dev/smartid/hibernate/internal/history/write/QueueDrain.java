package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.capture.OutsideChange;
import dev.smartid.hibernate.internal.history.capture.QueueReader;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity;
import dev.smartid.hibernate.internal.history.store.PartsWriter;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Turns the entries that others have queued for some entities into versions. It goes on with the
 * other entities of their transactions, so that each of those enters the history whole, or is
 * {@linkplain OutsideChange postponed}.
 *
 * <p>It locks the entries and no row of the application's, so it never waits for an outside writer.
 * The library's writers wait for it, as each first drains the entities that it is about to change.
 */
final class QueueDrain {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final LockedRows locked;
  private final QueueReader reader;
  private final CaptureQueue queue;
  private final Function<RowRef, @Nullable PendingChange> pending;
  private final DrainedChanges changes;

  /** The transactions that may have entries for further entities. */
  private final List<OutsideChange> unfinished = new ArrayList<>();

  private boolean tookEntries;

  /** Takes what the running transaction has done to a row, if it has yet to write its version. */
  QueueDrain(
      HistoryServices history,
      SharedSessionContractImplementor session,
      LockedRows locked,
      QueueReader reader,
      Function<RowRef, @Nullable PendingChange> pending) {
    this.history = history;
    this.session = session;
    this.locked = locked;
    this.reader = reader;
    this.queue = reader.queue();
    this.pending = pending;
    this.changes = new DrainedChanges(queue);
  }

  /**
   * Like {@link #run}, for the entities of a page of the queue. A change id depends on all entries
   * of its transaction, so it is settled before those that name no entity are deleted.
   */
  boolean runFrom(List<Entry> page) {
    List<Entry> entries = reader.withoutStillHidden(page);
    lockTransactions(entries);
    return run(reader.find(reader.entitiesOf(entries)));
  }

  /** Only locks the entries of some entities, for a later run. Returns whether it has taken any. */
  boolean lock(List<QueuedEntity> entities) {
    List<Entry> entries = entities.stream().flatMap(each -> each.entries(false).stream()).toList();
    lockTransactions(entries);
    return !queue.lock(entries.stream().map(Entry::id).toList()).isEmpty() || tookEntries;
  }

  /** Returns whether it has taken any entry. */
  boolean run(List<QueuedEntity> entities) {
    drain(entities);
    while (!unfinished.isEmpty()) {
      List<List<OutsideChange>> chunks = Sql.chunks(unfinished);
      unfinished.clear();
      for (List<OutsideChange> chunk : chunks) {
        queue.forEachPageOf(chunk, page -> drain(reader.find(reader.entitiesOf(page))));
      }
    }
    history.feed().enter(session, changes.finish());
    return tookEntries;
  }

  private void drain(List<QueuedEntity> found) {
    List<Entry> entries = found.stream().flatMap(each -> each.entries(false).stream()).toList();
    if (entries.isEmpty()) {
      return;
    }
    Set<Long> seen = entries.stream().map(Entry::id).collect(Collectors.toSet());
    lockTransactions(entries);
    Set<Long> taken = queue.lock(seen);
    found.forEach(entity -> entity.retain(taken));
    List<QueuedEntity> entities =
        found.stream().filter(entity -> !entity.entries(false).isEmpty()).toList();
    entities.forEach(entity -> entity.untangle(changes::endOf));
    List<RowRef> rows = entities.stream().map(QueuedEntity::row).toList();
    Map<RowRef, Long> ends = changes.endsOf(entities);
    Map<RowRef, QueuedEntity.Timeline> timelines =
        reader.timelinesUpTo(entries, ends, entities, this::isInserted).orElse(null);
    if (timelines == null) {
      drain(reader.findUpTo(ends));
      return;
    }
    List<DueVersions> histories = DueVersions.of(history, session, locked, entities, timelines);
    for (DueVersions each : histories) {
      // The version that the running transaction owes would have what has come in since its lock.
      if (isClaimed(each.row()) && each.next() != null) {
        throw Refusals.stale(
            each.row(), "was changed from outside while this transaction was writing it");
      }
    }
    if (reader.readsPastSnapshot()) {
      locked.changedSinceSnapshot(rows);
    }
    changes.arrange(entities.stream().map(entity -> entity.entries(false)).toList());
    Set<RowRef> hidden = hiddenAmong(entities, timelines, histories);
    append(histories.stream().filter(each -> !hidden.contains(each.row())).toList());
    List<Long> done = new ArrayList<>();
    for (QueuedEntity entity : entities) {
      for (Entry entry : entity.entries(false)) {
        if (hidden.contains(entity.row())) {
          changes.leave(entry);
        } else {
          done.add(entry.id());
        }
      }
    }
    queue.delete(done);
    tookEntries |= !taken.isEmpty();
  }

  /** Two drains that meet a transaction at different entities take turns at its first entry. */
  private void lockTransactions(List<Entry> entries) {
    List<OutsideChange> met = changes.meet(entries);
    tookEntries |= !queue.lock(met.stream().map(OutsideChange::first).toList()).isEmpty();
    unfinished.addAll(met);
  }

  /** An entity that row-level security may be hiding stays queued for a session that sees it. */
  private Set<RowRef> hiddenAmong(
      List<QueuedEntity> entities,
      Map<RowRef, QueuedEntity.Timeline> timelines,
      List<DueVersions> histories) {
    Map<RowRef, Boolean> showsVersions =
        histories.stream()
            .collect(
                Collectors.toMap(
                    DueVersions::row, each -> each.last() != null, Boolean::logicalAnd));
    return reader.hiddenAmong(
        entities.stream().filter(entity -> pending.apply(entity.row()) == null).toList(),
        timelines,
        row -> showsVersions.getOrDefault(row, false));
  }

  /** Each round appends the next version of every entity that has one due. */
  private void append(List<DueVersions> histories) {
    TrashRecorder trash = history.newTrashRecorder(session);
    Map<DueVersions, DueVersions.Due> open = new LinkedHashMap<>();
    histories.forEach(each -> open.compute(each, (same, none) -> each.next()));
    while (!open.isEmpty()) {
      List<PartsWriter.Step> steps = new ArrayList<>();
      for (DueVersions each : firstOfEachEntity(open)) {
        DueVersions.Due due = requireNonNull(open.get(each));
        StoredVersion before = each.last();
        StoredVersion version = versionOf(due, before);
        steps.add(new PartsWriter.Step(before, version, due.row().texts()));
        if (version.mark() != 0 || (before != null && before.mark() != 0)) {
          VersionAppender.recordInTrash(trash, due.row(), version);
        }
        each.appended(version);
        open.compute(each, (same, done) -> each.next());
      }
      history.table(session).insert(steps.stream().map(PartsWriter.Step::version).toList());
      new PartsWriter(history, session).append(steps, field -> null);
      trash.write();
    }
  }

  /** An entity has a history with each tenant that it has had. */
  private static Collection<DueVersions> firstOfEachEntity(Map<DueVersions, DueVersions.Due> due) {
    Comparator<DueVersions> order =
        Comparator.comparing(each -> requireNonNull(due.get(each)), DueVersions.Due.ORDER);
    Map<RowRef, DueVersions> first = new LinkedHashMap<>();
    due.keySet().forEach(each -> first.merge(each.row(), each, BinaryOperator.minBy(order)));
    return first.values();
  }

  private StoredVersion versionOf(DueVersions.Due due, @Nullable StoredVersion before) {
    DrainedChanges.Change change = changes.of(due.cause());
    TransactionInfo info = change.infoFrom(due.cause());
    RowReader.Row row = due.row();
    if (!changes.keepsOrder(before, change)) {
      throw Refusals.stale(row.ref(), "was changed from outside while its versions were written");
    }
    SmartId id = row.ref().id();
    return new StoredVersion(
        id,
        row.tenant(),
        before == null ? 1 : before.number() + 1,
        due.action() == VersionAction.FOUND ? info.by(null, null) : info,
        change.nextBlock(),
        due.action(),
        row.mark(),
        row.mark() == 0
            ? null
            : Objects.requireNonNullElse(VersionAppender.rootOf(row, before), id),
        row.document());
  }

  private boolean isInserted(RowRef row) {
    PendingChange change = pending.apply(row);
    return change != null && change.isInsertedUnlocked();
  }

  private boolean isClaimed(RowRef row) {
    PendingChange change = pending.apply(row);
    return change != null && change.stored != null;
  }
}
