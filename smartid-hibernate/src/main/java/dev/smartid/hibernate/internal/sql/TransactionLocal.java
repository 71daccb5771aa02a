package dev.smartid.hibernate.internal.sql;

import java.lang.ref.WeakReference;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.jspecify.annotations.Nullable;

/**
 * One value for each session's transactions. Sessions that share a connection share the value.
 *
 * <p>The value is registered as an observer of the transaction coordinator. That is the only strong
 * reference to it, so it may refer to its session and still goes away with it. Observers run after
 * the last flush and after every {@code Synchronization}, whichever of them still writes.
 */
public final class TransactionLocal<T extends TransactionLocal.Value> {
  private final WeakIdentityMap<WeakReference<T>> values = new WeakIdentityMap<>();
  private final Function<SharedSessionContractImplementor, T> factory;

  /** State that hears of its transaction's end. */
  public interface Value extends TransactionObserver {
    @Override
    default void afterBegin() {}

    @Override
    default void beforeCompletion() {}
  }

  public TransactionLocal(Function<SharedSessionContractImplementor, T> factory) {
    this.factory = factory;
  }

  /** The session's value, if it has needed one yet. */
  public @Nullable T peek(SharedSessionContractImplementor session) {
    WeakReference<T> reference = values.get(session.getTransactionCoordinator());
    return reference == null ? null : reference.get();
  }

  /** The session's value. */
  public T get(SharedSessionContractImplementor session) {
    T value = peek(session);
    if (value == null) {
      value = factory.apply(session);
      session.getTransactionCoordinator().addObserver(value);
      values.put(session.getTransactionCoordinator(), new WeakReference<>(value));
    }
    return value;
  }
}
