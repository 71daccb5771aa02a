package dev.smartid.hibernate.ids;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Entities whose key has several columns. */
class CompositeIdTest extends DatabaseTest {
  @Embeddable
  record SeatId(String hall, int seatNumber) implements Serializable {}

  @Entity(name = "Seat")
  @SmartEntity
  static class Seat {
    @EmbeddedId SeatId id;
    String state;
    @Version int lockNumber;
    @ElementCollection Set<String> features = new HashSet<>();

    @OneToMany(mappedBy = "seat", cascade = CascadeType.ALL)
    List<Booking> bookings = new ArrayList<>();

    @ManyToOne Zone area;
  }

  static class BookingId implements Serializable {
    Long guest;
    LocalDate night;

    @Override
    public boolean equals(Object other) {
      return other instanceof BookingId id
          && Objects.equals(guest, id.guest)
          && Objects.equals(night, id.night);
    }

    @Override
    public int hashCode() {
      return Objects.hash(guest, night);
    }
  }

  @Entity(name = "Booking")
  @IdClass(BookingId.class)
  @SmartEntity
  static class Booking {
    @Id @ManyToOne Guest guest;
    @Id LocalDate night;

    @ManyToOne(fetch = FetchType.LAZY)
    Seat seat;

    int price;
  }

  @Entity(name = "Guest")
  @SmartEntity
  static class Guest {
    @Id @GeneratedValue Long id;
    @ManyToMany Set<Seat> favourites = new HashSet<>();
  }

  @Embeddable
  record VisitId(Long guestId, UUID device) implements Serializable {}

  @Entity(name = "Visit")
  @SmartEntity
  static class Visit {
    @EmbeddedId VisitId id;

    @MapsId("guestId")
    @ManyToOne
    Guest guest;
  }

  @Entity(name = "Zone")
  static class Zone {
    @EmbeddedId SeatId id;
  }

  @Entity(name = "Plaque")
  @SmartEntity
  static class Plaque {
    @Id
    @ComposedId(parent = "seat")
    SmartId id;
  }

  private static Seat seat(String hall, int number) {
    Seat seat = new Seat();
    seat.id = new SeatId(hall, number);
    return seat;
  }

  @Test
  void aKeyIsItsPartsJoinedByDotsAndDistinctKeysStayDistinct() {
    List<Seat> seats =
        List.of(seat("main", 7), seat("a.b_c é", -1), seat("a_-b", 1), seat("a.b", 1), seat("", 1));
    save(seats.toArray());
    assertThat(seats)
        .extracting(seat -> idOf(seat).toString())
        .containsExactly(
            "seat@main.7", "seat@a_-b__c~20~C3~A9.-1", "seat@a__-b.1", "seat@a_-b.1", "seat@.1");
    tx(
        em -> {
          seats.forEach(
              seat -> assertThat(find(em, Seat.class, smart(em).idOf(seat)).id).isEqualTo(seat.id));
          for (String absent :
              List.of("seat@main", "seat@main.07", "seat@main.7.1", "seat@a_xb.1", "seat@main.x")) {
            assertThat(smart(em).find(SmartId.parse(absent))).as(absent).isEmpty();
          }
        });
  }

  @Test
  void trashHistoryAndRestoreWorkForEveryKindOfKey() {
    Guest guest = new Guest();
    Seat seat = seat("main", 7);
    seat.features.add("aisle");
    seat.area = new Zone();
    seat.area.id = new SeatId("stalls", 1);
    guest.favourites.add(seat);
    Booking booking = new Booking();
    booking.guest = guest;
    booking.night = LocalDate.of(2026, 5, 1);
    booking.seat = seat;
    seat.bookings.add(booking);
    Visit visit = new Visit();
    visit.id = new VisitId(null, UUID.randomUUID());
    visit.guest = guest;
    SmartId guestId = save(guest, seat.area, seat, seat("main", 8), visit);
    SmartId seatId = idOf(seat);
    SmartId bookingId = idOf(booking);
    SmartId plaque = get(em -> smart(em).attach(seat, new Plaque()).id);
    assertThat(bookingId).hasToString("booking@" + guest.id + ".2026-05-01");

    edit(Booking.class, bookingId, managed -> managed.price = 20);
    remove(seatId);
    remove(idOf(visit));
    assertThat(query("from Booking")).isEmpty();
    tx(
        em -> {
          assertThat(find(em, Guest.class, guestId).favourites).isEmpty();
          assertThat(smart(em).trash().list(Booking.class))
              .extracting(TrashEntry::root)
              .containsExactly(seatId);
          assertThat(smart(em).trash().list(Visit.class)).hasSize(1);
        });
    failure(TrashedException.class, em -> em.persist(seat("main", 7)));
    assertThat(
            failure(RestoreConflictException.class, em -> smart(em).trash().restore(bookingId))
                .blocker())
        .isEqualTo(seatId);

    restore(seatId);
    restore(idOf(visit));
    assertThat(statuses(bookingId)).containsExactly(LIVE, LIVE, TRASHED, LIVE);
    assertThat(statuses(plaque)).containsExactly(LIVE, TRASHED, LIVE);
    tx(
        em -> {
          Seat old =
              smart(em)
                  .history()
                  .at(Guest.class, guestId, 1)
                  .orElseThrow()
                  .favourites
                  .iterator()
                  .next();
          assertThat(old.id).isEqualTo(seat.id);
          assertThat(old.area.id).isEqualTo(seat.area.id);
          assertThat(old.features).containsExactly("aisle");
          assertThat(old.bookings)
              .extracting(first -> first.price, first -> first.night)
              .containsExactly(tuple(0, booking.night));
        });

    tx(
        em ->
            assertThat(em.createQuery("update Seat set state = 'taken'").executeUpdate())
                .isEqualTo(2));
    tx(
        em ->
            assertThat(em.createQuery("delete from Booking where price = 20").executeUpdate())
                .isEqualTo(1));
    assertThat(versions(seatId)).hasSize(4);
    assertThat(isTrashed(bookingId)).isTrue();
  }
}
