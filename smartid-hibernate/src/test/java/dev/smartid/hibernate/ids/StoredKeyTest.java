package dev.smartid.hibernate.ids;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Test;

/** Keys that their columns pad or round. */
class StoredKeyTest extends DatabaseTest {
  private static final SmartId TYPED = SmartId.of("port", "OSL");

  @Entity(name = "Port")
  @SmartEntity
  static class Port {
    @Id
    @Column(columnDefinition = "char(8)")
    String code = "OSL";

    String name = "first";
    @ElementCollection Set<String> quays = new HashSet<>(Set.of("north"));

    @OneToMany(mappedBy = "port")
    List<Ship> ships = new ArrayList<>();
  }

  @Entity(name = "Ship")
  @SmartEntity
  static class Ship {
    @Id Long id = 1L;
    @ManyToOne Port port;
  }

  @Entity(name = "Remark")
  @SmartEntity
  static class Remark {
    @Id
    @ComposedId(parent = "port")
    SmartId id;
  }

  @Embeddable
  record BerthKey(@Column(columnDefinition = "char(4)") String pier, int place)
      implements Serializable {}

  @Entity(name = "Berth")
  @SmartEntity
  static class Berth {
    @EmbeddedId BerthKey key = new BerthKey("A", 7);
    String name = "first";
  }

  @Embeddable
  record TideKey(Instant micros, @Column(precision = 3) LocalDateTime millis)
      implements Serializable {}

  @Entity(name = "Tide")
  @SmartEntity
  static class Tide {
    @EmbeddedId TideKey key;
  }

  @Entity(name = "Flag")
  @SmartEntity
  static class Flag {
    @Id String code = "NO";
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", "true");
  }

  @Entity(name = "Toll")
  @SmartEntity
  static class Toll {
    @Id
    @IdempotentId("port")
    SmartId id;

    @ManyToOne Port port;
  }

  /** The SHA-256 of the texts {@code toll}, null and {@code port@OSL}. */
  @Test
  void aDerivedKeyIsMadeOfTheUnpaddedIdThatTheInstanceHas() {
    save(new Port());
    SmartId id =
        get(
            em -> {
              Toll toll = new Toll();
              toll.port = em.getReference(Port.class, "OSL");
              return smart(em).persistOnce(toll).entity().id;
            });
    assertThat(id.key())
        .isEqualTo("bc07bac186e6e80df23312a3abb093dc10ff69ab624e869317d480f80d232425");
  }

  @Test
  void everySpellingFindsTheVersions() {
    SmartId persisted = save(new Port());
    tx(em -> em.find(Port.class, "OSL").name = "second");
    tx(em -> loadedPort(em).name = "third");

    assertThat(get(em -> smart(em).idOf(loadedPort(em))).toString())
        .isEqualTo(persisted.toString())
        .isEqualTo(database.isInnoDb() ? "port@OSL" : "port@OSL~20~20~20~20~20");
    for (SmartId id : List.of(persisted, TYPED, SmartId.of("port", "OSL "))) {
      assertThat(versions(id))
          .extracting(EntityVersion::kind)
          .containsExactly(
              EntityVersion.Kind.CREATED, EntityVersion.Kind.CHANGED, EntityVersion.Kind.CHANGED);
      tx(em -> assertThat(smart(em).require(Port.class, id).name).isEqualTo("third"));
    }
  }

  @Test
  void theSessionKeepsItsInstance() {
    tx(
        em -> {
          Port port = new Port();
          em.persist(port);
          em.flush();
          SmartId id = smart(em).idOf(port);
          assertThat(smart(em).find(id)).containsSame(port);
          em.remove(port);
          assertThat(smart(em).trash().contains(id)).isTrue();
          assertThat(smart(em).trash().restore(id)).isSameAs(port);
        });
    tx(em -> em.find(Port.class, "OSL").name = "second");
    tx(
        em -> {
          Port port = em.find(Port.class, "OSL");
          assertThat(smart(em).history().revert(Port.class, TYPED, 1)).isSameAs(port);
          assertThat(port.name).isEqualTo("first");
        });
  }

  @Test
  void referencesChildrenAndTagsFollowIt() {
    tx(
        em -> {
          Ship ship = new Ship();
          ship.port = new Port();
          em.persist(ship.port);
          em.persist(ship);
          smart(em).attach(ship.port, new Remark());
          smart(em).tags().add(TYPED, "cold");
        });
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.at(Ship.class, SmartId.of("ship", 1), 1).orElseThrow().port.name)
              .isEqualTo("first");
          assertThat(history.at(Port.class, TYPED, 1).orElseThrow().ships).hasSize(1);
          assertThat(smart(em).child(loadedPort(em), Remark.class)).isPresent();
          assertThat(smart(em).child(TYPED, Remark.class)).isPresent();
        });
    assertThat(query("from Port p where tagged_all(p, 'cold')")).hasSize(1);

    tx(em -> em.remove(em.find(Port.class, "OSL")));
    assertThat(query("from Remark")).isEmpty();
    tx(em -> assertThat(smart(em).trash().list(Port.class)).hasSize(1));
    failure(TrashedException.class, em -> em.persist(new Port()));

    restore(TYPED);
    assertThat(query("from Remark")).hasSize(1);
    tx(em -> assertThat(smart(em).tags().of(TYPED)).hasSize(1));
  }

  @Test
  void anotherSpellingOfATrashedTargetIsNoNewReference() {
    Ship ship = new Ship();
    ship.port = new Port();
    remove(save(ship.port, ship));

    unit.factory().unwrap(SessionFactory.class).inStatelessTransaction(it -> it.update(ship));
    tx(em -> em.find(Ship.class, 1L).port = em.getReference(Port.class, "OSL"));

    ship.id = 2L;
    failure(TrashedException.class, em -> em.persist(ship));
  }

  @Test
  void aPaddedPartOfACompositeKey() {
    SmartId id = save(new Berth());
    tx(em -> em.find(Berth.class, new BerthKey("A", 7)).name = "second");
    tx(em -> smart(em).tags().add(id, "deep"));
    assertThat(query("from Berth b where tagged_all(b, 'deep')")).hasSize(1);
    remove(id);
    restore(SmartId.of("berth", "A.7"));
    assertThat(versions(id)).hasSize(4);
    assertThat(idOf(query("from Berth").get(0))).isEqualTo(id);
  }

  @Test
  void aTimeThatItsColumnShortens() {
    for (String fraction : List.of("123456789", "000499600", "999999999", "5")) {
      Tide tide = new Tide();
      String time = "2026-07-01T10:00:00." + fraction;
      tide.key = new TideKey(Instant.parse(time + "Z"), LocalDateTime.parse(time));
      SmartId id = save(tide);

      assertThat(query("from Tide")).extracting(this::idOf).contains(id);
      assertThat(versions(id))
          .extracting(EntityVersion::kind)
          .containsExactly(EntityVersion.Kind.CREATED);
    }
  }

  @Test
  void aColumnThatOnlyTheDatabaseKnowsToPad() {
    try (Scratch own = database.createScratch();
        Unit early = new Unit(own, List.of(Flag.class), Map.of("hibernate.hbm2ddl.auto", "none"))) {
      new Unit(own, List.of(Flag.class), Map.of()).close();
      early.sql("drop table Flag");
      early.sql(
          "create table Flag (code char(3) primary key, smartid_trashed bigint default 0 not null,"
              + " smartid_version bigint default 0 not null)");
      early.run(em -> em.persist(new Flag()));

      try (Unit late =
          new Unit(own, List.of(Flag.class), Map.of("hibernate.hbm2ddl.auto", "none"))) {
        for (Unit each : List.of(early, late)) {
          each.run(
              em ->
                  assertThat(smart(em).history().versions(SmartId.of("flag", "NO")))
                      .extracting(EntityVersion::kind)
                      .containsExactly(EntityVersion.Kind.CREATED));
        }
      }
    }
  }

  private static Port loadedPort(EntityManager em) {
    return em.createQuery("from Port", Port.class).getSingleResult();
  }
}
