package dev.smartid.spring;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * Tells whose {@code Idempotency-Key} a request bears. Define a bean if the request's principal
 * does not, by its name or as an entity, as when API keys identify callers or two tenants have a
 * user of one name. Hibernate's tenant is always taken into account besides.
 */
@FunctionalInterface
public interface IdempotencyCaller {
  /** Returns a text that is the same for each of the caller's retries, or null for anybody. */
  @Nullable String callerOf(HttpServletRequest request);
}
