package dev.smartid.envers;

import static java.util.stream.Collectors.joining;

import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.hibernate.envers.Audited;

/**
 * Imports a million revisions, to be run by hand with a small heap. Its arguments are the database
 * and the number of entities. The revisions take turns among the entities, and ten share each
 * timestamp.
 */
public final class ImportBenchmark {
  private static final int REVISIONS = 1_000_000;

  private ImportBenchmark() {}

  @Entity(name = "Account")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Account {
    @Id Long id;
    String holder;
    long balance;
  }

  public static void main(String[] arguments) {
    Database database = Database.valueOf(arguments[0].toUpperCase(Locale.ROOT));
    int entities = Integer.parseInt(arguments[1]);
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch, List.of(Account.class, Revision.class), Map.of())) {
      fill(unit, entities);

      EnversImport envers = EnversImport.of(unit.factory()).withActorFrom("username");
      for (String run : List.of("Import", "Second run")) {
        unit.sql(
            database.isInnoDb()
                ? "analyze table Account_AUD, revision, smartid_history"
                : "analyze");
        long start = System.nanoTime();
        EnversImportReport report = envers.run();
        System.out.printf(
            "%s: %s in %d s, with a heap of %d MB%n",
            run,
            report,
            Duration.ofNanos(System.nanoTime() - start).toSeconds(),
            Runtime.getRuntime().maxMemory() >> 20);
      }
      System.out.println(unit.count("smartid_history") + " versions");
    }
  }

  private static void fill(Unit unit, int entities) {
    unit.sql("create table thousand (n integer)");
    unit.sql(
        IntStream.range(0, 1_000)
            .mapToObj(n -> "(" + n + ")")
            .collect(joining(", ", "insert into thousand values ", "")));
    unit.sql(
        "insert into revision (id, millis, username) select 1000 * a.n + b.n + 1, 1500000000000 + 1000 * a.n + b.n - mod(b.n, 10), concat('user', mod(b.n, 50)) from thousand a, thousand b");
    unit.sql(
        "insert into Account_AUD (id, REV, REVTYPE, holder, balance) select mod(id, %1$s), id, case when id <= %1$s then 0 else 1 end, concat('Holder ', mod(id, %1$s)), id from revision"
            .formatted(entities));
    unit.sql(
        "insert into Account (id, holder, balance) select id, holder, balance from Account_AUD where REV > "
            + (REVISIONS - entities));
  }
}
