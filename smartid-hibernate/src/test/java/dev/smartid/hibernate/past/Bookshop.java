package dev.smartid.hibernate.past;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.PostLoad;
import jakarta.persistence.Table;
import jakarta.persistence.Transient;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.Parent;
import org.hibernate.annotations.SQLOrder;
import org.hibernate.annotations.SQLRestriction;

/** A model with most kinds of value, association and hierarchy, for questions to the past. */
final class Bookshop {
  private Bookshop() {}

  enum Tier {
    BASIC,
    SILVER,
    GOLD
  }

  @MappedSuperclass
  abstract static class Keyed {
    @Id Long id;

    public Long getId() {
      return id;
    }
  }

  @Embeddable
  static class Address {
    String city;
    Integer zip;
    @Parent Reader resident;

    Reader getResident() {
      return resident;
    }

    void setResident(Reader resident) {
      this.resident = resident;
    }
  }

  @Embeddable
  static class Review {
    String remark;
    int stars;

    @Formula("stars * 20")
    int percent;
  }

  /** It has no history, and never changes. */
  @Entity(name = "Country")
  static class Country extends Keyed {
    String name;
  }

  @Entity(name = "Reader")
  @SmartEntity
  static class Reader extends Keyed {
    String name;
    boolean active;
    float weight;
    UUID card;
    LocalDate born;
    Instant seen;
    LocalDateTime joined;
    Tier tier;

    @Enumerated(EnumType.STRING)
    Tier wanted;

    @Embedded Address address;
    @ManyToOne Country country;

    @ManyToOne(fetch = FetchType.LAZY)
    Reader friend;

    @ElementCollection @OrderColumn List<String> phones = new ArrayList<>();

    @ElementCollection
    @MapKeyColumn(name = "setting")
    Map<String, Integer> settings = new HashMap<>();

    @OneToMany(mappedBy = "reader")
    @OrderBy("note, id")
    List<Purchase> purchases = new ArrayList<>();

    @ManyToMany
    @JoinTable(name = "wish")
    @SQLRestriction("price > 5")
    @SQLOrder("price desc, id")
    List<Product> wishes = new ArrayList<>();

    @Formula("(select coalesce(sum(p.total), 0) from Purchase p where p.reader_id = id)")
    BigDecimal spent;

    @Transient String greeting;

    @PostLoad
    void greet() {
      greeting = "Dear " + name;
    }
  }

  @Entity(name = "Purchase")
  @SmartEntity
  static class Purchase extends Keyed {
    String note;

    @Column(precision = 10, scale = 2)
    BigDecimal total;

    @ManyToOne Reader reader;

    @OneToMany(mappedBy = "purchase", cascade = CascadeType.ALL, orphanRemoval = true)
    @OrderBy("quantity desc, id")
    List<Item> items = new ArrayList<>();

    @OneToMany
    @JoinColumn(name = "purchase_id")
    @OrderColumn(name = "place")
    List<Parcel> parcels = new ArrayList<>();
  }

  @Entity(name = "Item")
  @SmartEntity
  static class Item extends Keyed {
    int quantity;

    @ManyToOne(fetch = FetchType.LAZY)
    Purchase purchase;

    @ManyToOne Product product;
  }

  @Entity(name = "Parcel")
  @SmartEntity(keep = Keep.HISTORY)
  static class Parcel extends Keyed {
    String carrier;
  }

  @Entity(name = "Product")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Product extends Keyed {
    int price;

    @ElementCollection
    @OrderBy("remark desc, stars")
    List<Review> reviews = new ArrayList<>();
  }

  @Entity(name = "Book")
  static class Book extends Product {
    @Column(length = 10_000)
    String blurb;
  }

  @Entity(name = "Coupon")
  @SmartEntity
  @Table(name = "coupons")
  static class Coupon {
    @Id String code;
    int worth;
  }

  @Entity(name = "GiftCard")
  static class GiftCard extends Coupon {
    String giver;
  }

  @Entity(name = "Rating")
  @SmartEntity
  static class Rating {
    @Id
    @ComposedId(parent = "reader", target = "product")
    SmartId id;

    int stars;
  }
}
