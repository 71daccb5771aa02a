package dev.smartid.benchmarks.comparison;

import dev.smartid.benchmarks.comparison.Contender.Write;
import java.util.Locale;

/** What one transaction writes. */
enum Size {
  ONE("1", 1),
  HUNDRED("100", 100),
  ORDER("order", 1);

  private final String title;

  /** How many items, or orders. */
  final int count;

  Size(String title, int count) {
    this.title = title;
    this.count = count;
  }

  /** The heading of a column. */
  String work(Write write) {
    return write.name().toLowerCase(Locale.ROOT) + " " + title;
  }

  @Override
  public String toString() {
    return title;
  }
}
