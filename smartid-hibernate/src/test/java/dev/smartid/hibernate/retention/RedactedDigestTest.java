package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.Versioned;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** A field that has left the history for good leaves no digest behind from which to guess it. */
@OnEveryDatabase
class RedactedDigestTest {
  @Parameter Database database;

  @SmartEntity("charge")
  @Entity(name = "Charge")
  static class Before {
    @Id
    @IdempotentId("reference")
    SmartId id;

    String reference = "R-1";
    int amount = 5;
    @Versioned String cvv = "123";
  }

  @SmartEntity("charge")
  @Entity(name = "Charge")
  static class After {
    @Id
    @IdempotentId("reference")
    SmartId id;

    String reference = "R-1";
    int amount = 5;
    @NotVersioned String cvv = "123";
  }

  @Test
  void redactHistoryDropsTheDigestOnceTheFieldIsNotVersioned() {
    try (Scratch scratch = database.createScratch()) {
      try (Unit unit = new Unit(scratch, List.of(Before.class), Map.of())) {
        unit.run(em -> SmartSession.of(em).persistOnce(new Before()));
        SmartMaintenance.of(unit.factory()).redactHistory("charge", "cvv");
        assertThat(unit.count("smartid_once where first_call like '%\"cvv\":%'")).isEqualTo(1);
      }
      try (Unit unit =
          new Unit(scratch, List.of(After.class), Map.of("hibernate.hbm2ddl.auto", "none"))) {
        SmartMaintenance.of(unit.factory()).redactHistory("charge", "CVV");
        assertThat(unit.count("smartid_once where first_call like '%\"cvv\":%'")).isZero();
        assertThat(unit.count("smartid_once where first_call like '%\"amount\":%'")).isEqualTo(1);
      }
    }
  }
}
