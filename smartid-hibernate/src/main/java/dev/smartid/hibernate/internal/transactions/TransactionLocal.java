package dev.smartid.hibernate.internal.transactions;

import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * One value for each session's transactions. Sessions that share a connection share the value.
 * Those that share only a JTA transaction each have their own, and write one at a time.
 */
public final class TransactionLocal<T extends TransactionLocal.Value> {
  private final Function<SharedSessionContractImplementor, T> factory;

  /** State that hears of its transaction's end. */
  public interface Value {
    /** The session has joined a JTA transaction since this value was made or last completed. */
    default void joined() {}

    /** Another session is about to write in the same JTA transaction. This one may write again. */
    default void handOver() {
      beforeCompletion();
    }

    /** The session is closing, and cannot run SQL when its JTA transaction commits. */
    default void beforeClose() {
      beforeCompletion();
    }

    /** The last flush is over. Under JTA, this is called again if the session writes after it. */
    default void beforeCompletion() {}

    void afterCompletion(boolean successful, boolean delayed);
  }

  public TransactionLocal(Function<SharedSessionContractImplementor, T> factory) {
    this.factory = factory;
  }

  /**
   * An object that all sessions in a JTA transaction share, or else a new one. It is for a {@link
   * Value} to ask for.
   */
  public static <S> S shared(
      SharedSessionContractImplementor session, Class<S> type, Object key, Supplier<S> first) {
    SessionValues values = SessionValues.peek(session);
    JtaTransaction jta = values == null ? null : values.jta();
    return jta == null ? first.get() : jta.shared(type, key, first);
  }

  /** The session's value, if it has needed one yet. */
  public @Nullable T peek(SharedSessionContractImplementor session) {
    return valueIn(SessionValues.peek(session));
  }

  /** The session's value. */
  public T get(SharedSessionContractImplementor session) {
    SessionValues values = SessionValues.of(session);
    T value = valueIn(values);
    if (value == null) {
      value = factory.apply(session);
      values.byLocal.put(this, value);
    }
    return value;
  }

  @SuppressWarnings("unchecked") // only get() puts a value under this key
  private @Nullable T valueIn(@Nullable SessionValues values) {
    return values == null ? null : (T) values.byLocal.get(this);
  }
}
