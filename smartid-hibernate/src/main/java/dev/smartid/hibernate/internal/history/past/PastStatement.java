package dev.smartid.hibernate.internal.history.past;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.JdbcCall;
import dev.smartid.hibernate.internal.db.JdbcValues;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.support.PastSessions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.hibernate.JDBCException;
import org.jspecify.annotations.Nullable;

/**
 * A prepared statement of a {@link PastConnection}. What replaces its tables depends on its
 * parameters, so it notes each call, and repeats them on the rewritten select when it is executed.
 */
final class PastStatement implements InvocationHandler {
  private final PastSource source;
  private final Connection connection;
  private final JdbcCall preparation;
  private final SortedMap<Integer, Sql.Parameter> parameters = new TreeMap<>();
  private final List<JdbcCall> settings = new ArrayList<>();
  private volatile @Nullable PreparedStatement real;
  private @Nullable PastView view;
  private boolean closed;

  PastStatement(
      PastSource source, Connection connection, Method prepare, @Nullable Object[] arguments) {
    this.source = source;
    this.connection = connection;
    this.preparation = JdbcCall.of(prepare, arguments);
  }

  PreparedStatement asJdbc() {
    return (PreparedStatement)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {PreparedStatement.class}, this);
  }

  @Override
  public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] given)
      throws SQLException {
    JdbcCall call = JdbcCall.of(method, given);
    String name = method.getName();
    return switch (name) {
      case "executeQuery" -> executeQuery();
      case "execute", "executeUpdate", "executeLargeUpdate", "addBatch" ->
          throw PastSessions.readOnly("Writing to the database");
      case "equals" -> self == call.arguments().get(0);
      case "hashCode" -> System.identityHashCode(self);
      case "toString" -> preparation.arguments().get(0);
      case "getConnection" -> connection;
      case "isClosed" -> closed;
      case "close" -> {
        close();
        yield null;
      }
      default -> noteOrPassOn(call);
    };
  }

  private @Nullable Object noteOrPassOn(JdbcCall call) throws SQLException {
    Method method = call.method();
    String name = method.getName();
    PreparedStatement running = real;

    if (call.setsParameter()) {
      parameters.put(
          (Integer) requireNonNull(call.arguments().get(0)),
          (statement, position, options) -> call.withFirst(position).on(statement));
    } else if (running != null) {
      return call.on(running);
    } else if (name.startsWith("set")) {
      settings.add(call);
    }
    return JdbcValues.nullAs(method.getReturnType());
  }

  private void close() throws SQLException {
    closed = true;
    PreparedStatement running = real;
    if (running != null) {
      running.close();
    }
    if (view != null) {
      view.temporaryTables().release(this);
    }
  }

  private ResultSet executeQuery() throws SQLException {
    Sql select =
        new Sql(String.valueOf(preparation.arguments().get(0)))
            .bind(List.copyOf(parameters.values()));
    try {
      return source.use(
          current -> {
            view = current;
            current.temporaryTables().serve(this);
            return current.run(select, rewritten -> execute(current, rewritten));
          });
    } catch (JDBCException e) {
      throw e.getSQLException(); // which the session of the past translates, with its own SQL
    }
  }

  private ResultSet execute(PastView view, Sql select) {
    try {
      if (real != null) {
        real.close();
      }
      PreparedStatement statement =
          (PreparedStatement)
              requireNonNull(preparation.withFirst(select.text()).on(view.connection()));
      real = statement;
      for (JdbcCall setting : settings) {
        setting.on(statement);
      }
      for (int i = 0; i < select.parameters().size(); i++) {
        select.parameters().get(i).bind(statement, i + 1, view.session());
      }
      return statement.executeQuery();
    } catch (SQLException e) {
      throw new JDBCException("could not execute a query of the past", e);
    }
  }
}
