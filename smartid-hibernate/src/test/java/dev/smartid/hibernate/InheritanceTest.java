package dev.smartid.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PrimaryKeyJoinColumn;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Hierarchies, and entities that spread over several tables. */
class InheritanceTest extends DatabaseTest {
  @Entity(name = "Pet")
  @Table(name = "`All Pets`")
  @SmartEntity
  abstract static class Pet {
    @Id @GeneratedValue Long id;

    @Column(name = "`order`")
    String name;
  }

  @Entity(name = "Dog")
  @SecondaryTable(name = "dog_details")
  static class Dog extends Pet {
    @Column(table = "dog_details")
    String breed;
  }

  @Entity(name = "Cat")
  static class Cat extends Pet {
    Integer lives;
  }

  @Entity(name = "Vehicle")
  @Inheritance(strategy = InheritanceType.JOINED)
  @SmartEntity
  static class Vehicle {
    @Id @GeneratedSmartId SmartId id;
    @Version int lockNumber;
  }

  @Entity(name = "Car")
  @PrimaryKeyJoinColumn(name = "car_id")
  static class Car extends Vehicle {
    int seats;
    @ManyToOne Garage garage;
  }

  @Entity(name = "Taxi")
  static class Taxi extends Car {
    String licence;
    @ElementCollection Set<String> zones = new HashSet<>();
  }

  @Entity(name = "Garage")
  @SmartEntity
  static class Garage {
    @Id @GeneratedValue Long id;

    @OneToMany(mappedBy = "garage", cascade = CascadeType.ALL)
    List<Car> cars = new ArrayList<>();

    @ManyToMany Set<Taxi> partners = new HashSet<>();

    @ManyToOne(fetch = FetchType.LAZY)
    Pet guard;
  }

  @Test
  void singleTableSubclassesShareTheirRootsType() {
    Dog dog = new Dog();
    Cat cat = new Cat();
    Garage garage = new Garage();
    garage.guard = dog;
    SmartId id = save(dog, cat, garage);
    assertThat(id.type()).isEqualTo("pet");
    edit(Dog.class, id, managed -> managed.breed = "collie");
    tx(
        em -> {
          assertThat(em.find(Garage.class, garage.id).guard).isNotInstanceOf(Dog.class);
          assertThat(smart(em).find(Dog.class, id)).isPresent();
        });
    remove(id);
    remove(idOf(cat));

    assertThat(query("from Pet")).isEmpty();
    assertThat(query("from Dog")).isEmpty();
    assertThat(versions(id).get(2).json())
        .isEqualTo("{\"@entity\":\"Dog\",\"breed\":\"collie\",\"name\":null}");
    tx(
        em -> {
          assertThat(smart(em).trash().list(Pet.class)).hasSize(2);
          assertThat(smart(em).trash().list(Cat.class, Paging.oldest(1)))
              .extracting(entry -> entry.entity().id)
              .containsExactly(cat.id);
          assertThat(smart(em).history().at(Pet.class, id, 1)).containsInstanceOf(Dog.class);
          assertThat(smart(em).history().at(Cat.class, id, 1)).isEmpty();
          assertThat(((Dog) smart(em).trash().restore(id)).breed).isEqualTo("collie");
        });
  }

  @Test
  void joinedSubclassesAreHiddenByTheirRootsMark() {
    Garage garage = new Garage();
    Taxi taxi = new Taxi();
    taxi.garage = garage;
    taxi.zones.add("north");
    garage.cars.add(taxi);
    garage.partners.add(taxi);
    save(garage, new Vehicle());
    edit(Taxi.class, taxi.id, managed -> managed.licence = "T1");
    remove(taxi.id);

    assertThat(query("select count(*) from Vehicle")).isEqualTo(List.of(1L));
    assertThat(query("select licence from Taxi")).isEmpty();
    assertThat(query("select count(*) from Car")).isEqualTo(List.of(0L));
    assertThat(query("select c.seats from Garage g join g.cars c")).isEmpty();
    assertThat(query("select size(g.cars) + size(g.partners) from Garage g")).isEqualTo(List.of(0));
    assertThat(query("select count(t.licence) from Garage g left join g.partners t"))
        .isEqualTo(List.of(0L));
    tx(
        em -> {
          Garage managed = em.find(Garage.class, garage.id);
          assertThat(managed.cars).isEmpty();
          assertThat(managed.partners).isEmpty();
          assertThat(em.find(Car.class, taxi.id)).isNull();
        });

    remove(idOf(garage));
    assertThat(
            failure(RestoreConflictException.class, em -> smart(em).trash().restore(taxi.id))
                .blocker())
        .isEqualTo(idOf(garage));
    restore(idOf(garage));
    restore(taxi.id);
    assertThat(query("select t.licence from Garage g join g.partners t")).isEqualTo(List.of("T1"));
    assertThat(versions(taxi.id)).hasSize(4);
  }

  @Test
  void bulkStatementsAreRefusedOnEveryClass() {
    save(new Taxi(), new Dog());
    for (String hql :
        List.of(
            "delete from Vehicle",
            "update Taxi set licence = 'x'",
            "delete from Dog",
            "update Cat set lives = 1",
            "insert into Cat (lives) select 1 from Dog")) {
      assertThat(failure(SmartIdException.class, em -> em.createQuery(hql).executeUpdate()))
          .as(hql)
          .hasMessageContaining("@SmartEntity");
    }
    assertThat(unit.count("Vehicle")).isEqualTo(1);
  }

  @Test
  void aReplacementMustBeOfTheSameClass() {
    SmartId id = save(new Taxi());
    remove(id);
    Car car = new Car();
    car.id = id;
    assertThat(failure(SmartIdException.class, em -> smart(em).trash().replace(car)))
        .hasMessageContaining("is a Taxi");
  }
}
