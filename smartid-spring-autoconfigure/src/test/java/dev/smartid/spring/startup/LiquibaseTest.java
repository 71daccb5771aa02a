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
import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** A schema that Liquibase makes. */
@OnEveryDatabase
class LiquibaseTest {
  @Parameter Database database;
  @TempDir Path folder;

  @Test
  void whatStartUpPrintsIsAChangeSet() throws IOException {
    Path log = folder.resolve("changes.sql");
    Files.writeString(
        log,
        """
        --liquibase formatted sql

        --changeset vet:1
        create table pet (id bigint primary key, chip varchar(255), constraint one_chip unique (chip));
        insert into pet values (7, 'A1');
        """);
    try (Scratch scratch = database.createScratch()) {
      String printed =
          DatabaseTest.causeOf(MissingSchemaException.class, () -> start(scratch, log).close())
              .getMessage();
      Files.writeString(
          log,
          "\n--changeset vet:2"
              + printed.substring(printed.indexOf('\n'))
              + "\n--changeset vet:3\ninsert into pet values (8, 'B2');\n",
          StandardOpenOption.APPEND);

      try (App app = start(scratch, log)) {
        app.inTransaction(
            () ->
                app.bean(EntityManager.class)
                    .createQuery("delete from Pet where id = 7")
                    .executeUpdate());

        assertThat(app.bean(SmartSession.class).trash().contains(SmartId.of("pet", 7))).isTrue();
        assertThat(app.bean(SmartSession.class).find(SmartId.of("pet", 8))).isPresent();
        assertThat(app.bean(SmartMaintenance.class).missingDdl()).isEmpty();
      }
    }
  }

  private static App start(Scratch scratch, Path log) {
    return new App(
        scratch,
        Migrated.class,
        App.NO_WEB,
        App.QUIET,
        "spring.liquibase.enabled=true",
        "spring.liquibase.analytics-enabled=false",
        "spring.liquibase.change-log=file:" + log,
        "spring.jpa.hibernate.ddl-auto=validate");
  }
}
