package dev.smartid.benchmarks.comparison;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The samples of several contenders for several kinds of work, which are a table's columns. */
final class Timings {
  private final Map<String, Map<Entrant, Samples>> byWork = new LinkedHashMap<>();

  Samples of(String work, Entrant entrant) {
    return byWork
        .computeIfAbsent(work, name -> new EnumMap<>(Entrant.class))
        .computeIfAbsent(entrant, absent -> new Samples());
  }

  boolean has(String work, Entrant entrant) {
    return byWork.getOrDefault(work, Map.of()).containsKey(entrant);
  }

  List<String> works() {
    return List.copyOf(byWork.keySet());
  }

  /** One contender's time over another's, if both did the work. */
  Optional<Samples.Spread> ratio(String work, Entrant entrant, Entrant base) {
    return has(work, entrant) && has(work, base)
        ? Optional.of(of(work, entrant).against(of(work, base)))
        : Optional.empty();
  }

  /** A row for each contender: the time of the base, and that of the others against it. */
  Table table(Entrant base) {
    Table table = new Table("", works());
    for (Entrant entrant : Entrant.values()) {
      if (works().stream().anyMatch(work -> ratio(work, entrant, base).isPresent())) {
        table.add(
            entrant.title,
            works().stream()
                .map(
                    work ->
                        entrant == base
                            ? Table.whole(of(work, base).micros()) + " µs"
                            : ratio(work, entrant, base).map(String::valueOf).orElse("")));
      }
    }
    table.add("*Rounds*", works().stream().map(work -> Table.whole(of(work, base).rounds())));
    return table;
  }
}
