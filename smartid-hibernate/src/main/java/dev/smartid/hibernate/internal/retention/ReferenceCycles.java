package dev.smartid.hibernate.internal.retention;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Orders things that refer to each other. It does not recurse, as chains can be long. */
final class ReferenceCycles {
  private ReferenceCycles() {}

  /**
   * The strongly connected components of a graph, each before those that it leads to.
   *
   * @param next the nodes that one leads to, all of which must be in the graph
   */
  static <N> List<List<N>> of(Collection<N> nodes, Function<N, Collection<N>> next) {
    Map<N, List<N>> previous = new HashMap<>();
    List<N> finished = new ArrayList<>();
    Set<N> seen = new HashSet<>();
    for (N node : nodes) {
      next.apply(node)
          .forEach(other -> previous.computeIfAbsent(other, absent -> new ArrayList<>()).add(node));
      search(node, next, seen, finished);
    }
    Collections.reverse(finished);
    seen.clear();
    List<List<N>> knots = new ArrayList<>();
    for (N node : finished) {
      List<N> knot = new ArrayList<>(1);
      search(node, other -> previous.getOrDefault(other, List.of()), seen, knot);
      if (!knot.isEmpty()) {
        knots.add(knot);
      }
    }
    return knots;
  }

  /** Lists the unseen nodes that one leads to, depth first, each as its search ends. */
  private static <N> void search(
      N start, Function<N, Collection<N>> next, Set<N> seen, List<N> finished) {
    Deque<Map.Entry<N, Iterator<N>>> path = new ArrayDeque<>();
    if (seen.add(start)) {
      path.push(Map.entry(start, next.apply(start).iterator()));
    }
    while (!path.isEmpty()) {
      Iterator<N> open = path.element().getValue();
      if (!open.hasNext()) {
        finished.add(path.pop().getKey());
        continue;
      }
      N node = open.next();
      if (seen.add(node)) {
        path.push(Map.entry(node, next.apply(node).iterator()));
      }
    }
  }
}
