package dev.smartid.hibernate.internal.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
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
    List<Object> parameters = new ArrayList<>(List.of(values));
    if (database.locksBeforeInsert()) {
      parameters.add(lock);
    }
    String marks = String.join(", ", Collections.nCopies(values.length, "?"));
    return write(
        session, database, database.insertUnlessTaken(target, marks), parameters.toArray());
  }

  /** Whether a row was written. Only PostgreSQL waits for a lock on it. */
  public static boolean write(
      SharedSessionContractImplementor session, Database database, String sql, Object... values) {
    return session.doReturningWork(
        connection -> {
          String timeoutQuery = database.lockTimeoutQuery();
          if (timeoutQuery == null) {
            return attempt(connection, database, sql, values);
          }
          try (Statement settings = connection.createStatement();
              ResultSet before = settings.executeQuery(timeoutQuery)) {
            before.next();
            int timeout = before.getInt(1);
            settings.execute(database.setLockTimeout(1));
            try {
              return attempt(connection, database, sql, values);
            } finally {
              settings.execute(database.setLockTimeout(timeout));
            }
          }
        });
  }

  private static boolean attempt(
      Connection connection, Database database, String sql, Object[] values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(database.withoutWaiting(sql))) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return statement.executeUpdate() == 1;
    } catch (SQLException e) {
      if (database.meansTaken(e)) {
        return false;
      }
      throw e;
    }
  }
}
