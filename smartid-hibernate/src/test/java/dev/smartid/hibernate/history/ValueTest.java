package dev.smartid.hibernate.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.Versioned;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import jakarta.persistence.TemporalType;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.hibernate.annotations.ColumnDefault;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.annotations.UpdateTimestamp;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.java.BlobJavaType;
import org.hibernate.type.descriptor.java.ClobJavaType;
import org.hibernate.usertype.UserType;
import org.junit.jupiter.api.Test;

/**
 * Whatever a row can store, its version returns equal. The check after each test compares every
 * field.
 */
@SuppressWarnings("JavaUtilDate") // applications have such fields
class ValueTest extends DatabaseTest {
  enum Size {
    SMALL,
    LARGE
  }

  static class Reversed implements AttributeConverter<StringBuilder, String> {
    @Override
    public String convertToDatabaseColumn(StringBuilder plain) {
      return plain == null ? null : new StringBuilder(plain).reverse().toString();
    }

    @Override
    public StringBuilder convertToEntityAttribute(String stored) {
      return stored == null ? null : new StringBuilder(stored).reverse();
    }
  }

  static class Rot13 implements AttributeConverter<String, String> {
    @Override
    public String convertToDatabaseColumn(String plain) {
      return plain == null
          ? null
          : plain
              .chars()
              .mapToObj(c -> Character.toString('a' + (c - 'a' + 13) % 26))
              .collect(joining());
    }

    @Override
    public String convertToEntityAttribute(String stored) {
      return convertToDatabaseColumn(stored);
    }
  }

  @Embeddable
  static class Login {
    String handle;
    @NotVersioned int pin;
    @Embedded Money limit;
  }

  @Embeddable
  record Money(BigDecimal amount, Currency currency) {}

  @Entity(name = "Sample")
  @SmartEntity
  static class Sample {
    @Id @GeneratedSmartId SmartId id;
    boolean flag;
    byte tiny;
    short small;
    long big;
    Float ratio;
    Double measure;
    Character letter;

    @Column(precision = 30)
    BigInteger huge;

    @Column(precision = 10, scale = 2)
    BigDecimal price;

    @Column(length = 10_000_000)
    String body;

    @Lob String notes;
    byte[] bytes;
    UUID reference;
    Size ordinal;

    @Enumerated(EnumType.STRING)
    Size named;

    Instant instant;
    LocalDate birthday;
    LocalTime alarm;
    LocalDateTime meeting;
    OffsetDateTime shipped;
    ZonedDateTime landed;
    OffsetTime opens;
    Duration duration;
    Year vintage;
    ZoneId homeZone;
    Locale locale;
    Date stamp;

    @jakarta.persistence.Temporal(TemporalType.DATE)
    Date dateOnly;

    Time timeOnly;
    Calendar calendar;
    List<String> words;
    int[] numbers;

    @Convert(converter = Rot13.class)
    String hidden;

    @Versioned String resetToken;
    @Embedded Login login;

    @Formula("small + 1")
    Integer derived;

    @ColumnDefault("'fresh'")
    @Column(insertable = false)
    String stage;
  }

  /** Stores text as bytes that do not show it. */
  public static class Scrambled implements UserType<String> {
    @Override
    public int getSqlType() {
      return Types.VARBINARY;
    }

    @Override
    public Class<String> returnedClass() {
      return String.class;
    }

    @Override
    public String nullSafeGet(
        ResultSet row, int position, SharedSessionContractImplementor session, Object owner)
        throws SQLException {
      byte[] stored = row.getBytes(position);
      return row.wasNull() ? null : new String(flip(stored), StandardCharsets.UTF_8);
    }

    @Override
    public void nullSafeSet(
        PreparedStatement statement,
        String value,
        int position,
        SharedSessionContractImplementor session)
        throws SQLException {
      statement.setBytes(
          position, value == null ? null : flip(value.getBytes(StandardCharsets.UTF_8)));
    }

    private static byte[] flip(byte[] bytes) {
      byte[] flipped = bytes.clone();
      IntStream.range(0, bytes.length).forEach(i -> flipped[i] = (byte) ~bytes[i]);
      return flipped;
    }

    @Override
    public boolean equals(String first, String second) {
      return Objects.equals(first, second);
    }

    @Override
    public int hashCode(String value) {
      return value.hashCode();
    }

    @Override
    public String deepCopy(String value) {
      return value;
    }

    @Override
    public boolean isMutable() {
      return false;
    }

    @Override
    public Serializable disassemble(String value) {
      return value;
    }

    @Override
    public String assemble(Serializable cached, Object owner) {
      return (String) cached;
    }
  }

  @Entity(name = "Attachment")
  @SmartEntity
  static class Attachment {
    @Id @GeneratedSmartId SmartId id;

    @JdbcTypeCode(SqlTypes.JSON)
    Map<String, Object> attributes;

    @JdbcTypeCode(SqlTypes.JSON)
    List<String> tags;

    @org.hibernate.annotations.Type(Scrambled.class)
    String note;

    @Lob byte[] thumbnail;
    Blob content;
    Clob transcript;
  }

  @Test
  void jsonLobsAndUserTypesAreKeptAsTheRowHasThem() throws SQLException {
    Attachment attachment = new Attachment();
    attachment.attributes = Map.of("pages", 3, "title", "\"Zoë\"", "more", List.of(Map.of()));
    attachment.tags = List.of("b", "a");

    attachment.note = "attack";
    attachment.thumbnail = new byte[] {1, 2};
    attachment.content =
        get(
            em ->
                BlobJavaType.INSTANCE.wrap(
                    new byte[] {0, -1}, em.unwrap(SharedSessionContractImplementor.class)));
    attachment.transcript = ClobJavaType.INSTANCE.fromString("said");
    SmartId id = save(attachment);
    edit(
        Attachment.class,
        id,
        managed -> {
          managed.attributes = Map.of();

          managed.note = null;
          managed.content = null;
          managed.transcript = null;
        });

    assertThat(versions(id).get(0).json()).doesNotContain("attack");
    Attachment old = get(em -> smart(em).history().at(Attachment.class, id, 1).orElseThrow());
    assertThat(old.attributes).isEqualTo(attachment.attributes);

    assertThat(old.note).isEqualTo("attack");
    assertThat(old.content.getBytes(1, 2)).containsExactly(0, -1);
    assertThat(old.transcript.getSubString(1, 4)).isEqualTo("said");

    tx(em -> smart(em).history().revert(Attachment.class, id, 1));
    assertThat(versions(id).get(2).json()).isEqualTo(versions(id).get(0).json());
  }

  @Entity(name = "Draft")
  @SmartEntity
  static class Draft {
    @Id @GeneratedSmartId SmartId id;
    String title;

    @NotVersioned
    @Convert(converter = Reversed.class)
    StringBuilder scribble;

    @UpdateTimestamp Instant updated;
    @Version Instant lockTime;
  }

  @Test
  void everyKindOfValueReadsBack() {
    Sample sample = new Sample();
    sample.flag = true;
    sample.tiny = -8;
    sample.small = 300;
    sample.big = Long.MAX_VALUE;
    sample.ratio = 0.1f;
    sample.measure = 1e-300;
    sample.letter = 'é';
    sample.huge = BigInteger.TEN.pow(25);
    sample.body = "\"\\\n\uD83D\uDE00</script>" + "x".repeat(5_000_000);
    sample.notes = "long";
    sample.bytes = new byte[] {0, -1, 7};
    sample.reference = UUID.randomUUID();
    sample.ordinal = Size.LARGE;
    sample.named = Size.SMALL;
    sample.instant = Instant.parse("2026-03-29T01:30:00.123456Z");
    sample.birthday = LocalDate.of(1969, 12, 31);
    sample.alarm = LocalTime.of(7, 30);
    sample.meeting = LocalDateTime.of(2026, 1, 1, 0, 0);
    sample.shipped = OffsetDateTime.parse("2026-01-01T10:00:00+05:30");
    sample.landed = ZonedDateTime.parse("2026-07-01T10:00:00-04:00[America/New_York]");
    sample.opens = OffsetTime.parse("09:00+01:00");
    sample.duration = Duration.ofMillis(1500);
    sample.vintage = Year.of(1999);
    sample.homeZone = ZoneId.of("Europe/Dublin");
    sample.locale = Locale.CANADA_FRENCH;
    sample.stamp = new Date(1_700_000_000_123L);
    sample.dateOnly = new Date(1_700_000_000_123L);
    sample.timeOnly = Time.valueOf("07:30:15");
    sample.calendar = GregorianCalendar.from(ZonedDateTime.parse("2026-07-01T10:00:00Z"));
    sample.words = List.of("b", "a");
    sample.numbers = new int[] {2, 1};
    sample.resetToken = "kept";
    SmartId id = save(sample, new Sample());

    assertThat(versions(id).get(0).json())
        .contains(
            "\"big\":9223372036854775807",
            "\"bytes\":\"AP8H\"",
            "\"birthday\":\"1969-12-31\"",
            "\"instant\":\"2026-03-29T01:30:00.123456Z\"",
            "\"ordinal\":\"LARGE\"",
            "\"ratio\":0.1",
            "\"resetToken\":\"kept\"",
            "\"numbers\":[2,1]")
        .doesNotContain("derived");
  }

  @Test
  void valuesThatOnlySomeDatabasesTakeReadBack() {
    Sample sample = new Sample();
    sample.body = database == Database.POSTGRESQL ? "\1" : "\0";
    sample.measure = database.isInnoDb() ? Double.MAX_VALUE : Double.NaN;
    SmartId id = save(sample);
    tx(
        em ->
            assertThat(smart(em).history().at(Sample.class, id, 1).orElseThrow())
                .extracting(old -> old.body, old -> old.measure)
                .containsExactly(sample.body, sample.measure));
  }

  @Test
  void theVersionHoldsWhatTheRowHolds() {
    Sample sample = new Sample();
    sample.price = new BigDecimal("1.005");
    sample.stage = "ignored";
    assertThat(versions(save(sample)).get(0).json())
        .contains("\"price\":1.01", "\"stage\":\"fresh\"");
  }

  @Test
  void aConvertedFieldIsStoredConverted() {
    Sample sample = new Sample();
    sample.hidden = "attack";
    SmartId id = save(sample);
    assertThat(versions(id).get(0).json()).contains("nggnpx").doesNotContain("attack");
    tx(
        em ->
            assertThat(smart(em).history().at(Sample.class, id, 1).orElseThrow().hidden)
                .isEqualTo("attack"));
  }

  @Test
  void anEmbeddableIsVersionedButForItsUnversionedPart() {
    SmartId id = save(new Sample());
    edit(
        Sample.class,
        id,
        sample -> {
          sample.login = new Login();
          sample.login.limit = new Money(BigDecimal.TEN, Currency.getInstance("EUR"));
        });
    edit(Sample.class, id, sample -> sample.login.pin = 1234);
    assertThat(versions(id)).hasSize(2);
    assertThat(versions(id).get(1).json())
        .contains("\"login\":{\"handle\":null,\"limit\":{\"amount\":10.00,\"currency\":\"EUR\"}}");
  }

  @Test
  void bookkeepingAloneMakesNoVersion() {
    Draft draft = new Draft();
    draft.scribble = new StringBuilder("a");
    SmartId id = save(draft);
    edit(Draft.class, id, managed -> managed.scribble.append("b"));
    assertThat(versions(id)).hasSize(1);
    edit(Draft.class, id, managed -> managed.title = "real");
    assertThat(versions(id)).hasSize(2);
  }

  @Test
  void aValueWithoutEqualsDoesNotCountAsAChangeInTheTrash() {
    Draft draft = new Draft();
    draft.scribble = new StringBuilder("a");
    SmartId id = save(draft);
    remove(id);
    tx(em -> assertThat(smart(em).trash().list(Draft.class)).hasSize(1));
    restore(id);
    assertThat(versions(id)).hasSize(3);
  }

  @Override
  protected boolean checksThePast() {
    return true;
  }
}
