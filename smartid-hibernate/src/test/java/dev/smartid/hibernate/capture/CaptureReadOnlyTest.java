package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.FieldChange;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.sql.Connection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Read-only transactions, at each database's usual level, that find outside changes queued. */
class CaptureReadOnlyTest extends OutsideWriterTest {
  private static final SmartId LAMP = SmartId.parse("lamp@1");
  private static final SmartId SPARE = SmartId.parse("lamp@2");

  @Entity(name = "Maker")
  static class Maker {
    @Id Long id = 1L;
  }

  @Entity(name = "Lamp")
  @SmartEntity("lamp")
  @FilterDef(name = "dim", defaultCondition = "watts < 50")
  @FilterDef(name = "limited", defaultCondition = "(@max_watts is null or watts <= @max_watts)")
  @Filter(name = "dim")
  @Filter(name = "limited")
  static class Lamp {
    @Id Long id;
    int watts;
    @ManyToOne Maker maker;

    @ManyToOne(fetch = FetchType.LAZY)
    Lamp spare;

    int watts() {
      return watts;
    }
  }

  @BeforeEach
  void queue() {
    outside(
        "insert into Lamp (id, watts) values (2, 60)",
        "insert into Lamp (id, watts, spare_id) values (1, 10, 2)",
        "update Lamp set watts = 20 where id = 1");
  }

  @Test
  void aReadOfTheHistoryLeavesTheSnapshotOfOtherQueriesAlone() {
    assumeInnoDb();
    readOnly(
        em -> {
          assertThat(wattsIn(em)).containsExactly(20, 60);
          outside("update Lamp set watts = 70 where id = 2");

          assertThat(smart(em).history().versions(LAMP)).hasSize(2);

          assertThat(wattsIn(em)).containsExactly(20, 60);
          assertThat(em.find(Lamp.class, 2L).watts()).isEqualTo(60);
        });
  }

  @Test
  void theHistoryStaysAsItWasFirstRead() {
    assumeInnoDb();
    readOnly(
        em -> {
          assertThat(smart(em).history().versions(LAMP)).hasSize(2);
          edit(Lamp.class, LAMP, lamp -> lamp.watts = 30);

          assertThat(smart(em).history().versions(LAMP)).hasSize(2);
          assertThat(unit.connectionsInUse()).isEqualTo(2);
        });
  }

  @Test
  void everyKindOfReadHasTheQueuedChanges() {
    readOnly(
        em -> {
          assertThat(wattsIn(em)).containsExactly(20, 60);
          History history = smart(em).history();
          VersionQuery all = VersionQuery.all();

          List<EntityVersion> versions = history.versions(LAMP);
          EntityVersion edit = versions.get(1);
          assertThat(history.find(all, Paging.oldest(9))).hasSize(3);
          assertThat(history.stream(all)).hasSize(3);
          assertThat(history.transactions(all, Paging.oldest(9))).hasSize(3);
          assertThat(history.details(Lamp.class, LAMP, Paging.oldest(9)))
              .extracting(details -> details.entity().watts)
              .containsExactly(10, 20);
          assertThat(history.details(Lamp.class, all.changed("watts"), Paging.newest(1)))
              .extracting(details -> details.entity().watts)
              .containsExactly(20);
          assertThat(history.changes(LAMP, "watts"))
              .extracting(FieldChange::after)
              .containsExactly(10, 20);
          assertThat(history.blame(LAMP)).containsEntry("watts", edit);
          assertThat(history.diff(LAMP, 1, 2)).hasSize(1);
          assertThat(history.at(Lamp.class, LAMP, 1).orElseThrow().spare.watts()).isEqualTo(60);
          assertThat(history.asOf(Lamp.class, LAMP, edit.at()).orElseThrow().watts).isEqualTo(20);
          assertThat(history.previewUndo(all.inChange(edit.change())).changed())
              .containsExactly(LAMP);
        });
  }

  @Test
  void theTrashListsManagedEntitiesThatSqlHasTrashed() {
    outside("update Lamp set smartid_trashed = 7 where id = 1");
    readOnly(
        em -> {
          assertThat(wattsIn(em)).containsExactly(60);

          List<TrashEntry<Lamp>> trash = smart(em).trash().list(Lamp.class);

          assertThat(trash).extracting(TrashEntry::id).containsExactly(LAMP);
          assertThat(em.contains(trash.get(0).entity())).isTrue();
        });
  }

  @Test
  void theSessionsFiltersStillHideEntities() {
    readOnly(
        em -> {
          em.unwrap(Session.class).enableFilter("dim");

          assertThat(smart(em).history().stream(VersionQuery.all()).map(EntityVersion::id))
              .containsExactly(LAMP, LAMP);
        });
  }

  @Test
  void aFilterThatReadsAVariableOfTheConnectionStillHidesEntities() {
    assumeInnoDb();
    readOnly(
        em -> {
          sql(em, "set @max_watts = 50");
          em.unwrap(Session.class).enableFilter("limited");

          assertThat(smart(em).history().stream(VersionQuery.all()).map(EntityVersion::id))
              .containsExactly(LAMP, LAMP);
          sql(em, "set @max_watts = null");
        });
  }

  @Test
  void whatSqlHasWrittenSinceTheSnapshotHasItsVersionsToo() {
    readOnly(
        em -> {
          assertThat(wattsIn(em)).containsExactly(20, 60);
          outside("update Lamp set watts = 70 where id = 2");

          assertThat(smart(em).history().versions(SPARE)).hasSize(2);
        });
  }

  @Test
  void aPageOfTheTrashLeavesOutDeletesThatAreNewerThanTheSnapshot() {
    assumeInnoDb();
    outside("update Lamp set smartid_trashed = 7 where id = 1");
    readOnly(
        em -> {
          assertThat(wattsIn(em)).containsExactly(60);
          outside("update Lamp set smartid_trashed = 8 where id = 2");

          assertThat(smart(em).trash().list(Lamp.class, Paging.newest(1)))
              .extracting(TrashEntry::id)
              .containsExactly(LAMP);
        });
  }

  @Test
  void aVersionThatRefersToAPlainEntityNewerThanTheSnapshotIsRefused() {
    assumeInnoDb();
    readOnly(
        em -> {
          assertThat(wattsIn(em)).containsExactly(20, 60);
          outside("insert into Maker (id) values (1)", "update Lamp set maker_id = 1");

          assertThat(
                  causeOf(
                      SmartIdException.class, () -> smart(em).history().at(Lamp.class, LAMP, 3)))
              .hasMessageContaining("Maker that is newer than");
        });
  }

  @Test
  void lazyAssociationsAndStreamsOutliveTheTransaction() {
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      makeReadOnly(em);
      Lamp first = smart(em).history().at(Lamp.class, LAMP, 1).orElseThrow();
      Stream<EntityVersion> all = smart(em).history().stream(VersionQuery.all());
      em.getTransaction().commit();

      assertThat(unit.connectionsInUse()).isZero();
      assertThat(first.spare.watts()).isEqualTo(60);
      assertThat(all.map(EntityVersion::id)).containsExactly(SPARE, LAMP, LAMP);
    }
  }

  @Test
  void aRollbackGivesEveryConnectionBack() {
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      makeReadOnly(em);
      assertThat(smart(em).history().versions(LAMP)).hasSize(2);
      em.getTransaction().rollback();

      assertThat(unit.connectionsInUse()).isZero();
    }
  }

  @Test
  void underReadCommittedEachReadIsNew() {
    readOnly(
        em -> {
          isolate(em, Connection.TRANSACTION_READ_COMMITTED);
          assertThat(smart(em).history().versions(LAMP)).hasSize(2);
          outside("update Lamp set watts = 30 where id = 1");

          assertThat(smart(em).history().versions(LAMP)).hasSize(3);
          assertThat(unit.connectionsInUse()).isOne();
        });
  }

  @Test
  void aSerializableOneIsRefusedAndDoesNotWaitForItself() {
    assumeTrue(database != Database.H2, "H2 has no read-only connections");
    SmartIdException refusal =
        causeOf(
            SmartIdException.class,
            () ->
                readOnly(
                    em -> {
                      isolate(em, Connection.TRANSACTION_SERIALIZABLE);
                      smart(em).history().versions(LAMP);
                    }));

    assertThat(refusal).hasMessageContaining("without read-only");
  }

  private void assumeInnoDb() {
    assumeTrue(
        database == Database.MARIADB || database == Database.MYSQL,
        "the others keep no snapshot at their usual level");
  }

  private void readOnly(Consumer<EntityManager> work) {
    tx(
        em -> {
          makeReadOnly(em);
          work.accept(em);
        });
  }

  private static void makeReadOnly(EntityManager em) {
    em.unwrap(Session.class).doWork(connection -> connection.setReadOnly(true));
  }

  private static void isolate(EntityManager em, int level) {
    em.unwrap(Session.class).doWork(connection -> connection.setTransactionIsolation(level));
  }

  private static List<Integer> wattsIn(EntityManager em) {
    return em.createQuery("select watts from Lamp order by id", Integer.class).getResultList();
  }
}
