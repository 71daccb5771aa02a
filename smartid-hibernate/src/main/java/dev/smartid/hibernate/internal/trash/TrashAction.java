package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.QueuedRemoval;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.spi.EventSource;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Stands in Hibernate's queue where the delete would have. Auto-flush, the query cache and the
 * delete events therefore treat it as one, while the row stays.
 */
final class TrashAction extends QueuedRemoval {
  private final PendingRemovals removals;
  private final SmartType type;
  private RemoveOperation deletion;
  private final CallbackChanges changes;
  private final boolean orphan;
  private final boolean unsaved;
  private final List<TrashAction> cascades = new ArrayList<>();
  private final @Nullable TrashAction cause;
  private boolean cancelled;
  private boolean executed;

  /**
   * Takes whether the entity is removed because it has left its owner's collection or one-to-one.
   */
  TrashAction(
      PendingRemovals removals,
      SmartType type,
      boolean orphan,
      Object entity,
      EntityEntry entry,
      Object[] state,
      CallbackChanges changes,
      EventSource session) {
    super(entity, entry, state, session);
    this.removals = removals;
    this.type = type;
    this.orphan = orphan;
    this.changes = changes;
    this.unsaved = !entry.isExistsInDatabase();
    this.cause = removals.current;
    this.deletion = cause == null ? new RemoveOperation() : cause.deletion;
    deletion.add(this);
    if (cause != null) {
      cause.cascades.add(this);
    }
  }

  static List<RowRef> rowsOf(List<TrashAction> actions) {
    List<RowRef> rows = new ArrayList<>(actions.size());
    actions.forEach(action -> rows.add(action.row()));
    return rows;
  }

  RowRef row() {
    return type.rowOf(getId());
  }

  SmartType type() {
    return type;
  }

  RemoveOperation deletion() {
    return deletion;
  }

  CallbackChanges changes() {
    return changes;
  }

  boolean isOrphan() {
    return orphan;
  }

  /** Whether the entity's row exists, so that the action need not wait for its insert. */
  boolean isStored() {
    return !unsaved;
  }

  /** Whether the entity's own insert, collections included, is still part of this flush. */
  boolean followsInsert() {
    return unsaved && !executed;
  }

  boolean isExecuted() {
    return executed;
  }

  boolean isCancelled() {
    return cancelled;
  }

  /**
   * Whether the application has given the entity to another owner than the one whose removal took
   * it.
   */
  boolean hasMoved() {
    if (orphan || deletion.root() == this) {
      return orphan;
    }
    Object[] now = getPersister().getValues(getInstance());
    Type[] types = getPersister().getPropertyTypes();
    return IntStream.range(0, now.length)
        .anyMatch(
            i ->
                types[i].isEntityType()
                    && now[i] != null
                    && now[i] != LazyPropertyInitializer.UNFETCHED_PROPERTY
                    && getState()[i] != LazyPropertyInitializer.UNFETCHED_PROPERTY
                    && !types[i].isEqual(now[i], getState()[i], getSession().getFactory()));
  }

  /** Whether the removal that cascaded to this one has been taken back. */
  boolean returnsWithItsCause() {
    return cause != null && cause.cancelled;
  }

  /**
   * Takes the removal back, with those of composed children. Each other removal that it caused is
   * left to the cascade of {@code persist}, and is otherwise a delete of its own.
   */
  void cancelForPersist() {
    cancel();
    for (TrashAction cascade : cascades) {
      if (cascade.executed || cascade.cancelled) {
        continue;
      }
      if (cascade.type.isComposed()) {
        cascade.cancelForPersist();
      } else {
        cascade.join(new RemoveOperation());
      }
    }
  }

  private void join(RemoveOperation operation) {
    deletion = operation;
    operation.add(this);
    cascades.forEach(cascade -> cascade.join(operation));
  }

  /** Takes the removal back, with those that it caused, and returns their entities. */
  List<Object> cancelWithCascades() {
    List<Object> entities = new ArrayList<>();
    if (!executed) {
      cancel();
      entities.add(getInstance());
      cascades.forEach(cascade -> entities.addAll(cascade.cancelWithCascades()));
    }
    return entities;
  }

  /** Whether the entity has not been detached. */
  boolean isInSession() {
    return getSession().getPersistenceContextInternal().isEntryFor(getInstance());
  }

  /** Records the removal with the entity and its entry, if it still stands. */
  void note() {
    EntityEntry entry = getSession().getPersistenceContextInternal().getEntry(getInstance());
    if (entry != null && !cancelled) {
      RemovalNote.note(entry, this);
      InstanceMarks.set(getInstance(), true);
    }
  }

  /** Sets the status of the entity's entry, if the removal still stands. */
  void show(Status status) {
    EntityEntry entry = getSession().getPersistenceContextInternal().getEntry(getInstance());
    if (entry != null && !cancelled) {
      entry.setStatus(
          status == Status.MANAGED && entry.getLoadedState() == null ? Status.READ_ONLY : status);
    }
  }

  private void cancel() {
    show(Status.MANAGED);
    cancelled = true;
    removals.scheduled.remove(this);
    InstanceMarks.set(getInstance(), false);
  }

  @Override
  public void execute() {
    if (executed || cancelled) {
      return; // it may have run ahead of its turn, to free a unique value
    }
    // JPA drops the removal of an entity that has been detached since.
    if (!isInSession() || preDelete()) {
      cancel();
      return;
    }
    executed = true;
    removals.due.add(this);
    postDelete();
    if (getSession().getFactory().getStatistics().isStatisticsEnabled()) {
      getSession().getFactory().getStatistics().deleteEntity(getPersister().getEntityName());
    }
  }

  @Override
  public void doAfterTransactionCompletion(
      boolean success, SharedSessionContractImplementor session) {
    if (executed) {
      postCommitDelete(success);
    }
  }
}
