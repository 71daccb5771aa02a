package dev.smartid.hibernate.keep;

import static dev.smartid.hibernate.EntityVersion.Status.DELETED;
import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToOne;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.hibernate.annotations.ParamDef;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tenants, filters, links, imports and other transactions, beside the two narrower choices. */
class MixedModelTest extends DatabaseTest {
  private static final String ROOT = "root";
  private static final SmartId DESK = SmartId.of("desk", 1);
  private static final SmartId LAMP = SmartId.of("lamp", 1);

  private volatile String tenant = ROOT;

  @Entity(name = "Desk")
  @SmartEntity(keep = Keep.HISTORY)
  @FilterDef(
      name = "owned",
      parameters = @ParamDef(name = "holder", type = String.class),
      applyToLoadByKey = true)
  @Filter(name = "owned", condition = "holder = :holder")
  static class Desk {
    @Id Long id = 1L;
    @TenantId String tenant;
    String holder;
  }

  @Entity(name = "Lamp")
  @SmartEntity(keep = Keep.TRASH)
  static class Lamp {
    @Id Long id = 1L;
    @TenantId String tenant;
    String colour;
  }

  @Entity(name = "Lighting")
  @SmartEntity(keep = Keep.HISTORY)
  static class Lighting {
    @Id
    @ComposedId(parent = "desk", target = "lamp")
    SmartId id;
  }

  @Entity(name = "Placement")
  @SmartEntity(keep = Keep.TRASH)
  static class Placement {
    @Id
    @ComposedId(parent = "lamp", target = "desk")
    SmartId id;
  }

  @Embeddable
  record Slot(int rack, String shelf) implements Serializable {}

  @Entity(name = "Crate")
  @SmartEntity(keep = Keep.HISTORY)
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Crate {
    @EmbeddedId Slot id;
    @ManyToOne Room room;
  }

  @Entity(name = "ColdCrate")
  static class ColdCrate extends Crate {}

  enum Side {
    LEFT,
    RIGHT
  }

  @Embeddable
  record Seat(@Enumerated(EnumType.STRING) Side aisle, int place) implements Serializable {}

  @Entity(name = "Booking")
  @SmartEntity(keep = Keep.HISTORY)
  static class Booking {
    @EmbeddedId Seat id;
  }

  @Entity(name = "Room")
  static class Room {
    @Id Long id;
    String name;
  }

  @Entity(name = "Chair")
  @SmartEntity(keep = Keep.HISTORY)
  static class Chair {
    @Id Long id;
    String cover;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.CASCADE)
    Room room;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.tags.enabled",
        true,
        "hibernate.tenant_identifier_resolver",
        new TenantResolver(() -> tenant));
  }

  @AfterEach
  void backToRoot() {
    tenant = ROOT;
  }

  private static Desk desk(String holder) {
    Desk desk = new Desk();
    desk.holder = holder;
    return desk;
  }

  @Test
  void eachTenantKeepsItsOwnLifeOfAKey() {
    tenant = "acme";
    save(desk("ann"));
    edit(Desk.class, DESK, desk -> desk.holder = "anna");
    remove(DESK);
    tenant = "zenith";
    save(desk("zoe"));
    tenant = ROOT;
    tx(em -> em.createQuery("delete from Desk").executeUpdate());

    tenant = "acme";
    assertThat(statuses(DESK)).containsExactly(LIVE, LIVE, DELETED);
    tenant = "zenith";
    assertThat(statuses(DESK)).containsExactly(LIVE, DELETED);
    assertThat(versions(DESK).get(1).json()).contains("zoe");
  }

  /** Acme's desk is deleted, and Zenith's has taken its key. */
  private SmartMaintenance passTheKeyOn() {
    tenant = "acme";
    save(desk("ann"));
    edit(Desk.class, DESK, desk -> desk.holder = "anna");
    remove(DESK);
    tenant = "zenith";
    save(desk("zoe"));
    tenant = ROOT;
    return SmartMaintenance.of(unit.factory());
  }

  private List<String> statesOf(String owner) {
    tenant = owner;
    return versions(DESK).stream().map(EntityVersion::json).toList();
  }

  @Test
  void aTenantErasesOnlyItsOwnLifeOfAKey() {
    passTheKeyOn().forTenant("zenith").erase(DESK);

    assertThat(statesOf("zenith")).isEmpty();
    assertThat(statesOf("acme")).hasSize(3);
  }

  @Test
  void alsoIfAnotherTenantHasTheKeyNow() {
    passTheKeyOn().forTenant("acme").erase(DESK);

    assertThat(unit.sql("select tenant from smartid_history")).containsExactly("zenith");
    assertThat(unit.count("Desk")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEraseLeavesTheTagLinksOfAnotherTenantsLife(boolean deleted) {
    for (String owner : List.of("acme", "zenith")) {
      tenant = owner;
      save(desk(owner));
      tx(em -> smart(em).tags().add(DESK, "oak"));
      if (deleted || owner.equals("acme")) {
        remove(DESK);
      }
    }
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());

    maintenance.forTenant("zenith").erase(DESK);

    assertThat(unit.sql("select tenant from smartid_tag_link")).containsExactly("acme");
    assertThat(unit.sql("select tenant from smartid_history where entity_type = 'tagLink'"))
        .containsExactly("acme", "acme");
    maintenance.forTenant("acme").erase(DESK);
    assertThat(unit.count("smartid_tag_link")).isZero();
  }

  @Test
  void aTenantRedactsItsDeletedEntityThoughAnotherHasTheKeyNow() {
    SmartMaintenance maintenance = passTheKeyOn();
    causeOf(UnknownIdException.class, () -> maintenance.forTenant("other").redact(DESK, "holder"));

    maintenance.forTenant("acme").redact(DESK, "holder");

    assertThat(statesOf("acme")).hasSize(3).noneMatch(state -> state.contains("ann"));
    assertThat(statesOf("zenith")).singleElement().asString().contains("zoe");
    assertThat(unit.sql("select holder from Desk")).containsExactly("zoe");
    remove(DESK);
  }

  @Test
  void aTenantRedactsOnlyItsOwnLifeOfAKey() {
    passTheKeyOn().forTenant("zenith").redact(DESK, "holder");

    assertThat(statesOf("zenith")).hasSize(2).noneMatch(state -> state.contains("zoe"));
    assertThat(unit.count("smartid_history where tenant = 'acme' and state like '%ann%'"))
        .isEqualTo(3);
    remove(DESK); // the closing check sees the lives of all tenants as one
  }

  @Test
  void aFieldLeavesTheLastVersionOfADeletedEntityAndStaysInThatOfALiveOne() {
    assertThat(passTheKeyOn().redactHistory("desk", "holder").kept()).isEqualTo(1);

    assertThat(unit.count("smartid_history where state like '%ann%'")).isZero();
    assertThat(statesOf("zenith")).singleElement().asString().contains("zoe");
    remove(DESK);
  }

  @Test
  void eraseTakesTheVersionsOfDeletedLinks() {
    tenant = "acme";
    save(desk("ann"), new Lamp());
    tx(em -> smart(em).link(DESK, LAMP, new Lighting()));
    remove(DESK);

    SmartMaintenance.of(unit.factory()).erase(DESK);

    assertThat(unit.count("smartid_history")).isZero();
  }

  @Test
  void aFilterJudgesADeletedEntityByItsLastState() {
    tenant = "acme";
    save(desk("ann"));
    remove(DESK);
    save(desk("bob"));

    assertThat(seenBy("ann")).containsExactly(1L, 2L);
    assertThat(seenBy("bob")).containsExactly(3L);
  }

  private List<Long> seenBy(String holder) {
    return get(
        em -> {
          em.unwrap(Session.class).enableFilter("owned").setParameter("holder", holder);
          return smart(em).history().versions(DESK).stream().map(EntityVersion::number).toList();
        });
  }

  @Test
  void aTrashWithoutHistoryIsEachTenantsOwn() {
    tenant = "acme";
    remove(save(new Lamp()));

    assertThat(this.<Integer>get(em -> smart(em).trash().list(Lamp.class).size())).isEqualTo(1);
    tenant = "zenith";
    assertThat(this.<Integer>get(em -> smart(em).trash().list(Lamp.class).size())).isZero();
  }

  @Test
  void aPairIsLinkedAgainUnderEitherChoice() {
    tenant = "acme";
    save(desk("ann"), new Lamp());
    for (int round = 0; round < 2; round++) {
      tx(
          em -> {
            smart(em).link(DESK, LAMP, new Lighting());
            smart(em).link(LAMP, DESK, new Placement());
          });
      tx(
          em ->
              Stream.concat(
                      smart(em).linksFrom(DESK, Lighting.class).stream(),
                      smart(em).linksFrom(LAMP, Placement.class).stream())
                  .forEach(em::remove));
    }
    tx(em -> smart(em).link(DESK, LAMP, new Lighting()));
    remove(DESK);

    assertThat(statuses(DESK.link("lighting", LAMP)))
        .containsExactly(LIVE, DELETED, LIVE, DELETED, LIVE, DELETED);
    assertThat(isTrashed(LAMP.link("placement", DESK))).isTrue();
  }

  @Test
  void anImportCountsWhatItChangesWithoutVersions() {
    tenant = "acme";
    List<ImportReport> reports =
        Stream.of("red", "red", "blue")
            .map(
                colour ->
                    Importer.of(unit.factory(), Lamp.class)
                        .run(Stream.of(colour), row -> LAMP, (row, lamp) -> lamp.colour = row))
            .toList();

    assertThat(reports)
        .extracting(ImportReport::created, ImportReport::unchanged, ImportReport::updated)
        .containsExactly(tuple(1L, 0L, 0L), tuple(0L, 1L, 0L), tuple(0L, 0L, 1L));
  }

  @Test
  void aBulkDeleteWithASubqueryTakesCompositeKeysFromEachTable() {
    unit.sql("insert into Room (id, name) values (1, 'cellar'), (2, 'attic')");
    unit.sql("insert into Crate (rack, shelf, room_id) values (1, 'a', 1), (2, 'a', 2)");
    unit.sql("insert into ColdCrate (rack, shelf, room_id) values (3, 'b', 1)");
    tx(
        em ->
            assertThat(
                    em.createQuery(
                            "delete from Crate c where c.room.id in (select r.id from Room r where r.name = :name)")
                        .setParameter("name", "cellar")
                        .executeUpdate())
                .isEqualTo(2));

    assertThat(query("select id.rack from Crate")).isEqualTo(List.of(2));
    assertThat(unit.count("smartid_history where action = 8")).isEqualTo(2);
  }

  @Test
  void aBulkDeleteListsManyKeysWithAnEnum() {
    unit.sql(
        "insert into Booking (aisle, place) values "
            + String.join(
                ",", IntStream.range(0, 501).mapToObj(i -> "('LEFT', " + i + ")").toList())
            + ", ('RIGHT', 0)");
    tx(
        em ->
            assertThat(
                    em.createQuery("delete from Booking where id.aisle = :side")
                        .setParameter("side", Side.LEFT)
                        .executeUpdate())
                .isEqualTo(501));

    assertThat(query("select id.aisle from Booking")).isEqualTo(List.of(Side.RIGHT));
  }

  @Test
  @OverwritesNewerRows
  void aDeleteHoldsWhatOthersHaveCommittedSinceItsTransactionBegan() {
    for (List<String> covers : List.of(List.of("red"), List.of("red", "grey"))) {
      Chair chair = new Chair();
      chair.id = (long) covers.size();
      chair.cover = "grey";
      SmartId id = save(chair);
      tx(
          em -> {
            Chair seen = find(em, Chair.class, id);
            covers.forEach(cover -> edit(Chair.class, id, other -> other.cover = cover));
            em.remove(seen);
          });

      List<EntityVersion> versions = versions(id);
      assertThat(versions).hasSize(covers.size() + 2);
      assertThat(versions.get(covers.size() + 1))
          .extracting(EntityVersion::status, EntityVersion::json)
          .containsExactly(DELETED, versions.get(covers.size()).json());
    }
  }

  @Test
  @OverwritesNewerRows
  void aCascadeTakesARowThatIsNewerThanItsTransaction() {
    unit.sql("insert into Room (id) values (1)");
    tx(
        em -> {
          Room room = em.find(Room.class, 1L);
          tx(
              other -> {
                Chair chair = new Chair();
                chair.id = 1L;
                chair.room = other.find(Room.class, 1L);
                other.persist(chair);
              });
          em.remove(room);
        });

    assertThat(statuses(SmartId.of("chair", 1))).containsExactly(LIVE, DELETED);
  }
}
