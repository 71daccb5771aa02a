package dev.smartid.hibernate.revert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import java.util.Map;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.Test;

/** Unique values that a revert wants back, across tenants and in hierarchies. */
class RevertConflictScopeTest extends DatabaseTest {
  private String tenant = "north";

  @Entity(name = "Shop")
  @SmartEntity
  static class Shop {
    @Id Long id;
    @TenantId String tenant;

    @Column(unique = true)
    String host = "a.example";
  }

  @Entity(name = "Vehicle")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Vehicle {
    @Id Long id;
  }

  @Entity(name = "Car")
  static class Car extends Vehicle {
    @Column(unique = true)
    String plate = "A";
  }

  @Entity(name = "Animal")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Animal {
    @Id Long id;
  }

  @Entity(name = "Dog")
  static class Dog extends Animal {
    @Column(unique = true)
    String chip = "A";
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("hibernate.tenant_identifier_resolver", new TenantResolver(() -> tenant));
  }

  @Test
  void anotherTenantsHolderIsNotNamed() {
    Shop own = new Shop();
    own.id = 1L;
    SmartId id = save(own);
    edit(Shop.class, id, shop -> shop.host = "b.example");
    tenant = "south";
    Shop other = new Shop();
    other.id = 2L;
    save(other);
    tenant = "north";

    RestoreConflictException conflict = conflictOf(id);
    assertThat(conflict.blocker()).isEqualTo(id);
    assertThat(conflict).hasMessageContaining("'host'").hasMessageNotContaining("shop@2");
  }

  @Test
  void aColumnOfAJoinedSubclass() {
    SmartId id = save(car(1));
    edit(Car.class, id, car -> car.plate = "B");
    SmartId holder = save(car(2));
    assertThat(conflictOf(id).blocker()).isEqualTo(holder);
  }

  @Test
  void aColumnOfAClassWithItsOwnTable() {
    SmartId id = save(dog(1));
    edit(Dog.class, id, dog -> dog.chip = "B");
    SmartId holder = save(dog(2));
    assertThat(conflictOf(id).blocker()).isEqualTo(holder);
  }

  private RestoreConflictException conflictOf(SmartId id) {
    return failure(
        RestoreConflictException.class, em -> smart(em).history().revert(Object.class, id, 1));
  }

  private static Car car(long id) {
    Car car = new Car();
    car.id = id;
    return car;
  }

  private static Dog dog(long id) {
    Dog dog = new Dog();
    dog.id = id;
    return dog;
  }
}
