package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the trash records and events of entities with {@code Keep.TRASH}. For other entities, both
 * follow from the versions.
 */
record UnversionedRows(
    LockedRows locked, TransactionMetadata metadata, PendingEvents events, TrashRecorder trash) {

  /**
   * Of the rows without a history, it reads back only those that were in the trash, or may be now.
   */
  void write(Map<RowRef, PendingChange> pending) {
    locked.forEachChunk(
        pending.entrySet().stream()
            .filter(row -> !row.getKey().type().declaration().hasHistory())
            .filter(row -> row.getValue().foundTrashed || row.getValue().trashedWith != null)
            .map(Map.Entry::getKey)
            .toList(),
        chunk -> {
          for (LockedRows.Found found :
              locked.read(chunk, row -> requireNonNull(pending.get(row)).withoutShortcuts())) {
            if (found.gone()) { // by a foreign key's cascade
              record(found.row(), null);
            } else {
              write(found.row(), requireNonNull(pending.get(found.asked())));
            }
          }
          trash.write();
        });
  }

  /** Makes the trash records of some rows agree with marks that SQL has set or cleared. */
  void recordAsFound(List<RowRef> rows) {
    locked.forEachChunk(
        rows,
        chunk -> {
          locked.lockAndRead(chunk).forEach(found -> record(found.row(), null));
          trash.write();
        });
  }

  private void write(RowReader.Row row, PendingChange change) {
    boolean trashed = row.mark() != 0;
    if (trashed && change.trashedWith == null && change.expectsLive && !change.foundLive) {
      throw Refusals.stale(row.ref(), "was trashed by another transaction");
    }
    if (trashed ? change.trashedWith == null : !change.foundTrashed) {
      return;
    }
    record(row, change.trashedWith);
    if (trashed != change.foundTrashed && !change.created) {
      metadata.transaction(); // which the event bears
      events.moved(row.ref().id(), trashed ? SmartEvent.Kind.TRASHED : SmartEvent.Kind.RESTORED);
    }
  }

  /** Takes the entity whose removal took the row, if this transaction has trashed it. */
  private void record(RowReader.Row row, @Nullable SmartId root) {
    SmartId id = row.ref().id();
    if (row.mark() == 0) {
      trash.untrashed(id, row.tenant());
    } else {
      trash.trashed(
          new TrashRecorder.Trashed(
              id,
              row.tenant(),
              row.schema().name(),
              row.mark(),
              root == null ? id : root,
              root == null ? metadata.transaction().by(null, null) : metadata.transaction(),
              root == null));
    }
  }
}
