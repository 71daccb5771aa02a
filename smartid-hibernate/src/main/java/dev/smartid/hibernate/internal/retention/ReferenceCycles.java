package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.retention.spill.SpillSpace;
import dev.smartid.hibernate.internal.retention.spill.SpilledGraph;
import dev.smartid.hibernate.internal.retention.spill.SpilledLongs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Orders things that refer to each other. It finds the strongly connected components of a graph by
 * Tarjan's algorithm, without recursion, as chains can be long. A component is a cycle, or a single
 * node that is in none.
 */
public final class ReferenceCycles {
  /** The lowest rank of a node whose component is complete. */
  private static final long DONE = Long.MAX_VALUE;

  private final SpilledGraph graph;

  /** For each node: 0 until the search reaches it, and then its position among those reached. */
  private final SpilledLongs ranks;

  /** For each node: the lowest rank that it is known to lead to. */
  private final SpilledLongs lowestRanks;

  /** For each node on the path: the edge to follow next. */
  private final SpilledLongs nextEdges;

  private final SpilledLongs path;

  /** The reached nodes whose component is not complete. */
  private final SpilledLongs open;

  /** Each complete component's nodes and then its size, after the components that it leads to. */
  private final SpilledLongs components;

  private long reached;

  private ReferenceCycles(SpillSpace space, SpilledGraph graph) {
    this.graph = graph;
    this.ranks = new SpilledLongs(space);
    this.lowestRanks = new SpilledLongs(space);
    this.nextEdges = new SpilledLongs(space);
    this.path = new SpilledLongs(space);
    this.open = new SpilledLongs(space);
    this.components = new SpilledLongs(space);
  }

  /** Hands over the components of a graph, each before those that it leads to. */
  public static void forEach(
      SpillSpace space, SpilledGraph graph, int nodes, Consumer<List<Integer>> work) {
    ReferenceCycles search = new ReferenceCycles(space, graph);
    for (int node = 0; node < nodes; node++) {
      if (search.ranks.get(node) == 0) {
        search.searchFrom(node);
      }
    }
    while (search.components.size() > 0) {
      List<Integer> component = new ArrayList<>(1);
      for (int left = search.components.popInt(); left > 0; left--) {
        component.add(search.components.popInt());
      }
      work.accept(component);
    }
  }

  /**
   * The same for a graph of objects.
   *
   * @param next the nodes that one leads to, all of which must be in the graph
   */
  static <N> List<List<N>> of(Collection<N> nodes, Function<N, Collection<N>> next) {
    List<N> all = List.copyOf(nodes);
    Map<N, Integer> numbers = new HashMap<>();
    all.forEach(node -> numbers.put(node, numbers.size()));
    List<List<N>> components = new ArrayList<>();
    try (SpillSpace space = new SpillSpace()) {
      SpilledGraph graph = new SpilledGraph(space);
      numbers.forEach(
          (node, number) ->
              next.apply(node).forEach(to -> graph.add(number, requireNonNull(numbers.get(to)))));
      forEach(space, graph, all.size(), one -> components.add(one.stream().map(all::get).toList()));
    }
    return components;
  }

  private void searchFrom(int start) {
    enter(start);
    while (path.size() > 0) {
      int node = path.getInt(path.size() - 1);
      int edge = nextEdges.getInt(node);
      if (edge == SpilledGraph.NONE) {
        leave(path.popInt());
      } else if (ranks.get(graph.targetOf(edge)) == 0) {
        enter(graph.targetOf(edge)); // and come back to this edge afterwards
      } else {
        lowestRanks.set(
            node, Math.min(lowestRanks.get(node), lowestRanks.get(graph.targetOf(edge))));
        nextEdges.set(node, graph.edgeAfter(edge));
      }
    }
  }

  private void enter(int node) {
    ranks.set(node, ++reached);
    lowestRanks.set(node, reached);
    nextEdges.set(node, graph.firstEdgeOf(node));
    path.add(node);
    open.add(node);
  }

  /** A node that leads to no earlier open one completes a component, with all opened since. */
  private void leave(int node) {
    if (lowestRanks.get(node) == ranks.get(node)) {
      int before = components.size();
      int member;
      do {
        member = open.popInt();
        lowestRanks.set(member, DONE);
        components.add(member);
      } while (member != node);
      components.add(components.size() - before);
    }
  }
}
