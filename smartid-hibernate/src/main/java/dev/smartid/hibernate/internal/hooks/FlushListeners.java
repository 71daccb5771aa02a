package dev.smartid.hibernate.internal.hooks;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.compat.Decorators;
import dev.smartid.hibernate.internal.history.Journal;
import dev.smartid.hibernate.internal.session.SmartRuntime;
import jakarta.persistence.OptimisticLockException;
import org.hibernate.event.spi.AutoFlushEvent;
import org.hibernate.event.spi.AutoFlushEventListener;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.FlushEventListener;

/** Ends each flush: sets its marks, and writes versions if they are due. */
final class FlushListeners {
  private FlushListeners() {}

  static FlushEventListener after(FlushEventListener standard, LazyRuntime runtime) {
    return event -> flush(event.getSession(), runtime.get(), () -> standard.onFlush(event));
  }

  static AutoFlushEventListener afterAuto(AutoFlushEventListener standard, LazyRuntime runtime) {
    return Decorators.around(
        AutoFlushEventListener.class,
        standard,
        (method, arguments, call) -> {
          if (method.equals("onAutoFlush") && arguments[0] instanceof AutoFlushEvent event) {
            flush(event.getSession(), runtime.get(), () -> standard.onAutoFlush(event));
            return null;
          }
          return call.get(); // Hibernate 6.6 has a second method
        });
  }

  private static void flush(EventSource session, SmartRuntime runtime, Runnable standard) {
    boolean nested =
        session.getPersistenceContextInternal().isFlushing(); // by a query in a callback
    try {
      standard.run();
      runtime.trashing().flushed(session);
      Journal journal = runtime.versions().existingJournal(session);
      if (journal != null && !nested) {
        // A session on a borrowed connection flushes last at the commit, too late for the journal.
        journal.flushed(session.getJdbcCoordinator().getJdbcSessionOwner() != session);
      }
    } catch (SmartIdException | OptimisticLockException e) {
      session.markForRollbackOnly(); // a query does this only for Hibernate's own exceptions
      throw e;
    }
  }
}
