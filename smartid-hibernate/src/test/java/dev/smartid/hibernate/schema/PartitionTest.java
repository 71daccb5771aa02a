package dev.smartid.hibernate.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.Partitioning;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The manual's DDL for a history table that is partitioned by id. */
class PartitionTest {
  private static final int NOTES = 200;

  /** Without their conditions, as Hibernate 6.6 creates no partial index. */
  private static final String INDEXES =
      "select regexp_replace(indexdef, ' ONLY| WHERE .*', '', 'g') from pg_indexes where tablename = 'smartid_history' order by 1";

  private static final List<Class<?>> ENTITIES = List.of(Note.class);

  @Entity(name = "Note")
  @SmartEntity
  static class Note {
    @Id SmartId id;
    String text;
  }

  @Test
  void aHistoryThatIsPartitionedLaterGoesOn() {
    assumeTrue(Database.available().contains(Database.POSTGRESQL));
    try (Scratch scratch = Database.POSTGRESQL.createScratch();
        Unit unit = new Unit(scratch, ENTITIES, Map.of())) {
      write(unit, "first", NOTES / 2);
      List<Object> indexes = unit.sql(INDEXES);
      if (unit.count("pg_partitioned_table")
          == 0) { // as it is, unless the whole suite is partitioned
        Partitioning.apply(unit);
      }
      assertThat(unit.sql(INDEXES)).isNotEmpty().isEqualTo(indexes);
      write(unit, "second", NOTES);
      SmartId id = SmartId.of("note", 0);
      unit.run(em -> em.remove(em.find(Note.class, id)));
      unit.run(em -> SmartSession.of(em).trash().restore(id));

      assertThat(unit.sql("select count(*) from smartid_history group by tableoid")).hasSize(16);
      assertThat(unit.count("smartid_history")).isEqualTo(NOTES / 2 + NOTES + 2);
      unit.run(
          em ->
              assertThat(SmartSession.of(em).history().at(Note.class, id, 1).orElseThrow().text)
                  .isEqualTo("first"));
      SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
      assertThat(maintenance.verify()).matches(VerifyReport::isClean);
      assertThat(maintenance.missingDdl()).isEmpty();
      new Unit(scratch, ENTITIES, Map.of("hibernate.hbm2ddl.auto", "validate")).close();
      new Unit(
              scratch,
              ENTITIES,
              Map.of(
                  "hibernate.hbm2ddl.auto",
                  "update",
                  "hibernate.hbm2ddl.extra_physical_table_types",
                  "PARTITIONED TABLE"))
          .close();
    }
  }

  private static void write(Unit unit, String text, int notes) {
    unit.run(
        em -> {
          for (int key = 0; key < notes; key++) {
            SmartSession.of(em)
                .upsert(Note.class, SmartId.of("note", key), note -> note.text = text);
          }
        });
  }
}
