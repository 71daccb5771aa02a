package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.internal.model.RowRef;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows of one bulk update, which may be too many to keep in the journal. */
public final class BulkUpdate {
  private final Journal journal;
  private final PendingChangeLog rows = new PendingChangeLog();

  public BulkUpdate(Journal journal) {
    this.journal = journal;
  }

  /** Locks some rows that the update matches, and returns those that are still live. */
  public List<RowRef> add(List<RowRef> block) {
    journal.recoverFromRollback();
    List<RowRef> distinct = block.stream().distinct().toList();
    Map<RowRef, PendingChange> claimed = new LinkedHashMap<>();
    journal.claimInto(claimed, distinct.stream().filter(row -> !journal.isPending(row)).toList());
    claimed.values().removeIf(change -> !change.foundLive);
    claimed.forEach(rows::add);
    journal.updatingMembers(claimed.keySet());
    return distinct.stream()
        .filter(row -> claimed.containsKey(row) || journal.isPending(row))
        .toList();
  }

  /** The statement has run. */
  public void write(boolean changedUnversioned) {
    journal.pending().values().forEach(change -> change.comparesFields |= changedUnversioned);
    rows.forEachBlock(
        block -> {
          for (PendingChange change : block.values()) {
            change.hasEvents = change.rewrites;
            change.expectsLive = true;
            change.comparesFields |= changedUnversioned;
          }
          journal.pending().putAll(block);
          journal.write();
        });
  }
}
