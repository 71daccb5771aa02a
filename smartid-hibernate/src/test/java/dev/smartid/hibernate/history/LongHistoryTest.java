package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.RowsVisited;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** A page of a long history costs about as many rows as it has, by the database's own count. */
@OnEveryDatabase
class LongHistoryTest {
  private static final int VERSIONS = 100_000;
  private static final int FEW_ROWS = 200;
  private static final SmartId ID = SmartId.of("meter", 1);
  private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");

  @Parameter Database database;

  @Entity(name = "Meter")
  @SmartEntity
  static class Meter {
    @Id Long id = 1L;
    int reading;
  }

  @Entity(name = "Dial")
  @SmartEntity
  static class Dial {
    @Id Long id = 1L;
  }

  @Test
  void aPageReadsFewRows() {
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch, List.of(Meter.class, Dial.class), Map.of())) {
      fill(unit);
      unit.run(
          em -> {
            SmartSession.of(em).actor("ann");
            em.find(Meter.class, 1L).reading++;
            em.persist(new Dial());
          });
      unit.sql(database.isInnoDb() ? "analyze table smartid_history" : "analyze");
      EntityVersion last =
          unit.call(em -> SmartSession.of(em).history().versions(ID, Paging.newest(20)).get(0));
      assertThat(last.number()).isEqualTo(VERSIONS + 1);

      VersionQuery all = VersionQuery.all();
      Instant middle = START.plusSeconds(VERSIONS / 2);
      List<Page> pages = new ArrayList<>();
      for (Paging paging : List.of(Paging.newest(20), Paging.oldest(20))) {
        pages.add(new Page("versions, " + paging, 20, history -> history.versions(ID, paging)));
        Map.of(
                all,
                20,
                all.ofType("meter"),
                20,
                all.ofType("dial"),
                1,
                all.byActor("ann"),
                2,
                all.byActor("robot"),
                20,
                all.inChange(last.change()),
                2,
                all.between(middle, middle.plusSeconds(20_000)),
                20)
            .forEach(
                (query, size) ->
                    pages.add(
                        new Page(
                            query + ", " + paging, size, history -> history.find(query, paging))));
      }
      SoftAssertions.assertSoftly(
          softly ->
              pages.forEach(
                  page ->
                      unit.run(
                          em -> {
                            Runnable read =
                                () ->
                                    softly
                                        .assertThat(
                                            page.read().apply(SmartSession.of(em).history()))
                                        .as(page.name())
                                        .hasSize(page.size());
                            softly
                                .assertThat(RowsVisited.during(database, unit, em, read))
                                .as("rows read for %s", page.name())
                                .isBetween((long) page.size(), (long) FEW_ROWS);
                          })));
    }
  }

  private record Page(String name, int size, Function<History, List<EntityVersion>> read) {}

  /** Writes the versions by SQL, a second apart, as that many transactions would take minutes. */
  private void fill(Unit unit) {
    unit.sql("insert into Meter (id, reading, smartid_version) values (1, 0, " + VERSIONS + ")");
    String timeAndNumbers =
        switch (database) {
          case H2 ->
              "dateadd(second, n, timestamp with time zone '2020-01-01 00:00:00Z') from system_range(1, %d) s(n)";
          case POSTGRESQL ->
              "timestamptz '2020-01-01 00:00:00Z' + n * interval '1 second' from generate_series(1, %d) n";
          case MARIADB ->
              "timestamp '2020-01-01 00:00:00' + interval n second from (select seq n from seq_1_to_%d) s";
          case MYSQL ->
              "timestamp '2020-01-01 00:00:00' + interval n second from json_table(concat('[', repeat('0,', %d - 1), '0]'), '$[*]' columns (n for ordinality)) s";
        };
    unit.sql(
        "insert into smartid_history (entity_id, tenant, version_number, entity_type, change_number, actor, block_number, action, state, changed_at)"
            + " select 'meter@1', '', n, 'meter', n, 'robot', 0, 3, '{\"reading\":0}', "
            + timeAndNumbers.replace("%d", String.valueOf(VERSIONS)));
  }
}
