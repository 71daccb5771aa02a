package dev.smartid.hibernate.questions;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.RenamedFrom;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.AttributeOverride;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.hibernate.annotations.Any;
import org.hibernate.annotations.AnyDiscriminatorValue;
import org.hibernate.annotations.AnyKeyJavaClass;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.hibernate.annotations.UpdateTimestamp;

/** The model of which the tests of this package ask their questions. */
final class Shop {
  private Shop() {}

  enum Status {
    NEW,
    ON_HOLD,
    SHIPPED
  }

  interface Named {}

  /** Stores one value in another way each time, as encryption does. */
  static class Salted implements AttributeConverter<String, String> {
    private static final AtomicInteger SALT = new AtomicInteger();

    @Override
    public String convertToDatabaseColumn(String value) {
      return value == null
          ? null
          : SALT.incrementAndGet() + ":" + new StringBuilder(value).reverse();
    }

    @Override
    public String convertToEntityAttribute(String column) {
      return column == null
          ? null
          : new StringBuilder(column.substring(column.indexOf(':') + 1)).reverse().toString();
    }
  }

  @Embeddable
  static class Address {
    @RenamedFrom("town")
    String city;

    String street;

    static Address of(String city, String street) {
      Address address = new Address();
      address.city = city;
      address.street = street;
      return address;
    }
  }

  /** It has no history. */
  @Entity(name = "Country")
  static class Country {
    @Id Long id;
  }

  @Entity(name = "Client")
  @SmartEntity("client")
  static class Client implements Named {
    @Id Long id;
    @Version int revision;
    @UpdateTimestamp Instant updatedAt;

    @RenamedFrom("nick")
    String name;

    String phone;
    @Embedded Address address;
    @NotVersioned String passwordHash;

    @Convert(converter = Salted.class)
    String remark;

    @Column(length = 12_000)
    String story;

    @ManyToOne(fetch = FetchType.LAZY)
    Country country;

    @ElementCollection Set<String> labels = new HashSet<>();
    @ElementCollection @OrderColumn List<Integer> scores = new ArrayList<>();

    @ElementCollection
    @MapKeyColumn(name = "topic")
    Map<String, String> choices = new HashMap<>();
  }

  @Entity(name = "Firm")
  static class Firm extends Client {
    String vat;
  }

  @Entity(name = "Purchase")
  @SmartEntity("purchase")
  static class Purchase {
    @Id Long id;
    Status status = Status.NEW;

    @Column(precision = 30, scale = 2)
    BigDecimal total;

    long quantity;
    Float weight;
    LocalDate due;
    UUID voucher;

    @ManyToOne(fetch = FetchType.LAZY)
    Client client;

    @OneToMany(mappedBy = "purchase", cascade = CascadeType.ALL)
    List<Line> lines = new ArrayList<>();

    @OneToOne(cascade = CascadeType.ALL, fetch = FetchType.LAZY)
    Parcel parcel;

    @ManyToMany
    @JoinTable(name = "samples")
    Set<Parcel> samples = new HashSet<>();
  }

  @Entity(name = "Line")
  @Table(name = "purchase_line")
  @SmartEntity("line")
  static class Line {
    @Id Long id;
    int quantity;

    @ManyToOne(fetch = FetchType.LAZY)
    Purchase purchase;

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "line_id")
    Set<Discount> discounts = new HashSet<>();
  }

  @Entity(name = "Discount")
  @SmartEntity("discount")
  static class Discount {
    @Id Long id;
  }

  /** It is simple enough for the fast route. */
  @Entity(name = "Parcel")
  @SmartEntity("parcel")
  static class Parcel implements Named {
    @Id Long id;
    String name;
  }

  @Entity(name = "Complaint")
  @SmartEntity("complaint")
  static class Complaint {
    @Id Long id;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.CASCADE)
    Purchase purchase;

    @Any
    @AnyKeyJavaClass(Long.class)
    @AnyDiscriminatorValue(discriminator = "P", entity = Parcel.class)
    @AnyDiscriminatorValue(discriminator = "C", entity = Country.class)
    @Column(name = "subject_type")
    @JoinColumn(name = "subject_id")
    Object subject;

    Date filed;
    Duration waited;
    @Embedded Remedy remedy = new Remedy();
  }

  @Embeddable
  static class Remedy {
    String promise = "soon";
  }

  @Embeddable
  static class Refund extends Remedy {}

  @Entity(name = "Receipt")
  @SmartEntity("receipt")
  static class Receipt {
    @Id
    @ComposedId(parent = "purchase")
    SmartId id;
  }

  @Entity(name = "Shift")
  @SmartEntity(value = "shift", keep = Keep.HISTORY)
  static class Shift {
    @Id String id;
    String name;
    String note;

    @OneToMany(mappedBy = "shift", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Pause> pauses = new ArrayList<>();
  }

  @Embeddable
  record PauseKey(String shiftId, int position) {}

  /** Only its key says whose it is. */
  @Entity(name = "Pause")
  @SmartEntity(value = "pause", keep = Keep.HISTORY)
  static class Pause {
    @EmbeddedId
    @AttributeOverride(name = "position", column = @Column(name = "nth"))
    PauseKey id;

    @MapsId("shiftId")
    @ManyToOne
    Shift shift;
  }

  @Entity(name = "Draft")
  @SmartEntity(value = "draft", keep = Keep.TRASH)
  static class Draft {
    @Id Long id = 1L;
  }

  static Client client(long id, String name) {
    Client client = new Client();
    client.id = id;
    client.name = name;
    return client;
  }

  static Purchase purchase(long id) {
    Purchase purchase = new Purchase();
    purchase.id = id;
    return purchase;
  }

  static Line line(long id, Purchase purchase) {
    Line line = new Line();
    line.id = id;
    line.purchase = purchase;
    purchase.lines.add(line);
    return line;
  }

  static Parcel parcel(long id) {
    Parcel parcel = new Parcel();
    parcel.id = id;
    return parcel;
  }

  static Shift shift(String id, String name) {
    Shift shift = new Shift();
    shift.id = id;
    shift.name = name;
    return shift;
  }
}
