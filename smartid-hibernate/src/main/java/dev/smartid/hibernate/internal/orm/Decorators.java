package dev.smartid.hibernate.internal.orm;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decorates an interface by method name, so that one decorator serves the different signatures that
 * Hibernate versions give a method.
 */
public final class Decorators {
  private Decorators() {}

  /** Wraps one call. */
  public interface Advice {
    @Nullable Object around(
        String method, @Nullable Object[] arguments, Supplier<@Nullable Object> call);
  }

  /** Returns an object that hands each call to the advice, which may pass it on to the target. */
  public static <T> T around(Class<T> type, Object target, Advice advice) {
    InvocationHandler handler =
        (proxy, method, arguments) ->
            advice.around(
                method.getName(),
                arguments == null ? new Object[0] : arguments,
                () -> HibernateVersions.invoke(method, target, arguments));
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
