package dev.smartid.hibernate.internal.feed;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.orm.Jta;
import dev.smartid.hibernate.internal.orm.TenantFilter;
import dev.smartid.hibernate.internal.support.Causes;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import jakarta.persistence.EntityManager;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.Session;
import org.hibernate.SessionBuilder;
import org.hibernate.Transaction;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.type.descriptor.java.JavaType;
import org.jspecify.annotations.Nullable;

/** The transactions of one consumer: the feed's own short ones, and those of its handler. */
final class FeedSessions {
  private static final int ATTEMPTS = 10;

  private final SmartModel model;
  private final SessionFactoryImplementor factory;
  private final @Nullable HandlerTransactions managed;
  private final boolean hasTenantColumn;
  private final TenantWrites tenantWrites;
  private final Set<String> plainInserts;

  /** Null for all tenants of a column, and where there are none. */
  private final @Nullable Object tenant;

  FeedSessions(SmartModel model, @Nullable HandlerTransactions managed, @Nullable Object named) {
    this.model = model;
    this.factory = model.factory();
    this.managed = managed;
    this.hasTenantColumn = factory.getDefinedFilterNames().contains(TenantFilter.NAME);
    this.tenantWrites = new TenantWrites(model);
    this.plainInserts = PlainInserts.of(model);
    boolean ownDatabases = factory.getSessionFactoryOptions().isMultiTenancyEnabled();
    if (named != null && !hasTenantColumn && !ownDatabases) {
      throw new SmartIdException("This persistence unit has no tenants. Leave out forTenant.");
    }
    this.tenant =
        named instanceof String text
            ? parse(text)
            : named == null && ownDatabases ? Tenants.current(factory) : named;
    if (tenant == null && ownDatabases) {
      throw new SmartIdException(
          "Each tenant has its own feed, and there is no current tenant. Name one, with ChangeFeed.builder(..).forTenant(tenant).");
    }
  }

  @Nullable Object tenant() {
    return tenant;
  }

  /**
   * The one {@code @TenantId} value that the consumer follows, or {@link Tenants#SHARED} for all.
   */
  String scope() {
    return hasTenantColumn && tenant != null ? tenant.toString() : Tenants.SHARED;
  }

  /** Whether a handler can write in its transaction without asking for the entity manager. */
  boolean areManaged() {
    return managed != null;
  }

  /** How many callbacks the framework has for the end of the handler's transaction. */
  int callbacks() {
    return managed == null ? 0 : managed.callbacks();
  }

  /**
   * Runs work that sees what others commit meanwhile, and locks no gap, whatever the pool's
   * isolation level. It runs again if it loses to another node of a cluster.
   */
  <T> T call(Function<SharedSessionContractImplementor, T> work) {
    return Causes.repeatingDeadlocks(
        ATTEMPTS,
        () ->
            Tenants.callApart(
                factory,
                tenant,
                session -> {
                  model.database().useReadCommitted(session);
                  return work.apply(session);
                }));
  }

  void run(Consumer<SharedSessionContractImplementor> work) {
    boolean unused =
        call(
            session -> {
              work.accept(session);
              return true;
            });
  }

  /**
   * Runs a transaction for the handler.
   *
   * @param changed the tenant whose entities have changed, or {@link Tenants#SHARED}
   * @param holdsInserts whether {@link HeldInserts} is of use. Under JTA it holds none.
   */
  void forHandler(
      String changed, boolean holdsInserts, BiConsumer<EntityManager, HeldInserts> work) {
    Object real =
        tenant != null || !hasTenantColumn
            ? tenant
            : changed.isEmpty() ? Tenants.current(factory) : parse(changed);
    Object owner = Tenants.forWholeDatabase(factory, real);
    SessionBuilder options = OwnSessions.options(factory, owner);
    if (hasTenantColumn && real == null) {
      tenantWrites.refuseIn(options);
    }
    HeldInserts inserts = new HeldInserts(plainInserts);
    Supplier<Session> open;
    if (holdsInserts && !Jta.isUsedBy(factory)) {
      open = () -> OwnSessions.through(inserts::around, factory, owner, options);
    } else if (managed != null) {
      open = options::openSession;
    } else {
      open = () -> OwnSessions.stateful(factory, owner, options);
    }
    if (managed != null) {
      managed.run(open::get, entityManager -> work.accept(entityManager, inserts));
      return;
    }
    try (Session session = open.get()) {
      Transaction transaction = OwnSessions.begin(session);
      try {
        work.accept(session, inserts);
        transaction.commit();
      } catch (Throwable e) {
        OwnSessions.rollBack(transaction, e);
        throw e;
      }
    }
  }

  private Object parse(String text) {
    JavaType<Object> type = factory.getTenantIdentifierJavaType();
    return type.getJavaTypeClass().isInstance(text) ? text : type.fromString(text);
  }
}
