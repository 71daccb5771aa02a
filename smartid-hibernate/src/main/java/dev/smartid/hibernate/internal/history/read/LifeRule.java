package dev.smartid.hibernate.internal.history.read;

import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.history.store.HistorySearch.Start;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Decides which versions of one id are of the same entity. The versions of each entity are its
 * <em>life</em>. A create begins a new life, unless an undo or a revert has brought back an earlier
 * one with it.
 */
final class LifeRule {
  private final OwnAttributes attributes;

  LifeRule(OwnAttributes attributes) {
    this.attributes = attributes;
  }

  /**
   * For each version, the index of the first version of its life.
   *
   * @param versions those of one id from some number on, oldest first
   * @param beginsNoLife those that count as a change of the entity before them
   */
  List<Integer> livesOf(List<StoredVersion> versions, Predicate<StoredVersion> beginsNoLife) {
    if (IntStream.range(1, versions.size()).noneMatch(i -> isStart(versions, i))) {
      return Collections.nCopies(versions.size(), 0);
    }
    attributes.read(versions.stream().map(StoredVersion::transaction).toList());
    List<Integer> lives = new ArrayList<>(List.of(0));
    for (int i = 1; i < versions.size(); i++) {
      lives.add(beginsNoLife.test(versions.get(i)) ? lives.get(i - 1) : lifeOf(versions, i, lives));
    }
    return lives;
  }

  /** Whether the oldest kept version continues a life whose earlier versions have been pruned. */
  boolean bringsBack(Start oldest) {
    return !oldest.followsKept()
        && TransactionInfo.parse(oldest.change())
            .filter(
                by -> !attributes.undoneBy(by).isEmpty() || !attributes.revertedToBy(by).isEmpty())
            .isPresent();
  }

  private int lifeOf(List<StoredVersion> versions, int index, List<Integer> lives) {
    StoredVersion version = versions.get(index);
    boolean starts = isStart(versions, index);
    if (starts || (isLive(version) && isLive(versions.get(index - 1)))) {
      Set<String> undone = attributes.undoneBy(version.transaction());
      for (int i = 0; i < index && !undone.isEmpty(); i++) {
        if (undone.contains(versions.get(i).transaction().change())) {
          if (i > 0 && !lives.get(i).equals(lives.get(i - 1))) {
            return lives.get(i - 1);
          }
          if (starts && !isLive(versions.get(i))) {
            return lives.get(i);
          }
        }
      }
    }
    if (!starts) {
      return lives.get(index - 1);
    }
    return attributes.revertedToBy(version.transaction()).stream()
        .map(time -> lives.get(lastOf(versions.subList(0, index), at -> !at.isAfter(time))))
        .findFirst()
        .orElse(index);
  }

  /** The index of the last version whose time passes a test, or else of the first. */
  static int lastOf(List<StoredVersion> versions, Predicate<Instant> test) {
    int index = versions.size() - 1;
    while (index > 0 && !test.test(versions.get(index).transaction().at())) {
      index--;
    }
    return index;
  }

  private static boolean isStart(List<StoredVersion> versions, int index) {
    VersionAction action = versions.get(index).action();
    return action == VersionAction.CREATED
        || action == VersionAction.REPLACED
        || versions.get(index - 1).action() == VersionAction.DELETED;
  }

  private static boolean isLive(StoredVersion version) {
    return version.status() == EntityVersion.Status.LIVE;
  }
}
