package dev.smartid.benchmarks.comparison;

import dev.smartid.benchmarks.comparison.Options.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Runs the comparison, and prints its figures as Markdown. See docs/benchmarks.md. */
public final class Comparison {
  private static final String BEGIN = "<!-- The comparison writes from here... -->\n";
  private static final String END = "<!-- ...to here. -->";

  private final Options options;
  private final Targets targets = new Targets();
  private final StringBuilder figures = new StringBuilder();
  private final List<String> versions = new ArrayList<>();

  private Comparison(Options options) {
    this.options = options;
  }

  /** Takes {@link Options}. */
  public static void main(String[] arguments) throws IOException {
    Logger.getLogger("").setLevel(Level.SEVERE);
    Options options = Options.parse(arguments);
    options.databases().stream()
        .filter(database -> database != Database.H2)
        .forEach(Database::serverUrl);
    Path page = options.into();
    if (page != null) {
      replace(Files.readString(page), ""); // fails now, rather than after the run
    }
    String report = new Comparison(options).run();
    System.out.print(report);
    if (page != null) {
      Files.writeString(page, replace(Files.readString(page), report));
    }
  }

  private String run() {
    options.databases().forEach(this::runOn);
    if (options.work().contains(Work.STARTUP)) {
      progress("start-up");
      section("Start-up", StartUp.time(options).table(Entrant.PLAIN));
    }
    return String.format(
            Locale.ROOT,
            "%n`seconds=%s`, on %d cores (%s), with Java %d, Hibernate %s, %s.%n",
            java.math.BigDecimal.valueOf(options.seconds()).stripTrailingZeros().toPlainString(),
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.arch"),
            Runtime.version().feature(),
            org.hibernate.Version.getVersionString(),
            String.join(", ", versions))
        + (targets.isEmpty() ? "" : "\n### Targets\n\n" + targets.table())
        + figures
        + "\n";
  }

  private void runOn(Database database) {
    double seconds = database == Database.H2 ? options.seconds() / 3 : options.seconds();
    List<Contender> contenders = new ArrayList<>();
    try (Scratch scratch = new Scratch(database, Collections.max(options.threads()))) {
      versions.add(scratch.version());
      try {
        options.contenders().forEach(entrant -> contenders.add(entrant.enter(scratch)));
        progress(database.title + ", reads");
        read(database, contenders, seconds);
        if (options.work().contains(Work.WRITES)) {
          options.threads().forEach(threads -> write(database, contenders, threads, seconds));
        }
        for (Contender contender : contenders) {
          contender.checkHistory();
          if (contender instanceof SmartContender smart) {
            smart.verify();
          }
        }
      } finally {
        contenders.forEach(Contender::close);
      }
    }
    if (options.work().contains(Work.GROWTH) && options.contenders().contains(Entrant.SMARTID)) {
      progress(database.title + ", growth");
      Map<Growth.Size, List<Samples>> samples = Growth.time(database, options);
      for (Growth.Size size : List.of(Growth.Size.WIDE, Growth.Size.DEEP)) {
        targets.growth(database, size, Growth.ratios(samples, size));
      }
      section(database.title + ": ten times the history", Growth.table(samples));
    }
  }

  /** The rows are there for the writes too, which should not meet empty tables. */
  private void read(Database database, List<Contender> contenders, double seconds) {
    Reads reads = new Reads(contenders, options);
    if (options.work().contains(Work.READS)) {
      reads.time(seconds);
      targets.reads(database, reads.live);
      section(database.title + ": live reads", reads.live.table(Entrant.PLAIN));
      if (options.contenders().contains(Entrant.SMARTID)) {
        section(database.title + ": reads of history", reads.past.table(Entrant.SMARTID));
      }
    }
  }

  private void write(Database database, List<Contender> contenders, int threads, double seconds) {
    String title =
        "%s: writes on %d thread%s".formatted(database.title, threads, threads == 1 ? "" : "s");
    progress(title);
    Timings timings = Writes.time(contenders, options.sizes(), threads, seconds);
    section(title, timings.table(Entrant.PLAIN));
    targets.writes(database, timings, options.sizes(), threads);
    if (threads == 1) {
      section(
          database.title + ": costs of insert / update / delete",
          Writes.costs(contenders, options.sizes(), timings));
      if (Steps.areAmong(options.contenders())) {
        section(database.title + ": where the time goes", Steps.table(timings));
      }
    }
  }

  private void section(String title, Table table) {
    figures.append("\n### ").append(title).append("\n\n").append(table);
  }

  private static void progress(String step) {
    System.err.println(
        java.time.LocalTime.now(java.time.ZoneId.systemDefault()).withNano(0) + " " + step);
  }

  private static String replace(String page, String report) {
    int begin = page.indexOf(BEGIN);
    int end = page.indexOf(END);
    if (begin < 0 || end < begin) {
      throw new IllegalArgumentException(
          "The page needs the lines " + BEGIN.strip() + " and " + END);
    }
    return page.substring(0, begin + BEGIN.length()) + report + page.substring(end);
  }
}
