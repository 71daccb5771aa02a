package dev.smartid.hibernate.internal.trash;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.transactions.Flushes;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import dev.smartid.hibernate.internal.trash.references.NewReferences;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.spi.EventSource;
import org.jspecify.annotations.Nullable;

/** The parts of the trash that all sessions of a persistence unit share. */
public final class TrashServices {

  private final SmartModel model;
  private final HistoryServices history;
  private final TransactionLocal<NewRows> newRows;
  private final NewReferences references;
  private final UniqueValues uniqueValues;
  private final TransactionLocal<PendingRemovals> removals =
      new TransactionLocal<>(session -> new PendingRemovals());
  private final TransactionLocal<RestoreEvents> restoreEvents =
      new TransactionLocal<>(session -> new RestoreEvents());
  private final TransactionLocal<SharedCaches> caches;
  private final TransactionLocal<UniqueWatch> uniqueWatches;
  private final TransactionLocal<KeyReuse> keyReuse;

  public TrashServices(
      SmartModel model,
      HistoryServices history,
      TransactionLocal<NewRows> newRows,
      NewReferences references) {
    this.references = references;
    this.newRows = newRows;
    this.model = model;
    this.history = history;
    this.uniqueValues = new UniqueValues(model, history);
    this.caches = new TransactionLocal<>(session -> new SharedCaches(model));
    this.uniqueWatches = new TransactionLocal<>(session -> new UniqueWatch(this, session));
    this.keyReuse = new TransactionLocal<>(session -> new KeyReuse(this));
  }

  /**
   * Between flushes a removed entity has the status of a deleted one, as JPA asks. During a flush
   * it must not: Hibernate would fail each reference to it, and erase its collections.
   */
  public <T extends @Nullable Object> T whileFlushing(EventSource session, Supplier<T> flush) {
    PendingRemovals own = removals.peek(session);
    boolean outermost = Flushes.depth(session) == 0;
    if (own != null && outermost) {
      own.scheduled.removeIf(action -> !action.isInSession());
      own.scheduled.forEach(action -> action.show(Status.MANAGED));
      own.adoptionsSettled = false;
    }
    try {
      return Flushes.counted(session, flush);
    } finally {
      PendingRemovals left = outermost ? removals.peek(session) : null;
      if (left != null) {
        left.departed.flushed(session);
        left.scheduled.forEach(action -> action.show(Status.DELETED));
      }
    }
  }

  /**
   * Hibernate cannot reload an entity that has the status of a deleted one. It gives each that it
   * does reload a new entry, which must hear of the removal again.
   */
  public void whileRefreshing(EventSource session, Runnable refresh) {
    PendingRemovals own = removals.peek(session);
    List<TrashAction> pending =
        own == null ? List.of() : own.scheduled.stream().filter(TrashAction::isInSession).toList();
    pending.forEach(action -> action.show(Status.MANAGED));
    try {
      refresh.run();
    } finally {
      for (TrashAction action : pending) {
        action.note();
        action.show(Flushes.depth(session) == 0 ? Status.DELETED : Status.MANAGED);
      }
    }
  }

  /** The session has let go of all its entities, so a restore gives none back to it. */
  public void cleared(SharedSessionContractImplementor session) {
    PendingRemovals own = removals.peek(session);
    if (own != null) {
      own.departed.forgetRows();
    }
  }

  /** Whether an entity has left the session with its removal. */
  public boolean hasDeparted(SharedSessionContractImplementor session, Object entity) {
    PendingRemovals own = removals.peek(session);
    return own != null
        && InstanceMarks.isKnownTrashed(entity)
        && own.departed.contains(Hibernate.unproxy(entity));
  }

  /**
   * Marks the rows whose removals a flush has just run, and checks what must hold after its writes.
   */
  public void flushed(SessionImplementor session) {
    PendingRemovals own = removals.peek(session);
    if (own != null) {
      markDue(session, own);
      own.composed.clear();
    }
    references.flushed(session);
    if (own != null && !(own.marked.isEmpty() && own.released.isEmpty())) {
      List<TrashAction> marked = List.copyOf(own.marked);
      Set<PendingRemovals.Link> released = Set.copyOf(own.released);
      own.marked.clear();
      own.released.clear();
      if (!marked.isEmpty()) {
        new BulkTrasher(this, session).trashDependents(marked);
      }
      new DeleteGuards(model, session, TrashAction.rowsOf(marked)).check(released, names(session));
      if (Flushes.depth(session) == 1) {
        marked.forEach(own.scheduled::remove);
        marked.forEach(own.departed::add);
      }
    }
    UniqueWatch watch = uniqueWatches.peek(session);
    if (watch != null) {
      watch.check();
    }
  }

  /** A stateless session has updated an entity, and will now rewrite its collections. */
  public void updatedStatelessly(SharedSessionContractImplementor session, RowRef row) {
    removals(session).updated = row;
    removals(session).rewritten.clear();
  }

  /** A flush has finished its cascades, and reached an entity that the session has removed. */
  void cascaded(SharedSessionContractImplementor session) {
    PendingRemovals own = removals(session);
    if (!own.adoptionsSettled) {
      own.adoptionsSettled = true;
      ReparentedChildren.settle(session, List.copyOf(own.scheduled));
    }
  }

  /** The application is making a new entity managed. */
  public void adding(SharedSessionContractImplementor session, Object entity) {
    PendingRemovals own = removals.peek(session);
    if (own != null && !own.scheduled.isEmpty() && Flushes.depth(session) == 0) {
      references.adding(session, entity);
    }
  }

  public NewReferences references() {
    return references;
  }

  public UniqueValues uniqueValues() {
    return uniqueValues;
  }

  public KeyReuse keyReuse(SharedSessionContractImplementor session) {
    return keyReuse.get(session);
  }

  public UniqueWatch uniqueWatch(SharedSessionContractImplementor session) {
    return uniqueWatches.get(session);
  }

  /** Runs the removals of a type ahead of Hibernate's order, which has deletes after inserts. */
  void markEarly(SharedSessionContractImplementor session, SmartType type) {
    PendingRemovals own = removals.peek(session);
    if (own == null || own.current != null || !own.waiting.remove(type)) {
      return;
    }
    Set<RemoveOperation> deletions =
        own.scheduled.stream()
            .filter(action -> action.type() == type && !action.isExecuted())
            .map(TrashAction::deletion)
            .collect(toSet());
    if (session.getPersistenceContextInternal().getCascadeLevel() > 0
        && deletions.removeIf(RemoveOperation::hasOrphan)) {
      own.waiting.add(type);
    }
    own.scheduled.stream()
        .filter(
            action ->
                deletions.contains(action.deletion())
                    && action.getSession() == session
                    && action.isStored())
        .toList()
        .forEach(TrashAction::execute);
    markDue(session, own);
  }

  /**
   * Marks the rows whose removals the running flush has reached. Returns whether there were any.
   */
  public boolean markDue(SharedSessionContractImplementor session) {
    PendingRemovals own = removals.peek(session);
    if (own == null || own.due.isEmpty()) {
      return false;
    }
    markDue(session, own);
    return true;
  }

  /** Whether the session has removed an entity that goes to the trash. */
  public boolean isRemoved(SharedSessionContractImplementor session, RowRef row) {
    return RemovalNote.of(row.entryIn(session)) != null;
  }

  private void markDue(SharedSessionContractImplementor session, PendingRemovals own) {
    List<TrashAction> due = List.copyOf(own.due);
    own.due.clear();
    if (!due.isEmpty()) {
      references.beforeTrashing(session, due.stream().map(TrashAction::type).collect(toSet()));
      new MarkWriter(this, session).trash(due);
      own.marked.addAll(due);
    }
  }

  SmartModel model() {
    return model;
  }

  public HistoryServices history() {
    return history;
  }

  VisibleNames names(SharedSessionContractImplementor session) {
    return new VisibleNames(model, history, session);
  }

  NewRows newRows(SharedSessionContractImplementor session) {
    return newRows.get(session);
  }

  PendingRemovals removals(SharedSessionContractImplementor session) {
    return removals.get(session);
  }

  /**
   * Tells the listeners of rows that have left the trash, once the session shows them as they are.
   */
  void returned(SessionImplementor session, Collection<RowRef> rows) {
    restoreEvents.get(session).fire(this, session, rows);
  }

  RestoreEvents restoreEvents(SharedSessionContractImplementor session) {
    return restoreEvents.get(session);
  }

  SharedCaches caches(SharedSessionContractImplementor session) {
    return caches.get(session);
  }
}
