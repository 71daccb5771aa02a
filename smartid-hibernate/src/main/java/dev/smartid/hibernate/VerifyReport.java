package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.util.List;
import java.util.Set;

/**
 * What {@link SmartMaintenance#verify()} found.
 *
 * @param checked how many rows it looked at
 * @param withoutHistory how many of them have no version, as they have not changed since the
 *     library was added; that is not an error
 * @param differing the entities whose last version differs from their row
 * @param withoutRow the entities that have no row, although their last version is no delete or they
 *     have live children or links
 * @param unknownTypes the types that have versions and no class
 */
public record VerifyReport(
    long checked,
    long withoutHistory,
    List<SmartId> differing,
    List<SmartId> withoutRow,
    Set<String> unknownTypes) {
  /** Whether the history and the rows agree. */
  public boolean isClean() {
    return differing.isEmpty() && withoutRow.isEmpty() && unknownTypes.isEmpty();
  }
}
