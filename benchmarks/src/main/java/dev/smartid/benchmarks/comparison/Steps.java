package dev.smartid.benchmarks.comparison;

import java.util.List;
import java.util.Locale;

/** Where a write's time goes: what each floor adds to the one before, and SmartId to the last. */
final class Steps {

  private record Step(String title, Entrant from, Entrant to) {}

  private static final List<Step> STEPS =
      List.of(
          new Step("A history row", Entrant.PLAIN, Entrant.FLOOR),
          new Step("Its indexes", Entrant.FLOOR, Entrant.INDEXED_FLOOR),
          new Step("Reading back", Entrant.INDEXED_FLOOR, Entrant.READING_FLOOR),
          new Step("SmartId instead", Entrant.READING_FLOOR, Entrant.SMARTID));

  private Steps() {}

  static boolean areAmong(List<Entrant> entrants) {
    return STEPS.stream().allMatch(step -> entrants.contains(step.to));
  }

  static Table table(Timings timings) {
    Table table = new Table("Added µs (in the JVM)", timings.works());
    for (Step step : STEPS) {
      table.add(
          step.title,
          timings.works().stream()
              .map(work -> added(timings.of(work, step.from), timings.of(work, step.to))));
    }
    return table;
  }

  private static String added(Samples from, Samples to) {
    return String.format(
        Locale.ROOT,
        "%+,d (%+,d)",
        Math.round(to.microsOver(from)),
        Math.round(to.cpuMicrosOver(from)));
  }
}
