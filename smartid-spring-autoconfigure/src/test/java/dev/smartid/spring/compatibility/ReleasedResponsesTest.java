package dev.smartid.spring.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.Client;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Release;
import dev.smartid.testing.Scratch;
import java.sql.Connection;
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
        App app = TillRequests.start(scratch, "validate")) {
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
}
