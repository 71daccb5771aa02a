package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.ManualClock;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** An id inside an array or JSON column is a reference like any other. */
@OnEveryDatabase
class PackedIdTest {
  @Parameter Database database;

  @Entity(name = "Page")
  @SmartEntity
  @Retain(versions = 1, trashed = "P0D")
  static class Page {
    @Id @GeneratedSmartId SmartId id;
  }

  @Embeddable
  static class Layout {
    SmartId home;
  }

  @Entity(name = "Menu")
  @SmartEntity
  @Retain(versions = 1)
  static class Menu {
    @Id Long id = 1L;
    List<SmartId> entries;

    @JdbcTypeCode(SqlTypes.JSON)
    @Column(nullable = false)
    String style = "{\"font\":\"serif\"}";

    @JdbcTypeCode(SqlTypes.JSON)
    @Embedded
    Layout layout;
  }

  @Test
  void itHoldsFromARowAndFromAKeptVersion() {
    Assumptions.assumeTrue(
        database == Database.POSTGRESQL
            || !org.hibernate.Version.getVersionString().startsWith("6."),
        "Hibernate 6.6 maps this on PostgreSQL only");
    try (Scratch scratch = database.createScratch();
        Unit unit =
            new Unit(
                scratch,
                List.of(Page.class, Menu.class),
                Map.of("smartid.clock", new ManualClock()))) {
      List<Page> pages = List.of(new Page(), new Page(), new Page());
      unit.run(em -> pages.forEach(em::persist));
      Menu menu = new Menu();
      menu.entries = List.of(SmartId.of("page", "other"), pages.get(0).id);
      menu.layout = new Layout();
      menu.layout.home = pages.get(1).id;
      unit.run(em -> em.persist(menu));
      unit.run(em -> em.createQuery("delete from Page").executeUpdate());
      SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());

      assertThat(RetentionTest.refusedErase(maintenance, pages.get(0).id))
          .singleElement()
          .asString()
          .contains("Menu.entries");
      assertThat(RetentionTest.refusedErase(maintenance, pages.get(1).id))
          .singleElement()
          .asString()
          .contains("Menu.layout");
      unit.run(em -> em.merge(new Menu()));
      PurgeReport report = maintenance.purge();
      assertThat(report.purged()).containsExactly(pages.get(2).id);
      assertThat(report.held().values())
          .flatMap(holds -> holds)
          .extracting("kind")
          .containsExactly(Hold.Kind.VERSION, Hold.Kind.VERSION);

      maintenance.redact(SmartId.of("menu", 1), "entries", "layout", "style");
      unit.run(em -> assertThat(em.find(Menu.class, 1L).style).isEqualTo("{}"));
      assertThat(maintenance.purge().purged()).hasSize(2);
    }
  }
}
