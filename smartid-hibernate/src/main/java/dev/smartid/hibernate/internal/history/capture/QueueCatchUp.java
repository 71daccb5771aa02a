package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.support.Causes;
import jakarta.persistence.OptimisticLockException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Drains the queue before something reads the history, and chooses the transaction that does so.
 * While the capture is off, it runs no SQL.
 */
public final class QueueCatchUp {
  private static final int ATTEMPTS = 5;

  private final HistoryServices history;
  private final SmartModel model;
  private final Capture capture;

  QueueCatchUp(HistoryServices history, Capture capture) {
    this.history = history;
    this.model = history.model();
    this.capture = capture;
  }

  /**
   * Turns all that others have committed into versions, in transactions of the library's own.
   *
   * @param tenant whose database it is, or null for the current one
   */
  public void drain(@Nullable Object tenant) {
    if (capture.isEnabled()) {
      drain(tenant, lastQueued(tenant), /* mayWait= */ true);
    }
  }

  private long lastQueued(@Nullable Object tenant) {
    return Tenants.callApart(model.factory(), tenant, this::lastQueuedFor);
  }

  private long lastQueuedFor(SharedSessionContractImplementor session) {
    return capture.isOn(session) ? capture.queue(session).lastOfOthers() : 0;
  }

  /**
   * Like {@link #drain}, for the change feed, which must have every transaction whole.
   *
   * @throws SmartIdException if row-level security keeps a change from getting all its versions
   */
  public void drainWhole(@Nullable Object tenant) {
    drain(tenant);
    Optional<CaptureQueue.Entry> left = firstPostponed(tenant);
    if (left.isPresent()) {
      drain(tenant); // another connection may have postponed it only just now
      if (left.equals(firstPostponed(tenant))) {
        throw new SmartIdException(
            "The change feed cannot go on: outside SQL has changed an entity of the type '%s', which row-level security hides from the consumer's connection. Run the consumer on a node that connects as a role with BYPASSRLS."
                .formatted(
                    capture.source(left.get().source()).map(each -> each.type.name()).orElse("")));
      }
    }
  }

  private Optional<CaptureQueue.Entry> firstPostponed(@Nullable Object tenant) {
    return mayPostpone()
        ? Tenants.callApart(model.factory(), tenant, this::firstPostponed)
        : Optional.empty();
  }

  private Optional<CaptureQueue.Entry> firstPostponed(SharedSessionContractImplementor session) {
    return capture.isOn(session) ? capture.queue(session).firstPostponed() : Optional.empty();
  }

  /** Whether a change has only some of its versions yet. See {@link OutsideChange}. */
  public boolean hasPostponed(SharedSessionContractImplementor session) {
    return mayPostpone() && firstPostponed(session).isPresent();
  }

  private boolean mayPostpone() {
    return capture.isEnabled() && !model.database().rowSecurity().equals(RowSecurity.NONE);
  }

  /** Whether a session sees outside changes that have no versions yet. */
  public boolean hasQueued(SharedSessionContractImplementor session) {
    return lastQueuedFor(session) != 0;
  }

  /** Like {@link #drain}, for a session that is about to read the history on another connection. */
  public void drainFor(SharedSessionContractImplementor session) {
    if (holdsEntries(session)) {
      throw new SmartIdException(
          "This transaction has turned outside changes into versions, which no other connection can see yet. Commit it first.");
    }
    drain(session.getTenantIdentifierValue());
  }

  /**
   * Makes sure that the next read of the history has all the changes that a session can see.
   *
   * @return the session to read with, which may be a stand-in: see {@link NewerSnapshot}
   */
  public SessionImplementor beforeRead(SessionImplementor session) {
    long last = lastQueuedFor(session);
    if (last == 0) {
      return session;
    }
    if (!session.isTransactionInProgress()) {
      drain(session.getTenantIdentifierValue(), last, /* mayWait= */ true);
      refuseUndrained(session, last);
      return session;
    }
    boolean lags = model.database().readsLagBehindWrites();
    if (session.doReturningWork(
        connection -> !connection.isReadOnly() || (lags && acceptsWrites(connection)))) {
      drainForWritable(session, last);
      return session;
    }
    if (lags) {
      return readerBesideSnapshot(session, last);
    }
    drain(session.getTenantIdentifierValue(), last, /* mayWait= */ true);
    if (isolationOf(session) <= Connection.TRANSACTION_READ_COMMITTED) {
      refuseUndrained(session, last);
    } else if (firstVisible(session, last).isPresent()) {
      throw NewerSnapshot.refusal();
    }
    return session;
  }

  private void drainForWritable(SessionImplementor session, long last) {
    boolean lags = model.database().readsLagBehindWrites();
    // Another transaction would wait for this one, or its versions would not be seen.
    boolean alone =
        holdsEntries(session)
            || (!lags && isolationOf(session) > Connection.TRANSACTION_READ_COMMITTED);
    // No database could tell that a second connection waits for one who waits for this session.
    boolean done = !alone && drain(session.getTenantIdentifierValue(), last, /* mayWait= */ false);
    if (!done || !lags) {
      drainWithin(session, last); // it may see more than the other, through row-level security
    }
    if (lags) {
      capture.transactionOf(session).olderSnapshot().catchUp(stillQueued(session, last));
    }
  }

  /** For a read-only transaction on InnoDB. */
  private SessionImplementor readerBesideSnapshot(SessionImplementor session, long last) {
    NewerSnapshot newer = capture.transactionOf(session).newerSnapshot();
    if (!newer.shows(capture.queue(session))) {
      newer.end(); // the drain needs a connection too
      // A serializable transaction has locked the entries by reading them.
      boolean mayWait = isolationOf(session) < Connection.TRANSACTION_SERIALIZABLE;
      // The second snapshot will also have what has been committed since the session's.
      Object tenant = session.getTenantIdentifierValue();
      if (!drain(tenant, lastQueued(tenant), mayWait)) {
        throw new SmartIdException(
            "This serializable, read-only transaction has locked changes from outside, whose versions it cannot write. Read the history without read-only, or at a lower isolation level.");
      }
      List<OutsideChange> unseen = stillQueued(session, last);
      if (unseen.isEmpty()) {
        return session;
      }
      newer.open(unseen);
    }
    return newer.readerFor(session);
  }

  /** The drained changes that a session's snapshot still has in the queue. */
  private List<OutsideChange> stillQueued(SessionImplementor session, long last) {
    return capture.queue(session).changes().stream().filter(each -> each.first() <= last).toList();
  }

  private static int isolationOf(SessionImplementor session) {
    return session.doReturningWork(Connection::getTransactionIsolation);
  }

  /**
   * For a session that cannot write, after a drain on another connection. Row-level security may
   * have hidden an entity from that one, or its entries may have been committed only since.
   */
  private void refuseUndrained(SharedSessionContractImplementor session, long last) {
    if (model.database().rowSecurity().equals(RowSecurity.NONE)) {
      return;
    }
    Set<CaptureQueue.Entry> seen = new HashSet<>();
    for (Optional<QueuedEntity> left = firstVisible(session, last);
        left.isPresent();
        left = firstVisible(session, last)) {
      if (!seen.add(left.get().entries(false).get(0))) {
        throw new SmartIdException(
            "%s has changes from outside that have no versions yet, and row-level security hides it from the connection on which the library would write them. Read the history in a transaction that is not read-only."
                .formatted(left.get().row()));
      }
      drain(session.getTenantIdentifierValue(), last, /* mayWait= */ true);
    }
  }

  private Optional<QueuedEntity> firstVisible(SharedSessionContractImplementor session, long last) {
    return new QueueReader(history, session, RowLock.NONE).firstVisible(last);
  }

  /**
   * Some of MariaDB's drivers let a read-only connection write, which no other would see. On
   * InnoDB, the refusal leaves the transaction as it was.
   */
  private boolean acceptsWrites(Connection connection) {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate("delete from " + capture.queueName() + " where 1 = 0");
      return true;
    } catch (SQLException refused) {
      return false;
    }
  }

  private void drainWithin(SharedSessionContractImplementor session, long last) {
    for (long after = 0; after < last; ) {
      after = history.journal(session).drainQueue(after, last);
    }
  }

  /** Returns false if it has stopped, as it may not wait. */
  private boolean drain(@Nullable Object tenant, long last, boolean mayWait) {
    int failures = 0;
    for (long done = 0; done < last; ) {
      long after = done;
      try {
        done =
            Tenants.callApart(
                model.factory(),
                tenant,
                session -> {
                  model.database().useReadCommitted(session);
                  capture.transactionOf(session).mayWait(mayWait);
                  return history.journal(session).drainQueue(after, last);
                });
        failures = 0;
      } catch (EntriesLocked e) {
        return false;
      } catch (RuntimeException e) {
        if (++failures == ATTEMPTS || !hasLostRace(e)) {
          throw e;
        }
      }
    }
    return true;
  }

  /** A deadlock, a version's number that a writer has taken, or an outside commit out of turn. */
  private static boolean hasLostRace(RuntimeException failure) {
    return Causes.of(failure)
        .anyMatch(
            cause ->
                cause instanceof OptimisticLockException
                    || (cause instanceof SQLException sql
                        && String.valueOf(sql.getSQLState()).matches("40...|23...")));
  }

  private boolean holdsEntries(SharedSessionContractImplementor session) {
    Journal journal = history.existingJournal(session);
    return journal != null && journal.holdsQueueEntries();
  }
}
