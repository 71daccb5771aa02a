package dev.smartid.hibernate.internal.history.past;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.orm.Jta;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import java.sql.Connection;
import java.sql.SQLException;
import org.hibernate.Transaction;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * A session on a connection of its own, in a transaction that sees one state of the database and is
 * never committed.
 */
final class Snapshot {
  private final SessionImplementor session;
  private final Transaction transaction;

  /** The level to go back to, if it could be changed. */
  private final @Nullable Integer isolation;

  private Snapshot(SessionImplementor session, Database database) {
    this.session = session;
    this.transaction = OwnSessions.begin(session);
    this.isolation =
        session.<@Nullable Integer>doReturningWork(
            connection -> isolate(connection, database.rowSets().snapshotIsolation()));
  }

  /** Takes one for the tenant of a session. */
  static Snapshot take(Database database, SessionImplementor other) {
    Runnable resume = besideJta(other);
    try {
      SessionImplementor session =
          (SessionImplementor)
              OwnSessions.stateful(other.getFactory(), other.getTenantIdentifierValue());
      try {
        return new Snapshot(session, database);
      } catch (RuntimeException e) {
        session.close();
        throw e;
      }
    } finally {
      resume.run();
    }
  }

  /** Suspends the thread's JTA transaction, which a pool would enlist the connection in. */
  static Runnable besideJta(SessionImplementor session) {
    return Jta.isUsedBy(session.getFactory()) ? Jta.suspend(session.getFactory()) : () -> {};
  }

  private static @Nullable Integer isolate(Connection connection, int level) throws SQLException {
    int before = connection.getTransactionIsolation();
    try {
      if (before != level) {
        connection.setTransactionIsolation(level);
      }
      return before;
    } catch (SQLException tooLate) {
      return null;
    }
  }

  SessionImplementor session() {
    return session;
  }

  /** False if the data source had begun the transaction with SQL of its own, at a lower level. */
  boolean isStable() {
    return isolation != null;
  }

  void close() {
    close(() -> {});
  }

  /** Rolls back, runs work that must clean the connection up, and gives that back. */
  void close(Runnable cleanUp) {
    Runnable resume = besideJta(session);
    try (session) {
      try {
        session.doWork(Connection::rollback);
        cleanUp.run();
        session.doWork(
            connection -> {
              connection.rollback();
              if (isolation != null && isolation != connection.getTransactionIsolation()) {
                connection.setTransactionIsolation(isolation);
              }
            });
      } finally {
        transaction.rollback();
      }
    } finally {
      resume.run();
    }
  }
}
