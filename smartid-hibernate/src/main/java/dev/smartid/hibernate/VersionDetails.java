package dev.smartid.hibernate;

import dev.smartid.HistoryUnavailableException;
import java.util.List;

/**
 * A version, with its entity and what it changed. Later releases may add methods.
 *
 * @param <T> the class that {@link History#details} was given
 */
public interface VersionDetails<T> {
  /** Returns the version. */
  EntityVersion version();

  /** Returns the historical entity, as {@link History#at} does. */
  T entity();

  /**
   * Lists the fields in which it differs from the version before, as {@link History#diff} does.
   *
   * @throws HistoryUnavailableException if the version before has been pruned
   */
  List<Change> changes();

  /** Whether {@link #changes} can tell, which it can unless the version before has been pruned. */
  boolean changesKnown();
}
