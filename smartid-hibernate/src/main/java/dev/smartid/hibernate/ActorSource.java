package dev.smartid.hibernate;

import org.jspecify.annotations.Nullable;

/**
 * Supplies the current user, for transactions that set no {@linkplain SmartSession#actor actor}
 * themselves. Register one under the setting {@code smartid.actor}.
 */
@FunctionalInterface
public interface ActorSource {
  /**
   * Returns the actor's name, of 255 characters at most, or null if there is none.
   *
   * <p>It is called on the transaction's thread when the first version is written, which may be in
   * the middle of a flush. It must not write, and its queries do not flush. What it throws fails
   * the transaction.
   */
  @Nullable String currentActor();
}
