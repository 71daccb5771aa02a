package dev.smartid.hibernate;

import dev.smartid.UndoConflict;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What {@link SmartMaintenance#undo} has done, or would do. It has counts where an {@link
 * UndoReport} has ids, so that its size does not grow with the repair.
 *
 * @param changed how many entities are edited, removed or restored. In the dry run of an undo that
 *     would fail, those that have no part in a conflict.
 * @param removed how many of them go to the trash, or under {@code Keep.HISTORY} are deleted
 * @param restored how many of them leave the trash, or are inserted again
 * @param conflictCount how many conflicts there are, whether they fail the undo, are skipped or are
 *     overwritten
 * @param conflicts {@value #MAX_LISTED} of them at most. Those that cannot be overwritten come
 *     first.
 * @param lost for each type with entities that are inserted again, the paths of the {@code
 *     NotVersioned} fields and secrets that do not return, if it has any
 */
public record RepairReport(
    long changed,
    long removed,
    long restored,
    long conflictCount,
    List<UndoConflict> conflicts,
    Map<String, List<String>> lost) {
  /** How many conflicts a report lists at most. */
  public static final int MAX_LISTED = 100;

  /** Copies the collections. */
  public RepairReport {
    conflicts = List.copyOf(conflicts);
    lost = Collections.unmodifiableMap(new TreeMap<>(lost));
  }
}
