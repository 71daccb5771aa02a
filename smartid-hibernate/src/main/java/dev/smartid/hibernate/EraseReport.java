package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.util.List;

/**
 * What {@link SmartMaintenance#erase} did, or in a dry run would do. Both lists are empty if
 * nothing is stored under the id.
 *
 * @param erased the entity, with its composed children and links, and under {@link
 *     SmartMaintenance#withCascade()} the entities that were trashed with it; empty if references
 *     prevent the erase
 * @param versions how many of their versions were deleted
 * @param holds in a dry run, every row that refers to one of them; a real erase throws instead
 */
public record EraseReport(List<SmartId> erased, long versions, List<Hold> holds) {
  /** Whether references would stop the erase. */
  public boolean isHeld() {
    return !holds.isEmpty();
  }
}
