package dev.smartid.hibernate.capture;

import static dev.smartid.hibernate.EntityVersion.Action.CREATED;
import static dev.smartid.hibernate.EntityVersion.Action.DELETED;
import static dev.smartid.hibernate.EntityVersion.Action.EDITED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.SecondaryTable;
import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;

/** The triggers with every kind of key, and what they leave of a writer's own results. */
class CaptureKeysTest extends OutsideWriterTest {
  @Entity(name = "Rate")
  @SmartEntity("rate")
  static class Rate {
    @Id
    @Column(precision = 10, scale = 3)
    BigDecimal id;

    int amount;
  }

  @Embeddable
  record Moment(
      Instant seen,
      double weight,
      boolean flag,
      @Enumerated(EnumType.STRING) Shop.Size named,
      Shop.Size counted)
      implements Serializable {}

  @Entity(name = "Reading")
  @SmartEntity("reading")
  static class Reading {
    @EmbeddedId Moment id;
    int amount;
  }

  @Entity(name = "Slot")
  @SmartEntity("slot")
  static class Slot {
    @Id LocalDateTime id;
    int amount;
  }

  @Entity(name = "Ticket")
  @SmartEntity("ticket")
  static class Ticket {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    int amount;
  }

  @Entity(name = "Cafe")
  @SmartEntity("cafe")
  @SecondaryTable(name = "cafe_hours")
  static class Cafe {
    @Id String id;

    @Column(table = "cafe_hours")
    String opens;

    @Column(unique = true, nullable = false)
    String code;

    int amount;

    @ElementCollection
    @CollectionTable(name = "cafe_dishes", joinColumns = @JoinColumn(name = "cafe_id"))
    @Column(name = "dish")
    Set<String> dishes = new HashSet<>();

    @ElementCollection
    @CollectionTable(
        name = "cafe_doors",
        joinColumns = @JoinColumn(name = "cafe_code", referencedColumnName = "code"))
    @Column(name = "door")
    Set<String> doors = new HashSet<>();
  }

  @BeforeParameterizedClassInvocation
  void giveATimeTheOtherKindOfColumn(Database target) {
    unit.sql(
        switch (target) {
          case H2, POSTGRESQL ->
              "alter table Slot alter column id set data type timestamp with time zone";
          case MARIADB, MYSQL -> "alter table Slot modify id timestamp(6) not null";
        });
  }

  @Test
  void aDecimalKeyIsSearchedFor() {
    SmartId whole = save(rate("100"), rate("1"));
    SmartId fraction = save(rate("0.50"));
    findsItsEntries(Rate.class, whole, rate -> rate.amount = 2);
    assertThat(actions(fraction)).containsExactly(CREATED, EDITED);
  }

  @Test
  void aKeyOfATimeAFloatABooleanAndEnumsIsSearchedFor() {
    findsItsEntries(
        Reading.class,
        save(reading("2026-07-01T10:00:00.120Z", 1e-5), reading("2026-07-01T10:00:00.120Z", 2)),
        reading -> reading.amount = 2);
  }

  @Test
  void aTimeIsSearchedForInAColumnOfTheOtherKind() {
    SmartId id = save(slot("2026-07-01T00:00"), slot("2026-07-01T01:00"));
    findsItsEntries(Slot.class, id, slot -> slot.amount = 2);
  }

  @Test
  void aTimeIsSearchedForWhateverTheWritersZone() {
    outside(zone("+05:30"));
    findsItsEntries(
        Slot.class,
        save(slot("2026-07-01T00:00:00.25"), slot("2026-07-01T01:00")),
        slot -> slot.amount = 2);
    findsItsEntries(
        Reading.class,
        save(reading("2026-07-01T10:00:00Z", 1), reading("2026-07-01T11:00:00Z", 1)),
        reading -> reading.amount = 2);
  }

  @Test
  @OverwritesNewerRows
  void aChangeInAnotherZoneAfterTheWritersSnapshotKeepsItsVersion() {
    outside(zone("+05:30"));
    racesWithAChange(Slot.class, save(slot("2026-07-01T00:00")), slot -> slot.amount = 2);
    racesWithAChange(
        Reading.class, save(reading("2026-07-01T10:00:00Z", 1)), reading -> reading.amount = 2);
  }

  private <T> void racesWithAChange(Class<T> type, SmartId id, Consumer<T> change) {
    String update = "update " + type.getSimpleName() + " set amount = ";
    edit(
        type,
        id,
        found -> {
          outside(update + 1, update + 0);
          change.accept(found);
        });

    assertThat(actions(id)).containsExactly(CREATED, EDITED, EDITED, EDITED);
  }

  @Test
  void anEarlierLifeIsFoundWhenWriterServerAndApplicationHaveThreeZones() throws SQLException {
    assumeTrue(isInnoDb(), "elsewhere the driver gives the application the zone of the JVM");
    Slot slot = slot("2026-07-01T00:00");
    try (Connection connection = scratch.connect();
        Session session =
            unit.factory()
                .unwrap(SessionFactory.class)
                .withOptions()
                .connection(connection)
                .openSession()) {
      execute(connection, zone("-03:00"));
      if (unit.checksSnapshot()) {
        execute(connection, "set innodb_snapshot_isolation = off");
      }
      session.beginTransaction();
      session.find(Slot.class, slot.id);
      outside(
          zone("+05:30"),
          "insert into Slot (id, amount) values ('2026-07-01 08:30:00', 1)",
          "delete from Slot");
      session.persist(slot);
      session.getTransaction().commit();
    }

    assertThat(unit.sql("select distinct entity_id from smartid_history"))
        .containsExactly(idOf(slot).toString());
    assertThat(unit.count("smartid_history")).as("created, deleted and created").isEqualTo(3);
    outside("delete from Slot", "delete from smartid_capture", "delete from smartid_history");
  }

  @Test
  void aRenamedTimeKeyFailsNoWriteAndLeavesTheWriterItsZone() throws SQLException {
    assumeTrue(isInnoDb(), "only there does a trigger name the key");
    save(slot("2026-07-01T00:00"));
    outside(
        zone("+05:30"),
        "alter table Slot rename column id to begins",
        "update Slot set amount = 1",
        "update Slot set amount = 0",
        "alter table Slot rename column begins to id");

    try (Statement statement = other.createStatement()) {
      assertThat(firstOf(statement.executeQuery("select @@time_zone = '+05:30'"), null)).isOne();
    }
  }

  @Test
  void aTimeThatNoTimestampColumnCouldHoldIsSearchedFor() {
    findsItsEntries(
        Reading.class,
        save(reading("9999-12-31T00:00:00Z", 1), reading("1900-01-01T00:00:00Z", 1)),
        reading -> reading.amount = 2);
    outside("update Reading set amount = amount");

    assertThat(unit.count("smartid_capture")).isZero();
  }

  @Test
  @OverwritesNewerRows
  void aRowThatIsPutBackWithItsCounterAfterTheWritersSnapshotKeepsItsDelete() {
    SmartId id = save(rate("1"));
    Object counter = unit.sql("select smartid_version from Rate").get(0);
    edit(
        Rate.class,
        id,
        rate -> {
          outside(
              "delete from Rate",
              "insert into Rate (id, amount, smartid_version) values (1, 0, " + counter + ")");
          rate.amount = 2;
        });

    assertThat(actions(id)).containsExactly(CREATED, DELETED, CREATED, EDITED);
  }

  @Test
  void aZerofillKeyIsSearchedFor() {
    assumeTrue(isInnoDb(), "the others have no zerofill");
    outside("alter table Ticket modify id int(8) zerofill not null auto_increment");
    findsItsEntries(Ticket.class, save(new Ticket(), new Ticket()), ticket -> ticket.amount = 2);
  }

  @Test
  void aForeignKeyMaySpellTheKeyAsItsCollationAllows() {
    assumeTrue(isInnoDb(), "the others tell accents apart by default");
    SmartId id = save(cafe("Café"));
    outside(
        "insert into cafe_dishes (cafe_id, dish) values ('cafe', 'soup')",
        "insert into cafe_hours (id, opens) values ('cafe', 'at noon')");
    edit(
        Cafe.class,
        id,
        cafe -> {
          assertThat(cafe.dishes).isEmpty();
          assertThat(cafe.opens).isEqualTo("at noon");
          cafe.amount = 2;
        });

    assertThat(actions(id)).containsExactly(CREATED, EDITED, EDITED);
    assertThat(documents(id).get(1)).contains("at noon").doesNotContain("soup");
  }

  @Test
  void aCollectionThatJoinsOnAnotherColumnIsSearchedForByThat() {
    SmartId id = save(cafe("one"), cafe("two"));
    outside("insert into cafe_doors (cafe_code, door) select code, 'front' from Cafe");
    assertThat(unit.sql("select distinct row_key from smartid_capture")).hasSize(2);
    edit(Cafe.class, id, cafe -> cafe.amount = 2);

    assertThat(actions(id)).containsExactly(CREATED, EDITED, EDITED);
  }

  @Test
  void aReadTakesEntriesWhoseKeyTextItWouldNotSearchFor() {
    SmartId id = save(rate("1"));
    outside("update Rate set amount = 1", "update smartid_capture set row_key = 'other'");

    assertThat(actions(id)).containsExactly(CREATED, EDITED);
  }

  @Test
  void aWriterStillGetsTheKeyThatItHasGenerated() throws SQLException {
    outside("insert into Rate (id, amount) values (1, 0), (2, 0), (3, 0)");
    String lastKey = database == Database.POSTGRESQL ? "lastval()" : "last_insert_id()";
    if (database == Database.H2) {
      outside("set mode MySQL"); // its own mode has no such function
    }
    try (Statement statement = other.createStatement()) {
      statement.executeUpdate(
          "insert into Ticket (amount) values (7)", Statement.RETURN_GENERATED_KEYS);
      long returned =
          firstOf(statement.getGeneratedKeys(), database == Database.POSTGRESQL ? "id" : null);
      assertThat(statement.executeUpdate("update Rate set amount = 1")).isEqualTo(3);

      assertThat(firstOf(statement.executeQuery("select " + lastKey), null))
          .isEqualTo(returned)
          .isEqualTo(firstOf(statement.executeQuery("select id from Ticket"), null));
    } finally {
      if (database == Database.H2) {
        outside("set mode Regular");
      }
    }
  }

  @Test
  void anUpdateThatChangesNothingSetsOffNoOnUpdateColumn() {
    assumeTrue(isInnoDb(), "only there does a trigger write to the row");
    save(rate("1"));
    outside(
        "alter table Rate add touched datetime(6) null on update current_timestamp(6)",
        "update Rate set amount = amount");

    assertThat(unit.count("Rate where touched is null")).isOne();
    outside("alter table Rate drop touched");
  }

  /** One statement changes two entities or more. Each has a text of its own in the queue. */
  private <T> void findsItsEntries(Class<T> type, SmartId id, Consumer<T> change) {
    String table = type.getSimpleName();
    outside("update " + table + " set amount = 1");
    assertThat(unit.sql("select distinct row_key from smartid_capture"))
        .hasSize((int) unit.count(table));
    edit(type, id, change);

    assertThat(unit.count("smartid_capture")).as("the writer has found them").isZero();
    assertThat(actions(id)).containsExactly(CREATED, EDITED, EDITED);
  }

  private String zone(String offset) {
    return (isInnoDb() ? "set time_zone = '" : "set time zone '") + offset + "'";
  }

  private boolean isInnoDb() {
    return List.of(Database.MARIADB, Database.MYSQL).contains(database);
  }

  private static long firstOf(ResultSet rows, String column) throws SQLException {
    rows.next();
    return column == null ? rows.getLong(1) : rows.getLong(column);
  }

  private static Rate rate(String key) {
    Rate rate = new Rate();
    rate.id = new BigDecimal(key);
    return rate;
  }

  private static Reading reading(String time, double weight) {
    Reading reading = new Reading();
    reading.id = new Moment(Instant.parse(time), weight, true, Shop.Size.LARGE, Shop.Size.SMALL);
    return reading;
  }

  private static Slot slot(String time) {
    Slot slot = new Slot();
    slot.id = LocalDateTime.parse(time);
    return slot;
  }

  private static Cafe cafe(String key) {
    Cafe cafe = new Cafe();
    cafe.id = key;
    cafe.code = "code " + key;
    return cafe;
  }
}
