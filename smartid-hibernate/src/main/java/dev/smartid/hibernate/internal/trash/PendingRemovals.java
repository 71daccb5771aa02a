package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.IncomingReference;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.hibernate.event.spi.DeleteContext;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/** A session's removals on their way from {@code remove} to the end of the flush. */
final class PendingRemovals implements TransactionLocal.Value {
  /** Queued by Hibernate, and not yet through a whole flush. */
  final Set<TrashAction> scheduled = new LinkedHashSet<>();

  /** The types among them that may have a removal yet to run. */
  final Set<SmartType> waiting = new HashSet<>();

  /** Run, and not yet marked. */
  final List<TrashAction> due = new ArrayList<>();

  /** Marked, and not yet checked for references. */
  final List<TrashAction> marked = new ArrayList<>();

  /** The links that this flush was told to clear, and has spared. They forbid no delete. */
  final Set<Link> released = new HashSet<>();

  /**
   * The collections that a stateless update has yet to rewrite. Its delete clears them in just the
   * same way.
   */
  final Set<CollectionPersister> rewritten = new HashSet<>();

  /** The entity of that update. */
  @Nullable RowRef updated;

  /** The composed children that were removed with parents that have no trash. */
  final Map<RowRef, List<Object>> composed = new HashMap<>();

  /** The removal whose cascades are running, and Hibernate's context for them. */
  @Nullable TrashAction current;

  @Nullable DeleteContext context;

  /** The smart entities that neither a cascade nor orphan removal may take. */
  Predicate<Object> spared = entity -> false;

  /** Whether this flush has looked for children that have joined another owner. */
  boolean adoptionsSettled;

  FlushedRemovals departed = new FlushedRemovals();

  record Link(IncomingReference reference, Association.Pair pair) {}

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    due.clear();
    marked.clear();
    released.clear();
    updated = null;
    if (!successful) { // under manual flushing, removals outlive a commit
      scheduled.clear();
      composed.clear();
      departed = new FlushedRemovals();
    }
  }
}
