package dev.smartid.spring.internal.idempotency;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.spring.Idempotent;
import dev.smartid.spring.internal.units.BoundUnit;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionTemplate;

/** One unit's stored responses, in short transactions apart from the handler's. */
final class Store {
  private static final System.Logger LOG = System.getLogger(Idempotent.class.getName());
  private static final int SWEEP_SIZE = 200;
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);

  private final BoundUnit unit;
  private final Clock clock;
  private final Map<Optional<String>, Instant> nextSweeps = new ConcurrentHashMap<>();

  Store(BoundUnit unit) {
    this.unit = unit;
    this.clock =
        unit.factory().getProperties().get("smartid.clock") instanceof Clock own
            ? own
            : Clock.systemUTC();
  }

  BoundUnit unit() {
    return unit;
  }

  Instant now() {
    return clock.instant();
  }

  /** The table in the current transaction. */
  RequestTable table() {
    return new RequestTable(requireNonNull(unit.entityManager()).unwrap(SessionImplementor.class));
  }

  /** Never read-only, which might lead to a replica that lags. */
  <R> R call(Function<RequestTable, R> work) {
    return requireNonNull(
        new TransactionTemplate(unit.transactions()).execute(status -> work.apply(table())));
  }

  void discard(String key) {
    call(table -> table.discard(List.of(key), now()));
  }

  /**
   * Deletes some expired rows, once a minute and with every request while there are more. It runs
   * on a request's thread, which alone knows the tenant's schema.
   */
  void sweep(@Nullable String tenant) {
    Optional<String> scope = Optional.ofNullable(tenant);
    Instant now = now();
    Instant due = nextSweeps.computeIfAbsent(scope, first -> now);
    if (now.isBefore(due) || !nextSweeps.replace(scope, due, now.plus(SWEEP_INTERVAL))) {
      return;
    }
    if (sweepSome(this::call)) {
      nextSweeps.put(scope, now);
    }
  }

  /** Deletes all expired rows, on a thread that has no tenant. */
  void sweepAll() {
    SessionFactoryImplementor factory = unit.factory().unwrap(SessionFactoryImplementor.class);
    boolean more = !factory.getSessionFactoryOptions().isMultiTenancyEnabled();
    while (more && !Thread.currentThread().isInterrupted()) {
      more =
          sweepSome(
              work -> Tenants.callApart(factory, session -> work.apply(new RequestTable(session))));
    }
  }

  /** Whether it should go on. */
  private boolean sweepSome(
      Function<Function<RequestTable, List<String>>, List<String>> inTransaction) {
    try {
      List<String> keys = inTransaction.apply(table -> table.expiredKeys(now(), SWEEP_SIZE));
      return !keys.isEmpty()
          && !inTransaction.apply(table -> table.discard(keys, now())).isEmpty()
          && keys.size() == SWEEP_SIZE;
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.WARNING, "Expired responses could not be deleted.", e);
      return false;
    }
  }
}
