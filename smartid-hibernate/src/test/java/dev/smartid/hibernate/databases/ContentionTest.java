package dev.smartid.hibernate.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Outcome;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The library's locks neither fail nor hold up a transaction that plain Hibernate would commit. On
 * MariaDB 11.8, that takes getting past {@code innodb_snapshot_isolation}.
 */
class ContentionTest extends DatabaseTest {
  private static final int THREADS = 4;

  @SmartEntity
  @Entity(name = "Card")
  static class Card {
    @Id Long id;
    int points;
    @ElementCollection Set<String> labels = new HashSet<>();
  }

  @Entity(name = "PlainCard")
  static class PlainCard {
    @Id Long id = 1L;
    int points;
    @ElementCollection Set<String> labels = new HashSet<>();
  }

  @SmartEntity
  @Entity(name = "Cover")
  static class Cover {
    @Id
    @ComposedId(parent = "card")
    SmartId id;
  }

  @SmartEntity
  @Entity(name = "Sequel")
  static class Sequel {
    @Id
    @ComposedId(parent = "card", target = "card")
    SmartId id;
  }

  @SmartEntity
  @Entity(name = "Payment")
  static class Payment {
    @Id @GeneratedValue Long id;
    String reference = "first";

    @IdempotencyKey("reference")
    String retryKey;

    @ElementCollection Set<String> notes = new HashSet<>(Set.of("paid"));
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", "true");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void racingUpsertsThatBeginTheirTransactionsAllCommit(boolean exists) {
    if (exists) {
      saveCards(1);
    }

    List<Throwable> failures =
        race(
            THREADS,
            (race, thread) -> {
              for (int round = 1; round <= 5; round++) {
                int points = 10 * round + thread;
                race.meet();
                tx(em -> smart(em).upsert(Card.class, card(1), card -> card.points = points));
              }
            });

    assertThat(failures).isEmpty();
    assertThat(versions(card(1))).hasSize(5 * THREADS + (exists ? 1 : 0));
  }

  @Test
  void anUpsertWithAnOlderSnapshotFindsTheNewEntity() {
    overtaken(
        other -> smart(other).upsert(Card.class, card(1), card -> card.labels.add("red")),
        em -> {
          Outcome<Card> outcome = smart(em).upsert(Card.class, card(1), card -> {});
          assertThat(outcome.created()).isFalse();
          assertThat(outcome.entity().labels).containsExactly("red");
        });
  }

  @Test
  void aRetryWithAnOlderSnapshotFindsTheFirstCall() {
    overtaken(
        other -> smart(other).persistOnce(new Payment()),
        em -> assertThat(smart(em).persistOnce(new Payment()).created()).isFalse());

    assertThat(unit.count("Payment")).isEqualTo(1);
  }

  @Test
  void racersPutOneNewTagOnDifferentEntities() {
    saveCards(THREADS);

    List<Throwable> failures =
        race(
            THREADS,
            (race, thread) ->
                tx(
                    em -> {
                      em.find(Card.class, thread + 1L);
                      race.meet();
                      smart(em).tags().add(card(thread + 1), "new");
                      assertThat(smart(em).tags().of(card(thread + 1))).hasSize(1);
                    }));

    assertThat(failures).isEmpty();
    assertThat(unit.count("smartid_tag_link")).isEqualTo(THREADS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"new", "new,other"})
  void aTagCanBeUsedWhileARacerCatchesUpWithIt(String names) {
    saveCards(3);
    List<String> tags = List.of(names.split(",", -1));

    try (EntityManager late = unit.factory().createEntityManager()) {
      late.getTransaction().begin();
      overtaken(
          other -> smart(other).tags().set(card(1), tags),
          em -> {
            late.find(Card.class, 3L);
            smart(em).tags().set(card(2), tags);
          });
      smart(late).tags().set(card(3), tags);
      late.getTransaction().commit();
    }

    assertThat(unit.count("smartid_tag_link")).isEqualTo(3L * tags.size());
  }

  @Test
  void twoAdditionsToOneCollectionCommitAsWithoutTheLibrary() {
    saveCards(1);
    tx(em -> em.persist(new PlainCard()));

    overtaken(
        other -> other.find(PlainCard.class, 1L).labels.add("red"),
        em -> em.find(PlainCard.class, 1L).labels.add("blue"));
    overtaken(
        other -> other.find(Card.class, 1L).labels.add("red"),
        em -> em.find(Card.class, 1L).labels.add("blue"));

    assertThat(versions(card(1)))
        .extracting(EntityVersion::json)
        .last()
        .isEqualTo("{\"labels\":[\"blue\",\"red\"],\"points\":0}");
  }

  @Test
  void anEditCommitsAfterAnAdditionToItsCollection() {
    saveCards(1);

    overtaken(
        other -> other.find(Card.class, 1L).labels.add("red"),
        em -> em.find(Card.class, 1L).points = 1);

    assertThat(versions(card(1))).hasSize(3);
  }

  @Test
  void anEditCommitsAfterAnotherThatLockedTheRowAndChangedNothing() {
    saveCards(1);

    overtaken(
        other -> {
          Set<String> labels = other.find(Card.class, 1L).labels;
          labels.add("red");
          other.flush();
          labels.clear();
        },
        em -> em.find(Card.class, 1L).points = 1);

    assertThat(versions(card(1))).hasSize(2);
  }

  @Test
  void anEditedEntityCanBeTaggedAndGivenAChildAndALink() {
    saveCards(2);

    overtaken(
        other -> other.createQuery("update Card set points = 1").executeUpdate(),
        em -> relate(em, 1, 2));

    assertThat(unit.count("Cover") + unit.count("Sequel")).isEqualTo(2);
  }

  @Test
  void aRemoveTakesATagThatIsNewerThanItsSnapshot() {
    saveCards(1);

    overtaken(
        other -> smart(other).tags().add(card(1), "late"),
        em -> em.remove(em.find(Card.class, 1L)));

    assertThat(unit.count("smartid_tag_link where smartid_trashed = 0")).isZero();
  }

  @Test
  void anEditOrARemoveOfAnEditedRowEndsAsWithoutTheLibrary() {
    saveCards(1);
    tx(em -> em.persist(new PlainCard()));
    Consumer<EntityManager> edit = em -> em.find(Card.class, 1L).points++;
    Consumer<EntityManager> plainEdit = em -> em.find(PlainCard.class, 1L).points++;

    assertThat(commits(edit, em -> em.find(Card.class, 1L).points = -1))
        .isEqualTo(commits(plainEdit, em -> em.find(PlainCard.class, 1L).points = -1));
    assertThat(commits(edit, em -> em.remove(em.find(Card.class, 1L))))
        .isEqualTo(commits(plainEdit, em -> em.remove(em.find(PlainCard.class, 1L))));
  }

  @Test
  void aReadPastTheSnapshotLeavesTheServersCheckAsItWas() {
    tx(em -> em.persist(new PlainCard()));
    Consumer<EntityManager> edit = em -> em.find(PlainCard.class, 1L).points++;
    Consumer<EntityManager> pay = em -> smart(em).persistOnce(new Payment());
    Consumer<EntityManager> overwrite = em -> em.find(PlainCard.class, 1L).points = -1;

    assertThat(commits(edit.andThen(pay), pay.andThen(overwrite)))
        .isEqualTo(commits(edit, overwrite));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOpenRemoveHoldsUpNoOtherEntity(boolean hasRelations) {
    saveCards(20);
    tx(em -> smart(em).tags().define("red"));
    if (hasRelations) {
      tx(em -> relate(em, 2, 9));
    }

    tx(
        em -> {
          em.remove(em.find(Card.class, 2L));
          em.flush();
          relateOthersWithoutWaiting();
        });
  }

  @Test
  void neitherDoesAStatelessDelete() {
    saveCards(20);
    tx(em -> relate(em, 2, 9));

    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(
            session -> {
              session.delete(session.get(Card.class, 2L));
              relateOthersWithoutWaiting();
            });
  }

  @Test
  void neitherDoesARestore() {
    saveCards(20);
    tx(em -> relate(em, 2, 9));
    remove(card(2));

    tx(
        em -> {
          smart(em).trash().restore(card(2));
          em.flush();
          relateOthersWithoutWaiting();
        });
  }

  /** The ids of these cards sort on both sides of card 2, and one begins with its id. */
  private void relateOthersWithoutWaiting() {
    for (long neighbour : List.of(19L, 20L, 3L)) {
      try (EntityManager em = unit.factory().createEntityManager()) {
        em.getTransaction().begin();
        limitWaits(em, "1");
        try {
          relate(em, neighbour, 8);
          em.getTransaction().commit();
        } finally {
          limitWaits(em, "default");
        }
      }
    }
  }

  private void limitWaits(EntityManager em, String seconds) {
    if (database.isInnoDb()) {
      em.unwrap(Session.class)
          .doWork(
              connection -> {
                try (var statement = connection.createStatement()) {
                  statement.execute("set innodb_lock_wait_timeout = " + seconds);
                }
              });
    }
  }

  private static void relate(EntityManager em, long source, long target) {
    smart(em).tags().add(card(source), "red");
    smart(em).attach(card(source), new Cover());
    smart(em).link(card(source), card(target), new Sequel());
  }

  /** Runs work in a transaction whose snapshot is older than another's commit. */
  private void overtaken(Consumer<EntityManager> other, Consumer<EntityManager> work) {
    tx(
        em -> {
          em.createQuery("select count(*) from PlainCard", Long.class).getSingleResult();
          tx(other);
          work.accept(em);
        });
  }

  private boolean commits(Consumer<EntityManager> other, Consumer<EntityManager> work) {
    return catchThrowable(() -> overtaken(other, work)) == null;
  }

  private void saveCards(int count) {
    tx(
        em ->
            LongStream.rangeClosed(1, count)
                .forEach(
                    key -> {
                      Card card = new Card();
                      card.id = key;
                      em.persist(card);
                    }));
  }

  private static SmartId card(long key) {
    return SmartId.of("card", key);
  }
}
