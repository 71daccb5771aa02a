package dev.smartid.hibernate.keep;

import static dev.smartid.hibernate.EntityVersion.Kind.CHANGED;
import static dev.smartid.hibernate.EntityVersion.Kind.CREATED;
import static dev.smartid.hibernate.EntityVersion.Status.DELETED;
import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Deletes that the database's foreign keys carry further, whether the mapping says so or not. */
class DatabaseCascadeTest extends DatabaseTest {
  @Entity(name = "Region")
  static class Region {
    @Id Long id;
  }

  @Entity(name = "Town")
  static class Town {
    @Id Long id;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.CASCADE)
    Region region;
  }

  @Entity(name = "Folder")
  @SmartEntity(keep = Keep.HISTORY)
  static class Folder {
    @Id Long id;
    String name;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.CASCADE)
    Town town;

    @OneToMany(mappedBy = "folder", cascade = CascadeType.ALL)
    @OnDelete(action = OnDeleteAction.CASCADE)
    List<Sheet> sheets = new ArrayList<>();

    @OneToMany
    @JoinColumn(name = "pinned_in")
    Set<Pin> pins = new HashSet<>();
  }

  @Entity(name = "Node")
  @SmartEntity(keep = Keep.HISTORY)
  static class Node {
    @Id Long id;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.CASCADE)
    Node parent;
  }

  @Entity(name = "Sheet")
  @SmartEntity(keep = Keep.HISTORY)
  static class Sheet {
    @Id Long id;
    @ManyToOne Folder folder;
  }

  @Entity(name = "Pin")
  @SmartEntity(keep = Keep.HISTORY)
  static class Pin {
    @Id Long id;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.SET_NULL)
    Town town;
  }

  /** Only a migration ties it to a region, through a table that no entity maps. */
  @Entity(name = "Parcel")
  @SmartEntity(keep = Keep.HISTORY)
  static class Parcel {
    @Id Long id;
    Long depot;
  }

  /** The ways in which an application deletes the first region. */
  enum Path {
    REMOVE,
    REMOVE_REFERENCE,
    BULK,
    STATELESS
  }

  @BeforeEach
  void fill() {
    unit.sql(
        "create table if not exists depot (id bigint primary key, region bigint, foreign key (region) references Region (id) on delete cascade)");
    if (unit.count(
            "information_schema.table_constraints where lower(constraint_name) = 'parcel_depot' and constraint_schema = "
                + (database.isInnoDb() ? "database()" : "current_schema"))
        == 0) {
      unit.sql(
          "alter table Parcel add constraint parcel_depot foreign key (depot) references depot (id) on delete cascade");
    }
    unit.sql("insert into Region (id) values (1), (2)");
    unit.sql("insert into Town (id, region_id) values (1, 1), (2, 2)");
    unit.sql("insert into depot (id, region) values (1, 1), (2, 2)");
    tx(
        em -> {
          Folder root = folder(em, 1, em.find(Town.class, 1L));
          folder(em, 2, root.town);
          Sheet sheet = new Sheet();
          sheet.id = 1L;
          sheet.folder = folder(em, 3, root.town);
          em.persist(sheet);
          Pin pin = new Pin();
          pin.id = 1L;
          pin.town = root.town;
          em.persist(pin);
          folder(em, 4, em.find(Town.class, 2L)).pins.add(pin);
          for (long id = 1; id <= 2; id++) {
            Parcel parcel = new Parcel();
            parcel.id = id;
            parcel.depot = id;
            em.persist(parcel);
          }
        });
  }

  private static Folder folder(EntityManager em, long id, Town town) {
    Folder folder = new Folder();
    folder.id = id;
    folder.name = "folder " + id;
    folder.town = town;

    em.persist(folder);
    return folder;
  }

  private void deleteRegion(Path path) {
    switch (path) {
      case REMOVE -> tx(em -> em.remove(em.find(Region.class, 1L)));
      case REMOVE_REFERENCE -> tx(em -> em.remove(em.getReference(Region.class, 1L)));
      case BULK ->
          tx(
              em ->
                  em.createQuery("delete from Region r where r.id in :ids")
                      .setParameter("ids", List.of(1L, 9L))
                      .executeUpdate());
      case STATELESS ->
          unit.factory()
              .unwrap(SessionFactory.class)
              .inStatelessTransaction(session -> session.delete(session.get(Region.class, 1L)));
    }
  }

  private List<String> deleted() {
    return get(em -> smart(em).history().find(VersionQuery.all(), Paging.oldest(100))).stream()
        .filter(version -> version.status() == DELETED)
        .map(version -> version.id().toString())
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void everyRowThatAPlainDeleteReachesGetsItsVersion(Path path) {
    deleteRegion(path);

    assertThat(deleted())
        .containsExactlyInAnyOrder("folder@1", "folder@2", "folder@3", "sheet@1", "parcel@1");
    assertThat(versions(SmartId.of("folder", 3)).get(1).json()).contains("folder 3");
    assertThat(versions(SmartId.of("pin", 1)))
        .extracting(EntityVersion::kind)
        .containsExactly(CREATED, CHANGED);
    assertThat(statuses(SmartId.of("folder", 4))).containsExactly(LIVE);
  }

  @Test
  void childrenThatHibernateLeavesToTheDatabaseGetTheirVersions() {
    remove(SmartId.of("folder", 3));

    assertThat(deleted()).containsExactlyInAnyOrder("folder@3", "sheet@1");
  }

  @Test
  @OverwritesNewerRows
  void aPlainBulkDeleteSparesARowThatStopsMatchingWhileItWaits() {
    CompletableFuture<Integer> deleted =
        get(
            em -> {
              em.createNativeQuery("update Town set region_id = 2 where id = 1").executeUpdate();
              CompletableFuture<Integer> waiting =
                  CompletableFuture.supplyAsync(
                      () ->
                          get(
                              other ->
                                  other
                                      .createQuery(
                                          "delete from Town t join t.region r where r.id = 1")
                                      .executeUpdate()));
              // Gives it time to reach the lock. If it comes later, it finds no row at all.
              waiting.copy().completeOnTimeout(0, 500, TimeUnit.MILLISECONDS).join();
              return waiting;
            });

    assertThat(deleted.join()).isZero();
    assertThat(unit.count("Town")).isEqualTo(2);
    assertThat(deleted()).isEmpty();
  }

  @Test
  void aCascadeIsFollowedDownATree() {
    unit.sql("insert into Node (id, parent_id) values (1, null), (2, 1), (3, 2), (4, null)");
    tx(em -> em.createQuery("delete from Node where id = 1").executeUpdate());

    assertThat(deleted()).containsExactlyInAnyOrder("node@1", "node@2", "node@3");
  }

  @Test
  void aRowThatTheTransactionHasEditedKeepsThatState() {
    tx(
        em -> {
          em.find(Folder.class, 3L).name = "edited";
          em.flush();
          em.clear();
          em.remove(em.find(Town.class, 1L));
        });

    assertThat(statuses(SmartId.of("folder", 3))).containsExactly(LIVE, DELETED);
    assertThat(versions(SmartId.of("folder", 3)).get(1).json()).contains("edited");
  }

  @Test
  void anOwnerThatLosesAMemberToADeleteGetsAVersion() {
    remove(SmartId.of("pin", 1));

    assertThat(versions(SmartId.of("folder", 4)))
        .extracting(EntityVersion::kind)
        .containsExactly(CREATED, CHANGED);
  }
}
