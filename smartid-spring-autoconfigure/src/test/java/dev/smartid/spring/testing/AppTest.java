package dev.smartid.spring.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;

/** A test of one application on every database. Each ends with rows that equal their versions. */
@OnEveryDatabase
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class AppTest {
  @Parameter protected Database database;
  protected Scratch scratch;
  protected App app;

  protected abstract App start(Scratch empty) throws Exception;

  @BeforeParameterizedClassInvocation
  protected void startOn(Database target) throws Exception {
    database = target;
    scratch = target.createScratch();
    app = null;
    app = start(scratch);
  }

  @AfterEach
  protected void verifyHistory() {
    assertThat(app.bean(SmartMaintenance.class).verify()).matches(VerifyReport::isClean);
  }

  @AfterParameterizedClassInvocation
  protected void stop() {
    if (app != null) {
      app.close();
    }
    scratch.close();
    dropOthers();
  }

  protected void dropOthers() {}

  protected List<EntityVersion> versions(SmartId id) {
    return app.bean(History.class).versions(id);
  }

  protected static Map<String, Object> problem(Client.Answer answer, int status) {
    assertThat(answer.status()).as(answer.body()).isEqualTo(status);
    assertThat(answer.header("Content-Type")).isEqualTo("application/problem+json");
    assertThat(answer.json()).containsEntry("status", status);
    return answer.json();
  }
}
