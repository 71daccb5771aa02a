package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction enters into the change feed. That waits for the commit, when its change id
 * is final, it holds all its locks, and no rollback to a savepoint can follow.
 */
public final class FeedEntries {
  private final List<FeedTable.Removal> removals = new ArrayList<>();
  private final List<TransactionInfo> otherIds = new ArrayList<>();
  private final List<TransactionInfo> inserted = new ArrayList<>();
  private @Nullable TransactionInfo act;

  FeedEntries() {}

  /**
   * Maintenance has removed data.
   *
   * @param by what the entry bears if the transaction has no version
   */
  public void removed(TransactionInfo by, List<FeedTable.Removal> more) {
    act = by;
    removals.addAll(more);
  }

  /** Maintenance has given one of the transaction's versions a change id of its own. */
  public void redated(TransactionInfo to) {
    otherIds.add(to);
  }

  /** Whether there is anything to enter, given what the transaction's versions bear. */
  boolean exist(@Nullable TransactionInfo own) {
    return own != null || act != null;
  }

  /**
   * Under JTA this runs for each session, unit and tenant, and a session may have written since the
   * last time. So it replaces the entry that this database already has.
   */
  void store(FeedTable table, @Nullable TransactionInfo own) {
    TransactionInfo transaction = requireNonNull(own == null ? act : own);
    table.delete(table.of(inserted));
    table.insert(transaction, removals);
    inserted.add(transaction);
    table.insertAll(otherIds);
  }
}
