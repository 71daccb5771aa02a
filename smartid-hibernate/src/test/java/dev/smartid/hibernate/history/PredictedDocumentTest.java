package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A document is the same text whether it was predicted or read back. The twin owns a collection, so
 * its documents are always read back.
 */
class PredictedDocumentTest extends DatabaseTest {
  private static final int ROWS = 60;
  private static final List<String> TEXTS =
      List.of(
          "",
          " ",
          "a ",
          "\"",
          "\\",
          "\\u0041",
          "/",
          "'",
          "?",
          "{fn}",
          "null",
          "é",
          "\uD83D\uDE00",
          "\n",
          "\r\n",
          "\t",
          "\u007f",
          "\u2028");
  private static final List<String> ODD_TEXTS = List.of("\b", "\f", "\u0001", "\u000b", "\u001f");

  enum Size {
    SMALL,
    LARGE
  }

  @Embeddable
  record Place(String street, Integer floorNumber) {}

  @SmartEntity
  @Entity(name = "ByNumber")
  static class ByNumber {
    @Id Long id;
    String name;
  }

  @SmartEntity
  @Entity(name = "ByUuid")
  static class ByUuid {
    @Id UUID id;
    OffsetDateTime seen;
  }

  @SmartEntity
  @Entity(name = "ByText")
  static class ByText {
    @Id String id;
    ZonedDateTime seen;
  }

  @SmartEntity
  @Entity(name = "ById")
  static class ById {
    @Id @GeneratedSmartId SmartId id;
    Date seen;
  }

  @Entity(name = "Ordinary")
  static class Ordinary {
    @Id String id;
  }

  @MappedSuperclass
  abstract static class Fields {
    @Id @GeneratedSmartId SmartId id;
    String words;
    SmartId about;
    long big;
    Short little;
    Boolean flag;
    Double measure;
    UUID uuid;
    Size ordinal;

    @Enumerated(EnumType.STRING)
    Size named;

    @Column(precision = 12, scale = 2)
    BigDecimal money;

    @Column(precision = 20, scale = 10)
    BigDecimal fine;

    LocalDate born;
    Instant seen;
    LocalDateTime wall;
    @Embedded Place place;
    @ManyToOne ByNumber byNumber;
    @ManyToOne ByUuid byUuid;
    @ManyToOne ById byId;
    @ManyToOne Ordinary ordinary;
  }

  @SmartEntity
  @Entity(name = "Sample")
  static class Sample extends Fields {}

  @SmartEntity
  @Entity(name = "Twin")
  static class Twin extends Fields {
    @ElementCollection List<String> zero = new ArrayList<>();
  }

  private record Targets(ByNumber byNumber, ByUuid byUuid, ById byId, Ordinary ordinary) {}

  @Test
  void everydayValuesAreNeverReadBack() {
    Targets targets = targets();
    List<Fields> samples = new ArrayList<>();

    assertThat(RouteLog.during(() -> samples.addAll(insert(Sample::new, targets, false))))
        .hasSize(ROWS)
        .allMatch(
            line ->
                line.startsWith("Fast route") || line.contains("cannot confirm one of its values"))
        .filteredOn(line -> line.startsWith("Fast route"))
        .hasSizeGreaterThan(ROWS * 9 / 10);
    compare(samples, insert(Twin::new, targets, false));
  }

  @Test
  void oddValuesGiveTheSameDocumentsToo() {
    Targets targets = targets();
    List<Fields> samples = insert(Sample::new, targets, true);
    List<Fields> twins = insert(Twin::new, targets, true);
    for (List<Fields> all : List.of(samples, twins)) {
      tx(
          em ->
              IntStream.range(0, ROWS)
                  .forEach(i -> fill(em.merge(all.get(i)), targets, ROWS + i, true)));
      IntStream.range(0, ROWS)
          .forEach(
              i ->
                  edit(
                      all.get(i).getClass(),
                      all.get(i).id,
                      row -> fill(row, targets, 2 * ROWS + i, true)));
      all.forEach(row -> remove(row.id));
    }
    assertThat(versions(samples.get(0))).hasSize(4);
    compare(samples, twins);
  }

  @Test
  void everyKindOfKeyNamesItsVersions() {
    List<Object> rows = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      ByNumber byNumber = new ByNumber();
      byNumber.id = Long.MAX_VALUE / 19 * i * (i % 2 == 0 ? 1 : -1);
      ByUuid byUuid = new ByUuid();
      byUuid.id = UUID.nameUUIDFromBytes(new byte[] {(byte) i});
      byUuid.seen =
          OffsetDateTime.of(
              2026, 1 + i % 12, 1, i, 0, i % 2, i * 500_000, ZoneOffset.ofHours(i % 3));
      ByText byText = new ByText();
      byText.id = i + TEXTS.get(i % TEXTS.size()) + ".";
      byText.seen = byUuid.seen.toZonedDateTime();
      ById byId = new ById();
      byId.seen = Date.from(byUuid.seen.toInstant());
      rows.addAll(List.of(byNumber, byUuid, byText, byId));
    }
    rows.forEach(this::save);
    rows.forEach(row -> tx(em -> em.remove(em.merge(row))));
    assertThat(rows)
        .allSatisfy(
            row ->
                assertThat(statuses(row))
                    .startsWith(EntityVersion.Status.LIVE)
                    .endsWith(EntityVersion.Status.TRASHED));
  }

  /** A time in the hour that the JVM's zone skips, as a column default in UTC can write. */
  @Test
  void aTimeThatJavaReadsDifferentlyStillVerifies() {
    assumeTrue(
        database != Database.MYSQL, "MySQL's driver refuses to read a time that the zone skips.");
    insert(Sample::new, targets(), false);
    tx(
        em -> {
          em.createQuery("from Sample", Sample.class).getResultList().forEach(em::remove);
          em.flush();
          em.createNativeQuery("update Sample set wall = '2026-03-08 02:30:00'").executeUpdate();
        });
    assertThat(SmartMaintenance.of(unit.factory()).verify().differing()).isEmpty();
  }

  private void compare(List<Fields> samples, List<Fields> twins) {
    for (int i = 0; i < ROWS; i++) {
      List<EntityVersion> own = versions(samples.get(i));
      List<EntityVersion> twin = versions(twins.get(i));
      assertThat(own).isNotEmpty().hasSameSizeAs(twin);
      for (int number = 0; number < own.size(); number++) {
        assertThat(own.get(number).json())
            .isEqualTo(twin.get(number).json().replace(",\"zero\":[]", ""));
      }
    }
  }

  private Targets targets() {
    Targets targets = new Targets(new ByNumber(), new ByUuid(), new ById(), new Ordinary());
    targets.byNumber.id = -7L;
    targets.byUuid.id = UUID.fromString("019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f");
    targets.ordinary.id = "a \"b\"";
    save(targets.byNumber, targets.byUuid, targets.byId, targets.ordinary);
    return targets;
  }

  private List<Fields> insert(Supplier<Fields> type, Targets targets, boolean odd) {
    List<Fields> rows = Stream.generate(type).limit(ROWS).toList();
    for (int i = 0; i < ROWS; i++) {
      fill(rows.get(i), targets, i, odd);
      save(rows.get(i));
    }
    return rows;
  }

  /** An odd row has one value of a kind that a column or driver may change. */
  private static void fill(Fields row, Targets targets, int seed, boolean odd) {
    Random random = new Random(seed * 7919L);
    int nanos = pick(random, 0, 100_000_000, 123_000_000, 100_000, 123_456_000, 123_456_789);
    LocalDateTime time =
        LocalDateTime.of(
            1971 + random.nextInt(200),
            1 + random.nextInt(12),
            1 + random.nextInt(28),
            4 + random.nextInt(20),
            pick(random, 0, 10, 59),
            pick(random, 0, 0, 10, 59),
            nanos);
    row.words =
        orNull(
            random,
            TEXTS.get(random.nextInt(TEXTS.size())).replace("\\u0041", odd ? "\\u0041" : "\\n")
                + TEXTS.get(random.nextInt(5)));
    row.about = orNull(random, SmartId.of("thing", "é " + seed));
    row.big = pick(random, 0L, -1L, Long.MAX_VALUE, Long.MIN_VALUE);
    row.little = orNull(random, (short) random.nextInt());
    row.flag = orNull(random, random.nextBoolean());
    row.measure =
        orNull(
            random,
            pick(
                random,
                0.0,
                1.0,
                -20.0,
                0.001,
                9_999_999.5,
                random.nextInt(1, 1_000_000_000) / 1000.0));
    row.uuid = orNull(random, UUID.nameUUIDFromBytes(new byte[] {(byte) seed}));
    row.ordinal = orNull(random, pick(random, Size.values()));
    row.named = orNull(random, pick(random, Size.values()));
    row.money =
        orNull(
            random,
            new BigDecimal(pick(random, "0", "10", "-0.005", "0.001", "1E+3", "9999999999.99")));
    row.fine = orNull(random, new BigDecimal(pick(random, "1", "0.000001", "-12.3456789012345")));
    row.born = orNull(random, time.toLocalDate().minusYears(69));
    row.seen = orNull(random, time.toInstant(ZoneOffset.UTC));
    row.wall = orNull(random, time);
    row.place = new Place(orNull(random, "Quay"), pick(random, null, 3));
    row.byNumber = orNull(random, targets.byNumber);
    row.byUuid = orNull(random, targets.byUuid);
    row.byId = orNull(random, targets.byId);
    row.ordinary = orNull(random, targets.ordinary);
    switch (odd ? seed % 7 : 0) {
      case 1 -> row.words = ODD_TEXTS.get(random.nextInt(ODD_TEXTS.size()));
      case 2 ->
          row.measure =
              pick(
                  random,
                  0.1 + 0.2,
                  1e7,
                  0.0009,
                  Double.parseDouble("1e23"),
                  -2e-3,
                  random.nextDouble());
      case 3 -> row.fine = new BigDecimal(pick(random, "0", "0.0000009", "-0.0000000001"));
      case 4 ->
          row.seen = Instant.parse(pick(random, "1969-12-31T23:59:59.5Z", "1500-03-01T00:00:00Z"));
      case 5 -> row.born = LocalDate.of(pick(random, 1000, 1819, 9999), 12, 31);
      case 6 ->
          row.wall = LocalDateTime.parse(pick(random, "2026-03-08T02:30", "2026-11-01T01:30"));
      default -> {}
    }
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... values) {
    return values[random.nextInt(values.length)];
  }

  private static <T> T orNull(Random random, T value) {
    return random.nextInt(4) == 0 ? null : value;
  }
}
