package dev.smartid.spring.internal.idempotency;

import static java.util.Objects.requireNonNull;

import dev.smartid.spring.internal.units.BoundUnit;
import java.lang.reflect.Method;
import java.sql.Connection;
import org.hibernate.Session;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Refuses a {@code @Transactional} method that joins a handler's transaction, and needs more
 * isolation than that has. Spring would run it with less, and say nothing.
 */
final class IsolationGuard implements TransactionAttributeSource {
  private final TransactionAttributeSource declared;
  private final Operations operations;

  private IsolationGuard(TransactionAttributeSource declared, Operations operations) {
    this.declared = declared;
    this.operations = operations;
  }

  /** The interceptor asks its source before each call. */
  static void install(TransactionInterceptor interceptor, Operations operations) {
    TransactionAttributeSource declared = interceptor.getTransactionAttributeSource();
    if (declared != null) {
      interceptor.setTransactionAttributeSource(new IsolationGuard(declared, operations));
    }
  }

  @Override
  public @Nullable TransactionAttribute getTransactionAttribute(
      Method method, @Nullable Class<?> type) {
    TransactionAttribute asked = declared.getTransactionAttribute(method, type);
    if (asked != null && asked.getIsolationLevel() > Connection.TRANSACTION_READ_COMMITTED) {
      String handler = TransactionSynchronizationManager.getCurrentTransactionName();
      operations
          .unitJoined(handler, asked)
          .ifPresent(unit -> check(unit, handler, method, asked.getIsolationLevel()));
    }
    return asked;
  }

  private static void check(BoundUnit unit, @Nullable String handler, Method method, int level) {
    Session session = requireNonNull(unit.entityManager()).unwrap(Session.class);
    if (session.doReturningWork(Connection::getTransactionIsolation) < level) {
      throw new IllegalStateException(
          "%s needs more isolation than the transaction of the @Idempotent handler %s has. Put @Transactional(isolation = %s) on the handler."
              .formatted(
                  ClassUtils.getQualifiedMethodName(method),
                  handler,
                  level == Connection.TRANSACTION_SERIALIZABLE
                      ? Isolation.SERIALIZABLE
                      : Isolation.REPEATABLE_READ));
    }
  }
}
