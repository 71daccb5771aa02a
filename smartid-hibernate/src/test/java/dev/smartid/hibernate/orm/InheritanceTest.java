package dev.smartid.hibernate.orm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Hierarchies, and entities that spread over several tables. */
class InheritanceTest extends DatabaseTest {
  @Entity(name = "Pet")
  @SmartEntity
  abstract static class Pet {
    @Id @GeneratedValue Long id;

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
    @Column(unique = true)
    String licence;

    @ElementCollection Set<String> zones = new HashSet<>();
  }

  @Entity(name = "Garage")
  @Table(name = "`All Garages`")
  @SmartEntity
  static class Garage {
    @Id @GeneratedValue Long id;

    @OneToMany(mappedBy = "garage", cascade = CascadeType.ALL)
    List<Car> cars = new ArrayList<>();

    @ManyToMany Set<Taxi> partners = new HashSet<>();

    @ManyToOne(fetch = FetchType.LAZY)
    Pet guard;

    @Column(name = "`order`", unique = true)
    Integer rank;

    @OneToMany(mappedBy = "garage", cascade = CascadeType.ALL)
    List<Payment> payments = new ArrayList<>();
  }

  @Entity(name = "Payment")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  @SmartEntity
  static class Payment {
    @Id @GeneratedSmartId SmartId id;
    int amount;

    @Column(unique = true)
    String reference;

    @ManyToOne Garage garage;
  }

  @Entity(name = "Tool")
  @Inheritance(strategy = InheritanceType.JOINED)
  @SmartEntity
  static class Tool {
    @Id @GeneratedValue Long id;
  }

  @Entity(name = "Drill")
  static class Drill extends Tool {
    int watts;
  }

  @Entity(name = "Cheque")
  static class Cheque extends Payment {
    String bank;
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
  void bulkStatementsReachEveryTableOfAHierarchy() {
    Taxi taxi = new Taxi();
    taxi.zones.add("north");
    Dog dog = new Dog();
    Cheque cheque = new Cheque();
    save(taxi, new Car(), dog, new Cat(), cheque, new Payment());
    Map<String, Integer> counts = new LinkedHashMap<>();
    counts.put("update Taxi set licence = 'x', seats = 4", 1);
    counts.put("update Dog set breed = 'collie' where name is null", 1);
    counts.put("update Payment set amount = 5", 2);
    counts.put("insert into Cat (lives) select 9 from Pet", 2);
    counts.put("insert into Drill (watts) values (500)", 1);
    counts.put("delete from Car where seats = 4", 1);
    counts.put("delete from Dog", 1);
    counts.put("delete from Payment p where type(p) = Cheque", 1);
    counts.forEach(
        (hql, count) ->
            tx(em -> assertThat(em.createQuery(hql).executeUpdate()).as(hql).isEqualTo(count)));

    for (Object entity : List.of(taxi, dog, cheque)) {
      assertThat(versions(entity))
          .hasSize(3)
          .last()
          .extracting(EntityVersion::status)
          .isEqualTo(EntityVersion.Status.TRASHED);
    }
    assertThat(unit.count("smartid_history")).isEqualTo(6 + 4 + 3 + 3);
    tx(
        em ->
            assertThat(smart(em).trash().restore(Taxi.class, taxi.id).zones)
                .containsExactly("north"));
  }

  @Test
  void aTablePerClassHasAMarkInEach() {
    Garage garage = new Garage();
    Cheque cheque = new Cheque();
    cheque.garage = garage;
    cheque.reference = "R1";
    garage.payments.add(cheque);
    SmartId id = save(garage, new Payment());
    edit(Cheque.class, cheque.id, managed -> managed.bank = "AIB");
    remove(id);
    assertThat(query("from Payment")).hasSize(1);
    assertThat(query("from Cheque")).isEmpty();

    Cheque again = new Cheque();
    again.reference = "R1";
    save(again);
    assertThat(
            failure(RestoreConflictException.class, em -> smart(em).trash().restore(id)).blocker())
        .isEqualTo(again.id);
    remove(again.id);
    tx(
        em -> {
          assertThat(smart(em).trash().list(Cheque.class)).hasSize(2);
          assertThat(smart(em).trash().restore(Garage.class, id).payments)
              .singleElement()
              .isInstanceOf(Cheque.class);
          assertThat(smart(em).history().at(Garage.class, id, 1).orElseThrow().payments)
              .singleElement()
              .hasFieldOrPropertyWithValue("bank", null);
        });
    assertThat(versions(cheque)).hasSize(4);
  }

  @Test
  void aUniqueValueOfASubclassTableIsFreed() {
    Taxi first = new Taxi();
    Taxi second = new Taxi();
    first.licence = "T1";
    second.licence = "T1";
    remove(save(first));
    save(second);
    assertThat(
            failure(RestoreConflictException.class, em -> smart(em).trash().restore(first.id))
                .blocker())
        .isEqualTo(second.id);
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
