package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Table;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Purge, erase and redact find every table of an entity, and every way to refer to one. */
class RetentionMappingTest extends RetentionTest {
  private static final String SECRET = "s3cret";

  @MappedSuperclass
  @SmartEntity
  @Retain(trashed = "P1D")
  abstract static class Kept {
    String note = SECRET;
  }

  @Entity(name = "Vehicle")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Vehicle extends Kept {
    @Id Long id = 1L;
    @ManyToOne Car towedBy;
  }

  @Entity(name = "Car")
  @SecondaryTable(name = "CarPapers")
  static class Car extends Vehicle {
    String plate = SECRET;

    @Column(table = "CarPapers")
    String papers = SECRET;

    @ElementCollection List<String> dents = new ArrayList<>(List.of(SECRET));
  }

  @Entity(name = "Figure")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  abstract static class Figure extends Kept {
    @Id Long id = 1L;
    @ManyToOne Login drawnBy;
  }

  @Entity(name = "Circle")
  static class Circle extends Figure {
    SmartId centre;
  }

  @Entity(name = "Square")
  static class Square extends Figure {}

  @Embeddable
  record SeatKey(String hall, Integer place) implements Serializable {}

  @Entity(name = "Seat")
  @Table(name = "`Select`")
  static class Seat extends Kept {
    @EmbeddedId SeatKey id = new SeatKey("a.b", 7);
  }

  @Entity(name = "Login")
  static class Login extends Kept {
    @Id UUID id = UUID.fromString("019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f");

    @Column(unique = true)
    String name = "ann";
  }

  @Entity(name = "Profile")
  static class Profile extends Kept {
    @Id UUID id;
    @OneToOne @MapsId Login login;
  }

  @Entity(name = "Chain")
  static class Chain extends Kept {
    @Id Long id;

    @ManyToOne(optional = false)
    Chain next;
  }

  @Entity(name = "Shelf")
  @Retain(versions = 2, trashed = "P1D")
  static class Shelf extends Kept {
    @Id Long id = 1L;

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @OrderColumn(name = "place")
    @JoinTable(name = "shelved")
    List<Book> shelved = new ArrayList<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "pile_id")
    Set<Book> piled = new HashSet<>();

    @OneToMany(mappedBy = "shelf", cascade = CascadeType.ALL)
    @OrderColumn(name = "slot")
    List<Book> slotted = new ArrayList<>();
  }

  @Entity(name = "Book")
  static class Book extends Kept {
    @Id Long id;
    @ManyToOne Shelf shelf;
  }

  @Embeddable
  static class Spot {
    SmartId near;
    @ManyToOne Login keeper;
  }

  static class Reversed implements AttributeConverter<SmartId, String> {
    @Override
    public String convertToDatabaseColumn(SmartId id) {
      return id == null ? null : new StringBuilder(id.toString()).reverse().toString();
    }

    @Override
    public SmartId convertToEntityAttribute(String text) {
      return text == null ? null : SmartId.parse(new StringBuilder(text).reverse().toString());
    }
  }

  @MappedSuperclass
  abstract static class Holder {
    @Id Long id = 1L;
    @ManyToOne Car car;
    @ManyToOne Figure figure;
    @ManyToOne Seat seat;

    @ManyToOne
    @JoinColumn(referencedColumnName = "name")
    Login byName;

    @ManyToMany Set<Vehicle> fleet = new HashSet<>();
    @Embedded Spot spot;
    @ElementCollection List<Spot> spots = new ArrayList<>();
    @ElementCollection Map<Login, String> roles = new HashMap<>();
    @ElementCollection Map<SmartId, String> labels = new HashMap<>();
    SmartId anything;

    @Convert(converter = Reversed.class)
    SmartId converted;
  }

  @Entity(name = "Pin")
  static class Pin extends Holder {
    @org.hibernate.annotations.Any
    @org.hibernate.annotations.AnyKeyJavaClass(Long.class)
    @org.hibernate.annotations.AnyDiscriminatorValue(discriminator = "car", entity = Car.class)
    @org.hibernate.annotations.AnyDiscriminatorValue(discriminator = "shelf", entity = Shelf.class)
    @Column(name = "subject_kind")
    @JoinColumn(name = "subject_id")
    Object subject;
  }

  @Entity(name = "Overview")
  @org.hibernate.annotations.View(query = "select id, id as vehicle_id from Vehicle")
  @org.hibernate.annotations.Immutable
  static class Overview {
    @Id Long id;

    @ManyToOne
    @JoinColumn(
        name = "vehicle_id",
        foreignKey =
            @jakarta.persistence.ForeignKey(jakarta.persistence.ConstraintMode.NO_CONSTRAINT))
    Vehicle vehicle;
  }

  @Entity(name = "Clip")
  @SmartEntity
  static class Clip extends Holder {
    @NotVersioned SmartId unversioned;
  }

  @Entity(name = "Sidecar")
  static class Sidecar {
    @Id SmartId id;
    SmartId ownerBackref;
  }

  private record Way(String field, Supplier<Kept> target, BiConsumer<Holder, Object> refer) {}

  private static Spot spot(SmartId near, Object keeper) {
    Spot spot = new Spot();
    spot.near = near;
    spot.keeper = (Login) keeper;
    return spot;
  }

  private static List<Way> ways() {
    SmartId seat = SmartId.parse("seat@a_-b.7");
    return List.of(
        new Way("car", Car::new, (holder, target) -> holder.car = (Car) target),
        new Way("figure", Square::new, (holder, target) -> holder.figure = (Figure) target),
        new Way("seat", Seat::new, (holder, target) -> holder.seat = (Seat) target),
        new Way("byName", Login::new, (holder, target) -> holder.byName = (Login) target),
        new Way("fleet", Car::new, (holder, target) -> holder.fleet.add((Car) target)),
        new Way("spot.near", Seat::new, (holder, target) -> holder.spot = spot(seat, null)),
        new Way(
            "spots.keeper", Login::new, (holder, target) -> holder.spots.add(spot(null, target))),
        new Way("roles", Login::new, (holder, target) -> holder.roles.put((Login) target, "owner")),
        new Way("labels", Seat::new, (holder, target) -> holder.labels.put(seat, "mine")),
        new Way(
            "anything",
            Login::new,
            (holder, target) ->
                holder.anything = SmartId.parse("login@019B70C2-E5A3-7C1E-9D4F-8A6B3C2D1E0F")),
        new Way("converted", Seat::new, (holder, target) -> holder.converted = seat));
  }

  private List<String> data() {
    return dump().stream().filter(line -> !line.matches("smartid_(erasures|types) .*")).toList();
  }

  private void trashAndWait(SmartId... ids) {
    Arrays.stream(ids).forEach(this::remove);
    days(2);
  }

  private void assertHeld(SmartId id, String by) {
    assertHeldFromPurge(id, by);
    assertHeldFromErase(id, by);
  }

  private void assertHeldFromPurge(SmartId id, String by) {
    assertThat(maintenance().purge().held().get(id))
        .as("what holds %s in a purge", id)
        .singleElement()
        .asString()
        .containsIgnoringCase(by);
  }

  private void assertHeldFromErase(SmartId id, String by) {
    assertThat(refusedErase(maintenance(), id))
        .as("what holds %s in an erase", id)
        .singleElement()
        .asString()
        .containsIgnoringCase(by);
  }

  @Test
  void everyMappedReferenceOfAPlainEntityHolds() {
    for (Way way : ways()) {
      Kept target = way.target.get();
      Pin pin = new Pin();
      way.refer.accept(pin, target);
      SmartId id = save(target, pin);
      String hold = "The Pin 1 refers to " + id + " through Pin." + way.field + ".";
      assertHeldFromErase(id, hold);
      trashAndWait(id);
      assertHeldFromPurge(id, hold);
      tx(em -> em.remove(em.find(Pin.class, 1L)));
      assertThat(maintenance().purge().purged()).containsExactly(id);
      assertThat(data()).isEmpty();
      unit.sql("delete from smartid_erasures");
    }
  }

  @Test
  void everyReferenceOfAKeptVersionHoldsAPurgeButNoErase() {
    for (Way way : ways()) {
      Kept target = way.target.get();
      Clip clip = new Clip();
      way.refer.accept(clip, target);
      SmartId id = save(target, clip);
      tx(em -> em.merge(new Clip()));
      trashAndWait(id);
      assertThat(maintenance().purge().held().get(id))
          .as(way.field)
          .extracting(Hold::description)
          .containsExactly("Version 1 of clip@1 refers to " + id + ".");
      assertThat(maintenance().erase(id).erased()).containsExactly(id);
      tx(em -> assertThat(smart(em).history().at(Clip.class, idOf(clip), 1)).isPresent());
      assertThat(maintenance().erase(idOf(clip)).versions()).isEqualTo(2);
      assertThat(data()).isEmpty();
    }
  }

  @Test
  void anAnyHoldsOnlyTheClassThatItNames() {
    Pin pin = new Pin();
    pin.subject = new Car();
    SmartId car = save(pin.subject, pin);
    SmartId shelf = save(new Shelf());
    trashAndWait(car, shelf);
    assertHeld(car, "Pin.subject");
    assertThat(exists(shelf)).isFalse();
  }

  @Test
  void keysUnversionedFieldsAndTablesPerClassHold() {
    Profile profile = new Profile();
    profile.login = new Login();
    SmartId login = save(profile.login, profile);
    trashAndWait(login);
    assertHeld(login, "Profile.login");
    maintenance().erase(idOf(profile));

    Square square = new Square();
    tx(
        em -> {
          square.drawnBy = em.getReference(Login.class, profile.id);
          includingTrash(em, () -> em.persist(square));
        });
    assertHeld(login, "figure@1 refers");
    maintenance().erase(idOf(square));

    Circle circle = new Circle();
    circle.centre = login;
    save(circle);
    assertHeld(login, "Circle.centre");
    maintenance().erase(idOf(circle));

    Clip clip = new Clip();
    clip.unversioned = login;
    save(clip);
    assertHeld(login, "Clip.unversioned");
    maintenance().erase(idOf(clip));

    Sidecar sidecar = new Sidecar();
    sidecar.id = login;
    tx(em -> em.persist(sidecar));
    assertHeld(login, "Sidecar.id");
    unit.sql("update Sidecar set ownerBackref = id");
    unit.sql("update Sidecar set id = 'sidecar@1'");
    assertHeld(login, "Sidecar.ownerBackref");
  }

  @Test
  void aForeignKeyThatOnlyTheDatabaseKnowsHoldsEvenIfItCascades() {
    SmartId car = save(new Car());
    trashAndWait(car);
    unit.sql(
        "create table fines (car bigint, constraint fined foreign key (car) references Car (id) on delete cascade)");
    try {
      unit.sql("insert into fines values (1)");
      assertHeld(car, "the foreign key fined");
      unit.sql("delete from fines");
      assertThat(maintenance().purge().purged()).containsExactly(car);
    } finally {
      unit.sql("drop table fines");
    }
  }

  @Test
  void rowsThatReferToEachOtherLeaveInAnOrderThatTheDatabaseAllows() {
    long[] towers = {1, 2, 3, 2};
    for (long key = 0; key < towers.length; key++) {
      Car car = new Car();
      car.id = key;
      save(car);
    }
    tx(
        em ->
            IntStream.range(0, towers.length)
                .forEach(
                    i -> em.find(Car.class, (long) i).towedBy = em.find(Car.class, towers[i])));
    unit.sql("insert into Chain (id, next_id) values (1, 1)");
    unit.sql("insert into Chain (id, next_id) values (2, 1), (3, 1), (4, 1), (5, 5)");
    unit.sql("update Chain set next_id = 2 where id = 1");
    tx(em -> em.createQuery("delete from Vehicle").executeUpdate());
    tx(em -> em.createQuery("delete from Chain").executeUpdate());
    days(2);
    assertThat(rehearsed(SmartMaintenance::purge).purged()).hasSize(9);
    assertThat(data()).isEmpty();
  }

  private static Shelf shelf() {
    Shelf shelf = new Shelf();
    for (long key = 0; key < 9; key++) {
      Book book = new Book();
      book.id = key;
      book.shelf = key < 6 ? null : shelf;
      List.of(shelf.shelved, shelf.piled, shelf.slotted).get((int) key / 3).add(book);
    }
    return shelf;
  }

  private static SmartId book(long key) {
    return SmartId.of("book", key);
  }

  private List<Long> books(Function<Shelf, Collection<Book>> collection) {
    return get(
        em -> collection.apply(em.find(Shelf.class, 1L)).stream().map(book -> book.id).toList());
  }

  @Test
  void anOwnerLeavesWithItsMembersAndLinks() {
    trashAndWait(save(shelf()));
    assertThat(rehearsed(SmartMaintenance::purge).purged()).hasSize(10);
    assertThat(data()).isEmpty();
  }

  @Test
  void aMemberThatItsOwnerListsStaysUntilItIsErased() {
    SmartId shelf = save(shelf());
    assertThat(holders(refusedErase(maintenance(), book(1)))).containsExactly(shelf);
    trashAndWait(book(1), book(4), book(7));
    PurgeReport report = rehearsed(SmartMaintenance::purge);
    assertThat(report.purged()).containsExactly(book(7));
    assertThat(report.held()).containsOnlyKeys(book(1), book(4));

    for (long key : List.of(1L, 4L, 5L)) {
      assertThat(rehearsed(maintenance -> maintenance.withActor("dpo").erase(book(key))).erased())
          .containsExactly(book(key));
    }
    assertThat(versions(shelf))
        .extracting(EntityVersion::actor)
        .containsExactly(null, "dpo", "dpo", "dpo");

    edit(
        Shelf.class,
        shelf,
        own -> {
          Book book = new Book();
          book.id = 9L;
          book.shelf = own;
          own.slotted.add(book);
          Collections.reverse(own.shelved);
        });
    assertThat(books(own -> own.shelved)).containsExactly(2L, 0L);
    assertThat(books(own -> own.piled)).containsExactly(3L);
    assertThat(books(own -> own.slotted)).containsExactly(6L, 8L, 9L);
    assertThat(holders(refusedErase(maintenance(), shelf)))
        .containsExactlyInAnyOrder(book(3), book(6), book(8), book(9));
  }

  @Test
  void aTrashedMemberIsPurgedOnceNoKeptVersionOfItsOwnerShowsIt() {
    SmartId shelf = save(shelf());
    edit(
        Shelf.class,
        shelf,
        own -> {
          own.shelved.remove(1);
          own.piled.removeIf(book -> book.id == 4);
        });
    edit(Shelf.class, shelf, own -> own.note = "second");
    days(2);
    assertThat(rehearsed(SmartMaintenance::purge).held().get(book(1)))
        .extracting(Hold::description)
        .containsExactly("Version 1 of shelf@1 refers to book@1.");

    edit(Shelf.class, shelf, own -> own.note = "third");
    pruning(maintenance()::prune);
    assertThat(rehearsed(SmartMaintenance::purge).purged()).containsExactly(book(1), book(4));
    assertThat(data()).noneMatch(line -> line.contains("book@1") || line.contains("book@4"));
    assertThat(books(own -> own.shelved)).containsExactly(0L, 2L);
    assertThat(books(own -> own.piled)).containsExactlyInAnyOrder(3L, 5L);
    tx(
        em ->
            assertThat(smart(em).history().at(Shelf.class, shelf, 2).orElseThrow().shelved)
                .extracting(book -> book.id)
                .containsExactly(0L, 2L));
  }

  @Test
  void aListThatWasLoadedBeforeAMemberWasErasedCanStillBeEdited() {
    SmartId shelf = save(shelf());
    remove(book(0));
    edit(
        Shelf.class,
        shelf,
        own -> {
          assertThat(own.shelved).hasSize(2);
          maintenance().erase(book(0));
          Collections.reverse(own.shelved);
        });
    assertThat(books(own -> own.shelved)).containsExactly(2L, 1L);
  }

  @Test
  void aTrashedMemberKeepsItsPlaceBehindOneThatHasGone() {
    SmartId shelf = save(shelf());
    List.of(0L, 1L, 6L, 7L).forEach(key -> remove(book(key)));
    List.of(0L, 6L).forEach(key -> maintenance().erase(book(key)));
    edit(
        Shelf.class,
        shelf,
        own -> {
          Book book = new Book();
          book.id = 9L;
          book.shelf = own;
          own.shelved.add(book);
          own.slotted.add(book);
        });
    List.of(1L, 7L).forEach(key -> restore(book(key)));
    assertThat(books(own -> own.shelved)).containsExactly(1L, 2L, 9L);
    assertThat(books(own -> own.slotted)).containsExactly(7L, 8L, 9L);
  }

  @Test
  void erasingAMemberLeavesItsTrashedOwnerTheTimeAndActorOfItsDelete() {
    SmartId shelf = save(shelf());
    trashAndWait(shelf);
    Instant trashed = versions(shelf).get(1).at();
    maintenance().withActor("dpo").erase(book(1));
    tx(
        em ->
            assertThat(smart(em).trash().list(Shelf.class))
                .extracting(TrashEntry::at, TrashEntry::actor)
                .containsExactly(tuple(trashed, null)));
    restore(shelf);
    assertThat(books(own -> own.shelved)).containsExactly(0L, 2L);
  }

  @Test
  void anEraseTakesTheLinksOfATrashedMemberAsNothingElseCan() {
    Car car = new Car();
    Pin pin = new Pin();
    Clip clip = new Clip();
    List.of(pin, clip).forEach(holder -> holder.fleet.add(car));
    SmartId id = save(car, pin, clip);
    remove(id);
    assertThat(rehearsed(maintenance -> maintenance.erase(id)).erased()).containsExactly(id);
    assertThat(unit.count("Pin_Vehicle") + unit.count("Clip_Vehicle")).isZero();
    assertThat(versions(clip).get(1).json()).contains("\"fleet\":[]");
  }

  @Test
  void redactReachesEveryTableOfAnEntity() {
    SmartId car = save(new Car());
    List<SmartId> others = List.of(save(new Circle()), save(new Seat()));
    rehearsed(maintenance -> maintenance.redact(car, "note", "plate", "papers", "dents"));
    others.forEach(id -> maintenance().redact(id, "note"));
    assertThat(dump()).noneMatch(line -> line.contains(SECRET));
  }

  @Test
  @OverwritesNewerRows
  void aWriterWithAnOlderSnapshotDoesNotVersionRedactedDataAgain() {
    SmartId car = save(new Car());
    tx(
        em -> {
          em.find(Car.class, 1L).note = "changed";
          maintenance().redact(car, "dents");
        });
    assertThat(versions(car))
        .hasSize(3)
        .allMatch(version -> version.json().contains("\"dents\":[]"));

    remove(car);
    tx(
        em -> {
          assertThat(smart(em).trash().contains(car)).isTrue();
          maintenance().redact(car, "papers");
          smart(em).trash().restore(car);
        });
    assertThat(versions(car)).allMatch(version -> version.json().contains("\"papers\":null"));
  }
}
