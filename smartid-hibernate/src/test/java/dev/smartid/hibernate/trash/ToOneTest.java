package dev.smartid.hibernate.trash;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.ReferencedException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToOne;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** One-to-ones, cascades in a circle, and deletes that references forbid. */
class ToOneTest extends DatabaseTest {
  @Entity(name = "Person")
  @SmartEntity
  static class Person {
    @Id @GeneratedValue Long id;

    @OneToOne(mappedBy = "person", cascade = CascadeType.ALL, orphanRemoval = true)
    Passport passport;

    @OneToOne(mappedBy = "person", cascade = CascadeType.ALL)
    Photo photo;

    @OneToOne(cascade = CascadeType.ALL, orphanRemoval = true)
    Desk desk;

    @ManyToOne Country country;

    @OneToOne(mappedBy = "person", cascade = CascadeType.ALL, orphanRemoval = true)
    Badge badge;
  }

  @Entity(name = "Badge")
  @SmartEntity
  static class Badge {
    @Id @GeneratedValue Long id;

    @OneToOne(optional = false)
    Person person;
  }

  @Entity(name = "Passport")
  @SmartEntity
  static class Passport {
    @Id @GeneratedValue Long id;

    @OneToOne(cascade = CascadeType.REMOVE)
    Person person;
  }

  @Entity(name = "Photo")
  @SmartEntity
  static class Photo {
    @Id Long id;
    @MapsId @OneToOne Person person;
  }

  @Entity(name = "Desk")
  @SmartEntity
  static class Desk {
    @Id @GeneratedValue Long id;
  }

  @Entity(name = "Country")
  @SmartEntity(whenReferenced = WhenReferenced.REFUSE)
  static class Country {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Visit")
  static class Visit {
    @Id @GeneratedValue Long id;
    @ManyToOne Country country;
    @ManyToMany Set<Country> stopovers = new HashSet<>();
  }

  private static Person person() {
    Person person = new Person();
    person.passport = new Passport();
    person.passport.person = person;
    person.photo = new Photo();
    person.photo.person = person;
    person.desk = new Desk();
    return person;
  }

  @Test
  void entitiesThatCascadeToEachOtherGoAndReturnFromEitherSide() {
    Person person = person();
    SmartId id = save(person);
    remove(id);
    restore(idOf(person.passport));
    remove(idOf(person.passport));
    restore(id);
    for (Object entity : List.of(person, person.passport, person.photo, person.desk)) {
      assertThat(statuses(entity)).containsExactly(LIVE, TRASHED, LIVE, TRASHED, LIVE);
    }
  }

  @Test
  void theInverseSideDropsATrashedChildAndGetsItBack() {
    Person person = person();
    SmartId id = save(person);
    SmartId photo = idOf(person.photo);
    remove(photo);

    tx(em -> assertThat(em.find(Person.class, person.id).photo).isNull());
    assertThat(query("select p.id from Person p join p.photo")).isEmpty();
    tx(
        em -> {
          Person queried = em.createQuery("from Person", Person.class).getSingleResult();
          assertThat(queried.photo).isNull();
          assertThat(smart(em).history().at(Person.class, id, 1).orElseThrow().photo).isNotNull();
          smart(em).trash().restore(photo);
          assertThat(queried.photo).isNotNull();
        });
    assertThat(versions(id)).hasSize(1);
  }

  @Test
  void aSharedKeyInTheTrashIsUsedAgain() {
    Person person = person();
    save(person);
    remove(idOf(person.photo));
    tx(
        em -> {
          Photo photo = new Photo();
          photo.person = em.find(Person.class, person.id);
          em.persist(photo);
        });
    tx(em -> assertThat(em.find(Person.class, person.id).photo).isNotNull());
    assertThat(versions(person.photo)).hasSize(3);
  }

  @Test
  void aReplacedChildIsTrashed() {
    Person person = person();
    SmartId id = save(person);
    edit(Person.class, id, managed -> managed.desk = new Desk());
    assertThat(statuses(person.desk)).containsExactly(LIVE, TRASHED);
    tx(
        em ->
            assertThat(smart(em).history().at(Person.class, id, 1).orElseThrow().desk.id)
                .isEqualTo(person.desk.id));
  }

  @Test
  void aChildThatHoldsTheKeyCanBeReplacedAgainAndAgain() {
    Person person = person();
    SmartId id = save(person);
    for (int round = 0; round < 2; round++) {
      edit(
          Person.class,
          id,
          managed -> {
            managed.badge = new Badge();
            managed.badge.person = managed;
          });
    }
    Long newest = (Long) query("select id from Badge").get(0);
    assertThat(query("select p.badge.id from Person p")).isEqualTo(List.of(newest));
    tx(em -> assertThat(em.find(Person.class, person.id).badge.id).isEqualTo(newest));
    tx(
        em ->
            assertThat(em.createQuery("from Person", Person.class).getSingleResult().badge.id)
                .isEqualTo(newest));
    tx(
        em -> {
          TrashEntry<Badge> old = smart(em).trash().list(Badge.class).get(0);
          assertThat(old.entity().person.badge.id).isEqualTo(newest);
          assertThat(
                  causeOf(RestoreConflictException.class, () -> smart(em).trash().restore(old.id()))
                      .blocker())
              .isEqualTo(SmartId.of("badge", newest));
        });
  }

  @Test
  void aLiveReferenceForbidsTheDeleteAndATrashedOneDoesNot() {
    Person person = person();
    person.country = new Country();
    SmartId country = save(person.country, person);

    ReferencedException refusal =
        failure(ReferencedException.class, em -> em.remove(em.find(Country.class, country)));
    assertThat(refusal.id()).isEqualTo(country);
    assertThat(refusal).hasMessageContaining(idOf(person) + " refers to it through Person.country");
    assertThat(isTrashed(country)).isFalse();

    tx(
        em -> {
          em.remove(em.find(Country.class, country));
          em.remove(em.find(Person.class, person.id));
        });
    assertThat(isTrashed(country)).isTrue();
  }

  @Test
  void plainRowsAndLinksForbidItToo() {
    Visit visit = new Visit();
    visit.country = new Country();
    Country stopover = new Country();
    visit.stopovers.add(stopover);
    save(visit.country, stopover, visit);
    assertThat(
            failure(
                ReferencedException.class,
                em -> em.remove(em.find(Country.class, visit.country.id))))
        .hasMessageContaining("Visit.country");
    assertThat(
            failure(
                ReferencedException.class, em -> em.remove(em.find(Country.class, stopover.id))))
        .hasMessageContaining("Visit.stopovers");
  }

  @Test
  void aRefusalInAnAutoFlushDoomsTheTransaction() {
    Visit visit = new Visit();
    visit.country = new Country();
    SmartId id = save(visit.country, visit);
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      em.remove(em.find(Country.class, id));
      causeOf(
          ReferencedException.class,
          () -> em.createQuery("from Country", Country.class).getResultList());
      assertThat(em.getTransaction().getRollbackOnly()).isTrue();
      em.getTransaction().rollback();
    }
  }

  @Test
  void takingAMemberOutInTheSameFlushAllowsIt() {
    Visit visit = new Visit();
    Country stopover = new Country();
    visit.stopovers.add(stopover);
    SmartId id = save(stopover, visit);
    tx(
        em -> {
          Country managed = em.find(Country.class, id);
          em.find(Visit.class, visit.id).stopovers.remove(managed);
          em.remove(managed);
        });
    assertThat(isTrashed(id)).isTrue();
    restore(id);
    tx(em -> assertThat(em.find(Visit.class, visit.id).stopovers).isEmpty());
  }
}
