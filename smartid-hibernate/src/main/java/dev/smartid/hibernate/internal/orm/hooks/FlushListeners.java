package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.orm.ClosedEntityManagers;
import dev.smartid.hibernate.internal.orm.Decorators;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import dev.smartid.hibernate.internal.session.SmartRuntime;
import dev.smartid.hibernate.internal.trash.BlockedDeletes;
import jakarta.persistence.OptimisticLockException;
import java.util.Set;
import java.util.function.Supplier;
import org.hibernate.TransientObjectException;
import org.hibernate.event.spi.AutoFlushEvent;
import org.hibernate.event.spi.EventSource;
import org.hibernate.exception.ConstraintViolationException;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the listeners that check a session for changes. After each flush, it writes the pending
 * soft deletes and versions.
 */
final class FlushListeners {
  /** The events in which Hibernate cascades over every entity. Not every version has each. */
  static final Set<String> EVENTS = Set.of("flush", "auto-flush", "pre-flush", "dirty-check");

  private FlushListeners() {}

  static <T> T around(Class<T> type, T standard, LazyRuntime runtime) {
    return Decorators.around(
        type,
        standard,
        (method, arguments, call) -> {
          Object subject = arguments.length == 1 ? arguments[0] : null;
          EventSource session =
              subject instanceof EventSource own ? own : HibernateVersions.sessionOf(subject);
          if (session == null) {
            return call.get();
          }
          // A query in a callback flushes inside a flush.
          boolean nested = session.getPersistenceContextInternal().isFlushing();
          try {
            Supplier<@Nullable Object> work =
                () ->
                    runtime
                        .get()
                        .trash()
                        .<@Nullable Object>whileFlushing(
                            session,
                            () -> {
                              Object result = flush(call, session, runtime.get());
                              if (!nested
                                  && (subject instanceof AutoFlushEvent auto
                                      ? auto.isFlushRequired()
                                      : method.equals("onFlush"))) {
                                finish(session, runtime.get());
                              } else if (!nested) {
                                skip(session, runtime.get());
                              }
                              return result;
                            });
            return ClosedEntityManagers.<@Nullable Object>whileOpen(session, work);
          } catch (SmartIdException | OptimisticLockException e) {
            session.markForRollbackOnly(); // a query does this only for Hibernate's own exceptions
            throw e;
          }
        });
  }

  private static @Nullable Object flush(
      Supplier<? extends @Nullable Object> call, EventSource session, SmartRuntime runtime) {
    try {
      return call.get();
    } catch (ConstraintViolationException e) {
      runtime.newRows(session).explainFailure(session);
      throw e;
    } catch (TransientObjectException e) {
      BlockedDeletes.explainTransient(runtime.trash(), session);
      throw e;
    }
  }

  private static void skip(EventSource session, SmartRuntime runtime) {
    Journal journal = runtime.history().existingJournal(session);
    if (journal != null) {
      journal.flushSkipped();
    }
  }

  private static void finish(EventSource session, SmartRuntime runtime) {
    NewRows newRows = runtime.existingNewRows(session);
    if (newRows != null) {
      newRows.flushed();
    }
    runtime.trash().flushed(session);
    Journal journal = runtime.history().existingJournal(session);
    if (journal != null) {
      // A session on a borrowed connection flushes last at the commit, too late for the journal.
      journal.flushed(session.getJdbcCoordinator().getJdbcSessionOwner() != session);
    }
  }
}
