package dev.smartid.hibernate.imports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.Outcome;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code upsert}, and the bulk import. */
class ImportTest extends DatabaseTest {
  @Entity(name = "Customer")
  @SmartEntity
  static class Customer {
    @Id @GeneratedSmartId SmartId id;

    @Column(length = 20)
    String name;

    @Column(unique = true)
    String email;

    @Version int lockNumber;
  }

  @Entity(name = "Article")
  @SmartEntity
  static class Article {
    @Id String code;
    @ElementCollection Set<String> colours = new HashSet<>();
    @ElementCollection List<String> sizes = new ArrayList<>();
    @ManyToOne Customer maker;
    @Version int lockNumber;
  }

  @Entity(name = "Serial")
  @SmartEntity
  static class Serial {
    @Id @GeneratedValue Long id;
  }

  /** Customer's inserts take one more select: a trashed customer may keep its e-mail address. */
  @Entity(name = "Maker")
  @SmartEntity
  static class Maker {
    @Id SmartId id;
    String name;

    @Column(unique = true)
    String email;

    @Version int lockNumber;
  }

  private record Row(String key, String name) {}

  private static SmartId id(Object key) {
    return SmartId.external("customer", "extern", key.toString());
  }

  private static Stream<Row> rows(int count) {
    return IntStream.range(0, count).mapToObj(i -> new Row("" + i, "name " + i));
  }

  private Importer<Customer> importer() {
    return Importer.of(unit.factory(), Customer.class);
  }

  private static ImportReport run(Importer<Customer> importer, Stream<Row> rows) {
    return importer.run(rows, row -> id(row.key), (row, customer) -> customer.name = row.name);
  }

  private static List<Long> counts(ImportReport report) {
    return List.of(
        report.created(), report.updated(), report.unchanged(), report.trashed(), report.failed());
  }

  /** The round trips of some batches, but for the one that each begins with on PostgreSQL. */
  private List<String> tripsOf(int batches, Runnable work) {
    Map<Boolean, List<String>> trips =
        unit.log().during(work).stream()
            .collect(Collectors.partitioningBy(sql -> sql.startsWith("set local plan_cache_mode")));
    assertThat(trips.get(true)).hasSize(database == Database.POSTGRESQL ? batches : 0);
    return trips.get(false);
  }

  private Outcome<Customer> upsert(String name) {
    return get(em -> smart(em).upsert(Customer.class, id(1001), customer -> customer.name = name));
  }

  @Test
  void upsertCreatesThenChangesThenWritesNothing() {
    assertThat(upsert("Ann").created()).isTrue();
    assertThat(upsert("Anna").created()).isFalse();
    assertThat(unit.tripsOfUpsert(() -> upsert("Anna")))
        .singleElement()
        .asString()
        .startsWith("select");
    assertThat(versions(SmartId.parse("customer@1001-extern"))).hasSize(2);
  }

  @Test
  void upsertLeavesATrashedEntityThereAndTheTransactionUsable() {
    upsert("Ann");
    remove(id(1001));
    tx(
        em -> {
          causeOf(
              TrashedException.class,
              () -> smart(em).upsert(Customer.class, id(1001), customer -> customer.name = "back"));
          smart(em).upsert(Customer.class, id(2), customer -> customer.name = "first");
          assertThat(
                  smart(em)
                      .upsert(Customer.class, id(2), customer -> customer.name = "second")
                      .created())
              .isFalse();
        });
    assertThat(query("select name from Customer")).isEqualTo(List.of("second"));
  }

  @Test
  void upsertRefusesWhatItCannotCreate() {
    assertThat(
            failure(
                UnknownIdException.class,
                em -> smart(em).upsert(Serial.class, SmartId.of("serial", 1), serial -> {})))
        .hasMessageContaining("generated");
    assertThat(
            failure(
                InvalidSmartIdException.class,
                em ->
                    smart(em)
                        .upsert(Serial.class, SmartId.external("serial", "x", "1"), serial -> {})))
        .hasMessageContaining("Long");
    assertThat(
            failure(
                InvalidSmartIdException.class,
                em -> smart(em).upsert(Article.class, id(1), article -> {})))
        .hasMessageContainingAll("customer", "article");
    failure(
        InvalidSmartIdException.class,
        em -> smart(em).upsert(Customer.class, id(1), customer -> customer.id = id(2)));
  }

  @Test
  void racingUpsertsMakeOneRowAndLoseNoChange() {
    AtomicInteger winners = new AtomicInteger();
    assertThat(
            race(
                12,
                (race, thread) ->
                    tx(
                        em -> {
                          em.createQuery("from Serial", Serial.class)
                              .getResultList(); // fixes the snapshot
                          race.meet();
                          smart(em).upsert(Customer.class, id("own" + thread), customer -> {});
                          if (smart(em)
                                  .upsert(Customer.class, id(1), customer -> customer.name = "same")
                                  .created()
                              && winners.incrementAndGet() == 1) {
                            throw new IllegalStateException("declined");
                          }
                        })))
        .singleElement()
        .extracting(Throwable::getMessage)
        .isEqualTo("declined");
    assertThat(winners).hasValue(2);
    assertThat(unit.count("Customer")).isEqualTo(12);
  }

  @Test
  void aSecondRunOfTenThousandRecordsOnlyLooksThemUp() {
    List<Long> progress = new ArrayList<>();
    Importer<Customer> importer = importer().batchSize(1_000).actor("sync").reason("nightly");
    assertThat(
            counts(run(importer.onProgress(report -> progress.add(report.total())), rows(10_000))))
        .containsExactly(10_000L, 0L, 0L, 0L, 0L);
    assertThat(progress)
        .isEqualTo(LongStream.rangeClosed(1, 10).map(batch -> batch * 1_000).boxed().toList());
    assertThat(
            tripsOf(
                10, () -> assertThat(run(importer, rows(10_000)).unchanged()).isEqualTo(10_000)))
        .hasSize(10)
        .allMatch(sql -> sql.startsWith("select"));
    assertThat(versions(id(9_999)))
        .extracting(EntityVersion::actor, EntityVersion::reason)
        .containsExactly(tuple("sync", "nightly"));
  }

  @Test
  void theSelectsOfARunGrowWithItsBatches() {
    Importer<Maker> importer = Importer.of(unit.factory(), Maker.class).batchSize(100);
    importer.run(
        Stream.of(0), key -> SmartId.of("maker", key), (key, maker) -> {}); // reads the catalog
    int read = database.batchesSelects() ? 1 : 2;
    int readBack = database.isInnoDb() ? 1 : read;
    for (String name : List.of("first", "second")) {
      List<String> trips =
          unit.log()
              .during(
                  () ->
                      importer.run(
                          IntStream.rangeClosed(1, 1_000).boxed(),
                          key -> SmartId.of("maker", key),
                          (key, maker) -> maker.name = name));
      assertThat(trips)
          .filteredOn(sql -> sql.startsWith("select") || sql.startsWith("begin"))
          .hasSize(10 * (1 + read + (name.equals("first") ? 0 : readBack)));
    }
    assertThat(unit.count("smartid_history")).isEqualTo(2_001);
  }

  @Test
  void equalCollectionsAreNoChange() {
    SmartId maker = upsert("Ann").entity().id;
    Function<String, ImportReport> run =
        colour ->
            Importer.of(unit.factory(), Article.class)
                .run(
                    IntStream.range(0, 30).boxed(),
                    key -> SmartId.external("article", "shop", key.toString()),
                    (key, article, em) -> {
                      article.colours = new HashSet<>(Set.of("red", key == 0 ? colour : "blue"));
                      article.sizes.clear();
                      article.sizes.addAll(List.of("S", "M"));
                      article.maker = em.getReference(Customer.class, maker);
                    });
    assertThat(run.apply("blue").created()).isEqualTo(30);
    assertThat(tripsOf(1, () -> assertThat(run.apply("blue").unchanged()).isEqualTo(30)))
        .hasSize(3)
        .allMatch(sql -> sql.startsWith("select"));
    assertThat(counts(run.apply("green"))).containsExactly(0L, 1L, 29L, 0L, 0L);
  }

  @Test
  void trashedAndFailedRecordsAreReportedAndTheRestGoIn() {
    run(importer(), rows(4));
    remove(id(0));
    List<Row> rows =
        new ArrayList<>(
            List.of(
                new Row("0", "back"),
                new Row("1", "name 1"),
                new Row("2", "renamed"),
                new Row("3", "throws"),
                new Row("", "no key"),
                new Row("long", "x".repeat(21)),
                new Row("new", "first"),
                new Row("new", "second"),
                new Row("twin1", "twin"),
                new Row("twin2", "twin")));
    List<Object> heard = new ArrayList<>();
    ImportReport report =
        importer()
            .onFailure(heard::add)
            .onTrashed(heard::add)
            .run(
                rows.stream(),
                row -> id(row.key),
                (row, customer) -> {
                  customer.name = row.name;
                  customer.email = row.name.equals("twin") ? "twin@example.org" : null;
                  if (row.name.equals("throws")) {
                    throw new IllegalArgumentException("bad record");
                  }
                });
    assertThat(counts(report)).containsExactly(2L, 2L, 1L, 1L, 4L);
    assertThat(report.trashedIds()).containsExactly(id(0));
    assertThat(report.failures())
        .extracting(ImportReport.Failure::position, ImportReport.Failure::id)
        .containsExactly(
            tuple(4L, id(3)), tuple(5L, null), tuple(6L, id("long")), tuple(10L, id("twin2")));
    assertThat(report.failures().get(0).cause()).hasMessage("bad record");
    assertThat(heard).hasSize(5);
    assertThat(query("select name from Customer order by name"))
        .isEqualTo(List.of("name 1", "name 3", "renamed", "second", "twin"));
  }

  @Test
  void theReportStaysSmallWhenEverythingFails() {
    AtomicInteger heard = new AtomicInteger();
    ImportReport report =
        importer()
            .onFailure(failure -> heard.incrementAndGet())
            .run(
                rows(1_500),
                row -> id(row.key),
                (row, customer) -> {
                  throw new IllegalStateException();
                });
    assertThat(report.failures()).hasSize(ImportReport.KEPT);
    assertThat(report.failed()).isEqualTo(heard.get()).isEqualTo(1_500);
  }

  @Test
  void importersAtOnceMakeNoDuplicateAndNoFailure() {
    Queue<ImportReport> reports = new ConcurrentLinkedQueue<>();
    assertThat(
            race(
                3,
                (race, thread) ->
                    reports.add(
                        run(
                            importer().batchSize(50),
                            thread == 0
                                ? rows(600).sorted(Comparator.comparing(Row::key).reversed())
                                : rows(600)))))
        .isEmpty();
    assertThat(reports).allSatisfy(report -> assertThat(report.failures()).isEmpty());
    assertThat(reports.stream().mapToLong(ImportReport::created).sum()).isEqualTo(600);
    assertThat(unit.count("smartid_history")).isEqualTo(600);
  }
}
