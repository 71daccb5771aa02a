package dev.smartid.hibernate.internal.history.past;

import static java.util.Objects.requireNonNull;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.history.store.TypeTable;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.SessionFilters;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.PastSessions;
import dev.smartid.hibernate.internal.transactions.Flushes;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import java.sql.Connection;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import org.hibernate.JDBCException;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.jdbc.LogicalConnection;
import org.jspecify.annotations.Nullable;

/**
 * The real connection behind an entity manager of the past, with a second session on it that sees
 * today's rows.
 *
 * <p>It is a {@link Snapshot} of its own, taken at the first statement. Under row-level security it
 * is the caller's connection instead, as only that has the role and the settings that the policies
 * go by.
 */
final class PastSource {
  private static final int SNAPSHOT_ATTEMPTS = 50;

  private final HistoryServices history;
  private final SessionImplementor caller;
  private final Instant time;
  private final @Nullable Connection callersConnection;
  private boolean borrows;
  private @Nullable SessionImplementor past;
  private @Nullable Snapshot snapshot;
  private @Nullable PastView view;
  private @Nullable SessionImplementor present;
  private @Nullable SessionFilters filters;
  private @Nullable Map<String, Instant> completeFrom;

  PastSource(HistoryServices history, SessionImplementor caller, Instant time) {
    this.history = history;
    this.caller = caller;
    this.time = time;
    this.callersConnection = connectionOf(caller);
    this.borrows = callersConnection != null && isUnderRowSecurity(caller);
    writeCallersVersions();
  }

  /** On the caller's connection, a row that it has flushed would otherwise pass for unchanged. */
  private void writeCallersVersions() {
    Journal journal = borrows ? history.existingJournal(caller) : null;
    if (journal != null && Flushes.canFlush(caller)) {
      journal.write();
    }
  }

  void serve(SessionImplementor session) {
    past = session;
  }

  private static @Nullable Connection connectionOf(SessionImplementor session) {
    LogicalConnection connection = session.getJdbcCoordinator().getLogicalConnection();
    return connection.isOpen() && connection.isPhysicallyConnected()
        ? session.getJdbcCoordinator().getLogicalConnection().getPhysicalConnection()
        : null;
  }

  private boolean isUnderRowSecurity(SessionImplementor session) {
    return new VisibleRows(history, session).restrictionsOnAll().includeRowSecurity();
  }

  private boolean callerHasItsConnection() {
    return callersConnection != null && connectionOf(caller) == callersConnection;
  }

  /** The session that sees today's rows, with the filters that the one of the past has now. */
  SessionImplementor present() {
    if (borrows && !callerHasItsConnection()) {
      throw new SmartIdException(
          "Under row-level security, an entity manager of the past uses the connection of the transaction that opened it, and that has ended. Open and close it within one transaction.");
    }
    SessionImplementor session = present == null ? connect() : present;
    writeCallersVersions();
    SessionFilters enabled = SessionFilters.of(requireNonNull(past));
    if (!enabled.equals(filters)) {
      enabled.applyTo(session);
      filters = enabled;
      requireNonNull(view).forget();
    }
    return session;
  }

  private SessionImplementor connect() {
    if (!borrows) {
      Snapshot taken = takeSnapshot();
      try {
        borrows = callerHasItsConnection() && isUnderRowSecurity(taken.session());
        snapshot = borrows ? null : taken;
      } finally {
        if (snapshot == null) {
          taken.close();
        }
      }
    }
    if (borrows) {
      history.capture().catchUp().beforeRead(caller);
    }
    SessionImplementor session =
        snapshot == null
            ? OwnSessions.on(requireNonNull(callersConnection), caller)
            : snapshot.session();
    present = session;
    PastSessions.opened(session, () -> session); // it must not write either
    view =
        new PastView(
            history,
            session,
            time,
            snapshot != null && snapshot.isStable(),
            Map.of(),
            this::requireCovered,
            new TableDescriptions(session, history.model().database()));
    return session;
  }

  /** A row whose outside change is still queued would seem to have been so all along. */
  private Snapshot takeSnapshot() {
    for (int attempt = 1; attempt <= SNAPSHOT_ATTEMPTS; attempt++) {
      Snapshot taken = Snapshot.take(history.model().database(), requireNonNull(past));
      boolean usable = false;
      try {
        usable = !history.capture().catchUp().hasQueued(taken.session());
        if (!usable && attempt > 1) {
          usable = isUnderRowSecurity(taken.session()); // hidden rows stay queued
        }
      } finally {
        if (!usable) {
          taken.close();
        }
      }
      if (usable) {
        return taken;
      }
      history.capture().catchUp().drainFor(caller);
    }
    throw new SmartIdException(
        "Cannot show the past, as outside SQL keeps changing the tables faster than it gets its versions. Try again.");
  }

  /** Runs work on the real connection, outside any JTA transaction unless it is the caller's. */
  <T extends @Nullable Object> T use(Function<PastView, T> work) {
    Runnable resume = borrows ? () -> {} : Snapshot.besideJta(caller);
    try {
      present();
      if (snapshot == null || !snapshot.isStable()) {
        // Maintenance or a migration may have run since the last statement.
        completeFrom = null;
        requireNonNull(view).descriptions().forget();
      }
      return work.apply(requireNonNull(view));
    } catch (JDBCException e) {
      if (snapshot != null && history.model().database().abortsOnError()) {
        close(); // the next statement takes a new snapshot
      }
      throw e;
    } finally {
      resume.run();
    }
  }

  private void requireCovered(SmartType type) {
    if (completeFrom == null) {
      completeFrom = new TypeTable(history.model(), requireNonNull(present)).times();
    }
    Instant from = completeFrom.getOrDefault(type.name(), history.start());
    if (time.isBefore(from)) {
      throw new HistoryUnavailableException(
          type.name(),
          "The history of %s is complete only from %s, so it cannot show %s. It began then, or what is older has been pruned or purged. Ask for a later time, or for one entity with History.asOf."
              .formatted(type.name(), from, time));
    }
  }

  void close() {
    SessionImplementor session = present;
    PastView open = view;
    Snapshot own = snapshot;
    present = null;
    view = null;
    snapshot = null;
    filters = null;
    completeFrom = null;
    if (session == null || open == null) {
      return;
    }
    PastSessions.closed(session);
    if (own != null) {
      own.close(open::close);
    } else {
      try (session) {
        if (callerHasItsConnection()) {
          open.close();
        }
      }
    }
  }
}
