package dev.smartid.hibernate.internal.db;

import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Writes of one row that yield to another transaction's. They bypass Hibernate, which would log the
 * failure and doom the transaction.
 */
public final class NoWait {
  private NoWait() {}

  /**
   * Inserts a row, or returns false at once if another has its key, committed or not. The
   * transaction must then roll back.
   *
   * @param target the table, with its columns in brackets
   * @param lock a number that stands for the key
   */
  public static boolean insert(
      SharedSessionContractImplementor session,
      Database database,
      String target,
      long lock,
      Object... values) {
    return session.doReturningWork(
        connection -> database.tryInsert(connection, target, lock, List.of(values)));
  }

  /** Whether a row was written. Only PostgreSQL waits for a lock on it. */
  public static boolean write(
      SharedSessionContractImplementor session, Database database, String sql, Object... values) {
    return session.doReturningWork(
        connection -> database.tryWrite(connection, sql, List.of(values)));
  }
}
