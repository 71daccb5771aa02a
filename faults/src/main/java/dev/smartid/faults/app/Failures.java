package dev.smartid.faults.app;

import dev.smartid.TrashedException;
import dev.smartid.UndoConflictException;
import dev.smartid.faults.app.Reply.Result;
import jakarta.persistence.OptimisticLockException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import org.hibernate.StaleStateException;

/** Reads an exception as an application would, to decide whether to retry. */
final class Failures {
  private static final Set<String> DEADLOCKS = Set.of("40001", "40P01");

  private static final int INNODB_LOCK_TIMEOUT = 1205;
  private static final int INNODB_SYNTAX_ERROR = 1064;

  private Failures() {}

  static Result resultOf(Throwable failure, boolean committing) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SQLException sql) {
        String state = Objects.requireNonNullElse(sql.getSQLState(), "");
        if (DEADLOCKS.contains(state)) {
          return Result.DEADLOCK;
        }
        if (sql.getErrorCode() == INNODB_LOCK_TIMEOUT) {
          return Result.LOCK_TIMEOUT;
        }
        if (sql.getErrorCode() == INNODB_SYNTAX_ERROR
            && String.valueOf(sql.getMessage()).contains("has an error in its body")) {
          return Result.BROKEN_TRIGGER;
        }
        // 08 is the standard's class for connections, and 57P is PostgreSQL going down.
        if (state.startsWith("08")
            || state.startsWith("57P")
            || sql instanceof SQLTransientConnectionException
            || hidesLostConnection(sql)) {
          return committing ? Result.IN_DOUBT : Result.DISCONNECTED;
        }
      } else if (cause instanceof OptimisticLockException
          || cause instanceof StaleStateException
          || cause instanceof TrashedException
          || cause instanceof UndoConflictException) {
        return Result.CONFLICT;
      }
    }
    return Result.UNEXPECTED;
  }

  /**
   * When a batch loses its connection, MySQL's driver closes the statement and then fails to clear
   * it. Only that second failure is thrown.
   */
  private static boolean hidesLostConnection(SQLException failure) {
    return "No operations allowed after statement closed.".equals(failure.getMessage())
        && Arrays.stream(failure.getStackTrace())
            .anyMatch(frame -> frame.getMethodName().equals("clearBatch"));
  }
}
