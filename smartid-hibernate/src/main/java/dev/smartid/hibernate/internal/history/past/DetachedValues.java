package dev.smartid.hibernate.internal.history.past;

import dev.smartid.hibernate.internal.orm.Decorators;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.hibernate.LazyInitializationException;
import org.hibernate.collection.spi.AbstractPersistentCollection;
import org.hibernate.engine.spi.EntityHolder;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the lazy values of the past from loading today's rows once they are detached, as they would
 * under {@code hibernate.enable_lazy_load_no_trans}. Hibernate does that only for a value without
 * an open session, so each gets one that refuses.
 */
final class DetachedValues {
  private DetachedValues() {}

  /** Runs a call that detaches entities from a session. */
  static @Nullable Object around(SessionImplementor session, Supplier<@Nullable Object> call) {
    if (!session.isOpen()
        || !session
            .getFactory()
            .getSessionFactoryOptions()
            .isInitializeLazyStateOutsideTransactionsEnabled()) {
      return call.get();
    }
    PersistenceContext context = session.getPersistenceContextInternal();
    List<AbstractPersistentCollection<?>> collections = new ArrayList<>();
    context.forEachCollectionEntry(
        (collection, entry) -> {
          if (collection instanceof AbstractPersistentCollection<?> lazy
              && !lazy.wasInitialized()) {
            collections.add(lazy);
          }
        },
        false);
    List<LazyInitializer> proxies = new ArrayList<>();
    if (context.getEntityHoldersByKey() != null) {
      for (EntityHolder holder : context.getEntityHoldersByKey().values()) {
        if (holder.getProxy() instanceof HibernateProxy proxy
            && proxy.getHibernateLazyInitializer().isUninitialized()) {
          proxies.add(proxy.getHibernateLazyInitializer());
        }
      }
    }
    Object result = call.get();
    SharedSessionContractImplementor refusing = refusing(session);
    collections.stream()
        .filter(lazy -> lazy.getSession() == null)
        .forEach(lazy -> lazy.setCurrentSession(refusing));
    proxies.stream()
        .filter(lazy -> lazy.getSession() == null)
        .forEach(lazy -> lazy.setSession(refusing));
    return result;
  }

  /** A collection asks for its entry before it counts or searches its elements. */
  private static PersistenceContext context(SessionImplementor session) {
    return Decorators.around(
        PersistenceContext.class,
        session.getPersistenceContextInternal(),
        (method, arguments, call) -> {
          if (method.equals("getCollectionEntry")) {
            throw refusal();
          }
          return call.get();
        });
  }

  private static LazyInitializationException refusal() {
    return new LazyInitializationException(
        "Cannot load a detached value of the past. Use it while its entity manager is open.");
  }

  private static SharedSessionContractImplementor refusing(SessionImplementor session) {
    return Decorators.around(
        SharedSessionContractImplementor.class,
        session,
        (method, arguments, call) ->
            switch (method) {
              case "isOpenOrWaitingForAutoClose", "isConnected", "isTransactionInProgress" -> true;
              case "getPersistenceContext", "getPersistenceContextInternal" -> context(session);
              case "immediateLoad", "initializeCollection" -> throw refusal();
              default -> call.get();
            });
  }
}
