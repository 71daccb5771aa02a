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
import java.util.Optional;
import java.util.Set;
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
      drain(
          tenant,
          Tenants.callApart(
              model.factory(),
              tenant,
              session -> capture.isOn(session) ? capture.queue(session).lastOfOthers() : 0),
          /* mayWait= */ true);
    }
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
    return capture.isOn(session) && capture.queue(session).lastOfOthers() != 0;
  }

  /** Like {@link #drain}, for a session that is about to read the history on another connection. */
  public void drainFor(SharedSessionContractImplementor session) {
    if (holdsEntries(session)) {
      throw new SmartIdException(
          "This transaction has turned outside changes into versions, which no other connection can see yet. Commit it first.");
    }
    drain(session.getTenantIdentifierValue());
  }

  /** Makes sure that a session's next read of the history has all the changes that it can see. */
  public void beforeRead(SharedSessionContractImplementor session) {
    long last = capture.isOn(session) ? capture.queue(session).lastOfOthers() : 0;
    if (last == 0) {
      return;
    }
    Object tenant = session.getTenantIdentifierValue();
    if (!session.isTransactionInProgress()) {
      drain(tenant, last, /* mayWait= */ true);
      refuseUndrained(session, last);
      return;
    }
    boolean lags = model.database().readsLagBehindWrites();
    boolean writable =
        session.doReturningWork(
            connection -> !connection.isReadOnly() || (lags && acceptsWrites(connection)));
    boolean frozen =
        !lags
            && session.doReturningWork(Connection::getTransactionIsolation)
                > Connection.TRANSACTION_READ_COMMITTED;
    if (holdsEntries(session) || (frozen && writable)) {
      drainWithin(session, last); // another transaction would wait for this one, or not be seen
    } else {
      // No database could tell that a second connection waits for one who waits for this session.
      boolean done = drain(tenant, last, /* mayWait= */ !writable);
      if (frozen && firstVisible(session, last).isPresent()) {
        throw OlderSnapshot.refusal();
      }
      if (writable && !(done && lags)) {
        // This session alone may see more, through row-level security.
        drainWithin(session, last);
      } else if (!writable && !frozen) {
        refuseUndrained(session, last);
      }
    }
    if (lags) {
      capture
          .transactionOf(session)
          .snapshot()
          .catchUp(capture.queue(session).changes(), last, writable);
    }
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
   * Some of MariaDB's drivers let a read-only connection write, and a new snapshot would lose that.
   * On InnoDB, the refusal leaves the transaction as it was.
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
