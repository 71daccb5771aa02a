package dev.smartid.benchmarks.comparison;

import static java.util.stream.Collectors.joining;

import dev.smartid.benchmarks.comparison.Contender.Write;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** What writes cost besides time. */
final class Costs {
  private final List<Contender> contenders;
  private final Options options;
  private final Map<String, Map<Entrant, String>> columns = new LinkedHashMap<>();

  Costs(List<Contender> contenders, Options options) {
    this.contenders = contenders;
    this.options = options;
  }

  /** By how much each history grows for a version, as items are inserted, updated and deleted. */
  Map<Entrant, Double> measureBytes() {
    Size size = Size.HUNDRED;
    int transactions = options.scaled(40);
    Map<Entrant, Double> bytes = new EnumMap<>(Entrant.class);
    for (Contender contender : contenders) {
      if (contender.keepsHistory() && contender.entrant.writes(size)) {
        long before = contender.historyBytes();
        for (int i = 0; i < transactions; i++) {
          long first = contender.reserve(size.count);
          Stream.of(Write.values()).forEach(write -> contender.write(write, first, size));
        }
        int versions = transactions * size.count * Write.values().length;
        double each = (double) (contender.historyBytes() - before) / versions;
        bytes.put(contender.entrant, each);
        put("Bytes a version", contender, Table.whole(each));
      }
    }
    return bytes;
  }

  /** Counts round trips, and takes the processor time from the timings of one thread. */
  void measureWrites(Relay relay, Timings timings) {
    for (Size size : options.sizes()) {
      for (Contender contender : contenders) {
        if (contender.entrant.writes(size)) {
          Map<Write, Long> roundTrips = roundTrips(relay, contender, size);
          put("Round trips, " + size, contender, each(write -> roundTrips.getOrDefault(write, 0L)));
          put(
              "JVM µs, " + size,
              contender,
              each(write -> timings.of(size.work(write), contender.entrant).cpuMicros()));
        }
      }
    }
  }

  Optional<Table> table() {
    Table table = new Table("", List.copyOf(columns.keySet()));
    for (Contender contender : contenders) {
      table.add(
          contender.entrant.title,
          columns.values().stream().map(column -> column.getOrDefault(contender.entrant, "")));
    }
    return columns.isEmpty() ? Optional.empty() : Optional.of(table);
  }

  /** The fewest of some tries, as the pool tests an idle connection, and a driver prepares once. */
  private static Map<Write, Long> roundTrips(Relay relay, Contender contender, Size size) {
    Map<Write, Long> fewest = new EnumMap<>(Write.class);
    contender.scratch.use(Link.NETWORK);
    for (int i = 0; i < 3; i++) {
      long first = contender.reserve(size.count);
      for (Write write : Write.values()) {
        long before = relay.roundTrips();
        contender.write(write, first, size);
        fewest.merge(write, relay.roundTrips() - before, Math::min);
      }
    }
    contender.scratch.use(Link.LOOPBACK);
    return fewest;
  }

  private void put(String column, Contender contender, String cell) {
    columns
        .computeIfAbsent(column, absent -> new EnumMap<>(Entrant.class))
        .put(contender.entrant, cell);
  }

  private static String each(ToDoubleFunction<Write> figure) {
    return Stream.of(Write.values())
        .map(write -> Table.whole(figure.applyAsDouble(write)))
        .collect(joining(" / "));
  }
}
