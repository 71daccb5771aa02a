package dev.smartid.spring.internal.idempotency;

import dev.smartid.spring.internal.units.ManagedUnit;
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
  private final IdempotentHandlers handlers;

  private IsolationGuard(TransactionAttributeSource declared, IdempotentHandlers handlers) {
    this.declared = declared;
    this.handlers = handlers;
  }

  /** The interceptor asks its source before each call. */
  static void install(TransactionInterceptor interceptor, IdempotentHandlers handlers) {
    TransactionAttributeSource declared = interceptor.getTransactionAttributeSource();
    if (declared != null) {
      interceptor.setTransactionAttributeSource(new IsolationGuard(declared, handlers));
    }
  }

  @Override
  public @Nullable TransactionAttribute getTransactionAttribute(
      Method method, @Nullable Class<?> type) {
    TransactionAttribute asked = declared.getTransactionAttribute(method, type);
    if (asked != null && asked.getIsolationLevel() > Connection.TRANSACTION_READ_COMMITTED) {
      String handler = TransactionSynchronizationManager.getCurrentTransactionName();
      handlers
          .unitJoined(handler, asked)
          .ifPresent(unit -> check(unit, handler, method, asked.getIsolationLevel()));
    }
    return asked;
  }

  private static void check(ManagedUnit unit, @Nullable String handler, Method method, int level) {
    Session session = unit.entityManager().unwrap(Session.class);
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
