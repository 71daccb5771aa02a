package dev.smartid.hibernate.internal.transactions;

import dev.smartid.hibernate.internal.orm.CommitDetector;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.sql.Connection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.hibernate.SessionEventListener;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Once the database has refused a write of a smart entity, lets the next serializable transactions
 * of that persistence unit take turns, each from its first statement to its end.
 *
 * <p>At that level a read locks a page or a gap of an index. The library reads beside where it
 * inserts, so the writers of neighbouring ids abort each other. Taking turns only spares them that,
 * and no promise depends on it. So the wait is short, and never fails.
 */
public final class SerializableWriters {
  private static final long LONGEST_WAIT_MILLIS = 500;

  /** How many transactions are asked for their isolation level, which may take a round trip. */
  private static final int ASKED_AFTER_REFUSAL = 10;

  /** How many are asked, and take turns, if one of those is serializable. */
  private static final int TAKING_TURNS = 1_000;

  private static final WeakIdentityMap<SerializableWriters> BY_FACTORY = new WeakIdentityMap<>();
  private static final TransactionLocal<Turn> TURNS = new TransactionLocal<>(Turn::new);

  private final AtomicInteger toAsk = new AtomicInteger();
  private final AtomicBoolean newRefusal = new AtomicBoolean();

  /** Opens when the transaction that came last has ended. */
  private final AtomicReference<CountDownLatch> last = new AtomicReference<>(new CountDownLatch(0));

  /** A transaction that one of these begins inside its own must not wait for that. */
  private final Set<Thread> queued = ConcurrentHashMap.newKeySet();

  private SerializableWriters() {}

  /** A session has begun a transaction. */
  public static void begun(SharedSessionContractImplementor session) {
    SerializableWriters unit = BY_FACTORY.get(session.getFactory());
    if (unit != null && unit.toAsk.getAndUpdate(count -> Math.max(0, count - 1)) > 0) {
      TURNS.get(session).takeAtFirstStatement(unit);
    }
  }

  /** A transaction is about to write a smart entity. */
  static void writing(SharedSessionContractImplementor session) {
    Turn turn = TURNS.get(session);
    turn.writing = true;
    turn.wantsToCommit |= CommitDetector.isFlushing(session);
  }

  /** One of the library's statements has failed. */
  static void failed(SharedSessionContractImplementor session) {
    TURNS.get(session).wantsToCommit = true;
  }

  private static final class Turn implements TransactionLocal.Value, SessionEventListener {
    private final SharedSessionContractImplementor session;
    private boolean listening;
    private boolean writing;

    /** If it is rolled back now, that is not the application's choice. */
    private boolean wantsToCommit;

    private @Nullable SerializableWriters due;
    private @Nullable Runnable release;

    Turn(SharedSessionContractImplementor session) {
      this.session = session;
    }

    /** The application may still set the isolation level until then. */
    void takeAtFirstStatement(SerializableWriters unit) {
      due = unit;
      if (!listening) {
        listening = true;
        session.getEventListenerManager().addListener(this);
      }
    }

    @Override
    public void jdbcPrepareStatementStart() {
      SerializableWriters unit = due;
      due = null;
      if (unit != null
          && !session.isDefaultReadOnly()
          && session.doReturningWork(Connection::getTransactionIsolation)
              == Connection.TRANSACTION_SERIALIZABLE) {
        release = unit.awaitTurn();
      }
    }

    @Override
    public void handOver() {}

    @Override
    public void beforeCompletion() {
      wantsToCommit = true;
    }

    @Override
    public void afterCompletion(boolean successful, boolean delayed) {
      if (writing && wantsToCommit && !successful) {
        BY_FACTORY.computeIfAbsent(session.getFactory(), SerializableWriters::new).refused();
      }
      if (release != null) {
        release.run();
      }
      writing = false;
      wantsToCommit = false;
      due = null;
      release = null;
    }
  }

  private void refused() {
    newRefusal.set(true);
    toAsk.accumulateAndGet(ASKED_AFTER_REFUSAL, Math::max);
  }

  /** Returns what ends the turn, or null if the thread is in one already. */
  private @Nullable Runnable awaitTurn() {
    if (newRefusal.getAndSet(false)) {
      toAsk.set(TAKING_TURNS);
    }
    Thread thread = Thread.currentThread();
    if (!queued.add(thread)) {
      return null;
    }
    CountDownLatch ended = new CountDownLatch(1);
    try {
      boolean unused = last.getAndSet(ended).await(LONGEST_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      thread.interrupt();
    }
    return () -> {
      queued.remove(thread);
      ended.countDown();
    };
  }
}
