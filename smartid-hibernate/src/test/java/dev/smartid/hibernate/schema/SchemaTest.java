package dev.smartid.hibernate.schema;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What the library adds to a schema, and what it leaves alone. */
@OnEveryDatabase
public class SchemaTest {
  @org.junit.jupiter.params.Parameter Database database;

  @Entity(name = "Pet")
  static class PlainPet {
    @Id Long id;
    String petName;
  }

  @Entity(name = "Pet")
  @SmartEntity
  static class Pet {
    @Id Long id;
    String petName;
  }

  @Test
  void withoutAnAnnotatedEntityNothingChanges() {
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch, List.of(PlainPet.class), Map.of())) {
      assertThatThrownBy(() -> unit.count("smartid_history"))
          .hasCauseInstanceOf(SQLException.class);
      assertThatThrownBy(() -> unit.count("Pet where smartid_trashed = 0"))
          .hasCauseInstanceOf(SQLException.class);
      assertThatThrownBy(() -> unit.run(SmartSession::of))
          .isInstanceOf(SmartIdException.class)
          .hasMessageContaining("@SmartEntity");
    }
  }

  @Test
  void anExistingDatabaseIsAdoptedByASchemaUpdate() {
    try (Scratch scratch = database.createScratch()) {
      try (Unit before = new Unit(scratch, List.of(PlainPet.class), Map.of())) {
        before.sql("insert into Pet (id, petName) values (7, 'Rex')");
      }
      assertThatThrownBy(() -> start(scratch, Map.of("hibernate.hbm2ddl.auto", "validate")).close())
          .hasStackTraceContaining("smartid_");
      for (String action : List.of("update", "update", "validate")) {
        start(scratch, Map.of("hibernate.hbm2ddl.auto", action)).close();
      }
      try (Unit unit = start(scratch, Map.of("hibernate.hbm2ddl.auto", "none"))) {
        assertThat(removeAndReadVersions(unit))
            .hasSize(2)
            .allMatch(version -> version.json().contains("Rex"));
      }
    }
  }

  @Test
  void theMigrationInTheManualMakesAValidSchema() throws IOException {
    String manual = Files.readString(java.nio.file.Path.of("../docs/storage.md"));
    String section =
        manual.substring(
            manual
                .toLowerCase(Locale.ROOT)
                .indexOf(
                    database.isInnoDb()
                        ? "### mariadb and mysql"
                        : "### " + database.name().toLowerCase(Locale.ROOT)));
    String migration =
        section.substring(
            section.indexOf("```sql") + "```sql".length(),
            section.indexOf("```\n", section.indexOf("```sql") + 1));
    try (Scratch scratch = database.createScratch()) {
      try (Unit before = new Unit(scratch, List.of(PlainPet.class), Map.of())) {
        before.sql("insert into Pet (id, petName) values (7, 'Rex')");
        Arrays.stream(migration.split(";", -1)).filter(sql -> !sql.isBlank()).forEach(before::sql);
      }
      try (Unit unit = start(scratch, Map.of("hibernate.hbm2ddl.auto", "validate"))) {
        assertThat(removeAndReadVersions(unit)).hasSize(2);
      }
    }
    StringWriter script = new StringWriter();
    try (Scratch scratch = database.createScratch()) {
      start(
              scratch,
              Map.of(
                  "jakarta.persistence.schema-generation.scripts.action",
                  "create",
                  "jakarta.persistence.schema-generation.scripts.create-target",
                  script))
          .close();
    }
    boolean conditions = !org.hibernate.Version.getVersionString().startsWith("6.");
    assertThat(
            clausesOfOwnTables(
                conditions ? migration : migration.replaceAll(" where \\w+ is not null", "")))
        .hasSizeGreaterThan(13)
        .isEqualTo(clausesOfOwnTables(script.toString()));
  }

  /** The column definitions and indexes of the library's tables, in any order. */
  private static Set<String> clausesOfOwnTables(String ddl) {
    return Arrays.stream(ddl.replaceAll("\\s+", " ").split(";", -1))
        .map(String::strip)
        .filter(sql -> sql.matches("create (table|index) smartid_.*"))
        .flatMap(
            sql ->
                Arrays.stream(
                        sql.replaceFirst("^create table \\w+ \\((.*)\\)[^)]*$", "$1")
                            .split(",(?![^(]*\\))", -1))
                    .map(clause -> sql.split(" ", -1)[2] + ": " + clause.strip()))
        .collect(toSet());
  }

  @Test
  void namingStrategiesQuotingAndADefaultSchemaAreFollowed() {
    Map<String, Object> settings = unusualNaming(database);
    try (Scratch scratch = database.createScratch();
        Unit unit = start(scratch, settings)) {
      Pet pet = new Pet();
      pet.id = 7L;
      unit.run(em -> em.persist(pet));
      assertThat(removeAndReadVersions(unit)).hasSize(2);
    }
  }

  /** A naming strategy, quoted names and a default schema. */
  public static Map<String, Object> unusualNaming(Database database) {
    Map<String, Object> settings =
        new HashMap<>(
            Map.of(
                "hibernate.physical_naming_strategy",
                    "org.hibernate.boot.model.naming.CamelCaseToUnderscoresNamingStrategy",
                "hibernate.globally_quoted_identifiers", "true"));
    if (!database.isInnoDb()) { // which has no schemas inside a database
      settings.put("hibernate.default_schema", "shop");
      settings.put("hibernate.hbm2ddl.create_namespaces", "true");
    }
    return settings;
  }

  private static Unit start(Scratch scratch, Map<String, Object> settings) {
    return new Unit(scratch, List.of(Pet.class), settings);
  }

  private static List<EntityVersion> removeAndReadVersions(Unit unit) {
    unit.run(em -> em.remove(em.find(Pet.class, 7L)));
    return unit.call(em -> SmartSession.of(em).history().versions(SmartId.of("pet", 7)));
  }
}
