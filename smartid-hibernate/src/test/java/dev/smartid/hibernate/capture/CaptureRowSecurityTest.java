package dev.smartid.hibernate.capture;

import static dev.smartid.hibernate.EntityVersion.Action.CREATED;
import static dev.smartid.hibernate.EntityVersion.Action.DELETED;
import static dev.smartid.hibernate.EntityVersion.Action.EDITED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.Unit;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An application whose connections see no row until a transaction names its clinic. */
class CaptureRowSecurityTest extends OutsideWriterTest {
  private static final SmartId NORTH = SmartId.parse("chart@1");
  private static final SmartId SOUTH = SmartId.parse("chart@2");

  private final String role = "capture_" + UUID.randomUUID().toString().replace("-", "");
  private Unit app;

  @Entity(name = "Chart")
  @SmartEntity("chart")
  static class Chart {
    @Id Long id;
    String clinic;
    int pulse;

    @ElementCollection
    @CollectionTable(name = "chart_notes", joinColumns = @JoinColumn(name = "chart_id"))
    @Column(name = "note")
    Set<String> notes = new HashSet<>();
  }

  @Entity(name = "Bed")
  @SmartEntity("bed")
  static class Bed {
    @Id Long id;
    String clinic;
  }

  @BeforeEach
  void secure() {
    assumeTrue(database == Database.POSTGRESQL, "the others have no row-level security");
    outside(
        "insert into Chart (id, clinic, pulse) values (1, 'north', 60), (2, 'south', 60)",
        "create role " + role,
        "grant all on all tables in schema public to " + role,
        "alter table Chart enable row level security",
        "create policy own on Chart to %s using (clinic = current_setting('app.clinic', true))"
            .formatted(role),
        "alter table Bed enable row level security",
        "create policy own on Bed to %s using (clinic = current_setting('app.clinic', true))"
            .formatted(role));
    maintenance().verify();
    Map<String, Object> settings = new HashMap<>(settings());
    settings.put("hibernate.hbm2ddl.auto", "none");
    app = new Unit(scratch.with("options=-c%20role=" + role), entities(), settings);
  }

  @AfterEach
  void open() {
    if (database == Database.POSTGRESQL) {
      app.close();
      outside(
          "alter table Chart disable row level security",
          "alter table Bed disable row level security",
          "alter table smartid_history disable row level security",
          "drop owned by " + role,
          "drop role " + role);
    }
  }

  @Test
  void aReaderTakesWhatItSeesAndLeavesTheRest() {
    outside("update Chart set pulse = 70");

    assertThat(read("north", NORTH)).containsExactly(CREATED, EDITED);
    assertThat(read("north", SOUTH)).isEmpty();
    assertThat(unit.sql("select distinct row_key from smartid_capture")).isEqualTo(List.of("2"));
    assertThat(read("south", SOUTH)).containsExactly(CREATED, EDITED);
    assertThat(versions(SOUTH).get(1).actor()).isEqualTo(user());
  }

  @Test
  void aReaderHoldsUpNoWriterOfWhatIsHiddenFromIt() {
    outside("update Chart set pulse = 70 where id = 2");

    in(
        "north",
        reader -> {
          assertThat(actionsIn(reader, NORTH)).containsExactly(CREATED);
          return in(
              "south",
              writer -> {
                sql(writer, "set local lock_timeout = '5s'");
                return writer.find(Chart.class, 2L).notes.add("calm");
              });
        });

    assertThat(actions(SOUTH)).containsExactly(CREATED, EDITED, EDITED);
  }

  @Test
  void aTransactionStaysOneChangeWhoeverTakesItsParts() {
    outsideTransaction("update Chart set pulse = 70 where id = 1", "update Chart set pulse = 80");

    read("north", NORTH);
    read("south", SOUTH);

    EntityVersion first = versions(NORTH).get(1);
    assertThat(search(VersionQuery.all().inChange(first.change())))
        .extracting(EntityVersion::id, EntityVersion::at, EntityVersion::actor)
        .containsExactly(tuple(NORTH, first.at(), "Zoë"), tuple(SOUTH, first.at(), "Zoë"));
    undo(first.change());
    assertThat(query("select pulse from Chart")).isEqualTo(List.of(60, 60));
  }

  @Test
  void aLargeTransactionIsTakenInPartsByRacingReaders() {
    outside(
        "insert into Chart (id, clinic, pulse) select n, 'clinic' || n % 4, 60 from generate_series(100, 1299) n");

    assertThat(
            race(
                4,
                (race, thread) ->
                    assertThat(read("clinic" + thread, SmartId.of("chart", 100 + thread)))
                        .containsExactly(CREATED)))
        .isEmpty();

    assertThat(unit.count("smartid_capture")).isZero();
    assertThat(
            unit.sql(
                "select count(*) from smartid_history where entity_id not in ('chart@1', 'chart@2') group by changed_at, change_number, block_number"))
        .hasSize(12)
        .containsOnly(100L);
  }

  @Test
  void theFeedHasEachTransactionWholeOnceAndInOrder() {
    ChangeFeed feed = ChangeFeed.of(unit.factory(), "copy");
    outside("update Chart set pulse = 65 where id = 2", "update Chart set pulse = 70");
    in("north", em -> em.find(Chart.class, 1L).pulse = 80);
    SmartMaintenance.of(app.factory()).prune(); // which would give them their positions

    assertThat(poll(feed)).containsExactly("chart@2 2", "chart@1 2, chart@2 3", "chart@1 3");
    assertThat(poll(feed)).isEmpty();
  }

  @Test
  void aConsumerThatCannotCompleteAChangeIsRefusedUntilOthersHave() {
    ChangeFeed feed = ChangeFeed.of(app.factory(), "copy");
    outside("update Chart set pulse = 70");
    read("north", NORTH);

    assertThat(causeOf(SmartIdException.class, () -> poll(feed)))
        .hasMessageContainingAll("'chart'", "row-level security", "BYPASSRLS");
    read("south", SOUTH);
    assertThat(poll(feed)).containsExactly("chart@1 2, chart@2 2");
  }

  @Test
  void anEntityWithOneTableNeedsNobodyToSeeIt() {
    ChangeFeed feed = ChangeFeed.of(app.factory(), "copy");
    outside("insert into Bed (id, clinic) values (1, 'north'), (2, 'south')");
    assertThat(readOnly("north", SmartId.parse("bed@1"))).containsExactly(CREATED);
    assertThat(readOnly("north", SmartId.parse("bed@2"))).isEmpty();
    outside("update Bed set clinic = 'east'");

    assertThat(poll(feed)).containsExactly("bed@1 1, bed@2 1", "bed@1 2, bed@2 2");
  }

  @Test
  void aConsumerIsRefusedWhereAPolicyWouldHideItsVersionsOrBaselines() {
    assertThat(
            causeOf(
                SmartIdException.class,
                () -> ChangeFeed.builder(app.factory(), "index").fromBeginning().build()))
        .hasMessageContainingAll("Bed, Chart", "fromBeginning", "BYPASSRLS");

    ChangeFeed feed = ChangeFeed.of(app.factory(), "copy");
    edit(Chart.class, NORTH, chart -> chart.pulse = 70);
    outside("alter table smartid_history enable row level security");
    assertThat(causeOf(SmartIdException.class, () -> poll(feed)))
        .hasMessageContainingAll("smartid_history", "BYPASSRLS");
    assertThat(poll(ChangeFeed.of(unit.factory(), "copy"))).containsExactly("chart@1 2");
  }

  @Test
  void aWriterComesAfterOutsideChangesAndKeepsItsNativeSql() {
    outside("update Chart set pulse = 70");
    in(
        "north",
        em -> {
          smart(em).actor("ann");
          sql(em, "update Chart set pulse = 80");
          return em.find(Chart.class, 1L).notes.add("calm");
        });

    assertThat(versions(NORTH))
        .extracting(EntityVersion::actor)
        .containsExactly(user(), user(), "ann");
    assertThat(documents(NORTH).get(2)).contains("80", "calm");
    assertThat(actions(SOUTH)).containsExactly(CREATED, EDITED);
  }

  @Test
  void aReadOnlyTransactionIsRefusedWhereItsAnswerWouldBeStale() {
    outside("update Chart set pulse = 70 where id = 1");

    assertThat(causeOf(SmartIdException.class, () -> readOnly("north", NORTH)))
        .hasMessageContaining("chart@1")
        .hasMessageContaining("row-level security");
    assertThat(readOnly("south", SOUTH)).containsExactly(CREATED);
    read("north", NORTH);
    assertThat(readOnly("north", NORTH)).containsExactly(CREATED, EDITED);
  }

  @Test
  void aDeleteWaitsForASessionThatSeesTheVersions() {
    outside(
        "alter table smartid_history enable row level security",
        "create policy own on smartid_history to %s using (state like concat('%%\"', current_setting('app.clinic', true), '\"%%'))"
            .formatted(role),
        "delete from Chart");

    read("north", NORTH);

    assertThat(unit.sql("select distinct row_key from smartid_capture")).isEqualTo(List.of("2"));
    assertThat(actions(NORTH)).containsExactly(CREATED, DELETED);
    assertThat(actions(SOUTH)).containsExactly(CREATED, DELETED);
  }

  @Test
  void aWriterNeedsNoRightToTheQueue() {
    outside(
        "revoke all on smartid_capture from " + role,
        "set role " + role,
        "set app.clinic = 'north'",
        "insert into chart_notes (chart_id, note) values (1, 'calm')",
        "reset role");

    assertThat(documents(NORTH).get(1)).contains("calm");
  }

  private List<EntityVersion.Action> read(String clinic, SmartId id) {
    return in(clinic, em -> actionsIn(em, id));
  }

  private List<EntityVersion.Action> readOnly(String clinic, SmartId id) {
    return app.call(
        em -> {
          em.unwrap(Session.class).doWork(connection -> connection.setReadOnly(true));
          sql(em, "set local app.clinic = '" + clinic + "'");
          return actionsIn(em, id);
        });
  }

  private <T> T in(String clinic, Function<EntityManager, T> work) {
    return app.call(
        em -> {
          sql(em, "set local app.clinic = '" + clinic + "'");
          return work.apply(em);
        });
  }

  private static List<EntityVersion.Action> actionsIn(EntityManager em, SmartId id) {
    return smart(em).history().versions(id).stream().map(EntityVersion::action).toList();
  }
}
