package dev.smartid.hibernate.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.JdbcCall;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Lets the inserts of several change sets reach the database in one batch, although the session is
 * flushed after each. A round trip for each would be more than a consumer can afford behind many
 * writers.
 *
 * <p>It stands in for the connection of one transaction, and sends what it holds before any other
 * use of that. So no handler can tell the difference, but for the time at which an insert fails.
 */
final class HeldInserts {
  private static final int MAX_ROWS = 1_000;

  private final Set<String> holdable;
  private final List<List<JdbcCall>> rows = new ArrayList<>();

  /** The connection's other statements. One that is open may run at any time, unnoticed. */
  private final Deque<Statement> others = new ArrayDeque<>();

  private String sql = "";
  private @Nullable Connection connection;
  private boolean holding;

  /** A handler may catch it, and take it for a failure of its own statement. */
  private @Nullable SQLException failure;

  /** Takes the inserts whose result nobody needs, if they write their one row. */
  HeldInserts(Set<String> holdable) {
    this.holdable = holdable;
  }

  /** Returns the connection for the session to use. Without this, nothing is held. */
  Connection around(Connection real) {
    connection = real;
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class},
            (self, method, arguments) -> answer(self, JdbcCall.of(method, arguments), real));
  }

  private @Nullable Object answer(Object self, JdbcCall call, Connection real) throws SQLException {
    List<@Nullable Object> arguments = call.arguments();
    if (call.is("equals", 1)) {
      return self == arguments.get(0);
    }
    if (holding
        && call.is("prepareStatement", 1)
        && arguments.get(0) instanceof String insert
        && holdable.contains(insert)) {
      return new HeldStatement(this, insert, real.prepareStatement(insert)).asJdbc();
    }
    if (call.is("rollback", 0)) {
      rows.clear();
    }
    send();
    Object result = call.on(real);
    if (result instanceof Statement statement) {
      forgetClosed();
      others.push(statement);
    }
    return result;
  }

  /** Leaves none, unless one is open. */
  private void forgetClosed() throws SQLException {
    while (!others.isEmpty() && others.getFirst().isClosed()) {
      others.pop();
    }
  }

  /** Flushes the session, and holds the inserts back that the flush ends with. */
  void flush(SessionImplementor session) {
    holding = true;
    try {
      session.flush();
    } finally {
      holding = false;
    }
  }

  /** Sends the rest, and throws if any insert has failed. It must come before the commit. */
  void finish(SessionImplementor session) {
    try {
      send();
      if (failure != null) {
        throw failure;
      }
    } catch (SQLException e) {
      throw session
          .getJdbcServices()
          .getSqlExceptionHelper()
          .convert(e, "could not execute batch", sql);
    }
  }

  /** Takes the calls that set the parameters of each row. */
  void hold(String insert, List<List<JdbcCall>> more) throws SQLException {
    if (!insert.equals(sql) || rows.size() >= MAX_ROWS) {
      send();
    }
    sql = insert;
    rows.addAll(more);
    forgetClosed();
    if (!others.isEmpty()) {
      send();
    }
  }

  void send() throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = requireNonNull(connection).prepareStatement(sql)) {
      for (List<JdbcCall> row : rows) {
        for (JdbcCall setter : row) {
          setter.on(statement);
        }
        statement.addBatch();
      }
      if (Arrays.stream(statement.executeBatch()).anyMatch(count -> count == 0)) {
        throw new SQLException("The database has inserted no row for: " + sql);
      }
    } catch (SQLException | RuntimeException e) {
      failure = e instanceof SQLException checked ? checked : new SQLException(e);
      throw e;
    } finally {
      rows.clear();
    }
  }
}
