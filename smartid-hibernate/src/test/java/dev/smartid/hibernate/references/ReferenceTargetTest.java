package dev.smartid.hibernate.references;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToOne;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** New references are checked whichever tables and keys their two ends have. */
class ReferenceTargetTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Vehicle")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Vehicle {
    @Id Long id = 1L;
  }

  @Entity(name = "Truck")
  static class Truck extends Vehicle {
    @Column(unique = true)
    String plate = "AB-1";
  }

  @SmartEntity
  @Entity(name = "Place")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Place {
    @Id Long id = 1L;
  }

  @Entity(name = "Depot")
  static class Depot extends Place {}

  @Embeddable
  record RouteKey(String region, int lane) implements Serializable {}

  @SmartEntity
  @Entity(name = "Route")
  static class Route {
    @EmbeddedId RouteKey key = new RouteKey("north", 1);
  }

  @Entity(name = "Job")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Job {
    @Id Long id;
    @ManyToOne Truck truck;
  }

  @Entity(name = "Trip")
  static class Trip extends Job {
    @ManyToOne Place place;
    @ManyToOne Route route;

    @ManyToOne
    @JoinColumn(referencedColumnName = "plate")
    Truck byPlate;
  }

  @Entity(name = "Convoy")
  static class Convoy {
    @Id Long id;

    @ManyToOne
    @JoinTable(name = "convoy_escort")
    Vehicle escort;
  }

  @Entity(name = "Stop")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  abstract static class Stop {
    @Id Long id;
    @ManyToOne Depot depot;
  }

  @Entity(name = "Pause")
  static class Pause extends Stop {}

  @Entity(name = "Permit")
  @IdClass(PermitKey.class)
  static class Permit {
    @Id Long id;
    @Id @ManyToOne Vehicle vehicle;
  }

  record PermitKey(Long id, Long vehicle) implements Serializable {}

  /** Its table loses its primary key. */
  @SmartEntity
  @Entity(name = "Heap")
  static class Heap {
    @Id Long id = 1L;
  }

  @Test
  void eachIsAcceptedWhileItsTargetLivesAndRefusedAfterwards() {
    Truck truck = new Truck();
    Depot depot = new Depot();
    Route route = new Route();
    save(truck, depot, route);
    List<LongFunction<Object>> referrers =
        List.of(
            id -> trip(id, trip -> trip.truck = truck),
            id -> trip(id + 1, trip -> trip.place = depot),
            id -> trip(id + 2, trip -> trip.route = route),
            id -> trip(id + 3, trip -> trip.byPlate = truck),
            id -> {
              Convoy convoy = new Convoy();
              convoy.id = id;
              convoy.escort = truck;
              return convoy;
            },
            id -> {
              Pause pause = new Pause();
              pause.id = id;
              pause.depot = depot;
              return pause;
            },
            id -> {
              Permit permit = new Permit();
              permit.id = id;
              permit.vehicle = truck;
              return permit;
            });
    referrers.forEach(referrer -> tx(em -> em.merge(referrer.apply(10))));
    List<SmartId> targets = Stream.of(truck, depot, route).map(this::idOf).toList();
    targets.forEach(this::remove);

    for (LongFunction<Object> referrer : referrers) {
      assertThat(failure(TrashedException.class, em -> em.merge(referrer.apply(20))).id())
          .isIn(targets);
      unit.factory()
          .unwrap(SessionFactory.class)
          .inStatelessTransaction(session -> session.update(referrer.apply(10)));
    }
  }

  /** MariaDB's statements name the primary key, so a table cannot do without one. */
  @Test
  void aTrashedRowIsReplacedWithoutAUniqueKeyOrAVersion() {
    Assumptions.assumeTrue(!database.isInnoDb());
    unit.sql(
        database == Database.H2
            ? "alter table Heap drop primary key"
            : "alter table Heap drop constraint heap_pkey");
    unit.sql("insert into Heap (id, smartid_trashed) values (1, 7)");
    save(new Heap());
    assertThat(unit.count("Heap")).isOne();
    assertThat(query("from Heap")).hasSize(1);
    unit.wipe(database);
  }

  private static Trip trip(long id, Consumer<Trip> references) {
    Trip trip = new Trip();
    trip.id = id;
    references.accept(trip);
    return trip;
  }
}
