package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A session's new entities with derived keys, from {@code persist} until the first insert runs. */
final class PendingCreates implements TransactionLocal.Value {
  /** What each entity was given as, until Hibernate schedules it. */
  final IdentityHashMap<Object, Call> passed = new IdentityHashMap<>();

  final Map<SmartId, Call> scheduled = new TreeMap<>();

  /** The instance that the innermost running {@code merge} was given. */
  @Nullable Object merging;

  /** How an entity came to be created. */
  enum Route {
    /** {@link FirstCalls} has its key already. */
    PERSIST_ONCE,
    /** A plain persist, or the insert of a stateless session. */
    PERSIST,
    MERGE
  }

  /** One create. */
  record Call(DerivedKey derived, SmartId key, Object entity, Fingerprint given, Route route) {}

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    passed.clear();
    if (!successful) { // under manual flushing, scheduled inserts outlive a commit
      scheduled.clear();
    }
  }
}
