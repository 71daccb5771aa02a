package dev.smartid.hibernate.internal.transactions;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.orm.CommitDetector;
import dev.smartid.hibernate.internal.orm.Jta;
import jakarta.transaction.Transaction;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * What the sessions in one JTA transaction have in common.
 *
 * <p>They write one at a time. Before another session writes, the last one finishes its pending
 * versions and checks, so that the next finds in the database all that it needs to know.
 */
final class JtaTransaction {
  /** Weak, as a session may never hear of a rollback after a timeout. The sessions hold these. */
  private static final Map<Transaction, WeakReference<JtaTransaction>> ALL = new WeakHashMap<>();

  private final Transaction transaction;
  private final Map<Object, Object> shared = new HashMap<>();
  private @Nullable SessionValues writer;
  private boolean handingOver;

  private JtaTransaction(Transaction transaction) {
    this.transaction = transaction;
  }

  /** The JTA transaction that a session has joined, if any. */
  static @Nullable JtaTransaction of(SharedSessionContractImplementor session) {
    Transaction joined = CommitDetector.joinedTransaction(session);
    if (joined == null) {
      return null;
    }
    synchronized (ALL) {
      WeakReference<JtaTransaction> reference = ALL.get(joined);
      JtaTransaction found = reference == null ? null : reference.get();
      if (found == null) {
        found = new JtaTransaction(joined);
        ALL.remove(joined); // or the map would keep an equal key that nothing else holds
        ALL.put(joined, new WeakReference<>(found));
      }
      return found;
    }
  }

  /** Whether the transaction can still commit. */
  boolean isActive() {
    return Jta.isActive(transaction);
  }

  /** Lets a session go on, once the one that wrote before it has finished. */
  void giveTurnTo(SessionValues next, SharedSessionContractImplementor session) {
    if (handingOver || !isActive()) {
      return;
    }
    if (!transaction.equals(Jta.current(session.getFactory()))) {
      throw new SmartIdException(
          "This EntityManager has joined a JTA transaction that is now suspended, so its rows and their versions would not commit together. Use another EntityManager until that transaction is resumed.");
    }
    SessionValues last = writer;
    if (last != null && last != next) {
      handingOver = true;
      try {
        last.handOver();
      } finally {
        handingOver = false;
      }
    }
    writer = next;
  }

  <T> T shared(Class<T> type, Object key, Supplier<T> first) {
    return type.cast(shared.computeIfAbsent(Map.entry(type, key), absent -> first.get()));
  }
}
