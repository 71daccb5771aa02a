package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.sql.TransactionLocal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A session's removals on their way from {@code remove} to the end of the flush. */
final class Removals implements TransactionLocal.Value {
  private final List<TrashAction> due = new ArrayList<>();

  /** The links that this flush was told to clear, and has spared. They forbid no delete. */
  final Set<Link> released = new HashSet<>();

  record Link(Association association, Object ownerKey, RowRef member) {}

  /** The deletion whose cascades are running. */
  @Nullable Deletion current;

  void due(TrashAction action) {
    due.add(action);
  }

  List<TrashAction> takeDue() {
    List<TrashAction> taken = List.copyOf(due);
    due.clear();
    return taken;
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    due.clear();
    released.clear();
  }
}
