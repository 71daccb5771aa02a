package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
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

/** An embeddable that is stored as one JSON column. */
@OnEveryDatabase
class JsonEmbeddableTest {
  @org.junit.jupiter.params.Parameter Database database;

  @Embeddable
  static class Layout {
    String theme;
    Integer width;
  }

  @Entity(name = "Screen")
  @SmartEntity
  static class Screen {
    @Id @GeneratedSmartId SmartId id;

    @JdbcTypeCode(SqlTypes.JSON)
    @Embedded
    Layout layout;
  }

  @Test
  void itIsVersionedAndRevertedWhole() {
    Assumptions.assumeTrue(
        database == Database.POSTGRESQL
            || !org.hibernate.Version.getVersionString().startsWith("6."),
        "Hibernate 6.6 maps this on PostgreSQL only");
    Screen screen = new Screen();
    screen.layout = new Layout();
    screen.layout.theme = "dark";
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch, List.of(Screen.class), Map.of())) {
      unit.run(em -> em.persist(screen));
      unit.run(em -> em.find(Screen.class, screen.id).layout.theme = "light");
      unit.run(
          em -> {
            History history = SmartSession.of(em).history();
            assertThat(history.at(Screen.class, screen.id, 2).orElseThrow().layout.theme)
                .isEqualTo("light");
            history.revert(Screen.class, screen.id, 1);
          });
      unit.run(em -> assertThat(em.find(Screen.class, screen.id).layout.theme).isEqualTo("dark"));
    }
  }
}
