package dev.smartid.spring.beans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.spring.apps.tenants.Practices;
import dev.smartid.spring.apps.tenants.Practices.Patients;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.Client;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.springframework.data.domain.Pageable;
import org.springframework.jdbc.core.JdbcTemplate;

/** The beans, the repositories and the stored responses, where each tenant has its own schema. */
@OnEveryDatabase
class SchemaPerTenantTest {
  @Parameter Database database;

  @Test
  void eachTenantHasItsOwnHistoryTrashAndKeys() {
    try (Scratch scratch = database.createScratch();
        App app =
            new App(
                scratch,
                Practices.class,
                "spring.jpa.hibernate.ddl-auto=none",
                "smartid.feed.enabled=true")) {
      String north = addTenant(app);
      String south = addTenant(app);
      try {
        Practices.Tenants tenants = app.bean(Practices.Tenants.class);
        Patients patients = app.bean(Patients.class);
        Client ann = app.client().as("ann").with("Idempotency-Key", "k1");

        ChangeFeed feed =
            ChangeFeed.builder(app.bean(EntityManagerFactory.class), "copy")
                .forTenant(north)
                .build();
        tenants.current = north;
        assertThat(ann.post("/patients/1", "").status()).isEqualTo(200);
        assertThat(ann.post("/patients/1", "").header("Idempotent-Replayed")).isEqualTo("true");
        patients.deleteById(1L);

        tenants.current = south;
        assertThat(patients.isTrashed(1L)).isFalse();
        assertThat(ann.post("/patients/1", "").header("Idempotent-Replayed")).isNull();
        assertThat(patients.findVersions(1L, Pageable.unpaged())).hasSize(1);

        assertThat(feed.poll(set -> assertThat(patients.isTrashed(1L)).isTrue())).isEqualTo(2);

        SmartMaintenance maintenance = app.bean(SmartMaintenance.class);
        assertThat(maintenance.forTenant(north).erase(SmartId.of("patient", 1)).versions())
            .isEqualTo(2);
        assertThat(maintenance.verify()).matches(VerifyReport::isClean);
        assertThat(patients.existsById(1L)).isTrue();
        assertThat(app.count(north + ".patient")).isZero();
        assertThat(app.count(south + ".smartid_types")).isEqualTo(1);
      } finally {
        for (String tenant : List.of(north, south)) {
          app.bean(JdbcTemplate.class)
              .execute("drop schema " + tenant + (database.isInnoDb() ? "" : " cascade"));
        }
      }
    }
  }

  private String addTenant(App app) {
    String name = "tenant_" + UUID.randomUUID().toString().substring(0, 8);
    String tenant = database == Database.H2 ? name.toUpperCase(Locale.ROOT) : name;
    JdbcTemplate sql = app.bean(JdbcTemplate.class);
    sql.execute("create schema " + tenant);
    sql.execute("create table " + tenant + ".patient (id bigint primary key)");
    SmartMaintenance maintenance = app.bean(SmartMaintenance.class).forTenant(tenant);
    List<String> ddl = maintenance.missingDdl();
    app.bean(Practices.Tenants.class).current = tenant;
    app.inTransaction(
        () ->
            ddl.forEach(
                statement ->
                    app.bean(EntityManager.class).createNativeQuery(statement).executeUpdate()));
    assertThat(maintenance.missingDdl()).isEmpty();
    return tenant;
  }
}
