package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.hibernate.Length;
import org.hibernate.Session;
import org.hibernate.annotations.DynamicUpdate;
import org.junit.jupiter.api.Test;

/** A large value is stored once for as long as it stays the same, and read in bounded batches. */
class LargeValueTest extends DatabaseTest {
  private static final SmartId ID = SmartId.of("paper", 1);

  @SmartEntity
  @Entity(name = "Paper")
  @DynamicUpdate
  @Retain(versions = 2, trashed = "P1D")
  static class Paper {
    @Id Long id = 1L;
    int amount;
    double ratio = 1e10;

    @Column(length = Length.LONG32)
    String body;

    @Column(length = Length.LONG32)
    byte[] scan;

    Cover cover;
  }

  @Embeddable
  static class Cover {
    @Column(length = Length.LONG32)
    String blurb;
  }

  @SmartEntity
  @Entity(name = "Film")
  static class Film {
    @Id Long id;
    int amount;

    @Lob
    @Column(length = Length.LONG32)
    byte[] frames;
  }

  @Test
  void editsBesideALargeValueDoNotStoreItAgain() {
    save(paper(text("a", 100_000), bytes(100_000)));
    long first = storedSize();

    for (int i = 0; i < 20; i++) {
      edit(Paper.class, ID, paper -> paper.amount++);
    }

    assertThat(first).isBetween(230_000L, 240_000L);
    assertThat(storedSize() - first).isLessThan(20 * 500);
    assertThat(unit.log().during(() -> versions(ID))).hasSizeLessThanOrEqualTo(2);
    assertThat(get(em -> smart(em).history().at(Paper.class, ID, 7)).orElseThrow().scan)
        .isEqualTo(bytes(100_000));
  }

  @Test
  void theDocumentComesBackAsItWasWritten() {
    String awkward = "\"],{\"@parts\":\\\n".repeat(300);
    Paper paper = paper(awkward, bytes(3_000));
    paper.cover = new Cover();
    paper.cover.blurb = "{\"@parts\":\"value\"}";
    save(paper);
    edit(Paper.class, ID, same -> same.cover.blurb = text("b", 5_000));

    String document =
        "{\"amount\":0,\"body\":\"%s\",\"cover\":{\"blurb\":\"%s\"},\"ratio\":1.0E10,\"scan\":\"%s\"}";
    String body = "\\\"],{\\\"@parts\\\":\\\\\\n".repeat(300);
    String scan = Base64.getEncoder().encodeToString(bytes(3_000));
    List<String> expected =
        List.of(
            document.formatted(body, "{\\\"@parts\\\":\\\"value\\\"}", scan),
            document.formatted(body, text("b", 5_000), scan));
    assertThat(versions(ID)).extracting(EntityVersion::json).isEqualTo(expected);
    List<EntityVersion> found =
        get(em -> smart(em).history().find(VersionQuery.all(), Paging.oldest(5)));
    assertThat(found).extracting(EntityVersion::json).isEqualTo(expected);
  }

  @Test
  void aValueMayGrowShrinkAndReturn() {
    List<String> bodies =
        List.of("short", text("a", 3_000), text("b", 3_000), "", text("a", 3_000));
    save(paper(bodies.get(0), null));
    bodies.stream().skip(1).forEach(body -> edit(Paper.class, ID, paper -> paper.body = body));
    tx(em -> smart(em).history().revert(Paper.class, ID, 3));

    assertThat(bodies())
        .isEqualTo(Stream.concat(bodies.stream(), Stream.of(bodies.get(2))).toList());
  }

  @Test
  void aCharacterIsNeverCutInTwo() {
    String faces = "\uD83D\uDE00".repeat(500_010);
    save(paper(faces, null));

    assertThat(bodies().get(0).equals(faces)).isTrue();
  }

  /**
   * MariaDB's packets have 16 MB by default. The other databases take 13 MB whole, so there two
   * pieces prove as much.
   */
  @Test
  void aValueMayOutgrowAPacketOnceItIsEncoded() {
    byte[] scan = bytes(database == Database.MARIADB ? 13_000_000 : 800_000);
    save(paper(null, scan));
    tx(em -> em.createQuery("update Paper set amount = 1").executeUpdate());

    assertThat(get(em -> smart(em).history().at(Paper.class, ID, 2)).orElseThrow().scan)
        .isEqualTo(scan);
    assertThat(SmartMaintenance.of(unit.factory()).redact(ID, "scan").versions()).isEqualTo(2);
    assertThat(storedSize()).isLessThan(1_000);
  }

  @Test
  void aTransactionThatWritesEarlyKeepsOnlyItsLastValue() {
    save(paper(text("a", 3_000), null));
    tx(
        em -> {
          for (String letter : List.of("b", "a", "c")) {
            find(em, Paper.class, ID).body = text(letter, 3_000);
            smart(em).history().versions(ID);
          }
          Session session = em.unwrap(Session.class);
          Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
          find(em, Paper.class, ID).body = text("d", 3_000);
          smart(em).history().versions(ID);
          session.doWork(connection -> connection.rollback(savepoint));
          em.clear();
        });

    assertThat(bodies()).containsExactly(text("a", 3_000), text("c", 3_000));
    assertThat(unit.count("smartid_history_parts")).isEqualTo(2);
  }

  @Test
  void aChangeFromOutsideGetsABaseline() {
    save(paper(text("a", 3_000), null));
    unit.sql("update Paper set body = '" + text("b", 3_000) + "'");
    assertThat(SmartMaintenance.of(unit.factory()).verify().differing()).containsExactly(ID);

    edit(Paper.class, ID, paper -> paper.amount++);

    assertThat(versions(ID).get(1).kind()).isEqualTo(EntityVersion.Kind.BASELINE);
    assertThat(bodies()).containsExactly(text("a", 3_000), text("b", 3_000), text("b", 3_000));
  }

  @Test
  void aDocumentThatIsStoredWholeStillCounts() {
    save(paper(text("a", 3_000), null));
    unit.sql("update smartid_history set state = '" + versions(ID).get(0).json() + "'");
    unit.sql("delete from smartid_history_parts");

    edit(Paper.class, ID, paper -> paper.amount++);

    assertThat(bodies()).containsExactly(text("a", 3_000), text("a", 3_000));
  }

  @Test
  void versionsThatSqlHasDeletedLeaveNothingInTheWay() {
    save(paper(text("a", 3_000), null));
    unit.sql("delete from smartid_history");

    edit(Paper.class, ID, paper -> paper.body = text("b", 3_000));

    assertThat(bodies()).containsExactly(text("a", 3_000), text("b", 3_000));
  }

  /** The redaction has read version 1, and waits to lock it, while a prune deletes it. */
  @Test
  void aRedactionKeepsNothingForAVersionThatHasJustGone() {
    save(paper(text("a", 3_000), null));
    edit(Paper.class, ID, paper -> paper.amount++);
    edit(Paper.class, ID, paper -> paper.body = null);
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());

    List<Throwable> failures =
        pruning(
            () ->
                race(
                    2,
                    (race, thread) -> {
                      if (thread == 0) {
                        race.meet();
                        maintenance.redactHistory("paper", "body");
                        return;
                      }
                      tx(
                          em -> {
                            em.createNativeQuery(
                                    "delete from smartid_history where version_number = 1")
                                .executeUpdate();
                            race.meet();
                            LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
                          });
                    }));

    assertThat(failures).isEmpty();
    assertThat(unit.count("smartid_history_parts")).isZero();
  }

  @Test
  void aMissingPartIsReported() {
    save(paper(text("a", 3_000), null));
    unit.sql("delete from smartid_history_parts");

    assertThat(causeOf(SmartIdException.class, () -> versions(ID)))
        .hasMessageContaining("'body' from version 1 of paper@1");
    SmartMaintenance.of(unit.factory()).erase(ID);
  }

  @Test
  void maintenanceLeavesNothingBehind() {
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
    save(paper(text("a", 3_000), bytes(3_000)));
    for (String letter : List.of("b", "c", "d")) {
      edit(Paper.class, ID, paper -> paper.body = text(letter, 3_000));
    }
    edit(Paper.class, ID, paper -> paper.amount++);

    maintenance.redactHistory("paper", "scan");
    assertThat(versions(ID)).filteredOn(version -> version.json().contains("scan")).hasSize(1);
    assertThat(unit.count("smartid_history_parts")).isEqualTo(5);

    pruning(maintenance::prune);
    assertThat(bodies()).containsExactly(text("d", 3_000), text("d", 3_000));
    assertThat(unit.count("smartid_history_parts")).isEqualTo(2);

    maintenance.redact(ID, "body");
    assertThat(bodies()).containsOnlyNulls();
    assertThat(unit.sql("select field_path from smartid_history_parts")).containsExactly("scan");

    remove(ID);
    clock.advance(Duration.ofDays(2));
    maintenance.purge();
    assertThat(unit.count("smartid_history_parts")).isZero();

    save(paper(text("a", 3_000), null));
    maintenance.erase(ID);
    assertThat(unit.count("smartid_history_parts")).isZero();
  }

  /**
   * By default it has just more rows than one result may hold. To try 600 under a small heap, set
   * {@code -Dsmartid.test.largeRows}.
   */
  @Test
  void manyLargeRowsAreReadAFewAtATime() {
    int count = Integer.getInteger("smartid.test.largeRows", 17);
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
    List<Runnable> steps =
        List.of(
            () ->
                tx(
                    em -> {
                      for (long id = 1; id <= count; id++) {
                        Film film = new Film();
                        film.id = id;
                        film.frames = bytes(256_000 + (int) id);
                        em.persist(film);
                        em.flush();
                        em.clear();
                      }
                    }),
            () -> tx(em -> em.createQuery("update Film set amount = 1").executeUpdate()),
            () -> unit.sql("update Film set amount = 2"),
            () -> assertThat(maintenance.verify().differing()).hasSize(count),
            () -> assertThat(maintenance.baseline().recorded()).isEqualTo(count),
            () ->
                assertThat(maintenance.redactHistory("film", "frames").versions())
                    .isEqualTo(2L * count));

    for (Runnable step : steps) {
      assertThat(unit.log().trafficDuring(step).largestResult()).isLessThan(4_100_000);
    }
    assertThat(unit.count("smartid_history_parts")).isEqualTo(count);
    unit.wipe(database);
  }

  private List<String> bodies() {
    return get(
        em ->
            smart(em).history().versions(ID).stream()
                .map(version -> smart(em).history().at(Paper.class, ID, version.number()))
                .map(paper -> paper.orElseThrow().body)
                .toList());
  }

  private long storedSize() {
    return Stream.of(
            "sum(length(state)) from smartid_history",
            "coalesce(sum(length(content)), 0) from smartid_history_parts")
        .map(select -> unit.sql("select " + select).get(0))
        .mapToLong(size -> ((Number) size).longValue())
        .sum();
  }

  private static Paper paper(String body, byte[] scan) {
    Paper paper = new Paper();
    paper.body = body;
    paper.scan = scan;
    return paper;
  }

  private static String text(String letter, int length) {
    return letter.repeat(length);
  }

  private static byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }
}
