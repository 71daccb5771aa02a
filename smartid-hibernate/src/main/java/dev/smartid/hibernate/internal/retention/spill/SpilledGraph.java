package dev.smartid.hibernate.internal.retention.spill;

import java.util.stream.IntStream;

/** Edges between numbered nodes. Each edge has an index, from 0 in the order of adding. */
public final class SpilledGraph {
  /** Stands for no edge. */
  public static final int NONE = -1;

  // A node's edges are a linked list. Its links are indexes plus 1, so that an unset one is NONE.
  private final SpilledLongs first;
  private final SpilledLongs last;
  private final SpilledLongs next;
  private final SpilledLongs targets;

  public SpilledGraph(SpillSpace space) {
    this.first = new SpilledLongs(space);
    this.last = new SpilledLongs(space);
    this.next = new SpilledLongs(space);
    this.targets = new SpilledLongs(space);
  }

  public void add(int from, int to) {
    long link = targets.add(to) + 1L;
    if (firstEdgeOf(from) == NONE) {
      first.set(from, link);
    } else {
      next.set(last.getInt(from) - 1, link);
    }
    last.set(from, link);
  }

  public IntStream edgesOf(int node) {
    return IntStream.iterate(firstEdgeOf(node), edge -> edge != NONE, this::edgeAfter);
  }

  public IntStream targetsOf(int node) {
    return edgesOf(node).map(this::targetOf);
  }

  public int firstEdgeOf(int node) {
    return first.getInt(node) - 1;
  }

  /** The next edge from the same node. */
  public int edgeAfter(int edge) {
    return next.getInt(edge) - 1;
  }

  public int targetOf(int edge) {
    return targets.getInt(edge);
  }
}
