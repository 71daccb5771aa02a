package dev.smartid.hibernate.internal.retention.spill;

import static dev.smartid.hibernate.internal.retention.spill.SpillSpace.PAGE;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A growing array of numbers, which also serves as a stack. What has not been set is 0. */
public final class SpilledLongs {
  private final SpillSpace space;
  private final List<LongBuffer> pages = new ArrayList<>();
  private int size;

  public SpilledLongs(SpillSpace space) {
    this.space = space;
  }

  public int size() {
    return size;
  }

  public long get(int index) {
    return index / PAGE < pages.size() ? pages.get(index / PAGE).get(index % PAGE) : 0;
  }

  public int getInt(int index) {
    return (int) get(index);
  }

  public void set(int index, long value) {
    while (index / PAGE >= pages.size()) {
      pages.add(space.newPage());
    }
    pages.get(index / PAGE).put(index % PAGE, value);
    size = Math.max(size, index + 1);
  }

  /** Appends a value, and returns its index. */
  public int add(long value) {
    set(size, value);
    return size - 1;
  }

  /** Removes the last value, and returns it. */
  public int popInt() {
    return getInt(--size);
  }

  /** Sorts the values, which must be ints, by a merge sort. */
  public void sort(Comparator<Integer> order) {
    SpilledLongs merged = new SpilledLongs(space);
    for (int width = 1; width < size; width *= 2) {
      for (int start = 0; start < size; start += 2 * width) {
        int middle = Math.min(size, start + width);
        int end = Math.min(size, middle + width);
        for (int to = start, left = start, right = middle; to < end; to++) {
          boolean takesLeft =
              right == end || (left < middle && order.compare(getInt(left), getInt(right)) <= 0);
          merged.set(to, get(takesLeft ? left++ : right++));
        }
      }
      for (int i = 0; i < size; i++) {
        set(i, merged.get(i));
      }
    }
  }
}
