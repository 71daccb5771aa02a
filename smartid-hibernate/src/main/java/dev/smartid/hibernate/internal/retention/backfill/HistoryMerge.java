package dev.smartid.hibernate.internal.retention.backfill;

import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Merges what another tool has recorded of one entity with the versions that the entity has.
 *
 * <p>Those versions are complete but for their gaps: before the first, before each baseline, while
 * the entity was deleted, and after the last if that differs from the row. Only gaps are filled, so
 * a transaction that both have recorded counts once. The two take their times at different moments
 * of a transaction, so at the edges of a gap the states decide.
 */
final class HistoryMerge {
  /** By how much the two times of one transaction may differ. */
  private static final Duration SAME_TRANSACTION = Duration.ofMinutes(10);

  private static final int MAX_HELD = 100;

  /** What Hibernate's listeners, and so the other tool, take for the creation of an entity. */
  private static final Set<VersionAction> HEARD_AS_INSERT =
      Set.of(VersionAction.CREATED, VersionAction.RESTORED, VersionAction.REPLACED);

  private final OwnVersions own;
  private final boolean openEnd;
  private final BiPredicate<StoredVersion, StoredVersion> holds;
  private final Consumer<StoredVersion> output;

  /** The last states of the open gap, which may prove to be the own versions that follow it. */
  private final List<StoredVersion> held = new ArrayList<>();

  private @Nullable StoredVersion lastOwn;
  private @Nullable StoredVersion previous;
  private boolean previousIsOwn;
  private long added;

  /**
   * @param openEnd whether the entity may have changed after its last version
   * @param holds whether an own version has all the values of a recorded state
   * @param output gets the whole new history, or nothing if nothing is added
   */
  HistoryMerge(
      OwnVersions own,
      boolean openEnd,
      BiPredicate<StoredVersion, StoredVersion> holds,
      Consumer<StoredVersion> output) {
    this.own = own;
    this.openEnd = openEnd;
    this.holds = holds;
    this.output = output;
  }

  /** Takes the recorded states, oldest first. */
  void add(StoredVersion state) {
    StoredVersion next = own.peek(0);
    while (next != null && timeOf(state).isAfter(timeOf(next))) {
      pass(next);
      next = own.peek(0);
    }
    if (!isGapBefore(next)) {
      return;
    }
    if (next == null || timeOf(state).isBefore(timeOf(next).minus(SAME_TRANSACTION))) {
      insert(state);
      return;
    }
    held.add(state);
    if (held.size() > MAX_HELD) {
      insert(held.remove(0));
    }
  }

  /** Ends the history, and returns its last version if anything has been added. */
  Optional<StoredVersion> finish() {
    for (StoredVersion next = own.peek(0);
        next != null && (added > 0 || !held.isEmpty());
        next = own.peek(0)) {
      pass(next);
    }
    return added == 0 ? Optional.empty() : Optional.ofNullable(previous);
  }

  /** How many recorded states have become versions. */
  long added() {
    return added;
  }

  private boolean isGapBefore(@Nullable StoredVersion next) {
    if (lastOwn != null && lastOwn.mark() != 0) {
      return false; // only a restore leads out of the trash
    }
    return next == null
        ? openEnd
        : lastOwn == null
            || next.action() == VersionAction.FOUND
            || next.action() == VersionAction.CREATED
            || isFoundDeleted(next);
  }

  /** Closes the gap before the next own version, and moves past that. */
  private void pass(StoredVersion next) {
    if (!held.isEmpty()) {
      held.subList(0, endOfGap(next)).forEach(this::insert);
      held.clear();
    }
    own.advance();
    lastOwn = next;
    if (!repeatsAddedState(next)) {
      previous = next;
      if (added > 0) {
        output.accept(next);
      }
    }
    previousIsOwn = true;
  }

  /** How many of the held states come before an own version. The others are own versions too. */
  private int endOfGap(StoredVersion next) {
    boolean baseline = next.action() == VersionAction.FOUND;
    StoredVersion change = baseline ? own.peek(1) : next;
    if (change == null
        || (baseline
            && (change.action() == VersionAction.FOUND
                || isSame(next, held.get(held.size() - 1))))) {
      return held.size();
    }
    for (int i = held.size() - 1; i >= 0; i--) {
      StoredVersion state = held.get(i);
      if (next.action() != VersionAction.CREATED) {
        if (isSame(change, state)) {
          return i;
        }
      } else if (state.action() != VersionAction.EDITED) {
        // Not by state, as the row may have defaults that the other tool has not seen.
        return state.action() == VersionAction.CREATED ? i : held.size();
      }
    }
    return held.size();
  }

  private void insert(StoredVersion state) {
    if (previous != null && isNoChange(previous, state)) {
      return;
    }
    if (added++ == 0) {
      own.forEachPassed(output);
    }
    previous = state;
    previousIsOwn = false;
    output.accept(state);
  }

  private boolean isNoChange(StoredVersion before, StoredVersion state) {
    boolean created = state.action() == VersionAction.CREATED;
    if (isGone(before)) {
      return previousIsOwn ? !created : isGone(state);
    }
    if (created) {
      return previousIsOwn && HEARD_AS_INSERT.contains(before.action());
    }
    return previousIsOwn
        ? isSame(before, state)
        : !isGone(state) && before.json().equals(state.json());
  }

  /** Whether an own version only found what the added one before it now tells with its author. */
  private boolean repeatsAddedState(StoredVersion next) {
    if (previous == null || previousIsOwn) {
      return false;
    }
    return isGone(previous)
        ? isFoundDeleted(next)
        : next.action() == VersionAction.FOUND
            && next.mark() == 0
            && next.json().equals(previous.json());
  }

  private boolean isSame(StoredVersion ownVersion, StoredVersion state) {
    return isGone(ownVersion) ? isGone(state) : !isGone(state) && holds.test(ownVersion, state);
  }

  /** Whether a version may be that of a row that something else has deleted. */
  private static boolean isFoundDeleted(StoredVersion version) {
    return version.action() == VersionAction.DELETED && version.transaction().actor() == null;
  }

  private static boolean isGone(StoredVersion version) {
    return version.status() != EntityVersion.Status.LIVE;
  }

  private static Instant timeOf(StoredVersion version) {
    return version.transaction().at();
  }
}
