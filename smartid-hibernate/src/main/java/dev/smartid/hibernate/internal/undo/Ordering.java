package dev.smartid.hibernate.internal.undo;

import static java.util.stream.Collectors.toCollection;

import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Sorts entities so that each comes after those that it depends on. */
final class Ordering {
  private Ordering() {}

  /**
   * Dependencies that are not among the rows are ignored.
   *
   * @param earlier the rows that should come before a row
   * @param essential those among them that must, where a cycle leaves a choice
   */
  static List<RowRef> of(
      Set<RowRef> rows,
      Function<RowRef, Set<RowRef>> earlier,
      Function<RowRef, Set<RowRef>> essential) {
    Map<RowRef, Set<RowRef>> waiting = new LinkedHashMap<>();
    Map<RowRef, Set<RowRef>> followers = new HashMap<>();
    Deque<RowRef> ready = new ArrayDeque<>();
    for (RowRef row : rows) {
      Set<RowRef> own =
          earlier.apply(row).stream()
              .filter(other -> rows.contains(other) && !other.equals(row))
              .collect(toCollection(HashSet::new));
      own.forEach(other -> Draft.link(followers, other, row));
      waiting.put(row, own);
      if (own.isEmpty()) {
        ready.add(row);
      }
    }
    List<RowRef> sorted = new ArrayList<>();
    while (!waiting.isEmpty()) {
      RowRef next =
          !ready.isEmpty()
              ? ready.remove()
              : waiting.entrySet().stream()
                  .filter(
                      entry ->
                          Collections.disjoint(entry.getValue(), essential.apply(entry.getKey())))
                  .map(Map.Entry::getKey)
                  .findFirst()
                  .orElse(waiting.keySet().iterator().next());
      waiting.remove(next);
      sorted.add(next);
      for (RowRef follower : followers.getOrDefault(next, Set.of())) {
        Set<RowRef> rest = waiting.get(follower);
        if (rest != null && rest.remove(next) && rest.isEmpty()) {
          ready.add(follower);
        }
      }
    }
    return sorted;
  }
}
