package dev.smartid.hibernate;

import java.util.Map;

/**
 * What {@link SmartMaintenance#prune()} did, or in a dry run would do.
 *
 * @param checked how many versions it checked
 * @param removedByType how many of them it removed, for each type whose rule limits its versions
 * @param heldByConsumer for each consumer of the {@link ChangeFeed} that holds versions back, how
 *     many stay that the rules would remove
 */
public record PruneReport(
    long checked, Map<String, Long> removedByType, Map<String, Long> heldByConsumer) {
  /** Creates a report in which no consumer holds versions back. */
  public PruneReport(long checked, Map<String, Long> removedByType) {
    this(checked, removedByType, Map.of());
  }

  /** How many versions it removed in all. */
  public long removed() {
    return removedByType.values().stream().mapToLong(Long::longValue).sum();
  }
}
