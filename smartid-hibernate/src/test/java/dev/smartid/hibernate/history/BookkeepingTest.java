package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The library fires update triggers as often as plain Hibernate does, and sets no column of its own
 * accord.
 */
class BookkeepingTest extends DatabaseTest {
  private static final String LONG_AGO = "timestamp '2001-02-03 04:05:06'";

  @MappedSuperclass
  abstract static class Note {
    @Id Long id;
    String words = "old";

    @Column(name = "updated_at", insertable = false, updatable = false)
    LocalDateTime updatedAt;

    @ElementCollection Set<String> labels = new HashSet<>();
  }

  @SmartEntity
  @Entity(name = "SmartNote")
  static class SmartNote extends Note {}

  @Entity(name = "PlainNote")
  static class PlainNote extends Note {}

  @Entity(name = "Fired")
  static class Fired {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    String source;
  }

  /** Does on H2 what the triggers of the servers do. */
  public static class Touching implements org.h2.api.Trigger {
    private String table;
    private int column;

    @Override
    public void init(
        Connection connection, String schema, String trigger, String name, boolean before, int type)
        throws SQLException {
      table = name;
      try (ResultSet columns =
          connection.getMetaData().getColumns(null, schema, name, "UPDATED_AT")) {
        columns.next();
        column = columns.getInt("ORDINAL_POSITION") - 1;
      }
    }

    @Override
    public void fire(Connection connection, Object[] old, Object[] row) throws SQLException {
      row[column] = LocalDateTime.of(2030, 1, 1, 0, 0);
      try (Statement statement = connection.createStatement()) {
        statement.execute("insert into Fired (source) values (lower('" + table + "'))");
      }
    }
  }

  private interface Work {
    void run(EntityManager em, String entity);
  }

  enum Write {
    EDIT((em, entity) -> notes(em, entity).forEach(note -> note.words = "new")),
    SEVERAL_FLUSHES(
        (em, entity) -> {
          for (String words : List.of("a", "b", "old")) {
            notes(em, entity).forEach(note -> note.words = words);
          }
        }),
    EDITS_AROUND_A_READ_OF_THE_HISTORY(
        (em, entity) -> {
          notes(em, entity).forEach(note -> note.words = "first");
          smart(em).history().find(VersionQuery.all(), Paging.newest(1));
          notes(em, entity).forEach(note -> note.words = "second");
        }),
    COLLECTION((em, entity) -> notes(em, entity).forEach(note -> note.labels.add("label"))),
    BULK_UPDATE(
        (em, entity) -> em.createQuery("update " + entity + " set words = 'new'").executeUpdate()),
    BULK_UPDATE_TO_THE_SAME(
        (em, entity) -> em.createQuery("update " + entity + " set words = 'old'").executeUpdate()),
    BULK_INSERT(
        (em, entity) ->
            em.createQuery("insert into " + entity + " (id, words) values (9L, 'new')")
                .executeUpdate());

    @SuppressWarnings("ImmutableEnumChecker") // no lambda here has state
    final Work work;

    Write(Work work) {
      this.work = work;
    }
  }

  @BeforeEach
  void insertOldRows() {
    for (String table : List.of("SmartNote", "PlainNote")) {
      unit.sql(
          "insert into %s (id, words, updated_at) values (1, 'old', %s), (2, 'old', %2$s)"
              .formatted(table, LONG_AGO));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTriggerFiresAsOftenAsWithoutTheLibrary(Write write) {
    withTriggers(
        () -> {
          tx(em -> write.work.run(em, "SmartNote"));
          tx(em -> write.work.run(em, "PlainNote"));
        });
    assertThat(unit.count("Fired where source = 'smartnote'"))
        .isEqualTo(unit.count("Fired where source = 'plainnote'"));
    assertThat(untouched("SmartNote")).isEqualTo(untouched("PlainNote"));
    assertThat(unit.count("smartid_history")).isPositive();
  }

  @Test
  void baselineAndVerifyWriteToNoRow() {
    withTriggers(
        () -> {
          SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
          assertThat(maintenance.baseline().recorded()).isEqualTo(2);
          assertThat(maintenance.verify().isClean()).isTrue();
        });
    assertThat(unit.count("Fired")).isZero();
    assertThat(untouched("SmartNote")).isEqualTo(2);
    assertThat(versions(SmartId.of("smartNote", 1)))
        .singleElement()
        .extracting(EntityVersion::json)
        .asString()
        .contains("2001-02-03T04:05:06");
  }

  /** No database can keep a trigger from seeing the update that stands for a delete. */
  @Test
  void whatATriggerChangesAtARemoveIsInTheVersionBefore() {
    SmartId id = SmartId.of("smartNote", 1);
    withTriggers(() -> remove(id));
    assertThat(unit.count("Fired")).isEqualTo(1);
    assertThat(versions(id))
        .hasSize(2)
        .first()
        .extracting(EntityVersion::json)
        .asString()
        .contains("2001-02-03T04:05:06");
  }

  @Test
  void aColumnThatUpdatesItselfKeepsItsValue() {
    assumeTrue(database != Database.POSTGRESQL, "PostgreSQL has no such column");
    String alter =
        database == Database.H2
            ? "alter table SmartNote alter column updated_at "
            : "alter table SmartNote modify updated_at datetime(6) ";
    unit.sql(alter + (database == Database.H2 ? "set " : "") + "on update current_timestamp(6)");
    Unit before = unit;
    try (Unit restarted =
        new Unit(
            scratch,
            entities(),
            Map.of("hibernate.hbm2ddl.auto", "none", "smartid.clock", clock))) {
      unit = restarted;
      SmartMaintenance.of(unit.factory()).baseline();
      tx(em -> Write.COLLECTION.work.run(em, "SmartNote"));
      tx(em -> Write.BULK_UPDATE_TO_THE_SAME.work.run(em, "SmartNote"));
      remove(SmartId.of("smartNote", 1));
      assertThat(unit.log().during(() -> restore(SmartId.of("smartNote", 1))))
          .as("statements once the columns are known")
          .noneMatch(sql -> sql.contains("columns"));
      tx(em -> em.createQuery("delete from SmartNote").executeUpdate());
      assertThat(untouched("SmartNote")).isEqualTo(2);

      unit.sql("update SmartNote set words = 'new' where id = 1");
      assertThat(untouched("SmartNote")).as("rows that the column itself has spared").isEqualTo(1);
      SmartMaintenance.of(unit.factory()).baseline();
    } finally {
      unit = before;
      unit.sql(alter + (database == Database.H2 ? "drop on update" : ""));
    }
  }

  private long untouched(String table) {
    return unit.count(table + " where updated_at = " + LONG_AGO);
  }

  private void withTriggers(Runnable work) {
    List<String> tables = List.of("SmartNote", "PlainNote");
    for (String table : tables) {
      String trigger =
          "create trigger touch%s before update on %1$s for each row ".formatted(table);
      switch (database) {
        case H2 -> unit.sql(trigger + "call '" + Touching.class.getName() + "'");
        case MARIADB, MYSQL ->
            unit.sql(
                trigger
                    + "begin set new.updated_at = now(); insert into Fired (source) values (lower('"
                    + table
                    + "')); end");
        case POSTGRESQL -> {
          unit.sql(
              "create or replace function touch() returns trigger language plpgsql as $$ begin new.updated_at = now(); insert into Fired (source) values (tg_table_name); return new; end $$");
          unit.sql(trigger + "execute function touch()");
        }
      }
    }
    try {
      work.run();
    } finally {
      tables.forEach(
          table ->
              unit.sql(
                  "drop trigger touch"
                      + table
                      + (database == Database.POSTGRESQL ? " on " + table : "")));
    }
  }

  private static List<Note> notes(EntityManager em, String entity) {
    return em.createQuery("from " + entity, Note.class).getResultList();
  }
}
