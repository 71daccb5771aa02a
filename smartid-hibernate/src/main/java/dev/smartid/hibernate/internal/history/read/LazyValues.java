package dev.smartid.hibernate.internal.history.read;

import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.orm.Decorators;
import java.util.List;
import java.util.function.Supplier;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.hibernate.proxy.ProxyConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate's own proxies and collections, for the associations of a historical entity. Each has a
 * stand-in for a session, which loads it from the history and manages nothing.
 */
final class LazyValues {
  private LazyValues() {}

  static Object entity(
      SharedSessionContractImplementor session,
      EntityPersister persister,
      Object key,
      Supplier<Object> loader) {
    Object proxy =
        persister.createProxy(
            key,
            standIn(
                session,
                (method, arguments, call) ->
                    method.equals("immediateLoad") ? loader.get() : call.get(),
                (method, arguments, call) ->
                    method.equals("getProxy") || method.equals("getEntity") ? null : call.get()));
    // A target whose state has been pruned still gives its id, even by a getter that is not public.
    LazyInitializer initializer = ((HibernateProxy) proxy).getHibernateLazyInitializer();
    String id = String.valueOf(persister.getIdentifierPropertyName());
    ((ProxyConfiguration) proxy)
        .$$_hibernate_set_interceptor(
            (instance, method, arguments) ->
                initializer.isUninitialized() && FieldAnnotations.isGetter(method, id)
                    ? key
                    : ((ProxyConfiguration.Interceptor) initializer)
                        .intercept(instance, method, arguments));
    return proxy;
  }

  /** Takes what gives the collection's rows, as {@code injectLoadedState} takes them. */
  static PersistentCollection<?> collection(
      SharedSessionContractImplementor session,
      PluralAttributeMapping attribute,
      Object key,
      Supplier<List<?>> loader) {
    return new LazyCollection(session, attribute, key, loader).collection;
  }

  private static final class LazyCollection {
    private final PluralAttributeMapping attribute;
    private final Object key;
    private final Supplier<List<?>> loader;
    private final SharedSessionContractImplementor standIn;
    private final PersistentCollection<?> collection;

    LazyCollection(
        SharedSessionContractImplementor session,
        PluralAttributeMapping attribute,
        Object key,
        Supplier<List<?>> loader) {
      this.attribute = attribute;
      this.key = key;
      this.loader = loader;
      this.standIn = standIn(session, this::asSession, this::asContext);
      CollectionPersister persister = attribute.getCollectionDescriptor();
      this.collection = persister.getCollectionType().instantiate(standIn, persister, key);
    }

    private @Nullable Object asSession(
        String method, @Nullable Object[] arguments, Supplier<@Nullable Object> call) {
      if (!method.equals("initializeCollection")) {
        return call.get();
      }
      load();
      return null;
    }

    /**
     * Hibernate asks before it queues a write, counts by SQL or attaches the collection to a
     * session. Loading it then makes each of those unnecessary.
     */
    private @Nullable Object asContext(
        String method, @Nullable Object[] arguments, Supplier<@Nullable Object> call) {
      if (method.equals("containsCollection")) {
        load();
        return false;
      }
      return method.equals("getCollectionEntry")
          ? new CollectionEntry(attribute.getCollectionDescriptor(), key)
          : call.get();
    }

    /** An element's {@code hashCode} may come back here. */
    private void load() {
      if (!collection.wasInitialized() && !collection.isInitializing()) {
        List<?> rows = loader.get();
        if (!collection.wasInitialized()) { // unless an element's @PostLoad has loaded it
          collection.beginRead();
          collection.injectLoadedState(attribute, rows);
          collection.afterInitialize();
        }
      }
    }
  }

  /**
   * It claims to be open, so that Hibernate never opens a session of its own, which would load
   * today's state. The loaders fail once the real one has closed.
   */
  private static SharedSessionContractImplementor standIn(
      SharedSessionContractImplementor session,
      Decorators.Advice loads,
      Decorators.Advice context) {
    return Decorators.around(
        SharedSessionContractImplementor.class,
        session,
        (method, arguments, call) ->
            switch (method) {
              case "isOpen",
                  "isOpenOrWaitingForAutoClose",
                  "isConnected",
                  "isTransactionInProgress" ->
                  true;
              case "isClosed" -> false;
              case "getPersistenceContext", "getPersistenceContextInternal" ->
                  Decorators.around(
                      PersistenceContext.class, session.getPersistenceContextInternal(), context);
              default -> loads.around(method, arguments, call);
            });
  }
}
