package dev.smartid.hibernate.visibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.AlreadyExistsException;
import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.junit.jupiter.api.Test;

/** A hidden entity that stands in the way of a write is neither named, returned nor changed. */
class HiddenObstacleTest extends DatabaseTest {
  @Entity(name = "Room")
  @SmartEntity(value = "room", whenReferenced = WhenReferenced.REFUSE)
  @FilterDef(name = "open", defaultCondition = "hidden = false", applyToLoadByKey = true)
  static class Room {
    @Id Long id = 1L;
  }

  @Entity(name = "Booking")
  @SmartEntity("booking")
  @Filter(name = "open")
  static class Booking {
    @Id Long id = 4711L;
    boolean hidden = true;
    String request = "r";

    @IdempotencyKey("request")
    @Column(unique = true)
    String once;

    @ManyToOne Room room;
  }

  @Entity(name = "Remark")
  @Filter(name = "open")
  static class Remark {
    @Id Long id = 4711L;
    boolean hidden = true;
    @ManyToOne Room room;
  }

  @Entity(name = "Held")
  @SmartEntity("held")
  static class Held {
    @Id
    @ComposedId(parent = "booking", target = "room")
    SmartId id;
  }

  @Entity(name = "Guest")
  @SmartEntity("guest")
  static class Guest {
    @Id SmartId id;
    String request = "r";

    @IdempotencyKey("request")
    @Column(unique = true)
    String once;
  }

  @Entity(name = "SecretGuest")
  @FilterDef(name = "known", autoEnabled = true, applyToLoadByKey = true)
  @Filter(name = "known", condition = "hidden = false")
  static class SecretGuest extends Guest {
    boolean hidden = true;
  }

  private <X extends Throwable> X filteredFailure(Class<X> expected, Consumer<EntityManager> work) {
    return failure(
        expected,
        em -> {
          em.unwrap(Session.class).enableFilter("open");
          work.accept(em);
        });
  }

  @Test
  void aRefusedDeleteDoesNotNameAHiddenReferrer() {
    SmartId room = save(new Room());
    SmartId booking = save(new Booking());
    Consumer<EntityManager> delete = em -> em.remove(em.find(Room.class, 1L));
    Runnable check =
        () -> {
          assertThat(failure(ReferencedException.class, delete)).hasMessageContaining("4711");
          assertThat(filteredFailure(ReferencedException.class, delete))
              .hasMessageNotContaining("4711");
        };
    tx(em -> em.find(Booking.class, 4711L).room = em.find(Room.class, 1L));
    check.run();

    edit(Booking.class, booking, changed -> changed.room = null);
    SmartId link = get(em -> smart(em).link(booking, room, new Held()).id);
    check.run();

    remove(link);
    tx(
        em -> {
          Remark remark = new Remark();
          remark.room = em.find(Room.class, 1L);
          em.persist(remark);
        });
    check.run();
  }

  @Test
  void aRetryDoesNotNameTheHiddenEntityThatHasItsKey() {
    tx(em -> smart(em).persistOnce(new Booking()));
    Booking retry = new Booking();
    retry.id = 2L;
    assertThat(filteredFailure(AlreadyExistsException.class, em -> smart(em).persistOnce(retry)))
        .hasMessageNotContaining("4711")
        .satisfies(e -> assertThat(e.id()).isNotEqualTo(SmartId.parse("booking@4711")));
  }

  @Test
  void aFilterOnASubclassKeepsRetriesAndImportsFromItsEntities() {
    SmartId id = SmartId.parse("guest@secret");
    Consumer<EntityManager> create =
        em -> {
          Guest guest = new SecretGuest();
          guest.id = id;
          smart(em).persistOnce(guest);
        };
    tx(create);
    failure(AlreadyExistsException.class, create);
    ImportReport report =
        Importer.of(unit.factory(), SecretGuest.class)
            .run(Stream.of(id), own -> own, (own, guest) -> guest.hidden = false);
    assertThat(report.failures())
        .singleElement()
        .satisfies(
            failure -> assertThat(failure.cause()).isInstanceOf(AlreadyExistsException.class));
    assertThat(unit.sql("select hidden from Guest")).containsExactly(true);
  }
}
