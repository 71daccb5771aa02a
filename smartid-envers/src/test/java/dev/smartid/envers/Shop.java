package dev.smartid.envers;

import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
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
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.hibernate.envers.Audited;
import org.hibernate.envers.NotAudited;
import org.hibernate.envers.RelationTargetAuditMode;
import org.hibernate.type.YesNoConverter;

/** A model with each kind of mapping that Envers audits. */
final class Shop {
  private Shop() {}

  enum Level {
    BASIC,
    GOLD
  }

  @Entity(name = "Customer")
  @SecondaryTable(name = "customer_extra")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Customer {
    @Id Long id;
    @Version int revised;
    String name;
    Level level;
    BigDecimal credit;
    LocalDate born;
    Instant seen;
    UUID reference;
    boolean active;

    @Convert(converter = YesNoConverter.class)
    Boolean subscribed;

    @Column(length = 5_000)
    String biography;

    @Column(table = "customer_extra")
    String nickname;

    @NotAudited String mood;
    @NotVersioned String password;
    @Embedded Address address = new Address();
    @ManyToOne Product favourite;

    @ManyToOne
    @Audited(targetAuditMode = RelationTargetAuditMode.NOT_AUDITED)
    Country country;

    @ElementCollection Set<String> labels = new HashSet<>();
    @ElementCollection @OrderColumn List<String> steps = new ArrayList<>();
    @ElementCollection Map<String, Integer> scores = new HashMap<>();
    @ElementCollection Set<Visit> visits = new HashSet<>();

    @ManyToMany
    @JoinTable(name = "wish")
    Set<Product> wishes = new HashSet<>();

    @OneToMany
    @JoinColumn(name = "keeper_id")
    Set<Animal> animals = new HashSet<>();

    @OneToMany(mappedBy = "customer")
    Set<Payment> payments = new HashSet<>();
  }

  @Embeddable
  static class Address {
    String city;
    @Embedded Position place;
    @ElementCollection Set<String> phones = new HashSet<>();
  }

  @Embeddable
  static class Position {
    Integer north;
    Integer east;
  }

  @Embeddable
  static class Visit {
    String room;
    Integer minutes;

    @Override
    public boolean equals(Object other) {
      return other instanceof Visit visit
          && Objects.equals(room, visit.room)
          && Objects.equals(minutes, visit.minutes);
    }

    @Override
    public int hashCode() {
      return Objects.hash(room, minutes);
    }
  }

  @Entity(name = "Country")
  static class Country {
    @Id String id;
  }

  @Embeddable
  static class ProductKey implements Serializable {
    String shelf;
    int bay;

    @Override
    public boolean equals(Object other) {
      return other instanceof ProductKey key && shelf.equals(key.shelf) && bay == key.bay;
    }

    @Override
    public int hashCode() {
      return Objects.hash(shelf, bay);
    }

    @Override
    public String toString() {
      return shelf + bay;
    }
  }

  @Entity(name = "Product")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Product {
    @EmbeddedId ProductKey id;
    String title;
  }

  @Entity(name = "Payment")
  @Inheritance(strategy = InheritanceType.JOINED)
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Payment {
    @Id Long id;
    int amount;
    @ManyToOne Customer customer;
  }

  @Entity(name = "CardPayment")
  @Audited
  static class CardPayment extends Payment {
    String brand;
  }

  @Entity(name = "Animal")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Animal {
    @Id Long id;
    String name;
  }

  @Entity(name = "Dog")
  @Audited
  static class Dog extends Animal {
    Integer tricks;
  }

  @Entity(name = "Vehicle")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Vehicle {
    @Id String id;
    String colour;
  }

  @Entity(name = "Truck")
  @Audited
  static class Truck extends Vehicle {
    Integer axles;
  }
}
