package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.capture.OutsideChange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * The order in which outside changes enter the feed: by their last writes, but each after those
 * that wrote its entities before it. The two differ for a script that names statements which commit
 * separately, as that holds no locks between them.
 */
final class ChangeOrder {
  private static final Comparator<OutsideChange> BY_LAST_WRITE =
      Comparator.comparingLong(OutsideChange::last).thenComparing(OutsideChange::key);

  /** By the key of a change, the keys of those that directly follow it in some entity. */
  private final Map<String, Set<String>> followers = new HashMap<>();

  /** Takes the entries of one entity, in their order. */
  void add(List<Entry> entries) {
    for (int i = 1; i < entries.size(); i++) {
      String before = entries.get(i - 1).change();
      String after = entries.get(i).change();
      if (!before.equals(after)) {
        followers.computeIfAbsent(before, absent -> new HashSet<>()).add(after);
      }
    }
  }

  /** Where changes wait for each other, the one that has ended first goes first. */
  List<OutsideChange> sort(List<OutsideChange> changes) {
    Map<String, OutsideChange> byKey = new HashMap<>();
    changes.forEach(change -> byKey.put(change.key(), change));
    Map<String, Integer> awaited = new HashMap<>();
    changes.stream()
        .flatMap(change -> followers.getOrDefault(change.key(), Set.of()).stream())
        .forEach(key -> awaited.merge(key, 1, Integer::sum));
    NavigableSet<OutsideChange> ready = new TreeSet<>(BY_LAST_WRITE);
    NavigableSet<OutsideChange> waiting = new TreeSet<>(BY_LAST_WRITE);
    changes.forEach(change -> (awaited.containsKey(change.key()) ? waiting : ready).add(change));
    List<OutsideChange> sorted = new ArrayList<>();
    while (sorted.size() < changes.size()) {
      OutsideChange next = requireNonNull((ready.isEmpty() ? waiting : ready).pollFirst());
      sorted.add(next);
      for (String key : followers.getOrDefault(next.key(), Set.of())) {
        OutsideChange follower = byKey.get(key);
        if (awaited.merge(key, -1, Integer::sum) == 0
            && follower != null
            && waiting.remove(follower)) {
          ready.add(follower);
        }
      }
    }
    return sorted;
  }
}
