package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.stream.Stream;

/** The figures that SmartId is held to, on each server. */
final class Targets {
  private final Set<Database> servers = new java.util.TreeSet<>();
  private final Map<Target, Map<Database, List<Double>>> found = new LinkedHashMap<>();

  private record Target(String name, boolean atMost, double bound) {
    String judge(List<Double> ratios) {
      double low = Collections.min(ratios);
      double high = Collections.max(ratios);
      DoublePredicate holds = ratio -> atMost ? ratio <= bound : ratio >= bound;
      return (ratios.size() == 1
              ? String.format(Locale.ROOT, "%.2f", low)
              : String.format(Locale.ROOT, "%.2f–%.2f", low, high))
          + (holds.test(low) && holds.test(high)
              ? ", met"
              : holds.test(low) || holds.test(high) ? ", met in part" : ", missed");
    }
  }

  void writes(Database database, Timings timings, List<Integer> sizes, int threads) {
    for (int size : sizes) {
      for (Contender.Write write : Contender.Write.values()) {
        String work = Writes.name(write, size);
        String writes =
            "Writes of " + size + (threads == 1 ? "" : " on " + threads + " threads") + ": ";
        add(
            database,
            new Target(writes + "time ÷ the floor's", true, 1.05),
            timings.ratio(work, Entrant.SMARTID, Entrant.FLOOR));
        add(
            database,
            new Target(writes + "time ÷ the fastest peer's", true, 1),
            Entrant.PEERS.stream()
                .flatMap(peer -> timings.ratio(work, Entrant.SMARTID, peer).stream())
                .max(Comparator.comparingDouble(Samples.Spread::median)));
        if (size == 1) {
          add(
              database,
              new Target(writes + "throughput ÷ Envers'", false, 1.3),
              timings.ratio(work, Entrant.ENVERS, Entrant.SMARTID));
        }
        if (threads == 1) {
          bystander(database, timings, work);
        }
      }
    }
  }

  void reads(Database database, Timings timings) {
    for (String work : timings.works()) {
      add(
          database,
          new Target("Live reads, " + work + ": time ÷ plain", true, 1.03),
          timings.ratio(work, Entrant.SMARTID, Entrant.PLAIN));
      bystander(database, timings, work);
    }
  }

  void growth(Database database, Growth.Size size, List<Samples.Spread> ratios) {
    for (int i = 0; i < ratios.size(); i++) {
      add(
          database,
          new Target(size.title + ", " + Growth.WORKS.get(i) + ": time", true, 1.2),
          Optional.of(ratios.get(i)));
    }
  }

  boolean isEmpty() {
    return found.isEmpty();
  }

  Table table() {
    Table table =
        new Table(
            "",
            Stream.concat(Stream.of("Target"), servers.stream().map(server -> server.title))
                .toList());
    found.entrySet().stream()
        .forEach(
            entry -> {
              Target target = entry.getKey();
              table.add(
                  target.name,
                  Stream.concat(
                      Stream.of(
                          String.format(
                              Locale.ROOT, "%s %.2f", target.atMost ? "≤" : "≥", target.bound)),
                      servers.stream()
                          .map(
                              server ->
                                  target.judge(requireNonNull(entry.getValue().get(server))))));
            });
    return table;
  }

  /** Two plain entities differ by up to 2% in a run. */
  private void bystander(Database database, Timings timings, String work) {
    add(
        database,
        new Target("Entities without `@SmartEntity`: time ÷ plain", true, 1.02),
        timings.ratio(work, Entrant.BYSTANDER, Entrant.PLAIN));
  }

  private void add(Database database, Target target, Optional<Samples.Spread> ratio) {
    if (database != Database.H2 && ratio.isPresent()) {
      servers.add(database);
      found
          .computeIfAbsent(target, absent -> new HashMap<>())
          .computeIfAbsent(database, absent -> new ArrayList<>())
          .add(Math.round(ratio.get().median() * 100) / 100.0);
    }
  }
}
