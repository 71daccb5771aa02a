package dev.smartid.hibernate.internal.undo;

import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The versions of one entity that an undo takes back, and where they stand among those that stay.
 */
final class SelectedVersions {
  /** Oldest first. */
  final List<StoredVersion> undone = new ArrayList<>();

  private final UndoSession undo;
  private final RowRef row;
  private final Timeline timeline;

  SelectedVersions(UndoSession undo, RowRef row, Timeline timeline) {
    this.undo = undo;
    this.row = row;
    this.timeline = timeline;
  }

  /**
   * Adds those of some versions that can be undone.
   *
   * @param whole whether creates count too, and not only edits
   * @param baselines whether the query has asked for baselines alone
   */
  void add(NavigableSet<Long> numbers, boolean whole, boolean baselines) {
    numbers.stream()
        .flatMap(number -> Stream.ofNullable(timeline.get(number)))
        .filter(
            version ->
                isWork(version, baselines) && (whole || !beginsLife(version) || wasLive(version)))
        .forEach(undone::add);
  }

  /**
   * A baseline is undone only if it has a predecessor. One that a transaction found as it changed
   * this row or others shares its change id, but is not its work, so that one must be asked for as
   * a baseline.
   */
  private boolean isWork(StoredVersion version, boolean baselines) {
    if (version.action() != VersionAction.FOUND) {
      return true;
    }
    StoredVersion before = before(version);

    return version.number() > 1
        && (before == null || before.action() != VersionAction.DELETED)
        && (baselines || !undo.hasOwnVersions(version.transaction()));
  }

  /** For a real delete, the last version before it that stays, if that is trashed. */
  @Nullable StoredVersion trashedBefore(StoredVersion delete) {
    StoredVersion stays = lastThatStays(delete);
    return delete.action() == VersionAction.DELETED
            && row.type().declaration().hasTrash()
            && stays != null
            && stays.mark() != 0
        ? stays
        : null;
  }

  /** The undone versions of the entities that had the id before the present one. */
  List<StoredVersion> ofOtherEntities() {
    Set<StoredVersion> own = new HashSet<>(undone);
    return undo.keyReuse.ofOtherEntities(timeline.after(0), own::contains).stream()
        .filter(own::contains)
        .toList();
  }

  /** The last of the later versions that stay, and pass a test. */
  @Nullable StoredVersion latest(Predicate<StoredVersion> test) {
    List<StoredVersion> later = new ArrayList<>(timeline.after(undone.get(0).number()));
    later.removeAll(new HashSet<>(undone));
    Collections.reverse(later);
    return later.stream().filter(test).findFirst().orElse(null);
  }

  /** Goes back from a version, past those that are undone. */
  @Nullable StoredVersion lastThatStays(StoredVersion from) {
    Set<StoredVersion> own = new HashSet<>(undone);
    StoredVersion stays = from;
    while (stays != null && own.contains(stays)) {
      stays = before(stays);
    }
    return stays;
  }

  List<StoredVersion> undoneUpTo(StoredVersion end) {
    return undone.stream().filter(version -> version.number() <= end.number()).toList();
  }

  StoredVersion lastUndone(Predicate<StoredVersion> test) {
    return undone.stream().filter(test).reduce((earlier, later) -> later).orElseThrow();
  }

  @Nullable StoredVersion before(StoredVersion version) {
    return timeline.get(version.number() - 1);
  }

  boolean beginsLife(StoredVersion version) {
    return version.action() == VersionAction.CREATED || version.action() == VersionAction.REPLACED;
  }

  /**
   * A create can follow a live version in two ways. Without a trash, one transaction has deleted
   * the row and inserted another. With one, only SQL can have deleted it.
   */
  boolean wasLive(StoredVersion version) {
    StoredVersion before = before(version);
    return before != null
        && Timeline.isLive(before)
        && !(version.action() == VersionAction.CREATED && row.type().declaration().hasTrash());
  }
}
