package dev.smartid.benchmarks.comparison;

import static java.util.stream.Collectors.joining;

import dev.smartid.benchmarks.comparison.Contender.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** In its turn, a contender inserts new entities, updates them, and deletes them. */
final class Writes {
  /** JaVers takes so long that it sits out most rounds. */
  private static final int JAVERS_EVERY = 6;

  private Writes() {}

  static String name(Write write, int size) {
    return write.name().toLowerCase(Locale.ROOT) + " " + size;
  }

  /** Times transactions of each size on some threads. */
  static Timings time(
      List<Contender> contenders, List<Integer> sizes, int threads, double seconds) {
    Timings timings = new Timings();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (int size : sizes) {
        int each = Math.max(1, 10 / size);
        contenders.forEach(Contender::analyze);
        Rounds.run(
            seconds,
            Integer.MAX_VALUE,
            contenders,
            (contender, round) -> {
              if (contender.entrant == Entrant.JAVERS && round % JAVERS_EVERY != 0) {
                return;
              }
              long first = contender.reserve(threads * each * size);
              for (Write write : Write.values()) {
                LongConsumer share =
                    thread -> {
                      for (int i = 0; i < each; i++) {
                        contender.write(write, first + (thread * each + i) * size, size);
                      }
                    };
                timings
                    .of(name(write, size), contender.entrant)
                    .measure(round, threads * each, () -> spread(pool, threads, share));
              }
            });
      }
    } finally {
      pool.shutdown();
    }
    return timings;
  }

  /** What a transaction costs besides time, from the timings of one thread. */
  static Table costs(List<Contender> contenders, List<Integer> sizes, Timings timings) {
    Table table =
        new Table(
            "",
            Stream.concat(
                    sizes.stream()
                        .flatMap(
                            size ->
                                Stream.of("Statements, ", "JVM µs, ", "Allocated KB, ")
                                    .map(name -> name + size)),
                    Stream.of("Bytes a version"))
                .toList());
    for (Contender contender : contenders) {
      List<String> cells = new ArrayList<>();
      for (int size : sizes) {
        long first = contender.reserve(size);
        Function<Write, Samples> samples =
            write -> timings.of(name(write, size), contender.entrant);
        cells.add(
            each(
                write ->
                    contender.scratch.statementsOf(() -> contender.write(write, first, size))));
        cells.add(each(write -> samples.apply(write).cpuMicros()));
        cells.add(each(write -> samples.apply(write).kilobytes()));
      }
      cells.add(bytesPerVersion(contender));
      table.add(contender.entrant.title, cells.stream());
    }
    return table;
  }

  private static String each(java.util.function.ToDoubleFunction<Write> figure) {
    return Stream.of(Write.values())
        .map(write -> Table.whole(figure.applyAsDouble(write)))
        .collect(joining(" / "));
  }

  private static String bytesPerVersion(Contender contender) {
    Scratch scratch = contender.scratch;
    if (!contender.keepsHistory() || scratch.database.size.isEmpty()) {
      return "";
    }
    contender.analyze();
    return Table.whole(
        contender.historyTables().stream()
                .mapToDouble(
                    table -> (double) scratch.number(scratch.database.size.formatted(table)))
                .sum()
            / (double) contender.checkHistory());
  }

  private static void spread(ExecutorService pool, int threads, LongConsumer share) {
    if (threads == 1) {
      share.accept(0);
      return;
    }
    CompletableFuture.allOf(
            IntStream.range(0, threads)
                .mapToObj(thread -> CompletableFuture.runAsync(() -> share.accept(thread), pool))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }
}
