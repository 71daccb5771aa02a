package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;

/** A hierarchy for each inheritance strategy. */
final class Hierarchies {
  private Hierarchies() {}

  @Entity(name = "Animal")
  @SmartEntity
  static class Animal extends Labelled {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Dog")
  static class Dog extends Animal {
    String breed = "collie";
  }

  @Entity(name = "Vehicle")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Vehicle extends Labelled {
    @Id @GeneratedSmartId SmartId id;
  }

  /** Its unique column gives the subclass's table a trash mark of its own. */
  @Entity(name = "Truck")
  static class Truck extends Vehicle {
    @Column(unique = true)
    String plate;

    static Truck of(String plate) {
      Truck truck = new Truck();
      truck.plate = plate;
      return truck;
    }
  }

  @Entity(name = "Shape")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Shape extends Labelled {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Disc")
  static class Disc extends Shape {
    int radius = 3;
  }
}
