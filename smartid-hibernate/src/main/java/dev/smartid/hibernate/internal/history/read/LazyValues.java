package dev.smartid.hibernate.internal.history.read;

import dev.smartid.hibernate.internal.document.HistoricalCollection;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.hibernate.proxy.ProxyConfiguration;
import org.jspecify.annotations.Nullable;

/** Proxies for the associations of a historical entity, which load when first used. */
final class LazyValues {
  private LazyValues() {}

  /** One of Hibernate's own proxies, tied to no session. Reading its id does not load it. */
  static Object entity(EntityPersister persister, Object key, Supplier<Object> loader) {
    Object proxy = persister.createProxy(key, null);
    LazyInitializer initializer = ((HibernateProxy) proxy).getHibernateLazyInitializer();
    ProxyConfiguration.Interceptor original = (ProxyConfiguration.Interceptor) initializer;
    ((ProxyConfiguration) proxy)
        .$$_hibernate_set_interceptor(
            (instance, method, arguments) -> {
              if (initializer.isUninitialized()) {
                if (FieldAnnotations.isGetter(
                    method, String.valueOf(persister.getIdentifierPropertyName()))) {
                  return key;
                }
                initializer.setImplementation(loader.get());
              }
              return original.intercept(instance, method, arguments);
            });
    return proxy;
  }

  /** A proxy for an entity that is not known, not even by its id. Each method throws. */
  static Object unknown(EntityPersister persister, Supplier<RuntimeException> failure) {
    Object proxy = persister.createProxy(null, null);
    ProxyConfiguration.Interceptor original =
        (ProxyConfiguration.Interceptor) ((HibernateProxy) proxy).getHibernateLazyInitializer();
    ((ProxyConfiguration) proxy)
        .$$_hibernate_set_interceptor(
            (instance, method, arguments) -> {
              if (method.getName().equals("getHibernateLazyInitializer")) {
                return original.intercept(instance, method, arguments);
              }
              throw failure.get();
            });
    return proxy;
  }

  /** The value of a collection attribute. An array cannot wait for its first use. */
  static Object collection(PluralAttributeMapping attribute, Supplier<Object> loader) {
    HistoricalCollection kind = new HistoricalCollection(attribute);
    if (kind.isArray()) {
      return loader.get();
    }
    Class<?> type = kind.javaType();
    return Proxy.newProxyInstance(
        type.getClassLoader(), new Class<?>[] {type}, new LazyCollection(loader));
  }

  /** Loads what {@link #collection} returned. */
  static void load(Object collection) {
    if (Proxy.isProxyClass(collection.getClass())) {
      ((LazyCollection) Proxy.getInvocationHandler(collection)).load();
    }
  }

  private static final class LazyCollection implements InvocationHandler {
    private final Supplier<Object> loader;
    private @Nullable Object loaded;

    LazyCollection(Supplier<Object> loader) {
      this.loader = loader;
    }

    Object load() {
      if (loaded == null) {
        loaded = loader.get();
      }
      return loaded;
    }

    @Override
    public @Nullable Object invoke(
        Object proxy, Method method, @Nullable Object @Nullable [] arguments) {
      return HibernateVersions.invoke(method, load(), arguments);
    }
  }
}
