package dev.smartid.spring;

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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;

/** A test of one application on every database. Each ends with rows that equal their versions. */
@OnEveryDatabase
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AppTest {
  @Parameter Database database;
  Scratch scratch;
  App app;

  abstract App start(Scratch empty) throws Exception;

  @BeforeParameterizedClassInvocation
  void startOn(Database target) throws Exception {
    database = target;
    scratch = target.createScratch();
    app = null;
    app = start(scratch);
  }

  @AfterEach
  void verifyHistory() {
    assertThat(app.bean(SmartMaintenance.class).verify()).matches(VerifyReport::isClean);
  }

  @AfterParameterizedClassInvocation
  void stop() {
    if (app != null) {
      app.close();
    }
    scratch.close();
    dropOthers();
  }

  void dropOthers() {}

  List<EntityVersion> versions(SmartId id) {
    return app.bean(History.class).versions(id);
  }
}
