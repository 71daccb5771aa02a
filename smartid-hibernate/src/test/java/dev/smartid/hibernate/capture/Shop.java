package dev.smartid.hibernate.capture;

import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.SecondaryTable;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.hibernate.type.SqlTypes;

/** Entities with every kind of table, key and value that the triggers meet. */
final class Shop {
  private Shop() {}

  enum Size {
    SMALL,
    LARGE
  }

  @Entity(name = "Item")
  @SmartEntity("item")
  static class Item {
    @Id Long id;
    String name;
    int price;
    @NotVersioned String pin;

    Item() {}

    Item(long id, String name, int price) {
      this.id = id;
      this.name = name;
      this.price = price;
    }
  }

  @Entity(name = "Party")
  @SmartEntity(value = "party", keep = Keep.HISTORY)
  @Inheritance(strategy = InheritanceType.JOINED)
  abstract static class Party {
    @Id Long id;
    String name;

    @ElementCollection
    @CollectionTable(name = "party_labels", joinColumns = @JoinColumn(name = "party_id"))
    @Column(name = "label")
    Set<String> labels = new HashSet<>();
  }

  @Entity(name = "Firm")
  static class Firm extends Party {
    String trade;

    Firm() {}

    Firm(long id, String name, String... labels) {
      this.id = id;
      this.name = name;
      this.labels.addAll(List.of(labels));
    }
  }

  @Entity(name = "Basket")
  @SmartEntity("basket")
  @SecondaryTable(name = "basket_notes")
  static class Basket {
    @Id String id;
    @ManyToOne Item favourite;

    @Column(table = "basket_notes")
    String note;

    @ElementCollection
    @CollectionTable(name = "basket_steps", joinColumns = @JoinColumn(name = "basket_id"))
    @OrderColumn(name = "place")
    @Column(name = "step")
    @OnDelete(action = OnDeleteAction.CASCADE)
    List<String> steps = new ArrayList<>();

    @OneToMany
    @JoinColumn(name = "basket_id")
    Set<Coupon> coupons = new HashSet<>();

    Basket() {}

    Basket(String id, String... steps) {
      this.id = id;
      this.steps.addAll(List.of(steps));
    }
  }

  @Entity(name = "Depot")
  @SmartEntity("depot")
  static class Depot {
    @Id Long id = 1L;

    @Column(unique = true, nullable = false)
    String code = "north";

    @ElementCollection
    @CollectionTable(
        name = "depot_gates",
        joinColumns = @JoinColumn(name = "depot_code", referencedColumnName = "code"))
    @Column(name = "gate")
    Set<String> gates = new HashSet<>(Set.of("A"));
  }

  /** Its column takes texts that the mapping cannot load. */
  @Entity(name = "Till")
  @SmartEntity("till")
  static class Till {
    @Id Long id = 1L;
    Currency currency = Currency.getInstance("EUR");
  }

  @Entity(name = "Coupon")
  static class Coupon {
    @Id Long id;
  }

  @Embeddable
  record Place(String hall, int shelf) implements Serializable {}

  @Entity(name = "Stock")
  @SmartEntity("stock")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Stock {
    @EmbeddedId Place place;
    int amount;
  }

  @Entity(name = "ColdStock")
  static class ColdStock extends Stock {
    int degrees;
  }

  @Entity(name = "Sample")
  @SmartEntity("sample")
  static class Sample {
    @Id UUID id;
    int counted;
    String words;
    Boolean flag;
    Character letter;
    Float ratio;
    Double weight;
    BigDecimal total;
    UUID batch;
    byte[] bytes;
    Instant seen;
    LocalDate born;
    LocalTime opens;
    LocalDateTime due;
    OffsetDateTime sent;
    Duration takes;
    Size ordinalSize;

    @Enumerated(EnumType.STRING)
    Size namedSize;

    @Lob String story;
    @Lob byte[] picture;
    Integer[] scores;

    @JdbcTypeCode(SqlTypes.JSON)
    String settings;

    @Column(name = "`order`")
    String quoted;
  }
}
