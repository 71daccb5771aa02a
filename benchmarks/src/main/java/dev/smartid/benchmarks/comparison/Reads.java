package dev.smartid.benchmarks.comparison;

import dev.smartid.benchmarks.comparison.Contender.Write;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/** Reads of a table in which every other row is deleted, and of entities with ten versions. */
final class Reads {
  static final String FIND = "find by id";
  static final String PAGE = "page of " + Contender.PAGE;
  private static final int VERSIONS = 10;
  private static final int EACH = 10;

  private final List<Contender> contenders;
  private final int rows;
  private final int edited;
  private final Instant midway;
  final Timings live = new Timings();
  final Timings past = new Timings();

  /** Fills empty tables. */
  Reads(List<Contender> contenders, Options options) {
    this.contenders = contenders;
    this.rows = options.scaled(2_000);
    this.edited = options.scaled(100);
    for (Contender contender : contenders) {
      contender.write(Write.INSERT, contender.reserve(rows + edited), rows + edited);
      contender.deleteOdd(rows);
    }
    edit(VERSIONS / 2);
    LockSupport.parkNanos(5_000_000); // Envers keeps only milliseconds
    midway = Instant.now();
    LockSupport.parkNanos(5_000_000);
    edit(VERSIONS - 1 - VERSIONS / 2);
    contenders.get(0).scratch.analyze();
  }

  void time(double seconds) {
    Rounds.run(
        seconds / 2,
        Integer.MAX_VALUE,
        contenders,
        (contender, round) -> {
          measure(live, FIND, contender, round, rows / 2, half -> contender.find(2 * half));
          measure(live, PAGE, contender, round, rows - 2 * Contender.PAGE - 2, contender::page);
        });
    Rounds.run(
        seconds / 2,
        Integer.MAX_VALUE,
        contenders.stream().filter(Contender::readsHistory).toList(),
        (contender, round) -> {
          measure(
              past, "history of " + VERSIONS, contender, round, edited, n -> history(contender, n));
          measure(past, "`asOf`", contender, round, edited, n -> asOf(contender, n));
        });
  }

  private void history(Contender contender, long number) {
    contender.factory.inTransaction(
        session ->
            contender.expect(
                "an entity's history",
                VERSIONS,
                contender.history(session, contender.key(rows + number)).size()));
  }

  private void asOf(Contender contender, long number) {
    contender.factory.inTransaction(
        session ->
            contender.expect(
                "a historical entity's edits",
                VERSIONS / 2,
                contender.asOf(session, contender.key(rows + number), midway).edits));
  }

  private void edit(int times) {
    for (int i = 0; i < times; i++) {
      contenders.forEach(contender -> contender.write(Write.UPDATE, rows, edited));
    }
  }

  /** In a round, all contenders read the same numbers. */
  private static void measure(
      Timings timings, String work, Contender contender, int round, int bound, LongConsumer read) {
    long[] numbers = new Random(round).longs(EACH, 0, bound).toArray();
    timings
        .of(work, contender.entrant)
        .measure(round, EACH, () -> Arrays.stream(numbers).forEach(read));
  }
}
