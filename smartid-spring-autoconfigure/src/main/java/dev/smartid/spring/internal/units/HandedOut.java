package dev.smartid.spring.internal.units;

import dev.smartid.hibernate.EntityTags;
import dev.smartid.hibernate.Resolved;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Results that can write. They must outlive the transaction that read them, as the beans do. */
final class HandedOut {
  private HandedOut() {}

  static @Nullable Object rebound(@Nullable Object result, Units units) {
    if (result instanceof EntityTags links) {
      return new EntityTags(BoundCalls.session(units).tags(), links.entity(), links);
    }
    if (result instanceof Optional<?> found) {
      return found.map(value -> rebound(value, units));
    }
    if (result instanceof Map<?, ?> byId && byId.values().stream().anyMatch(HandedOut::holdsTags)) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      byId.forEach((id, value) -> copy.put(id, rebound(value, units)));
      return Collections.unmodifiableMap(copy);
    }
    return result instanceof Resolved resolved
        ? new Resolved(resolved.id(), resolved.status(), rebound(resolved.entity(), units))
        : result;
  }

  private static boolean holdsTags(@Nullable Object value) {
    return value instanceof Resolved resolved && resolved.entity() instanceof EntityTags;
  }
}
