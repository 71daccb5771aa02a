package dev.smartid.benchmarks.comparison;

import dev.smartid.benchmarks.comparison.Contender.Write;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** SmartId in two databases with the same entities, of which one has ten times the history. */
final class Growth {
  static final List<String> WORKS = List.of("update 1", "`asOf`");
  private static final int EACH = 10;

  /**
   * The timed updates add one to each entity's versions, on average, so these end as 11 and 111.
   */
  private static final List<Integer> VERSIONS = List.of(10, 110);

  private Growth() {}

  private record Side(SmartContender contender, Instant midway, List<Samples> samples) {}

  /** The time with the long history over that with the short one, for each of {@link #WORKS}. */
  static List<Samples.Spread> time(Database database, Options options) {
    int entities = options.scaled(1_000);
    try (Scratch first = new Scratch(database, 1);
        Scratch second = new Scratch(database, 1);
        SmartContender few = new SmartContender(first);
        SmartContender many = new SmartContender(second)) {
      List<Side> sides =
          List.of(fill(few, entities, VERSIONS.get(0)), fill(many, entities, VERSIONS.get(1)));
      Rounds.run(
          options.seconds(),
          entities * 2 / 3 / EACH,
          sides,
          (side, round) -> {
            SmartContender contender = side.contender;
            long[] numbers = new Random(round).longs(EACH, 0, entities).toArray();
            side.samples
                .get(0)
                .measure(
                    round,
                    EACH,
                    () -> Arrays.stream(numbers).forEach(n -> contender.write(Write.UPDATE, n, 1)));
            side.samples
                .get(1)
                .measure(
                    round,
                    EACH,
                    () ->
                        Arrays.stream(numbers)
                            .forEach(
                                n ->
                                    contender.factory.inTransaction(
                                        session ->
                                            contender.asOf(
                                                session, contender.key(n), side.midway))));
          });
      sides.forEach(side -> side.contender.checkHistory());
      return IntStream.range(0, WORKS.size())
          .mapToObj(i -> sides.get(1).samples.get(i).against(sides.get(0).samples.get(i)))
          .toList();
    }
  }

  private static Side fill(SmartContender contender, int entities, int versions) {
    contender.write(Write.INSERT, 0, entities);
    Instant midway = Instant.now();
    for (int version = 2; version <= versions; version++) {
      contender.changed(
          contender.factory.fromTransaction(
              session ->
                  session
                      .createMutationQuery("update item set edits = edits + 1")
                      .executeUpdate()));
      if (version == versions / 2) {
        midway = Instant.now();
      }
    }
    if (contender.scratch.database == Database.POSTGRESQL) {
      contender.scratch.execute(
          "cluster item using item_pkey"); // drops the dead rows of the filling
    }
    contender.analyze();
    return new Side(contender, midway, List.of(new Samples(), new Samples()));
  }
}
