package dev.smartid.hibernate.internal.transactions;

import dev.smartid.hibernate.internal.orm.Jta;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import dev.smartid.hibernate.internal.transactions.TransactionLocal.Value;
import java.lang.ref.WeakReference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.SessionEventListener;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.jspecify.annotations.Nullable;

/**
 * Holds the values of a session's {@link TransactionLocal}s, and tells them how its transaction
 * goes.
 *
 * <p>It is an observer of the transaction coordinator. Only that and the session keep it alive, so
 * the values may refer to their session and still go away with it. Observers run after the last
 * flush and after every {@code Synchronization} that was registered through Hibernate.
 */
@SuppressWarnings("serial") // Hibernate does not serialize a session's listeners
final class SessionValues implements TransactionObserver, SessionEventListener {
  private static final WeakIdentityMap<WeakReference<SessionValues>> ALL = new WeakIdentityMap<>();

  final Map<TransactionLocal<?>, Value> byLocal = new LinkedHashMap<>();

  private final SharedSessionContractImplementor session;
  private final boolean usesJta;
  private @Nullable JtaTransaction jta;

  /** Whether the JTA transaction is committing, and has already called this session. */
  private boolean completed;

  private SessionValues(SharedSessionContractImplementor session) {
    this.session = session;
    this.usesJta = Jta.isUsedBy(session);
  }

  static @Nullable SessionValues peek(SharedSessionContractImplementor session) {
    WeakReference<SessionValues> reference = ALL.get(session.getTransactionCoordinator());
    return reference == null ? null : reference.get();
  }

  /** The values of a session that is about to use one of them. */
  static SessionValues of(SharedSessionContractImplementor session) {
    SessionValues values = peek(session);
    if (values == null) {
      values = new SessionValues(session);
      session.getTransactionCoordinator().addObserver(values);
      ALL.put(session.getTransactionCoordinator(), new WeakReference<>(values));
      if (values.usesJta) {
        session.getEventListenerManager().addListener(values);
      }
    }
    if (values.usesJta) {
      values.takeTurn();
    }
    return values;
  }

  @Nullable JtaTransaction jta() {
    return jta;
  }

  private void takeTurn() {
    if (jta == null) {
      jta = JtaTransaction.of(session);
      if (jta != null) {
        tell(Value::joined);
      }
    }
    JtaTransaction joined = jta;
    if (joined != null) {
      joined.giveTurnTo(this, session);
      if (completed && joined.isActive()) { // a later Synchronization is writing
        completed = false;
        Jta.beforeCompletion(session.getFactory(), this::beforeCompletion);
      }
    }
  }

  void handOver() {
    if (session.isOpenOrWaitingForAutoClose()) {
      tellOrDoom(Value::handOver);
    }
  }

  /**
   * The session is closing. Unlike an entity manager, a native one does not wait for the commit.
   */
  @Override
  public void end() {
    if (jta != null && jta.isActive()) {
      tellOrDoom(Value::beforeClose);
    }
  }

  @Override
  public void afterBegin() {}

  @Override
  public void beforeCompletion() {
    // Under JTA, Hibernate calls this even when the last flush has failed.
    if (!usesJta) {
      tell(Value::beforeCompletion);
    } else if (jta != null && jta.isActive()) {
      tellOrDoom(Value::beforeCompletion);
      completed = true;
    }
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    jta = null;
    completed = false;
    tell(value -> value.afterCompletion(successful, delayed));
  }

  private void tellOrDoom(Consumer<Value> event) {
    try {
      tell(event);
    } catch (RuntimeException e) {
      session.getTransactionCoordinator().getTransactionDriverControl().markRollbackOnly();
      throw e;
    }
  }

  private void tell(Consumer<Value> event) {
    List.copyOf(byLocal.values()).forEach(event);
  }
}
