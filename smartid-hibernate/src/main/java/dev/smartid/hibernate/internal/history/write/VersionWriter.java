package dev.smartid.hibernate.internal.history.write;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.PartsWriter;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import jakarta.persistence.OptimisticLockException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Reads changed rows back and appends their versions, in batches. It serves every mapping. */
final class VersionWriter {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final LockedRows locked;
  private final VersionAppender appender;
  private final PendingEvents events;
  private final LargeCollections large;

  VersionWriter(
      HistoryServices history,
      SharedSessionContractImplementor session,
      LockedRows locked,
      VersionAppender appender,
      PendingEvents events,
      LargeCollections large) {
    this.large = large;
    this.history = history;
    this.session = session;
    this.locked = locked;
    this.appender = appender;
    this.events = events;
  }

  /** Writes a version for each row that differs from its last one. */
  void write(Map<RowRef, PendingChange> pending) {
    Function<RowRef, PendingChange> changeOf =
        row -> pending.getOrDefault(row, new PendingChange());
    locked.forEachChunk(
        pending.keySet(),
        chunk -> {
          List<LockedRows.Found> rows = locked.read(chunk, changeOf);
          refuseTrashedTwins(rows);
          List<VersionAppender.Next> due = versionsDue(rows, changeOf);
          try {
            appender.append(due);
          } catch (OptimisticLockException taken) {
            if (!history.model().database().readsLagBehindWrites()) {
              throw taken;
            }
            // Others have changed a row, and changed it back, since the transaction's snapshot.

            deleteOwn(due);
            List<LockedRows.Found> confirmed =
                locked.confirm(
                    locked.read(chunk, changeOf.andThen(PendingChange::withoutShortcuts)));
            appender.append(versionsDue(withMissedBaselines(confirmed, changeOf), changeOf));
          }
        });
    large.release();
  }

  /** Only a table without a unique key lets a new row in beside a trashed one. */
  private static void refuseTrashedTwins(List<LockedRows.Found> rows) {
    Map<RowRef, RowReader.Row> seen = new HashMap<>();
    for (LockedRows.Found found : rows) {
      RowReader.Row twin = seen.put(found.row().ref(), found.row());
      if (twin != null && (twin.mark() != 0 || found.row().mark() != 0)) {
        throw Refusals.trashedId(twin.ref());
      }
    }
  }

  private List<VersionAppender.Next> versionsDue(
      List<LockedRows.Found> rows, Function<RowRef, PendingChange> changeOf) {
    rows.forEach(found -> keepLastState(found, changeOf.apply(found.asked())));
    Map<SmartId, StoredVersion> predecessors = withdrawOwn(rows, changeOf);
    List<VersionAppender.Next> due = new ArrayList<>();
    for (LockedRows.Found found : rows) {
      PendingChange change = changeOf.apply(found.asked());
      StoredVersion before = predecessors.get(found.id());
      RowReader.Row row = found.gone() ? lastState(found.row(), change, before) : found.row();
      StoredVersion withdrawn = change.withdrawn;
      // A row that was live can only have been trashed after a rollback released its lock.
      if (row.mark() != 0
          && change.expectsLive
          && change.trashedWith == null
          && !(change.foundLive && before != null && isIdentical(row, before))) {
        throw Refusals.stale(row.ref(), "was trashed by another transaction");
      }
      if (withdrawn != null) {
        appender.withdrawn(row, before, withdrawn);
      }
      if (withdrawn != null && change.hasEvents) {
        events.withdrawn(before, withdrawn);
        change.hasEvents = false;
      }
      large.versioned(row, before);
      if (before != null) {
        before = afterOutsideChange(row, before);
      }
      boolean created =
          change.created
              || (change.moved && (before == null || before.action() == VersionAction.DELETED))
              || (withdrawn != null && withdrawn.version().kind() == EntityVersion.Kind.CREATED);
      if (found.gone()) {
        if (before != null && before.action() != VersionAction.DELETED) { // else it came and went
          due.add(VersionAppender.Next.deleted(row, before));
        }
      } else if (created || before == null || !isUnchanged(row, before, change)) {
        due.add(
            new VersionAppender.Next(
                row,
                before,
                created ? EntityVersion.Kind.CREATED : EntityVersion.Kind.CHANGED,
                change.trashedWith != null
                    ? change.trashedWith
                    : VersionAppender.rootOf(row, withdrawn)));
      }
    }
    return due;
  }

  /** The transaction's own version of a deleted row is about to be taken back, with its parts. */
  private void keepLastState(LockedRows.Found found, PendingChange change) {
    StoredVersion last = found.last();
    if (found.gone() && change.lastState == null && last != null && appender.isOwn(last)) {
      change.lastState = asIn(found.row(), last);
    }
  }

  /** The state of a deleted row. Unless the transaction changed it, its last version has that. */
  private static RowReader.Row lastState(
      RowReader.Row gone, PendingChange change, @Nullable StoredVersion before) {
    RowReader.Row state = Objects.requireNonNullElse(change.lastState, gone);
    String document = change.lastState == null && before != null ? before.json() : state.document();
    return new RowReader.Row(
        gone.ref(), state.schema(), gone.tenant(), 0, 0, document, state.texts());
  }

  /**
   * Records what was changed from outside in the large collections that the transaction has
   * written.
   */
  private StoredVersion afterOutsideChange(RowReader.Row row, StoredVersion before) {
    return large
        .changedFromOutside(row, before)
        .map(found -> appendBaseline(found, before, before))
        .orElse(before);
  }

  private StoredVersion appendBaseline(
      RowReader.Row row, StoredVersion source, StoredVersion last) {
    return appender
        .append(
            List.of(
                new VersionAppender.Next(row, last, EntityVersion.Kind.BASELINE, source.root())))
        .get(0);
  }

  /**
   * Takes back the versions that this transaction has written of some rows, so that their numbers
   * are used again. Returns the version that each row's new one would follow.
   */
  private Map<SmartId, StoredVersion> withdrawOwn(
      List<LockedRows.Found> rows, Function<RowRef, PendingChange> changeOf) {
    Map<SmartId, StoredVersion> predecessors = new HashMap<>();
    Map<String, Map<SmartId, Long>> unread = new HashMap<>();
    List<StoredVersion> own = new ArrayList<>();
    for (LockedRows.Found found : rows) {
      PendingChange change = changeOf.apply(found.asked());
      StoredVersion last = found.last();
      long previous = Math.max(change.previous, found.lastNumber()); // which a snapshot may lack
      if (last != null && appender.isOwn(last)) {
        change.withdrawn = last;
        own.add(last);
        previous = last.number() - 1;
      }
      if (last != null && last.number() == previous) {
        predecessors.put(found.id(), last);
      } else if (previous > 0) {
        unread
            .computeIfAbsent(found.row().tenant(), tenant -> new HashMap<>())
            .put(found.id(), previous);
      }
    }
    history.table(session).delete(own);
    unread.forEach(
        (tenant, numbers) ->
            predecessors.putAll(history.table(session, tenant).byNumber(numbers, RowLock.CURRENT)));
    new PartsWriter(history, session)
        .withdraw(
            own.stream()
                .map(
                    version ->
                        new PartsWriter.Step(predecessors.get(version.id()), version, Map.of()))
                .toList());
    return predecessors;
  }

  /**
   * When it was locked, a row equalled the last version in the snapshot. If the true last version
   * differs from that one, SQL had changed the row back, which takes a baseline.
   */
  private List<LockedRows.Found> withMissedBaselines(
      List<LockedRows.Found> rows, Function<RowRef, PendingChange> changeOf) {
    List<LockedRows.Found> result = new ArrayList<>();
    for (LockedRows.Found found : rows) {
      StoredVersion last = found.last();
      long previous = changeOf.apply(found.asked()).previous;
      RowReader.Row row = found.row();
      if (last != null && previous > 0 && previous < last.number() && !appender.isOwn(last)) {
        StoredVersion compared =
            history.table(session, row.tenant()).version(found.id(), previous).orElse(last);
        if (!history.matches(session, compared, asIn(row, last))) {
          last = appendBaseline(asIn(row, compared), compared, last);
        }
      }
      result.add(found.with(row, last));
    }
    return result;
  }

  private RowReader.Row asIn(RowReader.Row row, StoredVersion version) {
    SplitDocument document =
        new PartsReader(history, session)
            .read(version, path -> true)
            .orElseThrow(() -> Refusals.stale(row.ref(), "was changed by another transaction"));
    return history.readerOf(row.ref().type()).asIn(row, version, document);
  }

  /** Takes back that part of a batch which went in before another part failed. */
  private void deleteOwn(List<VersionAppender.Next> batch) {
    Map<SmartId, Long> numbers = new HashMap<>();
    batch.forEach(next -> numbers.put(next.row().ref().id(), next.number()));
    HistoryTable table = history.table(session, (String) null);
    table.delete(
        table.byNumber(numbers, RowLock.NONE).values().stream().filter(appender::isOwn).toList());
  }

  private boolean isUnchanged(RowReader.Row row, StoredVersion before, PendingChange change) {
    return (change.comparesFields && !large.hasChanged(row, before))
        ? history.matches(session, before, row)
        : isIdentical(row, before);
  }

  private static boolean isIdentical(RowReader.Row row, StoredVersion version) {
    return row.mark() == version.mark()
        && version.action() != VersionAction.DELETED
        && row.document().equals(version.json());
  }
}
