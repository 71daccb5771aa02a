package dev.smartid.benchmarks.comparison;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A table in Markdown. */
final class Table {
  private final StringBuilder text = new StringBuilder();

  Table(String corner, List<String> columns) {
    add(corner, columns.stream());
    text.append("|---".repeat(columns.size() + 1)).append("|\n");
  }

  static String whole(double number) {
    return String.format(Locale.ROOT, "%,.0f", number);
  }

  void add(String name, Stream<String> cells) {
    text.append(Stream.concat(Stream.of(name), cells).collect(joining(" | ", "| ", " |\n")));
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
