package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.internal.model.RowRef;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The rows that one bulk delete removes or changes, which may be too many to keep in the journal.
 */
public final class BulkDelete implements DeleteEffects {
  private final Journal journal;
  private final PendingChangeLog rows = new PendingChangeLog();

  public BulkDelete(Journal journal) {
    this.journal = journal;
  }

  @Override
  public void deleting(Collection<RowRef> block) {
    add(block, true, journal::deleting);
  }

  @Override
  public void losingReferences(Collection<RowRef> block) {
    add(block, false, journal::losingReferences);
  }

  private void add(Collection<RowRef> block, boolean deleted, Consumer<List<RowRef>> ifPending) {
    journal.recoverFromRollback();
    ifPending.accept(block.stream().filter(journal::isPending).toList());
    List<RowRef> others = block.stream().distinct().filter(row -> !journal.isPending(row)).toList();
    Map<RowRef, PendingChange> claimed = new LinkedHashMap<>();
    journal.large().readAllDuring(others, () -> journal.claimInto(claimed, others));
    claimed.values().forEach(change -> change.deleted = deleted);
    claimed.forEach(rows::add);
  }

  /** The statement has run. */
  public void write() {
    rows.forEachBlock(
        block -> {
          block.forEach(
              (row, change) -> {
                change.hasEvents = change.rewrites;
                if (!change.deleted) {
                  journal.large().readAll(row);
                }
                journal.pending().merge(row, change, PendingChange::then);
              });
          journal.write();
        });
    journal.flushed(false);
  }
}
