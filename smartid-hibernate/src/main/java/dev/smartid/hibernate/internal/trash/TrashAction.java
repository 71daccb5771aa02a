package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import org.hibernate.action.internal.EntityDeleteAction;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.spi.EventSource;

/**
 * Stands in Hibernate's queue where the delete would have. Auto-flush, the query cache and the
 * delete events therefore treat it as one, while the row and the managed entity stay.
 */
final class TrashAction extends EntityDeleteAction {
  private final Removals removals;
  private final SmartType type;
  private final Deletion deletion;
  private final boolean unsaved;
  private boolean cancelled;
  private boolean executed;

  TrashAction(
      Removals removals,
      SmartType type,
      Deletion deletion,
      Object entity,
      EntityEntry entry,
      Object[] state,
      EventSource session) {
    super(entry.getId(), state, entry.getVersion(), entity, entry.getPersister(), false, session);
    this.removals = removals;
    this.type = type;
    this.deletion = deletion;
    this.unsaved = !entry.isExistsInDatabase();
  }

  RowRef row() {
    return type.rowOf(getId());
  }

  SmartType type() {
    return type;
  }

  /** Whether the entity's row exists, so that the action need not wait for its insert. */
  boolean isStored() {
    return !unsaved;
  }

  Deletion deletion() {
    return deletion;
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

  void cancel() {
    cancelled = true;
    InstanceMarks.set(getInstance(), false);
  }

  @Override
  public void execute() {
    removals.scheduled.remove(this);
    if (executed) {
      return; // ahead of its turn, to free a unique value
    }
    // JPA drops the removal of an entity that has been detached since.
    if (cancelled
        || !getSession().getPersistenceContextInternal().isEntryFor(getInstance())
        || preDelete()) {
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
