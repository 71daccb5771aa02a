package dev.smartid.hibernate.internal.transactions;

import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.sql.Connection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Lets the serializable transactions of a persistence unit take turns, from their first write of a
 * smart entity to their end.
 *
 * <p>At that level a read locks a page or a gap of an index. The library reads beside where it
 * inserts, so the writers of neighbouring ids would abort each other. Taking turns only spares them
 * that, and no promise depends on it. So the wait is short, and never fails.
 */
final class SerializableWriters {
  private static final long LONGEST_WAIT_MILLIS = 500;

  // Some drivers need a round trip to tell the isolation level. So a unit asks only in its first
  // transaction, and in so many after one that has failed or has been serializable.
  private static final int ASKED_AFTER_FAILURE = 10;
  private static final int ASKED_AFTER_SERIALIZABLE = 1_000;

  private static final WeakIdentityMap<SerializableWriters> BY_FACTORY = new WeakIdentityMap<>();
  private static final TransactionLocal<Turn> TURNS =
      new TransactionLocal<>(
          session ->
              BY_FACTORY.computeIfAbsent(session.getFactory(), SerializableWriters::new)
              .new Turn());

  private final AtomicInteger toAsk = new AtomicInteger(1);

  /** Opens when the transaction that came last has ended. */
  private final AtomicReference<CountDownLatch> last = new AtomicReference<>(new CountDownLatch(0));

  /** Waits for the writer before, if the transaction is serializable and has not written yet. */
  static void awaitTurn(SharedSessionContractImplementor session) {
    TURNS.get(session).await(session);
  }

  private boolean isSerializable(SharedSessionContractImplementor session) {
    if (toAsk.get() == 0) {
      return false;
    }
    toAsk.updateAndGet(count -> Math.max(0, count - 1));
    int level = session.doReturningWork(Connection::getTransactionIsolation);
    if (level == Connection.TRANSACTION_SERIALIZABLE) {
      toAsk.set(ASKED_AFTER_SERIALIZABLE);
    }
    return level == Connection.TRANSACTION_SERIALIZABLE;
  }

  private final class Turn implements TransactionLocal.Value {
    private boolean writing;
    private @Nullable CountDownLatch ended;

    void await(SharedSessionContractImplementor session) {
      if (writing) {
        return;
      }
      writing = true;
      if (isSerializable(session)) {
        ended = new CountDownLatch(1);
        try {
          boolean unused = last.getAndSet(ended).await(LONGEST_WAIT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
      }
    }

    @Override
    public void afterCompletion(boolean successful, boolean delayed) {
      if (writing && !successful) {
        toAsk.accumulateAndGet(ASKED_AFTER_FAILURE, Math::max);
      }
      if (ended != null) {
        ended.countDown();
      }
      writing = false;
      ended = null;
    }
  }
}
