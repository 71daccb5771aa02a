package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.StatelessSession;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.PartitionKey;
import org.hibernate.exception.ConstraintViolationException;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The short ways to a version keep every promise, for one row and for a batch. */
class WritePathTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Part")
  static class Part {
    @Id SmartId id;
    String name;

    @Column(precision = 8, scale = 2)
    BigDecimal price;
  }

  @SmartEntity
  @DynamicUpdate
  @Entity(name = "Bin")
  static class Bin {
    @Id Long id;
    String front;
    String back;
  }

  @SmartEntity
  @Entity(name = "Crate")
  static class Crate {
    @Id Long id;
    String name;
    @Version int lockNumber;
  }

  @SmartEntity
  @Entity(name = "Rack")
  static class Rack {
    @Id @GeneratedSmartId SmartId id;
    String name;
    @ElementCollection Set<String> labels = new HashSet<>();
  }

  @SmartEntity
  @Entity(name = "Slip")
  static class Slip {
    @Id @GeneratedSmartId SmartId id;
    String name;
  }

  @SmartEntity
  @Entity(name = "Pallet")
  static class Pallet {
    @Id Long id;
    @PartitionKey int depot;
  }

  /** Its key, as a {@code SmartId}, stays taken in the trash. */
  @SmartEntity
  @Entity(name = "Tray")
  static class Tray {
    @Id SmartId id;
    String front;
  }

  /** Changes a name on its way into the row, as the triggers of the servers do. */
  public static class Shouting implements org.h2.api.Trigger {
    private int name;

    @Override
    public void init(
        Connection connection,
        String schema,
        String trigger,
        String table,
        boolean before,
        int type)
        throws java.sql.SQLException {
      try (var columns = connection.getMetaData().getColumns(null, schema, table, "NAME")) {
        columns.next();
        name = columns.getInt("ORDINAL_POSITION") - 1;
      }
    }

    @Override
    public void fire(Connection connection, Object[] old, Object[] row) {
      row[name] = row[name] + "!";
    }
  }

  /** The first write of a type reads the catalog. */
  @BeforeEach
  void writeOnce() {
    save(part(-1));
    remove(id(-1));
    restore(id(-1));
  }

  @Test
  void oneEntityTakesFewRoundTrips() {
    boolean together = database == Database.POSTGRESQL || database == Database.MARIADB;
    // MySQL looks for earlier versions of the id by a select of its own.
    assertThat(trips(em -> em.persist(part(0))))
        .hasSize(together ? 1 : database == Database.H2 ? 2 : 3);
    assertThat(trips(em -> em.find(Part.class, id(0)).name = "new")).hasSize(together ? 2 : 3);
    assertThat(trips(em -> em.remove(em.find(Part.class, id(0))))).hasSize(together ? 2 : 4);
    assertThat(versions(id(0))).hasSize(3);
  }

  @Test
  void aNewRandomIdIsNotLookedFor() {
    save(new Slip());
    assertThat(trips(em -> em.persist(new Slip())))
        .hasSize(
            switch (database) {
              case POSTGRESQL, MARIADB -> 1;
              case H2, MYSQL -> 2;
            });
    assertThat(countVersions()).isEqualTo(2);
  }

  @Test
  void aBatchIsReadBackTogetherAndTakesOneInsertForItsVersions() {
    insert(2); // after which the library knows the table
    edit(Part.class, id(0), part -> part.name = "known");
    tx(em -> parts(em).forEach(em::remove));
    String read =
        switch (database) {
          case H2, MYSQL -> "select select";
          case POSTGRESQL -> "select";
          case MARIADB -> "begin";
        };
    String readBack = database.isInnoDb() ? "select" : read;
    String keyCheck = database == Database.POSTGRESQL ? "select " : "";

    assertThat(
            String.join(" ", verbs(em -> IntStream.range(2, 42).forEach(i -> em.persist(part(i))))))
        .isEqualTo(keyCheck + "insert " + read + " insert");
    assertThat(String.join(" ", verbs(em -> parts(em).forEach(part -> part.name = "new"))))
        .isEqualTo("select " + read + " update " + readBack + " insert");
    assertThat(String.join(" ", verbs(em -> parts(em).forEach(em::remove))))
        .isEqualTo(
            "select "
                + read
                + " update "
                + readBack
                + " insert "
                + (database == Database.H2 ? "merge" : "insert"));
    assertThat(countVersions()).isEqualTo(5 + 3 * 40);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aChangeThatTheColumnRoundsAwayMakesNoVersion(int rows) {
    insert(rows);
    tx(em -> parts(em).forEach(part -> part.price = new BigDecimal("1.001")));
    assertThat(versions(id(0))).hasSize(1);
    tx(em -> parts(em).forEach(part -> part.price = new BigDecimal("1.006")));
    assertThat(versions(id(0)).get(1).json()).contains("1.01}");
  }

  @Test
  void aTriggerThatIsAddedWhileRunningShows() {
    insert(20);
    shouting(
        "update",
        () -> {
          edit(Part.class, id(0), part -> part.name = "one");
          tx(em -> parts(em).forEach(part -> part.name = "all"));
        });
    assertThat(versions(id(0)).get(1).json()).contains("\"one!\"");
    assertThat(versions(id(0)).get(2).json()).contains("\"all!\"");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aTriggerOnInsertShows(int rows) {
    shouting("insert", () -> insert(rows));
    assertThat(versions(id(0)))
        .singleElement()
        .extracting(EntityVersion::json)
        .asString()
        .contains("\"old!\"");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aTriggerShowsAfterABulkUpdateOrARewrittenVersion(int rows) {
    insert(rows);
    shouting(
        "update",
        () -> {
          tx(em -> em.createQuery("update Part set price = 2").executeUpdate());
          assertThat(SmartMaintenance.of(unit.factory()).verify().differing()).as("bulk").isEmpty();
          tx(
              em -> {
                parts(em).forEach(part -> part.name = "first");
                assertThat(smart(em).history().versions(id(0))).hasSize(3);
                parts(em).forEach(part -> part.name = "second");
              });
        });
    assertThat(versions(id(0))).hasSize(3);
    assertThat(SmartMaintenance.of(unit.factory()).verify().differing()).as("rewritten").isEmpty();
  }

  @Test
  void aRewrittenVersionHoldsAnothersChangeToACollection() {
    Rack created = new Rack();
    SmartId id = save(created);
    tx(
        em -> {
          Rack rack = em.find(Rack.class, id);
          edit(Rack.class, id, theirs -> theirs.labels.add("theirs"));
          rack.name = "first";
          smart(em).history().versions(id);
          rack.name = "second";
        });
    assertThat(versions(id).get(2).json())
        .isEqualTo("{\"labels\":[\"theirs\"],\"name\":\"second\"}");
  }

  @Test
  void aWaitForTheRowDoesNotDateTheVersion() {
    insert(1);
    Instant start = clock.instant();
    StatementInspector waiting =
        sql -> {
          if (sql.contains("update Part")) {
            clock.advance(Duration.ofMinutes(1));
          }
          return sql;
        };
    try (Session session =
        unit.factory()
            .unwrap(SessionFactory.class)
            .withOptions()
            .statementInspector(waiting)
            .openSession()) {
      session.beginTransaction();
      session.find(Part.class, id(0)).name = "new";
      session.getTransaction().commit();
    }
    assertThat(versions(id(0)).get(1).at()).isAfter(start.plusSeconds(59));
  }

  @Test
  void aLockNumberThatIsForcedUpAtTheCommitShows() {
    SmartId id = save(crate(0));
    tx(em -> em.find(Crate.class, 0L, LockModeType.OPTIMISTIC_FORCE_INCREMENT).name = "new");
    assertThat(versions(id)).hasSize(2);
    assertThat(versions(id).get(1).json())
        .isEqualTo(
            "{\"lockNumber\":%s,\"name\":\"new\"}"
                .formatted(unit.sql("select lockNumber from Crate").get(0)));
  }

  /** Runs work under a trigger that adds to the name of each part that is inserted, or updated. */
  private void shouting(String event, Runnable work) {
    switch (database) {
      case H2 ->
          unit.sql(
              "create trigger shout before "
                  + event
                  + " on Part for each row call '"
                  + Shouting.class.getName()
                  + "'");
      case MARIADB, MYSQL ->
          unit.sql(
              "create trigger shout before "
                  + event
                  + " on Part for each row set new.name = concat(new.name, '!')");
      case POSTGRESQL -> {
        unit.sql(
            "create or replace function shout() returns trigger language plpgsql as $$ begin update Part set name = name || '!' where id = new.id; return null; end $$");
        unit.sql(
            "create trigger shout after "
                + event
                + " on Part for each row when (pg_trigger_depth() = 0) execute function shout()");
      }
    }
    try {
      work.run();
    } finally {
      unit.sql("drop trigger shout" + (database == Database.POSTGRESQL ? " on Part" : ""));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  @OverwritesNewerRows
  void aVersionHoldsAnothersChangeToOtherColumns(int rows) {
    tx(em -> IntStream.range(0, rows).forEach(i -> em.persist(bin(i))));
    tx(
        em -> {
          List<Bin> bins = em.createQuery("from Bin", Bin.class).getResultList();
          tx(other -> other.find(Bin.class, 0L).back = "theirs");
          bins.forEach(bin -> bin.front = "ours");
        });
    assertThat(versions(SmartId.of("bin", 0)).get(2).json())
        .isEqualTo("{\"back\":\"theirs\",\"front\":\"ours\"}");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void severalFlushesMakeOneVersion(int rows) {
    insert(rows);
    tx(
        em -> {
          for (String name : List.of("a", "b", "c")) {
            parts(em).forEach(part -> part.name = name);
          }
        });
    assertThat(versions(id(0))).extracting(EntityVersion::number).containsExactly(1L, 2L);
  }

  @Test
  void anEarlyFlushDoesNotDateTheVersion() {
    insert(1);
    Instant flushed =
        get(
            em -> {
              em.find(Part.class, id(0)).name = "new";
              em.flush();
              Instant now = clock.instant();
              clock.advance(Duration.ofMinutes(1));
              return now;
            });
    assertThat(versions(id(0)).get(1).at()).isAfter(flushed.plusSeconds(59));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aRollbackToASavepointMakesNoVersion(int rows) {
    insert(rows);
    tx(em -> parts(em).forEach(part -> part.name = "kept"));
    tx(
        em -> {
          Session session = em.unwrap(Session.class);
          Savepoint before = session.doReturningWork(Connection::setSavepoint);
          for (String name : List.of("undone", "undone again")) {
            parts(em).forEach(part -> part.name = name);
            em.flush();
          }
          session.doWork(connection -> connection.rollback(before));
          em.clear();
        });
    tx(
        em -> {
          Session session = em.unwrap(Session.class);
          Savepoint before = session.doReturningWork(Connection::setSavepoint);
          parts(em).forEach(part -> part.name = "undone");
          em.flush();
          session.doWork(connection -> connection.rollback(before));
          em.clear();
        });
    assertThat(versions(id(0))).hasSize(2);
    tx(em -> parts(em).forEach(part -> part.name = "later"));
    assertThat(versions(id(0))).extracting(EntityVersion::number).containsExactly(1L, 2L, 3L);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void numbersGoOnAfterVersionsThatAreLeftOver(int rows) {
    insert(rows);
    tx(em -> parts(em).forEach(part -> part.name = "second"));
    unit.sql("delete from Part where id <> 'part@-1'");
    unit.sql("delete from smartid_history where version_number = 1 and entity_id <> 'part@-1'");
    insert(rows);
    assertThat(versions(id(0))).extracting(EntityVersion::number).containsExactly(2L, 3L);
    unit.wipe(database); // the closing check expects every history to start at 1
  }

  /** The ids of the batch begin or end with the one that is left over, or lie around it. */
  @ParameterizedTest
  @ValueSource(ints = {10, 20, 29})
  void oneLeftOverAmongNewIdsIsFound(int left) {
    save(part(left));
    edit(Part.class, id(left), part -> part.name = "second");
    unit.sql("delete from Part where id <> 'part@-1'");
    unit.sql("delete from smartid_history where version_number = 1 and entity_id <> 'part@-1'");
    tx(em -> IntStream.range(10, 30).forEach(i -> em.persist(part(i))));
    assertThat(versions(id(left))).extracting(EntityVersion::number).containsExactly(2L, 3L);
    assertThat(versions(id(11))).extracting(EntityVersion::number).containsExactly(1L);
    unit.wipe(database);
  }

  @Test
  void theHiddenColumnHasNoSayInTheNumbers() {
    insert(1);
    for (String name : List.of("second", "third", "fourth")) {
      edit(Part.class, id(0), part -> part.name = name);
    }
    for (String name : List.of("fifth", "second")) {
      unit.sql("update Part set smartid_version = 2 where id = 'part@0'");
      edit(Part.class, id(0), part -> part.name = name);
    }
    assertThat(versions(id(0)))
        .extracting(EntityVersion::number)
        .containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aLiveIdFailsAsWithoutTheLibrary(int rows) {
    insert(1);
    causeOf(ConstraintViolationException.class, () -> insert(rows));
    assertThat(countVersions()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aTrashedIdIsStillRefused(int rows) {
    insert(1);
    remove(id(0));
    assertThat(causeOf(TrashedException.class, () -> insert(rows)).id()).isEqualTo(id(0));
    assertThat(versions(id(0))).hasSize(2);
  }

  /** Hibernate may add the partition key to the primary key, which then lets an id in twice. */
  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aTrashedIdInAnotherPartitionIsTakenOverAndNotDoubled(int rows) {
    SmartId id = save(pallet(0, 1));
    remove(id);
    tx(em -> IntStream.range(0, rows).forEach(i -> em.persist(pallet(i, 2))));
    assertThat(unit.sql("select depot from Pallet where id = 0")).containsExactly(2);
    assertThat(versions(id)).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aTrashedIdIsRefusedWithoutAUniqueKey(int rows) {
    Tray old = tray(0);
    old.front = "old";
    remove(save(old));
    if (database.isInnoDb()) { // where the library's statements name the primary key
      unit.sql(
          "alter table Tray modify front varchar(255) not null default '', drop primary key, add primary key (id, front)");
    } else {
      unit.sql(
          database == Database.H2
              ? "alter table Tray drop primary key"
              : "alter table Tray drop constraint tray_pkey");
    }
    try {
      TrashedException refusal =
          causeOf(
              TrashedException.class,
              () ->
                  tx(
                      em ->
                          IntStream.range(0, rows)
                              .mapToObj(WritePathTest::tray)
                              .forEach(
                                  tray -> {
                                    tray.front = "new";
                                    em.persist(tray);
                                  })));
      assertThat(refusal.id()).isEqualTo(SmartId.of("tray", 0));
      assertThat(unit.count("Tray")).isEqualTo(1);
    } finally {
      unit.sql(
          database.isInnoDb()
              ? "alter table Tray drop primary key, add primary key (id), modify front varchar(255)"
              : "alter table Tray add primary key (id)");
    }
  }

  /** The journal is full after 10,000 rows, when Hibernate still holds the last 16 back. */
  @Test
  void aBatchThatFailsWhenVersionsAreDueIsNotLost() {
    tx(em -> IntStream.range(0, 20).forEach(i -> em.persist(new Slip())));
    unit.sql("alter table Slip add constraint named check (name <> '9990')");
    try (StatelessSession session =
        unit.factory().unwrap(SessionFactory.class).openStatelessSession()) {
      session.setJdbcBatchSize(64);
      session.beginTransaction();
      try {
        // Hibernate 6.6 does not take MySQL's error for a constraint violation.
        SQLException failure =
            causeOf(
                SQLException.class,
                () -> {
                  for (int i = 0; i < 10_010; i++) {
                    Slip slip = new Slip();
                    slip.name = String.valueOf(i);
                    session.insert(slip);
                  }
                  session.getTransaction().commit();
                });
        assertThat(failure.getMessage()).containsIgnoringCase("named");
      } finally {
        session.getTransaction().rollback();
      }
    } finally {
      unit.sql("alter table Slip drop constraint named");
    }
    assertThat(unit.count("Slip")).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  @OverwritesNewerRows
  void aStaleLockNumberFailsAnUpdateOrRemove(int rows) {
    tx(em -> IntStream.range(0, rows).forEach(i -> em.persist(crate(i))));
    for (boolean removing : List.of(false, true)) {
      OptimisticLockException stale =
          failure(
              OptimisticLockException.class,
              em -> {
                List<Crate> crates = em.createQuery("from Crate", Crate.class).getResultList();
                tx(other -> other.find(Crate.class, rows - 1L).name = "theirs " + removing);
                crates.forEach(removing ? em::remove : crate -> crate.name = "ours");
              });
      assertThat(stale.getMessage()).contains(removing ? "crate@" + (rows - 1) : "Crate");
    }
    assertThat(countVersions()).isEqualTo(rows + 2);
  }

  @Test
  void batchesOfNeighbouringIdsNeverDeadlock() {
    assertThat(
            race(
                8,
                (race, thread) -> {
                  for (int round = 0; round < 6; round++) {
                    int first = 100_000 + (round * 8 + thread) * 10;
                    List<Integer> numbers = IntStream.range(first, first + 10).boxed().toList();
                    race.meet();
                    tx(em -> numbers.forEach(i -> em.persist(part(i))));
                    tx(em -> numbers.forEach(i -> em.find(Part.class, id(i)).name = "new"));
                    tx(em -> numbers.forEach(i -> em.remove(em.find(Part.class, id(i)))));
                  }
                }))
        .isEmpty();
    assertThat(countVersions()).isEqualTo(8 * 6 * 10 * 3);
  }

  /** Without those of the part that every test begins with. */
  private long countVersions() {
    return unit.count("smartid_history where entity_id <> 'part@-1'");
  }

  private List<String> trips(Consumer<EntityManager> work) {
    return unit.log().during(() -> tx(work));
  }

  private List<String> verbs(Consumer<EntityManager> work) {
    return trips(work).stream().map(sql -> sql.substring(0, sql.indexOf(' '))).toList();
  }

  private void insert(int rows) {
    tx(em -> IntStream.range(0, rows).forEach(i -> em.persist(part(i))));
  }

  private static List<Part> parts(EntityManager em) {
    return em.createQuery("from Part where id <> :first", Part.class)
        .setParameter("first", id(-1))
        .getResultList();
  }

  private static SmartId id(int number) {
    return SmartId.of("part", number);
  }

  private static Part part(int number) {
    Part part = new Part();
    part.id = id(number);
    part.name = "old";
    part.price = BigDecimal.ONE;
    return part;
  }

  private static Bin bin(long number) {
    Bin bin = new Bin();
    bin.id = number;
    return bin;
  }

  private static Tray tray(long number) {
    Tray tray = new Tray();
    tray.id = SmartId.of("tray", number);
    return tray;
  }

  private static Pallet pallet(long number, int depot) {
    Pallet pallet = new Pallet();
    pallet.id = number;
    pallet.depot = depot;
    return pallet;
  }

  private static Crate crate(long number) {
    Crate crate = new Crate();
    crate.id = number;
    return crate;
  }
}
