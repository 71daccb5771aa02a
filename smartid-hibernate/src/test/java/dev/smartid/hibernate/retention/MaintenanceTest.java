package dev.smartid.hibernate.retention;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.BaselineReport;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.Table;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Adopting a database that has data and constraints of its own. */
@OnEveryDatabase
class MaintenanceTest {
  private static final int ROWS = 1_200;

  @org.junit.jupiter.params.Parameter Database database;
  private Scratch scratch;
  private Unit unit;
  private SmartMaintenance maintenance;

  @Entity(name = "Client")
  @Table(name = "clients")
  @SmartEntity
  static class Client {
    @Id Long id;

    @Column(unique = true)
    String email;

    String nick;

    @ElementCollection
    @CollectionTable(name = "client_notes", joinColumns = @JoinColumn(name = "client_id"))
    Set<String> notes = new HashSet<>();
  }

  @BeforeEach
  void createTheOldSchema() {
    scratch = database.createScratch();
    unit = new Unit(scratch, List.of(Client.class), Map.of("hibernate.hbm2ddl.auto", "none"));
    maintenance = SmartMaintenance.of(unit.factory());
    unit.sql(
        "create table clients (id bigint primary key, email varchar(255) unique, nick varchar(255))");
    unit.sql("create unique index only_the_database_knows on clients (nick)");
    unit.sql(
        "create table client_notes (client_id bigint not null references clients (id), notes varchar(255))");
    unit.sql(
        IntStream.rangeClosed(1, ROWS)
            .mapToObj(i -> "(%d, 'e%1$d', 'n%1$d')".formatted(i))
            .collect(joining(",", "insert into clients values ", "")));
  }

  @AfterEach
  void drop() {
    unit.close();
    scratch.close();
  }

  private void persist(long id, String email, String nick) {
    Client client = new Client();
    client.id = id;
    client.email = email;
    client.nick = nick;
    unit.run(em -> em.persist(client));
  }

  private List<EntityVersion> versions(long id) {
    return unit.call(em -> SmartSession.of(em).history().versions(SmartId.of("client", id)));
  }

  @Test
  void theMissingDdlIsAllThatTheDatabaseNeeds() {
    maintenance.missingDdl().forEach(unit::sql);
    assertThat(maintenance.missingDdl()).isEmpty();
    new Unit(scratch, List.of(Client.class), Map.of("hibernate.hbm2ddl.auto", "validate")).close();

    unit.run(em -> em.remove(em.find(Client.class, 1L)));
    persist(-1, "e1", "n1");
    DatabaseTest.causeOf(
        org.hibernate.exception.ConstraintViolationException.class,
        () -> persist(-2, "other", "n1"));

    unit.sql(
        database.isInnoDb()
            ? "drop index smartid_history_actor on smartid_history"
            : "drop index smartid_history_actor");
    assertThat(maintenance.missingDdl())
        .singleElement()
        .asString()
        .containsPattern("create index (if not exists )?smartid_history_actor");
  }

  @Test
  void anOldConstraintNamesTheTrashedHolderAndItsOwnFix() {
    maintenance.missingDdl().stream()
        .filter(sql -> !sql.contains("unique") && !sql.contains("drop"))
        .forEach(unit::sql);
    unit.run(em -> em.remove(em.find(Client.class, 1L)));

    List<Runnable> takers =
        List.of(
            () -> persist(-1, "e1", "free"),
            () -> unit.run(em -> em.find(Client.class, 2L).nick = "n1"));
    for (Runnable taker : takers) {
      TrashedException refusal = DatabaseTest.causeOf(TrashedException.class, taker);
      assertThat(refusal.id()).hasToString("client@1");
      Arrays.stream(refusal.getMessage().split("Replace it: ", -1)[1].split(";", -1))
          .filter(sql -> !sql.isBlank())
          .forEach(unit::sql);
      taker.run();
    }
    assertThat(maintenance.missingDdl()).isEmpty();
  }

  @Test
  void baselineRecordsEachRowOnce() {
    maintenance.missingDdl().forEach(unit::sql);
    unit.run(em -> em.find(Client.class, 1L).nick = "edited");
    assertThat(maintenance.verify())
        .isEqualTo(new VerifyReport(ROWS, ROWS - 1, List.of(), List.of(), Set.of()));

    assertThat(
            unit.log()
                .during(
                    () ->
                        assertThat(maintenance.baseline())
                            .isEqualTo(new BaselineReport(ROWS, ROWS - 1))))
        .hasSizeLessThan(
            database == Database.MYSQL ? 65 : 60); // MySQL reads rows and versions apart
    assertThat(maintenance.baseline().recorded()).isZero();
    assertThat(versions(1)).hasSize(2);
    assertThat(versions(2))
        .extracting(EntityVersion::kind)
        .containsExactly(EntityVersion.Kind.BASELINE);
    unit.run(em -> em.find(Client.class, 2L).nick = "edited too");
    assertThat(versions(2)).hasSize(2);
  }

  @Test
  void verifyFindsWhatSqlChangedAndBaselineRecordsIt() {
    maintenance.missingDdl().forEach(unit::sql);
    assertThat(maintenance.baseline().recorded()).isEqualTo(ROWS);
    unit.sql("update clients set nick = 'past the library' where id = 1");
    unit.sql("insert into client_notes values (2, 'past the library')");
    unit.sql("update clients set smartid_trashed = 1 where id = 3");
    unit.sql("delete from clients where id = 4");

    VerifyReport report = maintenance.verify();
    assertThat(report.isClean()).isFalse();
    assertThat(report.differing()).extracting(SmartId::key).containsExactly("1", "2", "3");
    assertThat(report.withoutRow()).extracting(SmartId::key).containsExactly("4");

    assertThat(maintenance.baseline().recorded()).isEqualTo(3);
    assertThat(maintenance.verify().differing()).isEmpty();
    assertThat(versions(2).get(1).json()).contains("past the library");
    unit.run(em -> assertThat(SmartSession.of(em).trash().list(Client.class)).hasSize(1));
  }
}
