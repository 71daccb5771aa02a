package dev.smartid.hibernate;

/**
 * Receives the library's counts, for a metrics system. Register one, or a list, under the setting
 * {@code smartid.counters}. What it throws is logged, and fails nothing.
 */
@FunctionalInterface
public interface SmartCounter {
  /** What is counted. */
  enum Measure {
    /** Versions that have been committed, baselines included. */
    VERSIONS,
    /** Live entities that a committed transaction has left in the trash. */
    TRASHED,
    /** Trashed entities that a committed transaction has restored or replaced. */
    RESTORED,
    /** Repeated creates that were answered with the entity of the first. */
    REPLAYED
  }

  /**
   * Adds to a count. Many threads may call it at once.
   *
   * @param type the first segment of the entities' ids
   * @param amount 1 or more
   */
  void add(Measure measure, String type, long amount);
}
