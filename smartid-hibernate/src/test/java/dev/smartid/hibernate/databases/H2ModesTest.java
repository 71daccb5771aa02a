package dev.smartid.hibernate.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.MappingRefusedException;
import dev.smartid.MissingSchemaException;
import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.H2Scratch;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** H2's compatibility modes and options either work like the default, or stop start-up. */
class H2ModesTest {
  private static final SmartId ANN = SmartId.of("guest", 1);
  private static final SmartId BOB = SmartId.of("guest", 2);

  @Entity(name = "Guest")
  @SmartEntity
  static class Guest {
    @Id Long id;

    @Column(unique = true)
    String email;
  }

  @Entity(name = "Knows")
  @SmartEntity
  static class Knows {
    @Id
    @ComposedId(parent = "guest", target = "guest")
    SmartId id;
  }

  private static Unit start(String options) {
    return new Unit(
        H2Scratch.createdWith(options),
        List.of(Guest.class, Knows.class),
        Map.of("smartid.tags.enabled", true));
  }

  private static void addGuests(Unit unit) {
    unit.run(
        em -> {
          for (long id : List.of(1L, 2L)) {
            Guest guest = new Guest();
            guest.id = id;
            guest.email = id + "@example.org";
            em.persist(guest);
          }
          Knows link = new Knows();
          link.id = ANN.link("knows", BOB);
          em.persist(link);
          SmartSession.of(em).tags().add(ANN, "Regular");
        });
  }

  private static List<String> tagsOfAnn(Unit unit) {
    return unit.call(
        em -> SmartSession.of(em).tags().of(ANN).stream().map(link -> link.tag().name()).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MODE=PostgreSQL",
        "MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;DEFAULT_NULL_ORDERING=HIGH",
        "MODE=MariaDB;DATABASE_TO_LOWER=TRUE;CASE_INSENSITIVE_IDENTIFIERS=TRUE",
        "MODE=MySQL",
        "MODE=DB2",
        "MODE=HSQLDB",
        "MODE=LEGACY",
        "MODE=MSSQLServer",
        "MODE=Derby",
        "MODE=STRICT",
        "DATABASE_TO_UPPER=FALSE",
        "IGNORECASE=TRUE"
      })
  void tagsAndLinksFollowTheirEntity(String options) {
    try (Unit unit = start(options)) {
      SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
      assertThat(maintenance.missingDdl()).isEmpty();
      addGuests(unit);
      assertThat(tagsOfAnn(unit)).containsExactly("Regular");

      unit.run(em -> em.remove(em.find(Guest.class, 1L)));
      assertThat(unit.count("Knows where smartid_trashed = 0")).isZero();
      unit.run(em -> SmartSession.of(em).trash().restore(ANN));
      assertThat(tagsOfAnn(unit)).containsExactly("Regular");

      maintenance.redact(ANN, "email");
      maintenance.erase(ANN);
      assertThat(unit.count("Knows") + unit.count("smartid_tag_link")).isZero();
      assertThat(maintenance.verify()).matches(VerifyReport::isClean);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"MODE=MySQL", "MODE=PostgreSQL", "MODE=DB2"})
  void eachOutsideTransactionIsOneChange(String options) throws SQLException {
    Scratch scratch = H2Scratch.createdWith(options);
    try (Unit unit =
            new Unit(scratch, List.of(Guest.class), Map.of("smartid.capture.enabled", true));
        Connection other = scratch.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      for (int id = 1; id <= 4; id++) {
        statement.execute("insert into Guest (id) values (" + id + ")");
        if (id % 2 == 0) {
          other.commit();
        }
      }

      SmartMaintenance.of(unit.factory()).verify();
      assertThat(unit.sql("select count(*) from smartid_history group by change_number"))
          .containsExactly(2L, 2L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = "Oracle")
  void aModeThatCannotWorkIsRefusedByName(String mode) {
    assertThat(
            DatabaseTest.causeOf(MappingRefusedException.class, () -> start("MODE=" + mode).close())
                .faults())
        .singleElement()
        .asString()
        .contains("MODE=" + mode, "Remove MODE");
  }

  private static void defineAsTheFirstReleaseDid(Unit unit) {
    unit.sql(
        "alter table smartid_tag_link alter column smartid_source varchar(512) generated always as (regexp_replace(id, '^[^@]*@|@[^@]*@[^@]*$', ''))");
  }

  @Test
  void aColumnThatTheFirstReleaseComputedWronglyIsReportedAndRepaired() {
    try (Unit unit = start("MODE=PostgreSQL")) {
      SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
      defineAsTheFirstReleaseDid(unit);
      assertThat(maintenance.missingDdl()).as("before it has a row").isNotEmpty();
      addGuests(unit);
      assertThat(tagsOfAnn(unit)).isEmpty();
      DatabaseTest.causeOf(
          MissingSchemaException.class, () -> SmartUnit.of(unit.factory()).checkSchema());

      maintenance.missingDdl().forEach(unit::sql);
      assertThat(tagsOfAnn(unit)).containsExactly("Regular");
      assertThat(maintenance.missingDdl()).isEmpty();
    }
  }

  @Test
  void thatColumnNeedsNoRepairInOtherModes() {
    try (Unit unit = start("MODE=REGULAR")) {
      defineAsTheFirstReleaseDid(unit);
      addGuests(unit);
      assertThat(SmartMaintenance.of(unit.factory()).missingDdl()).isEmpty();
    }
  }
}
