package dev.smartid.hibernate.internal.support;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.ToLongFunction;

/** Splits work into batches that are bounded in size, and not only in number. */
public final class Batches {
  /** How many bytes or characters of the application's data are in memory at once. */
  public static final long IN_MEMORY = 4_000_000;

  private Batches() {}

  /** Keeps the order. An item that exceeds the limit by itself gets a batch of its own. */
  public static <T> List<List<T>> bySize(
      Collection<T> items, ToLongFunction<? super T> sizeOf, long limit) {
    List<List<T>> batches = new ArrayList<>();
    long total = 0;
    for (T item : items) {
      long size = sizeOf.applyAsLong(item);
      if (batches.isEmpty() || total + size > limit) {
        batches.add(new ArrayList<>());
        total = 0;
      }
      batches.get(batches.size() - 1).add(item);
      total += size;
    }
    return batches;
  }
}
