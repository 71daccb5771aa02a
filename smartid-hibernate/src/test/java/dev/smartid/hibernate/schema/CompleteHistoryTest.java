package dev.smartid.hibernate.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.compatibility.TypeTimes;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.ManualClock;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** The time in {@code smartid_types} from which each type's history is complete. */
@OnEveryDatabase
class CompleteHistoryTest {
  private static final List<Class<?>> BOTH = DatabaseTest.entitiesIn(CompleteHistoryTest.class);

  @Parameter Database database;
  private final ManualClock clock = new ManualClock();
  private Scratch scratch;

  @Entity(name = "Gauge")
  @SmartEntity("gauge")
  @Retain(versions = 2)
  static class Gauge {
    @Id long id;
    int reading;
  }

  @Entity(name = "Country")
  @SmartEntity("country")
  static class Country {
    @Id long id;
  }

  @BeforeEach
  void create() {
    scratch = database.createScratch();
  }

  @AfterEach
  void drop() {
    scratch.close();
  }

  @Test
  void aTypeIsCompleteFromTheFirstStartThatHasIt() {
    Instant first;
    try (Unit unit = start("create-only", List.of(Gauge.class))) {
      first = TypeTimes.of(unit).get("gauge");
      assertThat(first).isBefore(clock.instant());
      assertThat(unit.log().during(() -> create(unit, 1))).noneMatch(sql -> sql.contains("_types"));
    }
    clock.advance(Duration.ofDays(1));
    try (Unit unit = start("update", BOTH)) {
      assertThat(TypeTimes.of(unit)).containsEntry("gauge", first);
      assertThat(TypeTimes.of(unit).get("country")).isAfter(first.plus(Duration.ofDays(1)));
    }
  }

  @Test
  void aSchemaThatComesAfterTheStartGetsItsTimesAfterTheFirstCommit() {
    try (Unit unit = start("none", BOTH)) {
      Instant started = clock.instant();
      unit.factory().unwrap(SessionFactory.class).getSchemaManager().exportMappedObjects(false);
      create(unit, 1);
      assertThat(TypeTimes.of(unit).values()).hasSize(2).allMatch(time -> time.isBefore(started));
      assertThat(unit.log().during(() -> create(unit, 2))).noneMatch(sql -> sql.contains("_types"));
    }
  }

  @Test
  void aUserWhoCannotRecordTheTimesIsNotFailed() {
    try (Unit owner = start("create-only", BOTH)) {
      owner.sql("drop table smartid_types");
      try (Unit unit = start("none", BOTH)) {
        create(unit, 1);
        assertThat(unit.log().during(() -> assertThat(versions(unit, 1)).hasSize(1)))
            .noneMatch(sql -> sql.contains("_types"));
      }
    }
  }

  @Test
  void aPruneRaisesTheTimeToTheLatestVersionThatItLeavesFirst() {
    try (Unit unit = start("create-only", BOTH)) {
      Map<String, Instant> before = TypeTimes.of(unit);
      for (long key : List.of(2L, 1L, 3L)) {
        create(unit, key);
        for (int edit = 0; edit < (key == 3 ? 1 : 3); edit++) {
          unit.run(em -> em.find(Gauge.class, key).reading++);
        }
      }
      SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
      maintenance.dryRun().prune();
      assertThat(TypeTimes.of(unit)).isEqualTo(before);

      maintenance.prune();
      EntityVersion oldest = versions(unit, 1).get(0);
      assertThat(oldest.number()).isEqualTo(3);
      Map<String, Instant> after = Map.of("gauge", oldest.at(), "country", before.get("country"));
      assertThat(TypeTimes.of(unit)).isEqualTo(after);

      unit.run(em -> em.find(Gauge.class, 2L).reading++);
      maintenance.prune(); // of versions that are older still
      assertThat(TypeTimes.of(unit)).isEqualTo(after);
    }
  }

  private Unit start(String schemaAction, List<Class<?>> entities) {
    return new Unit(
        scratch, entities, Map.of("hibernate.hbm2ddl.auto", schemaAction, "smartid.clock", clock));
  }

  private static void create(Unit unit, long key) {
    Gauge gauge = new Gauge();
    gauge.id = key;
    unit.run(em -> em.persist(gauge));
  }

  private static List<EntityVersion> versions(Unit unit, long key) {
    return unit.call(em -> SmartSession.of(em).history().versions(SmartId.of("gauge", key)));
  }
}
