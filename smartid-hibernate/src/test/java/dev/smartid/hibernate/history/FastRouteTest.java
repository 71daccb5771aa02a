package dev.smartid.hibernate.history;

import static dev.smartid.hibernate.EntityVersion.Kind.BASELINE;
import static dev.smartid.hibernate.EntityVersion.Kind.CHANGED;
import static dev.smartid.hibernate.EntityVersion.Kind.CREATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.UpdateTimestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which route writes a version, and that a failed check of the fast one loses nothing. */
class FastRouteTest extends DatabaseTest {
  private static final SmartId ANN = SmartId.of("contact", 1);

  @SmartEntity
  @Entity(name = "Contact")
  static class Contact {
    @Id Long id;
    String phone;
    String city;
  }

  @SmartEntity
  @DynamicUpdate
  @Entity(name = "Ticket")
  static class Ticket {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    String title;
    @Version int revision;
    @UpdateTimestamp Instant updatedAt;
  }

  @SmartEntity
  @Entity(name = "Album")
  static class Album {
    @Id Long id;
    @ElementCollection Set<String> labels = new HashSet<>();
  }

  @Test
  void aLoneInsertUpdateAndRemoveTakeTheFastRoute() {
    assertFast(em -> em.persist(contact(1)));
    assertFast(
        em -> {
          smart(em).actor("carol");
          em.find(Contact.class, 1L).city = "Oslo";
        });
    assertFast(
        em -> {
          smart(em).actor("dan");
          em.remove(em.find(Contact.class, 1L));
        });

    assertThat(versions(ANN))
        .extracting(EntityVersion::actor, EntityVersion::status)
        .containsExactly(
            tuple(null, EntityVersion.Status.LIVE),
            tuple("carol", EntityVersion.Status.LIVE),
            tuple("dan", EntityVersion.Status.TRASHED));
    restore(ANN);
    assertFast(em -> em.find(Contact.class, 1L).city = "Rome");
  }

  @Test
  void generatedKeysVersionsAndTimestampsArePredicted() {
    Ticket ticket = new Ticket();
    assertFast(em -> em.persist(ticket));
    assertFast(em -> em.find(Ticket.class, ticket.id).title = "new");
    assertFast(em -> em.remove(em.find(Ticket.class, ticket.id)));

    assertThat(versions(ticket).get(2).json()).contains("\"revision\":2");
  }

  @Test
  void theLogSaysWhyTheGeneralRouteRan() {
    assertGeneral("several rows", em -> List.of(contact(1), contact(2)).forEach(em::persist));
    assertGeneral(
        "flushed before the commit",
        em -> {
          em.find(Contact.class, 1L).city = "Oslo";
          em.flush();
        });
    Album album = new Album();
    album.id = 1L;
    assertGeneral("collection", em -> em.persist(album));

    assertFast(em -> em.find(Contact.class, 1L).city = "Rome");
  }

  /** The database's collation may take either for the value that was loaded. */
  @ParameterizedTest
  @ValueSource(strings = {"other", "PHONE", "phone "})
  void aChangeBetweenTheLoadAndTheWriteGetsItsOwnVersion(String outside) {
    save(contact(1));

    assertGeneral(
        "changed since it was loaded",
        em -> {
          Contact contact = em.find(Contact.class, 1L);
          em.getTransaction().commit(); // so that no snapshot check fails the edit
          unit.sql("update Contact set phone = '" + outside + "'");
          em.getTransaction().begin();
          smart(em).actor("carol");
          contact.city = "Oslo";
        });

    assertThat(versions(ANN))
        .extracting(EntityVersion::kind)
        .containsExactly(CREATED, BASELINE, CHANGED);
    assertThat(versions(ANN).get(1).json())
        .isEqualTo("{\"city\":null,\"phone\":\"" + outside + "\"}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChangeBeforeTheLoadGetsItsOwnVersion(boolean removing) {
    save(contact(1));
    unit.sql("update Contact set phone = 'outside'");

    assertGeneral(
        "not as predicted",
        em -> {
          smart(em).actor("carol");
          Contact contact = em.find(Contact.class, 1L);
          if (removing) {
            em.remove(contact);
          } else {
            contact.city = "Oslo";
          }
        });

    assertThat(versions(ANN))
        .extracting(EntityVersion::kind, EntityVersion::actor)
        .containsExactly(tuple(CREATED, null), tuple(BASELINE, null), tuple(CHANGED, "carol"));
    assertThat(versions(ANN).get(1).json()).isEqualTo("{\"city\":null,\"phone\":\"outside\"}");
    assertThat(versions(ANN).get(1).status()).isEqualTo(EntityVersion.Status.LIVE);
    assertThat(this.<List<?>>get(em -> smart(em).trash().list(Contact.class, Paging.newest(5))))
        .hasSize(removing ? 1 : 0);
  }

  /** The row is again as the version that it names, which is no longer the last. */
  @Test
  void aLaterVersionIsNotOverlooked() {
    save(contact(1));
    unit.sql("update Contact set phone = 'outside'");
    SmartMaintenance.of(unit.factory()).baseline();
    unit.sql("update Contact set phone = 'phone'");

    assertGeneral("not as predicted", em -> em.find(Contact.class, 1L).city = "Oslo");

    assertThat(versions(ANN))
        .extracting(EntityVersion::kind)
        .containsExactly(CREATED, BASELINE, BASELINE, CHANGED);
    assertGeneral("last version is not known", em -> em.find(Contact.class, 1L).city = "Rome");
    assertFast(em -> em.find(Contact.class, 1L).city = "Bern");
  }

  @Test
  void aBatchKeepsItsRowsFitForTheFastRoute() {
    save(contact(1), contact(2));
    tx(
        em -> {
          for (String city : List.of("Oslo", "Rome")) {
            em.createQuery("from Contact", Contact.class)
                .getResultList()
                .forEach(contact -> contact.city = city);
          }
        });

    assertFast(em -> em.find(Contact.class, 2L).city = "Bern");
  }

  private void assertFast(Consumer<EntityManager> work) {
    assertThat(RouteLog.during(() -> tx(work))).singleElement().asString().startsWith("Fast route");
  }

  private void assertGeneral(String reason, Consumer<EntityManager> work) {
    assertThat(RouteLog.during(() -> tx(work)))
        .singleElement()
        .asString()
        .startsWith("General route")
        .contains(reason);
  }

  private static Contact contact(long id) {
    Contact contact = new Contact();
    contact.id = id;
    contact.phone = "phone";
    return contact;
  }
}
