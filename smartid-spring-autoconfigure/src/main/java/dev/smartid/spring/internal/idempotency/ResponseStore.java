package dev.smartid.spring.internal.idempotency;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.bridge.SpringBridge;
import dev.smartid.hibernate.internal.bridge.SpringBridge.RequestTable;
import dev.smartid.spring.Idempotent;
import dev.smartid.spring.internal.units.ManagedUnit;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionTemplate;

/** The stored responses of one persistence unit. */
final class ResponseStore {
  private static final System.Logger LOG = System.getLogger(Idempotent.class.getName());
  private static final int BATCH_SIZE = 200;
  private static final Duration CLEANUP_INTERVAL = Duration.ofMinutes(1);

  private final ManagedUnit unit;
  private final Clock clock;
  private final Map<Optional<String>, Instant> nextCleanups = new ConcurrentHashMap<>();

  ResponseStore(ManagedUnit unit) {
    this.unit = unit;
    this.clock = SpringBridge.clockOf(unit.factory());
  }

  ManagedUnit unit() {
    return unit;
  }

  Instant now() {
    return clock.instant();
  }

  /** The table in the current transaction. */
  RequestTable table() {
    return SpringBridge.requestTable(unit.entityManager());
  }

  /**
   * Runs work in a short transaction. It is never read-only, which might route it to a lagging
   * replica.
   */
  <R> R inTransaction(Function<RequestTable, R> work) {
    return requireNonNull(
        new TransactionTemplate(unit.transactionManager()).execute(status -> work.apply(table())));
  }

  /** A delete sets its isolation level, which a JTA transaction may not. */
  private <R> R inDeletingTransaction(Function<RequestTable, R> work) {
    return unit.usesJta()
        ? SpringBridge.inNewTransaction(unit.factory(), work)
        : inTransaction(work);
  }

  void deleteIfExpired(String key) {
    inDeletingTransaction(table -> table.deleteExpired(List.of(key), now()));
  }

  /**
   * Deletes some expired rows, once a minute and with every request while there are more. It runs
   * on a request's thread, which alone knows the tenant's schema.
   */
  void deleteSomeExpired(@Nullable String tenant) {
    Optional<String> scope = Optional.ofNullable(tenant);
    Instant now = now();
    Instant next = nextCleanups.computeIfAbsent(scope, first -> now);
    if (now.isBefore(next) || !nextCleanups.replace(scope, next, now.plus(CLEANUP_INTERVAL))) {
      return;
    }
    if (deleteBatch(this::inDeletingTransaction)) {
      nextCleanups.put(scope, now);
    }
  }

  /** Deletes all expired rows, on a thread that has no tenant. */
  void deleteAllExpired() {
    boolean more = !SpringBridge.hasSchemaPerTenant(unit.factory());
    while (more && !Thread.currentThread().isInterrupted()) {
      more = deleteBatch(work -> SpringBridge.inNewTransaction(unit.factory(), work));
    }
  }

  /** Returns whether more expired rows may be left. */
  private boolean deleteBatch(
      Function<Function<RequestTable, List<String>>, List<String>> inTransaction) {
    try {
      List<String> keys = inTransaction.apply(table -> table.expiredKeys(now(), BATCH_SIZE));
      return !keys.isEmpty()
          && !inTransaction.apply(table -> table.deleteExpired(keys, now())).isEmpty()
          && keys.size() == BATCH_SIZE;
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.WARNING, "Expired responses could not be deleted.", e);
      return false;
    }
  }
}
