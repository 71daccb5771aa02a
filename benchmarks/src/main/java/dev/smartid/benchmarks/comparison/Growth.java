package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;

import dev.smartid.benchmarks.comparison.Contender.Write;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** SmartId in three databases, of which two have ten times the history of the first. */
final class Growth {
  private static final List<String> WORKS = List.of("update 1", "`asOf`");
  private static final int EACH = 10;

  private Growth() {}

  /**
   * The timed updates add one to each entity's versions, on average, so 10 and 110 end as 11 and
   * 111.
   */
  enum Volume {
    BASE("1,000 entities, 10 versions each", 1_000, 10),
    WIDE("Ten times the entities", 10_000, 10),
    DEEP("Ten times the versions of each", 1_000, 110);

    final String title;
    final int entities;
    final int versions;

    Volume(String title, int entities, int versions) {
      this.title = title;
      this.entities = entities;
      this.versions = versions;
    }
  }

  private record Side(
      Volume volume,
      SmartContender contender,
      int entities,
      Instant midway,
      Samples updates,
      Samples reads) {}

  /** For each volume, the samples of each of {@link #WORKS}. */
  static Map<Volume, List<Samples>> time(Database database, Options options) {
    try (Scratch first = new Scratch(database, 1);
        Scratch second = first.beside();
        Scratch third = first.beside();
        SmartContender base = new SmartContender(Entrant.SMARTID, first.select());
        SmartContender wide = new SmartContender(Entrant.SMARTID, second.select());
        SmartContender deep = new SmartContender(Entrant.SMARTID, third.select())) {
      List<Side> sides =
          List.of(
              fill(Volume.BASE, base, options),
              fill(Volume.WIDE, wide, options),
              fill(Volume.DEEP, deep, options));
      Rounds.run(options.seconds() / 2, sides.get(0).entities * 2 / 3 / EACH, sides, Growth::turn);
      Map<Volume, List<Samples>> samples = new EnumMap<>(Volume.class);
      for (Side side : sides) {
        side.contender.scratch.select();
        side.contender.checkHistory();
        samples.put(side.volume, List.of(side.updates, side.reads));
      }
      return samples;
    }
  }

  /** The times of the first volume, and the others' against them. */
  static Table table(Map<Volume, List<Samples>> samples) {
    Table table = new Table("", WORKS);
    samples.forEach(
        (volume, own) ->
            table.add(
                volume.title,
                volume == Volume.BASE
                    ? own.stream().map(work -> Table.whole(work.micros()) + " µs")
                    : ratios(samples, volume).stream().map(String::valueOf)));
    return table;
  }

  /** A volume's time over the first's, for each of {@link #WORKS}. */
  private static List<Samples.Spread> ratios(Map<Volume, List<Samples>> samples, Volume volume) {
    List<Samples> own = requireNonNull(samples.get(volume));
    List<Samples> base = requireNonNull(samples.get(Volume.BASE));
    return IntStream.range(0, WORKS.size()).mapToObj(i -> own.get(i).against(base.get(i))).toList();
  }

  private static void turn(Side side, int round) {
    SmartContender contender = side.contender;
    contender.scratch.select();
    long[] numbers = new Random(round).longs(EACH, 0, side.entities).toArray();
    LongConsumer read =
        n ->
            contender.factory.inTransaction(
                session -> contender.asOf(session, contender.key(n), side.midway));
    side.updates.measure(
        round,
        EACH,
        () -> Arrays.stream(numbers).forEach(n -> contender.write(Write.UPDATE, n, 1)));
    side.reads.measure(round, EACH, () -> Arrays.stream(numbers).forEach(read));
  }

  private static Side fill(Volume volume, SmartContender contender, Options options) {
    int entities = options.scaled(volume.entities);
    contender.scratch.select();
    contender.write(Write.INSERT, 0, entities);
    Instant midway = Instant.now();
    for (int version = 2; version <= volume.versions; version++) {
      contender.changed(
          Entities.Smart.class,
          contender.factory.fromTransaction(
              session ->
                  session
                      .createMutationQuery("update item set edits = edits + 1")
                      .executeUpdate()));
      if (version == volume.versions / 2) {
        midway = Instant.now();
      }
    }
    if (contender.scratch.database == Database.POSTGRESQL) {
      contender.scratch.execute(
          "cluster item using item_pkey"); // drops the dead rows of the filling
    }
    contender.scratch.analyze();
    return new Side(volume, contender, entities, midway, new Samples(), new Samples());
  }
}
