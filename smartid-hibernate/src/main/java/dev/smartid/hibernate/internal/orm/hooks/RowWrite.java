package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.function.Supplier;
import org.hibernate.engine.spi.ActionQueue;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.spi.EventSource;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * The insert or update of a smart entity for which Hibernate is about to ask {@link
 * SmartExecutors}. That call names only the statement, so the rest waits here.
 *
 * @param alone whether it is the last write of a flush, and no batch is lost by running it now
 * @param keyCheck for an insert, the check of its key that is still owed
 */
record RowWrite(
    SharedSessionContractImplementor session,
    Journal journal,
    RowRef row,
    boolean alone,
    @Nullable Runnable keyCheck) {
  private static final ThreadLocal<@Nullable RowWrite> NEXT = new ThreadLocal<>();

  /** Whether the action that a session is running is the only one left in its flush. */
  static boolean isAlone(SharedSessionContractImplementor session) {
    if (!(session instanceof EventSource source
        && session.getPersistenceContextInternal().isFlushing())) {
      return false;
    }
    ActionQueue queue = source.getActionQueue();
    return queue.numberOfInsertions()
            + queue.numberOfUpdates()
            + queue.numberOfDeletions()
            + queue.numberOfCollectionCreations()
            + queue.numberOfCollectionUpdates()
            + queue.numberOfCollectionRemovals()
        == 1;
  }

  /** Whether Hibernate is preparing a write of an entity. */
  static boolean isUnderWay(EntityPersister entity) {
    RowWrite next = NEXT.get();
    return next != null && next.isOf(entity);
  }

  /** The write that a statement on an entity belongs to. It is handed out once. */
  static @Nullable RowWrite take(EntityPersister entity, SharedSessionContractImplementor session) {
    RowWrite next = NEXT.get();
    if (next == null || next.session != session || !next.isOf(entity)) {
      return null;
    }
    NEXT.set(null);
    return next;
  }

  /** Lets Hibernate make the write. */
  <T extends @Nullable Object> T during(Supplier<T> work) {
    RowWrite outer = NEXT.get();
    NEXT.set(this);
    try {
      return work.get();
    } finally {
      NEXT.set(outer);
    }
  }

  /** Pays the check of the key, if one is owed. */
  void checkKey() {
    if (keyCheck != null) {
      keyCheck.run();
    }
  }

  private boolean isOf(EntityPersister entity) {
    return row.type().persister() == entity.getRootEntityDescriptor();
  }
}
