package dev.smartid.hibernate;

import dev.smartid.SmartId;
import dev.smartid.UndoConflict;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What an undo has done, or would do. The ids are in their natural order.
 *
 * @param changed every entity that is edited, removed or restored. In the preview of an undo that
 *     would fail, those that have no part in a conflict.
 * @param removed those among them that go to the trash, or under {@code Keep.HISTORY} are deleted
 * @param restored those among them that leave the trash, or are inserted again. One that was
 *     deleted from the trash is inserted there.
 * @param conflicts what is in the way, whether it fails the undo, is skipped or is overwritten
 * @param lost for each entity that is inserted again, the paths of the {@code @NotVersioned}
 *     fields, secrets and unrecorded fields that do not return, if it has any
 */
public record UndoReport(
    List<SmartId> changed,
    List<SmartId> removed,
    List<SmartId> restored,
    List<UndoConflict> conflicts,
    Map<SmartId, List<String>> lost) {
  /** Copies the collections. */
  public UndoReport {
    changed = List.copyOf(changed);
    removed = List.copyOf(removed);
    restored = List.copyOf(restored);
    conflicts = List.copyOf(conflicts);
    lost = Collections.unmodifiableMap(new TreeMap<>(lost));
  }
}
