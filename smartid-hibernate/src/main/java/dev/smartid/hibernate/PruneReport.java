package dev.smartid.hibernate;

import java.util.Map;

/**
 * What {@link SmartMaintenance#prune()} did, or in a dry run would do.
 *
 * @param checked how many versions it checked
 * @param removedByType how many of them it removed, for each type whose rule limits its versions
 */
public record PruneReport(long checked, Map<String, Long> removedByType) {
  /** How many versions it removed in all. */
  public long removed() {
    return removedByType.values().stream().mapToLong(Long::longValue).sum();
  }
}
