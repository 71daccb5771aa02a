package dev.smartid.hibernate.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Version;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The options of a driver or a session change no version, and hide no conflict. */
class ConnectionOptionsTest {
  private static final String TEXT = "'?\\\"{fn}\n;é";
  private static final Map<Database, List<String>> OPTIONS =
      Map.of(
          Database.H2,
          List.of("MODE=PostgreSQL", "MODE=MariaDB"),
          Database.POSTGRESQL,
          List.of(
              "reWriteBatchedInserts=true&prepareThreshold=1&stringtype=unspecified",
              "preferQueryMode=simple",
              "autosave=always&cleanupSavepoints=true"),
          Database.MARIADB,
          List.of(
              "useServerPrepStmts=true",
              "useBulkStmts=true&useAffectedRows=true",
              "sessionVariables=sql_mode='ANSI,NO_BACKSLASH_ESCAPES'",
              "sessionVariables=sql_mode=ORACLE"),
          Database.MYSQL,
          List.of(
              "useServerPrepStmts=true&useCursorFetch=true",
              "rewriteBatchedStatements=true&useAffectedRows=true&allowMultiQueries=true",
              "sessionVariables=sql_mode='ANSI,NO_BACKSLASH_ESCAPES'"));

  @SmartEntity
  @Entity(name = "Memo")
  static class Memo {
    @Id Long id;
    String words;
    UUID uuid;
    Instant seen;
    @Version Instant stamp;
  }

  static Stream<Arguments> options() {
    return Database.available().stream()
        .flatMap(
            database ->
                OPTIONS.get(database).stream().map(options -> Arguments.of(database, options)));
  }

  @ParameterizedTest
  @MethodSource("options")
  void versionsAreTheSame(Database database, String options) {
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch.with(options), List.of(Memo.class), Map.of())) {
      for (int rows : List.of(1, 10)) {
        unit.run(
            em -> {
              SmartSession.of(em).actor(TEXT);
              insert(em, rows);
            });
        unit.run(em -> memos(em).forEach(memo -> memo.words = TEXT));
        DatabaseTest.causeOf(
            OptimisticLockException.class,
            () ->
                unit.run(
                    em -> {
                      List<Memo> stale = memos(em);
                      unit.run(other -> other.find(Memo.class, (long) rows).words = "theirs");
                      stale.forEach(em::remove);
                    }));
        unit.run(em -> memos(em).forEach(em::remove));

        List<EntityVersion> versions =
            unit.call(em -> SmartSession.of(em).history().versions(SmartId.of("memo", rows)));
        assertThat(versions)
            .extracting(EntityVersion::actor)
            .containsExactly(TEXT, null, null, null);
        assertThat(versions.get(0).json())
            .startsWith("{\"seen\":null,")
            .endsWith("\"uuid\":null,\"words\":null}");
        assertThat(versions.get(1).json()).endsWith("\"words\":\"'?\\\\\\\"{fn}\\n;é\"}");
      }
      assertThat(unit.count("smartid_history")).isEqualTo(3 * 11 + 2);
      assertThat(SmartMaintenance.of(unit.factory()).verify()).matches(VerifyReport::isClean);
    }
  }

  @ParameterizedTest
  @MethodSource("dev.smartid.testing.Database#available")
  void statementsMayBeCommented(Database database) {
    StatementInspector tracing = sql -> "/* before */ " + sql + " /* after */";
    Map<String, Object> settings =
        Map.of(
            "hibernate.use_sql_comments",
            "true",
            "hibernate.session_factory.statement_inspector",
            tracing);
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch, List.of(Memo.class), settings)) {
      for (int rows : List.of(1, 10)) {
        unit.run(em -> insert(em, rows));
        unit.run(em -> memos(em).forEach(memo -> memo.words = TEXT));
        unit.run(em -> memos(em).forEach(em::remove));
      }

      assertThat(unit.count("smartid_history")).isEqualTo(3 * 11);
      assertThat(SmartMaintenance.of(unit.factory()).verify()).matches(VerifyReport::isClean);
    }
  }

  @Test
  void generatedKeysMayBeSwitchedOff() {
    try (Scratch scratch = Database.H2.createScratch();
        Unit unit =
            new Unit(
                scratch,
                List.of(Memo.class),
                Map.of("hibernate.jdbc.use_get_generated_keys", "false"))) {
      unit.run(em -> insert(em, 10));
      assertThat(unit.count("smartid_history")).isEqualTo(10);
    }
  }

  /** MySQL's driver, which also talks to MariaDB, runs only selects by {@code executeQuery}. */
  @ParameterizedTest
  @MethodSource("dev.smartid.testing.Database#available")
  void noWriteIsRunAsAQuery(Database database) {
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch, List.of(Memo.class), Map.of())) {
      assertThat(unit.log().queriesDuring(() -> unit.run(em -> insert(em, 1))))
          .noneMatch(sql -> sql.startsWith("insert"));
      assertThat(unit.count("smartid_history")).isEqualTo(1);
    }
  }

  private static void insert(EntityManager em, int rows) {
    for (long id = rows; id < 2L * rows; id++) {
      Memo memo = new Memo();
      memo.id = id;
      em.persist(memo);
    }
  }

  private static List<Memo> memos(EntityManager em) {
    return em.createQuery("from Memo", Memo.class).getResultList();
  }
}
