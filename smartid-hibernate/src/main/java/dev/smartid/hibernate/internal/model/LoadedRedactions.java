package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.support.WeakIdentityMap;

/**
 * Remembers which instances are newer than the redactions of their row, as a detached one has no
 * entry to say so. The instances of other rows take no memory here, unless an HQL {@code insert}
 * has made the row.
 */
public final class LoadedRedactions {
  private static final WeakIdentityMap<Long> COUNTERS = new WeakIdentityMap<>();

  private LoadedRedactions() {}

  /** Records that an instance has its state from a row with this {@code smartid_version}. */
  public static void note(Object entity, long counter) {
    if (!HiddenColumns.haveSameRedactions(counter, 0)) {
      COUNTERS.put(entity, counter);
    }
  }

  /** Whether an instance may be older than a redaction of a row with this counter. */
  public static boolean mayHaveMissedOne(Object entity, long counter) {
    if (HiddenColumns.haveSameRedactions(counter, 0)) {
      return false;
    }
    Long loaded = COUNTERS.get(entity);
    return loaded == null || !HiddenColumns.haveSameRedactions(loaded, counter);
  }
}
