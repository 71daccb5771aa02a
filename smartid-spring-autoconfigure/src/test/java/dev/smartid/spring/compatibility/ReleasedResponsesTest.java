package dev.smartid.spring.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.MissingSchemaException;
import dev.smartid.UpgradeRequiredException;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.Client;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Release;
import dev.smartid.testing.Scratch;
import java.sql.Connection;
import java.sql.Statement;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Today's code on the responses that each release stored for an Idempotency-Key. */
@OnEveryDatabase
class ReleasedResponsesTest {
  @Parameter Database database;

  @ParameterizedTest
  @MethodSource("dev.smartid.testing.Release#pinned")
  @SuppressWarnings("try") // the loader is only closed
  void repeatsGetTheAnswersOfTheReleaseAndNewKeysWork(Release release) throws Exception {
    try (Scratch scratch = database.createScratch();
        Connection loader = release.load(TillRequests.NAME, database, scratch);
        App app = TillRequests.start(scratch, "validate", "smartid.schema.upgrade=true")) {
      SmartMaintenance maintenance = app.bean(SmartMaintenance.class);
      assertThat(maintenance.missingDdl()).isEmpty();
      long sales = app.count("sale");

      assertThat(TillRequests.send(app)).isEqualTo(release.answers(TillRequests.NAME, database));
      assertThat(app.count("sale")).isEqualTo(sales);

      Client client = app.client().as("ann").with(TillRequests.KEY, "today");
      Client.Answer first = client.post("/sales", "{}");
      assertThat(first.status()).isEqualTo(201);
      assertThat(client.post("/sales", "{}").body()).isEqualTo(first.body());
      assertThat(app.count("sale")).isEqualTo(sales + 1);
      assertThat(maintenance.verify()).matches(VerifyReport::isClean);
    }
  }

  @ParameterizedTest
  @MethodSource("dev.smartid.testing.Release#pinned")
  void withoutTheSettingStartUpSaysWhatToRun(Release release) throws Exception {
    try (Scratch scratch = database.createScratch();
        Connection loader = release.load(TillRequests.NAME, database, scratch);
        Statement migration = loader.createStatement()) {
      Runnable start = () -> TillRequests.start(scratch, "validate").close();
      MissingSchemaException refusal = DatabaseTest.causeOf(MissingSchemaException.class, start);
      assertThat(refusal).hasMessageContaining("smartid.schema.upgrade=true");

      for (String statement : refusal.statements()) {
        migration.execute(statement);
      }
      assertThat(DatabaseTest.causeOf(UpgradeRequiredException.class, start))
          .hasMessageContaining("smartid.schema.upgrade=true");

      try (App app = TillRequests.start(scratch, "validate", "smartid.schema.check=false")) {
        assertThat(app.bean(SmartMaintenance.class).upgrade().upgraded()).isPositive();
        assertThat(TillRequests.send(app)).isEqualTo(release.answers(TillRequests.NAME, database));
      }
    }
  }
}
