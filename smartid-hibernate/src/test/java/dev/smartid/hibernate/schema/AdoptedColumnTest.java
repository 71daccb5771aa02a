package dev.smartid.hibernate.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import jakarta.persistence.MappedSuperclass;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.TimeZone;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Test;

/**
 * A version holds what Hibernate reads, also from columns that it would not have made. Each test
 * has an entity of its own, as a unit looks at a table once.
 */
class AdoptedColumnTest extends DatabaseTest {
  private static final int ROWS = 10;

  enum Size {
    SMALL,
    LARGE
  }

  @MappedSuperclass
  abstract static class Row {
    @Id Long id;
  }

  @SmartEntity
  @Entity(name = "Essay")
  static class Essay extends Row {
    @Lob
    @Column(columnDefinition = "text")
    String body = "Once";
  }

  @SmartEntity
  @Entity(name = "Fee")
  static class Fee extends Row {
    BigDecimal amount = BigDecimal.TEN;
  }

  @SmartEntity
  @Entity(name = "Loan")
  static class Loan extends Row {
    @Column(insertable = false, updatable = false)
    LocalDate due;
  }

  @SmartEntity
  @Entity(name = "Shirt")
  static class Shirt extends Row {
    @Enumerated(EnumType.STRING)
    @Column(columnDefinition = "varchar(9)")
    Size collar = Size.SMALL;

    @Enumerated(EnumType.STRING)
    @Column(columnDefinition = "varchar(9)")
    Size sleeve = Size.LARGE;

    String label = "é€\"";
  }

  @SmartEntity
  @Entity(name = "Code")
  static class Code {
    @Id String id;
  }

  @SmartEntity
  @Entity(name = "Visit")
  static class Visit extends Row {
    Instant seen = Instant.parse("2026-07-01T10:00:00Z");
  }

  @SmartEntity
  @Entity(name = "Alarm")
  static class Alarm extends Row {
    Date rings;
  }

  /** On PostgreSQL such a column holds the number of a large object. */
  @Test
  void aLobInATextColumn() {
    assertThat(insert(0, Essay::new)).isEqualTo("{\"body\":\"Once\"}");
  }

  @Test
  void aDecimalFilledWithZeros() {
    assumeTrue(database.isInnoDb(), "Only MariaDB and MySQL have zerofill.");
    unit.sql("alter table Fee modify amount decimal(8, 2) zerofill");
    assertThat(insert(0, Fee::new)).isEqualTo("{\"amount\":10.00}");
  }

  @Test
  void aZeroDate() {
    assumeTrue(
        database == Database.MARIADB,
        "Only MariaDB has zero dates. MySQL and its driver refuse them.");
    unit.sql("alter table Loan modify due date not null default '0000-00-00'");
    assertThat(insert(0, Loan::new)).isEqualTo("{\"due\":null}");
  }

  @Test
  void columnsOfSeveralCollations() {
    assumeTrue(database != Database.H2, "H2 has one collation for all columns.");
    unit.sql(
        database.isInnoDb()
            ? "alter table Shirt modify collar varchar(9) collate utf8mb4_unicode_ci, modify sleeve varchar(9) collate utf8mb4_general_ci, modify label varchar(9) character set latin1"
            : "alter table Shirt alter collar type varchar(9) collate \"C\", alter sleeve type varchar(9) collate \"POSIX\"");
    String document = "{\"collar\":\"%s\",\"label\":\"é€\\\"\",\"sleeve\":\"LARGE\"}";
    assertThat(insert(0, Shirt::new)).isEqualTo(document.formatted("SMALL"));
    tx(
        em ->
            em.createQuery("from Shirt", Shirt.class)
                .getResultList()
                .forEach(shirt -> shirt.collar = Size.LARGE));
    assertThat(versions(SmartId.of("shirt", 0)).get(1).json())
        .isEqualTo(document.formatted("LARGE"));
  }

  @Test
  void aKeyThatItsColumnTrims() {
    assumeTrue(database.isInnoDb(), "Only MariaDB and MySQL trim.");
    unit.sql("alter table Code modify id char(9) collate utf8mb4_general_ci");
    tx(
        em -> {
          for (int i = 0; i < ROWS; i++) {
            Code code = new Code();
            code.id = i + " ";
            em.persist(code);
          }
        });
    assertThat(versions(SmartId.of("code", "0")))
        .extracting(EntityVersion::kind)
        .containsExactly(EntityVersion.Kind.CREATED);
    assertThat(unit.count("smartid_history")).isEqualTo(ROWS);
  }

  @Test
  void aColumnThatGainsItsZoneWhileTheUnitRuns() {
    assumeTrue(database == Database.POSTGRESQL, "The statement is PostgreSQL's.");
    String document = "{\"seen\":\"2026-07-01T10:00:00Z\"}";
    unit.sql("alter table Visit alter seen type timestamp");
    insert(0, Visit::new);
    unit.sql("alter table Visit alter seen type timestamptz using seen at time zone 'UTC'");
    assertThat(insert(ROWS, Visit::new)).isEqualTo(document);
  }

  @Test
  @SuppressWarnings("JavaUtilDate")
  void aSessionWithAZoneOfItsOwnDecidesNothingForOthers() {
    try (Session session =
        unit.factory()
            .unwrap(SessionFactory.class)
            .withOptions()
            .jdbcTimeZone(TimeZone.getTimeZone("UTC"))
            .openSession()) {
      session.beginTransaction();
      Alarm first = new Alarm();
      first.id = -1L;
      session.persist(first);
      session.getTransaction().commit();
    }
    assertThat(
            insert(
                0,
                () -> {
                  Alarm alarm = new Alarm();
                  alarm.rings = Date.from(Instant.parse("2026-07-01T10:00:00Z"));
                  return alarm;
                }))
        .isEqualTo("{\"rings\":\"2026-07-01T10:00:00Z\"}");
  }

  /** Inserts a batch, and returns the document of its first row. */
  private String insert(long first, Supplier<Row> type) {
    List<Row> rows = new ArrayList<>();
    LongStream.range(first, first + ROWS)
        .forEach(
            id -> {
              Row row = type.get();
              row.id = id;
              rows.add(row);
            });
    return versions(save(rows.toArray())).get(0).json();
  }
}
