package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToOne;
import java.io.Serializable;
import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Old copies of entities whose key holds another entity. */
class OldKeyTest extends DatabaseTest {
  @Entity(name = "Person")
  @SmartEntity
  static class Person {
    @Id Long id = 1L;
    String name = "Ann";

    Long getId() {
      return id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Person person && id.equals(person.getId());
    }

    @Override
    public int hashCode() {
      return id.hashCode();
    }
  }

  record SeatKey(Long person, int place) implements Serializable {}

  @Entity(name = "Seat")
  @SmartEntity
  @IdClass(SeatKey.class)
  static class Seat {
    @Id @ManyToOne Person person;
    @Id int place;
  }

  @Embeddable
  record BadgeKey(@ManyToOne Person person, int place) implements Serializable {}

  @Entity(name = "Badge")
  @SmartEntity
  static class Badge {
    @EmbeddedId BadgeKey id;

    BadgeKey getId() {
      return id;
    }
  }

  @Entity(name = "Passport")
  @SmartEntity
  static class Passport {
    @Id @OneToOne Person person;
  }

  @Entity(name = "Lanyard")
  @SmartEntity
  static class Lanyard {
    @Id Long id = 1L;

    @ManyToOne(fetch = FetchType.LAZY)
    Badge badge;
  }

  @Test
  void anIdClassHoldsAnOldCopy() {
    Seat seat = new Seat();
    seat.person = new Person();
    save(seat.person, seat);
    assertHoldsOldCopy(Seat.class, idOf(seat), old -> old.person);
  }

  @Test
  void anEmbeddedIdHoldsAnOldCopy() {
    Badge badge = new Badge();
    badge.id = new BadgeKey(new Person(), 1);
    save(badge.id.person(), badge);
    assertHoldsOldCopy(Badge.class, idOf(badge), old -> old.id.person());
  }

  @Test
  void aOneToOneIdHoldsAnOldCopy() {
    Passport passport = new Passport();
    passport.person = new Person();
    save(passport.person, passport);
    assertHoldsOldCopy(Passport.class, idOf(passport), old -> old.person);
  }

  @Test
  void theIdOfALazyReferenceHoldsAnOldCopy() {
    Lanyard lanyard = new Lanyard();
    lanyard.badge = new Badge();
    lanyard.badge.id = new BadgeKey(new Person(), 1);
    save(lanyard.badge.id.person(), lanyard.badge, lanyard);
    assertHoldsOldCopy(Lanyard.class, idOf(lanyard), old -> old.badge.getId().person());
  }

  private <T> void assertHoldsOldCopy(Class<T> type, SmartId id, Function<T, Person> personOf) {
    clock.advance(Duration.ofMinutes(1));
    tx(em -> em.find(Person.class, 1L).name = "Anne");
    tx(
        em -> {
          Person managed = em.find(Person.class, 1L);
          Person old = personOf.apply(smart(em).history().at(type, id, 1).orElseThrow());
          assertThat(old).isNotSameAs(managed);
          assertThat(old.name).isEqualTo("Ann");
          old.name = "written";
        });
    assertThat(query("select name from Person")).singleElement().isEqualTo("Anne");
  }
}
