package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.benchmarks.comparison.Contender.Write;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The figures that SmartId is held to, on each server. */
final class Targets {
  /**
   * The time of 0.1.0 over the floor's for insert, update and delete, from the figures in that
   * release's docs. It did not run on MySQL.
   */
  private static final Map<Database, Map<Size, Map<Write, Double>>> FIRST_RELEASE =
      Map.of(
          Database.POSTGRESQL,
          Map.of(Size.ONE, byWrite(1.24, 1.15, 1.20), Size.HUNDRED, byWrite(1.32, 1.28, 1.31)),
          Database.MARIADB,
          Map.of(Size.ONE, byWrite(1.74, 1.54, 1.61), Size.HUNDRED, byWrite(2.24, 1.53, 1.22)));

  private final Set<Database> servers = EnumSet.noneOf(Database.class);
  private final Map<Target, Map<Database, List<Double>>> found = new EnumMap<>(Target.class);

  private enum Target {
    ONE("One entity, network: time ÷ the fastest peer's"),
    THROUGHPUT("The same: throughput ÷ Envers'"),
    HUNDRED("100 entities, network: time ÷ the fastest peer's"),
    ORDER("The order, network: time ÷ the fastest peer's"),
    ONE_ON_LOOPBACK("One entity, loopback: time ÷ 0.1.0's"),
    HUNDRED_ON_LOOPBACK("100 entities, loopback: time ÷ 0.1.0's"),
    READS("Find / a page of 50: time ÷ `@SoftDelete`'s"),
    BYTES("Bytes a version, 100 to a transaction ÷ the floor's");

    final String title;

    Target(String title) {
      this.title = title;
    }

    double bound(Database database) {
      return switch (this) {
        case ONE ->
            switch (database) {
              case POSTGRESQL -> 0.90;
              case MARIADB -> 1.00;
              case MYSQL -> 1.10;
            };
        case THROUGHPUT -> database == Database.MYSQL ? 1.15 : 1.30;
        case HUNDRED, ORDER, BYTES -> 1.10;
        case ONE_ON_LOOPBACK, HUNDRED_ON_LOOPBACK -> 1.00;
        case READS -> 1.05;
      };
    }

    String judge(Database database, List<Double> ratios) {
      double bound = bound(database);
      boolean atLeast = this == THROUGHPUT;
      boolean met = ratios.stream().allMatch(ratio -> atLeast ? ratio >= bound : ratio <= bound);
      return "%s; %s %s %s"
          .formatted(
              ratios.stream().map(Targets::format).collect(joining(" / ")),
              atLeast ? "≥" : "≤",
              format(bound),
              met ? "met" : "**missed**");
    }
  }

  void writes(Database database, Link link, Timings timings) {
    for (Write write : Write.values()) {
      if (link == Link.NETWORK) {
        add(Target.ONE, database, againstFastestPeer(timings, Size.ONE.work(write)));
        add(
            Target.THROUGHPUT,
            database,
            ratio(timings, Size.ONE.work(write), Entrant.ENVERS, Entrant.SMARTID));
        add(Target.HUNDRED, database, againstFastestPeer(timings, Size.HUNDRED.work(write)));
        add(Target.ORDER, database, againstFastestPeer(timings, Size.ORDER.work(write)));
      } else {
        FIRST_RELEASE
            .getOrDefault(database, Map.of())
            .forEach(
                (size, released) ->
                    add(
                        size == Size.ONE ? Target.ONE_ON_LOOPBACK : Target.HUNDRED_ON_LOOPBACK,
                        database,
                        ratio(timings, size.work(write), Entrant.SMARTID, Entrant.FLOOR)
                            .map(today -> today / requireNonNull(released.get(write)))));
      }
    }
  }

  void reads(Database database, Timings timings) {
    for (String work : timings.works()) {
      add(Target.READS, database, ratio(timings, work, Entrant.SMARTID, Entrant.SOFT_DELETE));
    }
  }

  void storage(Database database, Map<Entrant, Double> bytes) {
    Double own = bytes.get(Entrant.SMARTID);
    Double floor = bytes.get(Entrant.FLOOR);
    if (own != null && floor != null) {
      add(Target.BYTES, database, Optional.of(own / floor));
    }
  }

  boolean isEmpty() {
    return found.isEmpty();
  }

  Table table() {
    Table table =
        new Table(
            "Insert / update / delete", servers.stream().map(server -> server.title).toList());
    found.forEach(
        (target, ratios) ->
            table.add(
                target.title,
                servers.stream()
                    .map(
                        server ->
                            ratios.containsKey(server)
                                ? target.judge(server, ratios.get(server))
                                : "")));
    return table;
  }

  private static Optional<Double> againstFastestPeer(Timings timings, String work) {
    return Entrant.PEERS.stream()
        .flatMap(peer -> ratio(timings, work, Entrant.SMARTID, peer).stream())
        .max(Double::compare);
  }

  private static Optional<Double> ratio(
      Timings timings, String work, Entrant entrant, Entrant base) {
    return timings.ratio(work, entrant, base).map(Samples.Spread::median);
  }

  private static Map<Write, Double> byWrite(double insert, double update, double delete) {
    return Map.of(Write.INSERT, insert, Write.UPDATE, update, Write.DELETE, delete);
  }

  private static String format(double ratio) {
    return String.format(Locale.ROOT, "%.2f", ratio);
  }

  /** A ratio is judged as it is shown, to two decimals. */
  private void add(Target target, Database database, Optional<Double> ratio) {
    if (ratio.isPresent()) {
      servers.add(database);
      found
          .computeIfAbsent(target, absent -> new EnumMap<>(Database.class))
          .computeIfAbsent(database, absent -> new ArrayList<>())
          .add(Math.round(ratio.get() * 100) / 100.0);
    }
  }
}
