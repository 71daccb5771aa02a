package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Keeps others' changes out of a transaction's versions. Before the transaction first changes a
 * row, the row is locked and compared with its last version. If it has none, or something has
 * changed it without the library, its state becomes a version of its own.
 */
final class Baselines {
  private final HistoryServices versions;
  private final SharedSessionContractImplementor session;
  private final LockedRows locked;
  private final VersionAppender appender;

  Baselines(
      HistoryServices versions,
      SharedSessionContractImplementor session,
      LockedRows locked,
      VersionAppender appender) {
    this.session = session;
    this.versions = versions;
    this.locked = locked;
    this.appender = appender;
  }

  /** Locks rows that are not among the touched ones, records their baselines, and adds them. */
  void claim(Collection<RowRef> rows, Map<RowRef, PendingChange> touched) {
    locked.forEachChunk(
        rows,
        chunk -> {
          record(locked.lockAndRead(chunk), touched);
          chunk.forEach(row -> touched.putIfAbsent(row, new PendingChange()));
        });
  }

  /** The same for a row that the fast route has updated, given what that found it to be before. */
  void claimUpdated(RowReader.Row before, Map<RowRef, PendingChange> touched) {
    record(
        locked.lockAndRead(List.of(before.ref())).stream()
            .map(found -> new LockedRows.Found(found.asked(), before, found.last()))
            .toList(),
        touched);
  }

  private void record(List<LockedRows.Found> rows, Map<RowRef, PendingChange> touched) {
    List<LockedRows.Found> inDoubt = new ArrayList<>();
    for (LockedRows.Found found : rows) {
      PendingChange sameRow = touched.get(found.row().ref());
      if (sameRow != null) { // which was touched under another spelling of its key
        touched.put(found.asked(), sameRow);
      } else if (locked.mayHideChanges(found.asked().type()) || !isRecorded(found)) {
        inDoubt.add(found);
      } else {
        add(found, false, touched).inSnapshot = versions.model().database().readsLagBehindWrites();
      }
    }
    List<VersionAppender.Next> baselines = new ArrayList<>();
    for (LockedRows.Found found : locked.confirm(inDoubt)) {
      boolean recorded = isRecorded(found);
      if (!recorded) {
        baselines.add(
            new VersionAppender.Next(found.row(), found.last(), EntityVersion.Kind.BASELINE, null));
      }
      add(found, !recorded, touched);
    }
    appender.append(baselines);
  }

  /** Those of some touched rows whose baselines a rollback to a savepoint has undone. */
  Set<RowRef> undone(Map<RowRef, PendingChange> touched) {
    Set<RowRef> undone = new HashSet<>();
    locked.forEachChunk(
        touched.keySet().stream()
            .filter(row -> requireNonNull(touched.get(row)).afterBaseline)
            .toList(),
        chunk ->
            locked.lockAndRead(chunk).stream()
                .filter(
                    found ->
                        found.lastNumber() < requireNonNull(touched.get(found.asked())).previous)
                .forEach(found -> undone.add(found.asked())));
    return undone;
  }

  /** What native SQL does after the transaction's own version is the transaction's work too. */
  private boolean isRecorded(LockedRows.Found found) {
    StoredVersion last = found.last();
    return last != null && (appender.isOwn(last) || versions.matches(session, last, found.row()));
  }

  private PendingChange add(
      LockedRows.Found found, boolean baseline, Map<RowRef, PendingChange> touched) {
    PendingChange touch = new PendingChange();
    touch.rewrites = found.last() != null && appender.isOwn(found.last());
    touch.hasEvents = touch.rewrites;
    touch.afterBaseline = baseline;
    touch.previous = found.lastNumber() + (baseline ? 1 : 0) - (touch.rewrites ? 1 : 0);
    touch.counter = found.row().counter();
    touch.foundLive = found.row().mark() == 0;
    touch.stored = found.row().ref();
    touch.unread = LargeCollections.unreadIn(found.row());
    touch.comparesFields =
        !baseline && !requireNonNull(found.last()).version().json().equals(found.row().document());
    touched.put(found.asked(), touch);
    touched.put(found.row().ref(), touch);
    return touch;
  }
}
