package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Keeps others' changes out of a transaction's versions. Before the transaction first changes a
 * row, the row is locked and compared with its last version. If it has none, or something has
 * changed it without the library, its state becomes a version of its own.
 */
final class Baselines {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final LockedRows locked;
  private final VersionAppender appender;
  private final JournalCapture captured;

  Baselines(
      HistoryServices history,
      SharedSessionContractImplementor session,
      LockedRows locked,
      VersionAppender appender,
      JournalCapture captured) {
    this.session = session;
    this.history = history;
    this.locked = locked;
    this.appender = appender;
    this.captured = captured;
  }

  /** Locks rows that are not pending yet, records their baselines, and adds them. */
  void claim(Collection<RowRef> rows, Map<RowRef, PendingChange> pending) {
    locked.forEachChunk(
        rows,
        chunk -> {
          AtomicBoolean anyEntry = new AtomicBoolean();
          List<LockedRows.Found> found =
              locked.lockAndRead(
                  chunk, batch -> captured.ifAnyEntry(batch, () -> anyEntry.set(true)));
          JournalCapture.Claimed queued = captured.claim(chunk, found, anyEntry.get());
          record(queued.isEmpty() ? found : locked.lockAndRead(chunk), queued, pending);
          chunk.forEach(row -> pending.putIfAbsent(row, new PendingChange()));
        });
  }

  /** The same for a row that the fast route has updated, given what that found it to be before. */
  void claimUpdated(RowReader.Row before, Map<RowRef, PendingChange> pending) {
    JournalCapture.Claimed queued = captured.claimUpdated(before);
    record(
        locked.lockAndRead(List.of(before.ref())).stream()
            .map(found -> new LockedRows.Found(found.asked(), before, found.last()))
            .toList(),
        queued,
        pending);
  }

  private void record(
      List<LockedRows.Found> rows,
      JournalCapture.Claimed queued,
      Map<RowRef, PendingChange> pending) {
    List<LockedRows.Found> inDoubt = new ArrayList<>();
    for (LockedRows.Found found : rows) {
      PendingChange sameRow = pending.get(found.row().ref());
      PendingChange adopted = queued.adopted().get(found.row().ref());
      if (sameRow != null) { // which is pending under another spelling of its key
        pending.put(found.asked(), sameRow);
      } else if (adopted != null) {
        adopted.unread = LargeCollections.unreadIn(found.row());
        add(found, adopted, pending);
      } else if (!found.asked().type().declaration().hasHistory()) {
        add(found, new PendingChange(), pending);
      } else if (locked.mayHideChanges(found.asked().type()) || !isRecorded(found)) {
        inDoubt.add(found);
      } else {
        add(found, false, pending);
      }
    }
    List<VersionAppender.Next> baselines = new ArrayList<>();
    for (LockedRows.Found found : locked.confirm(inDoubt)) {
      boolean recorded = isRecorded(found);
      if (!recorded) {
        baselines.add(
            new VersionAppender.Next(found.row(), found.last(), EntityVersion.Kind.BASELINE, null));
      }
      add(found, !recorded, pending);
    }
    appender.append(baselines);
    queued.adopted().forEach(pending::putIfAbsent); // those that native SQL has deleted
    queued.drained().stream()
        .map(pending::get)
        .filter(Objects::nonNull)
        .forEach(change -> change.afterBaseline = true);
  }

  /** Those of some pending rows whose baselines a rollback to a savepoint has undone. */
  Set<RowRef> undone(Map<RowRef, PendingChange> pending) {
    Set<RowRef> undone = new HashSet<>();
    locked.forEachChunk(
        pending.keySet().stream()
            .filter(row -> requireNonNull(pending.get(row)).afterBaseline)
            .toList(),
        chunk ->
            locked.lockAndRead(chunk).stream()
                .filter(
                    found ->
                        found.lastNumber() < requireNonNull(pending.get(found.asked())).previous)
                .forEach(found -> undone.add(found.asked())));
    return undone;
  }

  /** What native SQL does after the transaction's own version is the transaction's work too. */
  private boolean isRecorded(LockedRows.Found found) {
    StoredVersion last = found.last();
    return last != null && (appender.isOwn(last) || history.matches(session, last, found.row()));
  }

  private void add(LockedRows.Found found, boolean baseline, Map<RowRef, PendingChange> pending) {
    PendingChange change = new PendingChange();
    change.rewrites = found.last() != null && appender.isOwn(found.last());
    change.hasEvents = change.rewrites;
    change.afterBaseline = baseline;
    change.previous = found.lastNumber() + (baseline ? 1 : 0) - (change.rewrites ? 1 : 0);
    if (history.model().database().readsLagBehindWrites()
        && !baseline
        && !change.rewrites
        && requireNonNull(found.last()).json().length() <= SplitDocument.MAX_INLINE) {
      change.predecessor = found.last();
    }
    change.unread = LargeCollections.unreadIn(found.row());
    change.comparesFields =
        !baseline && !requireNonNull(found.last()).json().equals(found.row().document());
    add(found, change, pending);
  }

  private static void add(
      LockedRows.Found found, PendingChange change, Map<RowRef, PendingChange> pending) {
    change.counter = found.row().counter();
    change.foundLive = found.row().mark() == 0;
    change.foundTrashed = !change.foundLive;
    change.tenant = found.row().tenant();
    change.stored = found.row().ref();
    pending.put(found.asked(), change);
    pending.put(found.row().ref(), change);
  }
}
