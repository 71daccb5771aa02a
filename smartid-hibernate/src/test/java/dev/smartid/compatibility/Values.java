package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.Versioned;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import jakarta.persistence.Temporal;
import jakarta.persistence.TemporalType;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import org.hibernate.annotations.ColumnDefault;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.java.BlobJavaType;
import org.hibernate.type.descriptor.java.ClobJavaType;

/** Entities with every kind of value that a document can hold. */
@SuppressWarnings("JavaUtilDate") // applications have such fields
final class Values {
  private Values() {}

  enum Size {
    SMALL,
    LARGE
  }

  @Embeddable
  record Money(BigDecimal amount, Currency currency) {}

  @Embeddable
  static class Address {
    String street;
    String city;
    @NotVersioned String doorCode;
    @Embedded Money rent;
  }

  static class Reversed implements AttributeConverter<String, String> {
    @Override
    public String convertToDatabaseColumn(String text) {
      return text == null ? null : new StringBuilder(text).reverse().toString();
    }

    @Override
    public String convertToEntityAttribute(String stored) {
      return convertToDatabaseColumn(stored);
    }
  }

  /** Only such plain columns as a database can turn into a document by itself. */
  @Entity(name = "Simple")
  @SmartEntity
  static class Simple extends Labelled {
    @Id @GeneratedSmartId SmartId id;
    String body;
    Boolean flag;
    Integer whole;
    Long big;

    @Column(precision = 10, scale = 2)
    BigDecimal price;

    UUID reference;
    SmartId subject;
    LocalDate birthday;
    Instant instant;
    Size ordinal;

    @Enumerated(EnumType.STRING)
    Size named;

    @Version int revision;

    Simple fill() {
      body = "Zoë's \"text\" \\ \n\t\1 \uD83D\uDE00 </script>; --";
      flag = true;
      whole = -7;
      big = Long.MAX_VALUE;
      price = BigDecimal.TEN;
      reference = UUID.fromString("019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f");
      subject = SmartId.of("customer", "zoë@example.com");
      birthday = LocalDate.of(1969, 12, 31);
      instant = Instant.parse("2026-03-29T01:30:00.123456Z");
      ordinal = Size.LARGE;
      named = Size.SMALL;
      return this;
    }
  }

  @Entity(name = "Sample")
  @SmartEntity
  static class Sample extends Labelled {
    @Id Long id;
    Character letter;
    char[] letters;
    byte tiny;
    short small;

    @Column(precision = 30)
    BigInteger huge;

    Float ratio;
    Double measure;
    byte[] bytes;
    LocalTime alarm;
    LocalDateTime meeting;
    OffsetTime opens;
    OffsetDateTime shipped;
    ZonedDateTime landed;
    Duration duration;
    Year vintage;
    ZoneId homeZone;
    ZoneOffset homeOffset;
    Date utilDate;
    Calendar calendar;
    Timestamp sqlTimestamp;
    java.sql.Date sqlDate;
    Time sqlTime;

    @Temporal(TemporalType.DATE)
    Date dateOnly;

    @Temporal(TemporalType.TIME)
    Date timeOnly;

    Locale locale;
    Currency tender;
    TimeZone officeZone;
    URL website;
    Class<?> javaClass;

    @Convert(converter = Reversed.class)
    String converted;

    @Embedded Address address;
    @NotVersioned String passwordHash;
    @Versioned String resetToken = "kept";

    @Formula("small + 1")
    Integer derived;

    @ColumnDefault("'fresh'")
    @Column(insertable = false)
    String stage;

    static Sample of(long id, Double measure) {
      Sample sample = new Sample();
      sample.id = id;
      sample.measure = measure;
      return sample;
    }

    Sample fill() {
      letter = 'é';
      letters = new char[] {'a', 'b'};
      tiny = -8;
      small = 300;
      huge = BigInteger.TEN.pow(25);
      ratio = 0.1f;
      measure = 1e-300;
      bytes = new byte[] {0, -1, 7};
      alarm = LocalTime.of(7, 30);
      meeting = LocalDateTime.of(2026, 1, 1, 0, 0);
      opens = OffsetTime.parse("09:00+01:00");
      shipped = OffsetDateTime.parse("2026-01-01T10:00:00+05:30");
      landed = ZonedDateTime.parse("2026-07-01T10:00:00-04:00[America/New_York]");
      duration = Duration.ofMillis(1500);
      vintage = Year.of(1999);
      homeZone = ZoneId.of("Europe/Dublin");
      homeOffset = ZoneOffset.ofHours(2);
      utilDate = new Date(1_700_000_000_123L);
      calendar = GregorianCalendar.from(ZonedDateTime.parse("2026-07-01T10:00:00Z"));
      sqlTimestamp = Timestamp.from(Instant.parse("2026-07-01T10:00:00.123456Z"));
      sqlDate = java.sql.Date.valueOf("1969-12-31");
      sqlTime = Time.valueOf("07:30:15");
      dateOnly = java.sql.Date.valueOf("2026-02-28");
      timeOnly = Time.valueOf("23:59:59");
      locale = Locale.CANADA_FRENCH;
      tender = Currency.getInstance("EUR");
      officeZone = TimeZone.getTimeZone("Asia/Tokyo");
      website = url("file:/catalog?page=1"); // without a host, which URL.equals would look up
      javaClass = String.class;
      converted = "stressed";
      address = new Address();
      address.street = "Quay 7";
      address.doorCode = "1234";
      address.rent = new Money(BigDecimal.TEN, tender);
      passwordHash = "not in any version";
      return this;
    }

    private static URL url(String text) {
      try {
        return URI.create(text).toURL();
      } catch (MalformedURLException e) {
        throw new IllegalArgumentException(e);
      }
    }
  }

  @Entity(name = "Attachment")
  @SmartEntity
  @DynamicUpdate // Hibernate 7.2 cannot bind a Clob that it has loaded from H2
  static class Attachment extends Labelled {
    @Id Long id;

    @JdbcTypeCode(SqlTypes.JSON)
    Map<String, Object> attributes;

    @Lob String notes;
    @Lob byte[] thumbnail;
    Blob content;
    Clob transcript;

    @org.hibernate.annotations.Type(TextTypes.AsBytes.class)
    String customBytes;

    @org.hibernate.annotations.Type(TextTypes.AsBoolean.class)
    String customFlag;

    @org.hibernate.annotations.Type(TextTypes.AsTimestamp.class)
    @Column(columnDefinition = "timestamp(6)")
    String customTime;

    static Attachment of(long id) {
      Attachment attachment = new Attachment();
      attachment.id = id;
      return attachment;
    }

    Attachment fill(EntityManager em) {
      attributes = new TreeMap<>(Map.of("pages", 3, "title", "\"Zoë\"", "more", List.of(1, 2)));
      notes = "long text";
      thumbnail = new byte[] {1, 2};
      content =
          BlobJavaType.INSTANCE.wrap(
              new byte[] {0, -1}, em.unwrap(SharedSessionContractImplementor.class));
      transcript = ClobJavaType.INSTANCE.fromString("said");
      customBytes = "custom";
      customFlag = "true";
      customTime = "2026-07-01T10:00:00Z";
      return this;
    }
  }
}
