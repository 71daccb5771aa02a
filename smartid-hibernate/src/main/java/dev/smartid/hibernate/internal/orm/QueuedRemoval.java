package dev.smartid.hibernate.internal.orm;

import org.hibernate.action.internal.EntityDeleteAction;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.event.spi.EventSource;

/**
 * An action that takes the place of a delete in Hibernate's queue. Auto-flush and the query cache
 * treat it as one, and it can fire the delete events, but the subclass decides what is written.
 */
public abstract class QueuedRemoval extends EntityDeleteAction {
  protected QueuedRemoval(Object entity, EntityEntry entry, Object[] state, EventSource session) {
    super(entry.getId(), state, entry.getVersion(), entity, entry.getPersister(), false, session);
  }

  /** Adds this to the deletes of its session. */
  public final void enqueue() {
    getSession().getActionQueue().addAction(this);
  }

  @Override
  public abstract void execute();
}
