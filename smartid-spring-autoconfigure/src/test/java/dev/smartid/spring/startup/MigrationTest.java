package dev.smartid.spring.startup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.MissingSchemaException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.spring.apps.migrated.Migrated;
import dev.smartid.spring.testing.App;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.hibernate.tool.schema.spi.SchemaManagementException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.springframework.jdbc.core.JdbcTemplate;

/** A schema that Flyway makes. */
@OnEveryDatabase
class MigrationTest {
  @Parameter Database database;
  @TempDir Path migrations;

  @Test
  void startUpPrintsTheMigrationThatItNeeds() throws IOException {
    Files.writeString(
        migrations.resolve("V1__pets.sql"),
        """
        create table pet (id bigint primary key, chip varchar(255), constraint one_chip unique (chip));
        insert into pet values (7, 'A1');
        """);
    try (Scratch scratch = database.createScratch()) {
      MissingSchemaException refusal =
          DatabaseTest.causeOf(
              MissingSchemaException.class, () -> start(scratch, "validate").close());
      try (App unchecked = start(scratch, "none", "smartid.schema.check=false")) {
        assertThat(unchecked.bean(SmartMaintenance.class).missingDdl())
            .isEqualTo(refusal.statements());
      }

      Files.writeString(
          migrations.resolve("V2__smartid.sql"),
          refusal.getMessage().substring(refusal.getMessage().indexOf('\n')));
      try (App app = start(scratch, "validate")) {
        assertThat(app.bean(SmartSession.class).find(SmartId.of("pet", 7))).isPresent();
        assertThat(app.bean(SmartMaintenance.class).missingDdl()).isEmpty();
        app.bean(JdbcTemplate.class).execute("alter table pet rename column chip to tag");
      }
      assertThat(
              DatabaseTest.causeOf(
                  SchemaManagementException.class, () -> start(scratch, "validate").close()))
          .as("Hibernate's own validation")
          .hasMessageContaining("chip");
    }
  }

  private App start(Scratch scratch, String ddlAuto, String... more) {
    Stream<String> properties =
        Stream.of(
            App.NO_WEB,
            App.QUIET,
            "spring.flyway.enabled=true",
            "spring.flyway.locations=filesystem:" + migrations,
            "spring.jpa.hibernate.ddl-auto=" + ddlAuto);
    return new App(
        scratch, Migrated.class, Stream.concat(properties, Stream.of(more)).toArray(String[]::new));
  }
}
