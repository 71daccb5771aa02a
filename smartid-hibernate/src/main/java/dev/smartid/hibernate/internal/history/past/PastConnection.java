package dev.smartid.hibernate.internal.history.past;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import dev.smartid.hibernate.internal.support.PastSessions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/**
 * The connection of an entity manager of the past. It takes only Hibernate's prepared statements.
 * Its transactions are pretended, so that the real one keeps its snapshot.
 */
final class PastConnection implements InvocationHandler {
  private final PastSource source;
  private final Connection proxy;
  private boolean expectsStatement;
  private boolean autoCommit = true;

  PastConnection(PastSource source) {
    this.source = source;
    this.proxy =
        (Connection)
            Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, this);
  }

  Connection asJdbc() {
    return proxy;
  }

  /** Says whether Hibernate is preparing a statement. */
  void expectStatement(boolean preparing) {
    expectsStatement = preparing;
  }

  static SmartIdException nativeSql() {
    return new SmartIdException(
        "Native SQL is not possible in an entity manager of the past, as a view or a function in it would read today's rows. Use HQL or Criteria, or run it with an ordinary entity manager.");
  }

  @Override
  public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] given) {
    @Nullable Object[] arguments = given == null ? new Object[0] : given;
    return switch (method.getName()) {
      case "prepareStatement" -> {
        if (!expectsStatement) {
          throw nativeSql();
        }
        yield new PastStatement(source, proxy, method, arguments).asJdbc();
      }
      case "createStatement", "prepareCall" -> throw nativeSql();
      case "setSavepoint" -> throw PastSessions.readOnly("Setting a savepoint");
      case "setAutoCommit" -> {
        autoCommit = Boolean.TRUE.equals(arguments[0]);
        yield null;
      }
      case "getAutoCommit" -> autoCommit;
      case "getTransactionIsolation" -> Connection.TRANSACTION_REPEATABLE_READ;
      case "isReadOnly" -> true;
      case "isClosed" -> false;
      case "commit",
          "rollback",
          "close",
          "setReadOnly",
          "setTransactionIsolation",
          "getWarnings",
          "clearWarnings" ->
          null;
      case "equals" -> self == arguments[0];
      case "hashCode" -> System.identityHashCode(self);
      case "toString" -> "a connection to the past";
      default ->
          source.<@Nullable Object>use(
              view -> HibernateVersions.invoke(method, view.connection(), arguments));
    };
  }
}
