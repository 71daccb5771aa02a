package dev.smartid.hibernate.internal.transactions;

import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.lang.ref.WeakReference;
import java.util.IdentityHashMap;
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
  private static final WeakIdentityMap<WeakReference<Values>> ALL = new WeakIdentityMap<>();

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

  /** All values of a session, which share one weak entry because each such entry is costly. */
  private static final class Values implements Value {
    final IdentityHashMap<TransactionLocal<?>, Value> byLocal = new IdentityHashMap<>(8);

    @Override
    public void afterCompletion(boolean successful, boolean delayed) {}
  }

  /** The session's value, if it has needed one yet. */
  public @Nullable T peek(SharedSessionContractImplementor session) {
    return valueIn(valuesOf(session));
  }

  /** The session's value. */
  public T get(SharedSessionContractImplementor session) {
    Values values = valuesOf(session);
    if (values == null) {
      values = new Values();
      session.getTransactionCoordinator().addObserver(values);
      ALL.put(session.getTransactionCoordinator(), new WeakReference<>(values));
    }
    T value = valueIn(values);
    if (value == null) {
      value = factory.apply(session);
      session.getTransactionCoordinator().addObserver(value);
      values.byLocal.put(this, value);
    }
    return value;
  }

  @SuppressWarnings("unchecked") // only get() puts a value under this key
  private @Nullable T valueIn(@Nullable Values values) {
    return values == null ? null : (T) values.byLocal.get(this);
  }

  private static @Nullable Values valuesOf(SharedSessionContractImplementor session) {
    WeakReference<Values> reference = ALL.get(session.getTransactionCoordinator());
    return reference == null ? null : reference.get();
  }
}
