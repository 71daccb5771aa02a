package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.compatibility.Relations.Country;
import dev.smartid.compatibility.Relations.Customer;
import dev.smartid.compatibility.Relations.Shelf;
import dev.smartid.compatibility.Values.Money;
import dev.smartid.compatibility.Values.Reversed;
import dev.smartid.compatibility.Values.Size;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** Entities with derived keys, and the requests that created them. */
final class Retries {
  static final UUID REQUEST = UUID.fromString("019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f");

  private Retries() {}

  /** Gives another result each time, as encryption does. */
  static class Salted implements AttributeConverter<String, String> {
    @Override
    public String convertToDatabaseColumn(String text) {
      return text == null ? null : UUID.randomUUID() + ":" + text;
    }

    @Override
    public String convertToEntityAttribute(String stored) {
      return stored == null ? null : stored.substring(stored.indexOf(':') + 1);
    }
  }

  @Entity(name = "Payment")
  @SmartEntity
  static class Payment extends Labelled {
    @Id
    @IdempotentId(
        value = {"account", "reference"},
        ignore = {"createdAt", "received"})
    SmartId id;

    String account;
    String reference;
    @Embedded Money total;
    @ManyToOne Customer payer;
    @ElementCollection Set<String> purposes = new HashSet<>();

    @OneToMany(mappedBy = "payment", cascade = CascadeType.ALL)
    Set<Fee> fees = new HashSet<>();

    @Convert(converter = Salted.class)
    String memo;

    String channel;
    Instant createdAt;
    Instant received = Instant.now();

    /** Makes the field differ between the call and the insert. */
    @jakarta.persistence.PrePersist
    void defaultChannel() {
      channel = Objects.requireNonNullElse(channel, "web");
    }
  }

  @Entity(name = "Fee")
  @SmartEntity
  static class Fee extends Labelled {
    @Id @GeneratedSmartId SmartId id;
    @ManyToOne Payment payment;
    int cents;
  }

  /**
   * Release 0.1.0 left {@code createdAt} out of the first call for its name, and {@code received}
   * for its default. A retry that differs in them must replay, even where they are compared today.
   */
  @Entity(name = "Booking")
  @SmartEntity
  static class Booking extends Labelled {
    @Id @GeneratedSmartId SmartId id;

    @IdempotencyKey(
        value = "requestId",
        compare = {"createdAt", "received"})
    String requestKey;

    UUID requestId;
    int seats;
    Instant createdAt;
    Instant received = Instant.now();
  }

  /** Its key is derived from every kind of field that a key can have. */
  @Entity(name = "Reading")
  @SmartEntity
  static class Reading extends Labelled {
    @Id
    @IdempotentId({
      "letter",
      "whole",
      "quantity",
      "instant",
      "shipped",
      "landed",
      "birthday",
      "meeting",
      "alarm",
      "vintage",
      "billed",
      "duration",
      "flag",
      "subject",
      "reference",
      "bytes",
      "named",
      "converted",
      "absent",
      "total",
      "customer",
      "country",
      "shelf"
    })
    SmartId id;

    Character letter = 'é';
    long whole = 10;
    BigDecimal quantity = new BigDecimal("10.50");
    Instant instant = Instant.parse("2001-05-01T12:00:00Z");
    OffsetDateTime shipped = OffsetDateTime.parse("2001-01-01T10:00:00+05:30");
    ZonedDateTime landed = ZonedDateTime.parse("2001-07-01T10:00:00-04:00[America/New_York]");
    LocalDate birthday = LocalDate.of(1969, 12, 31);
    LocalDateTime meeting = LocalDateTime.of(2001, 1, 1, 0, 0);
    LocalTime alarm = LocalTime.of(7, 30);
    Year vintage = Year.of(1999);

    @Convert(converter = Months.class)
    YearMonth billed = YearMonth.of(2001, 5);

    Duration duration = Duration.ofMillis(1500);
    boolean flag = true;
    SmartId subject = SmartId.of("customer", "main");
    UUID reference = REQUEST;
    byte[] bytes = {0, -1};
    Size named = Size.LARGE;

    @Convert(converter = Reversed.class)
    String converted = "stressed";

    String absent;
    @Embedded Money total = euros("10.00");
    @ManyToOne Customer customer;
    @ManyToOne Country country;
    @ManyToOne Shelf shelf;
  }

  static class Months implements AttributeConverter<YearMonth, String> {
    @Override
    public String convertToDatabaseColumn(YearMonth month) {
      return month == null ? null : month.toString();
    }

    @Override
    public YearMonth convertToEntityAttribute(String stored) {
      return stored == null ? null : YearMonth.parse(stored);
    }
  }

  static Payment payment(EntityManager em, String reference) {
    Payment payment = new Payment();
    payment.account = "Zoë";
    payment.reference = reference;
    payment.total = euros("10.00");
    payment.payer = em.getReference(Customer.class, Shop.MAIN);
    payment.purposes.addAll(List.of("rent", "heating"));
    payment.memo = "May";
    payment.createdAt = Instant.now();
    Fee fee = new Fee();
    fee.payment = payment;
    fee.cents = 30;
    payment.fees.add(fee);
    return payment;
  }

  static Booking booking(UUID requestId) {
    Booking booking = new Booking();
    booking.requestId = requestId;
    booking.seats = 2;
    booking.createdAt = Instant.now();
    return booking;
  }

  static Reading reading(EntityManager em) {
    Reading reading = new Reading();
    reading.customer = em.getReference(Customer.class, Shop.MAIN);
    reading.country = em.getReference(Country.class, new Country().id);
    reading.shelf = em.getReference(Shelf.class, new Shelf().id);
    return reading;
  }

  static Money euros(String amount) {
    return new Money(new BigDecimal(amount), Currency.getInstance("EUR"));
  }
}
