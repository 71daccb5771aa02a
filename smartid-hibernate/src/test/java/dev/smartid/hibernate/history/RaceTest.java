package dev.smartid.hibernate.history;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Version;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.annotations.DynamicUpdate;
import org.junit.jupiter.api.Test;

/**
 * Transactions that meet, on real threads and connections, at each database's default isolation.
 */
class RaceTest extends DatabaseTest {
  private static final int THREADS = 16;

  @Entity(name = "Card")
  @SmartEntity
  @DynamicUpdate
  static class Card {
    @Id @GeneratedSmartId SmartId id;
    String front;
    String back;
    @ElementCollection Set<String> labels = new HashSet<>();
  }

  @Entity(name = "Sleeve")
  @SmartEntity
  static class Sleeve {
    @Id
    @ComposedId(parent = "card")
    SmartId id;
  }

  @Entity(name = "Ticket")
  @SmartEntity
  static class Ticket {
    @Id @GeneratedSmartId SmartId id;
    String seat;
    @Version int lockNumber;
  }

  @Test
  @OverwritesNewerRows
  void writersOfTheSameFewEntitiesGetConsecutiveNumbers() {
    List<SmartId> ids = List.of(save(new Card()), save(new Card()), save(new Card()));
    assertThat(
            race(
                THREADS,
                (race, thread) ->
                    IntStream.range(0, 12)
                        .forEach(
                            round ->
                                edit(
                                    Card.class,
                                    ids.get(round % 3),
                                    card -> {
                                      switch (thread % 3) {
                                        case 0 -> card.front = thread + "/" + round;
                                        case 1 -> card.back = thread + "/" + round;
                                        default -> card.labels.add(thread + "/" + round);
                                      }
                                    }))))
        .isEmpty();
    ids.forEach(id -> assertThat(versions(id)).hasSize(1 + THREADS * 4));
  }

  /** On InnoDB the two empty collections share a gap, which a locking read would lock. */
  @Test
  @OverwritesNewerRows
  void writersOfNeighbouringCollectionsDoNotBlockEachOtherAfterAnEdit() {
    SmartId first = save(new Card());
    SmartId second = save(new Card());
    tx(
        em -> {
          Card card = find(em, Card.class, first);
          edit(Card.class, first, other -> other.front = "newer");
          card.back = "locked";
          em.flush();
          edit(Card.class, second, neighbour -> neighbour.labels.add("meanwhile"));
          card.labels.add("own");
        });

    assertThat(versions(first)).hasSize(3);
    assertThat(versions(second)).hasSize(2);
  }

  @Test
  void writersOfDifferentEntitiesNeverFail() {
    assertThat(
            race(
                THREADS,
                (race, thread) ->
                    IntStream.range(0, 10)
                        .forEach(
                            round -> {
                              Card card = new Card();
                              card.labels.add("new");
                              SmartId id = save(card);
                              edit(Card.class, id, managed -> managed.labels.add("edited"));
                              tx(em -> smart(em).attach(id, new Sleeve()));
                              remove(id);
                              restore(id);
                            })))
        .isEmpty();
    assertThat(unit.count("smartid_history")).isEqualTo(THREADS * 10 * 7);
  }

  @Test
  void bulkUpdatesBesideInsertsAndEditsMissNoVersion() {
    SmartId id = save(new Ticket());
    assertThat(
            race(
                4,
                (race, thread) ->
                    IntStream.range(0, 15)
                        .forEach(
                            round -> {
                              if (thread == 0) {
                                tx(
                                    em ->
                                        em.createQuery("update Ticket set seat = :seat")
                                            .setParameter("seat", "round " + round)
                                            .executeUpdate());
                              } else {
                                save(new Ticket());
                              }
                            })))
        .isEmpty();
    assertThat(versions(id)).hasSize(16);
  }

  @Test
  @OverwritesNewerRows
  void aBulkStatementMeetsRowsThatCommittedAfterTheTransactionBegan() {
    tx(
        em -> {
          assertThat(em.createQuery("from Ticket", Ticket.class).getResultList()).isEmpty();
          save(new Ticket());
          assertThat(em.createQuery("update Ticket set seat = '1A'").executeUpdate()).isEqualTo(1);
        });
    assertThat(unit.count("smartid_history")).isEqualTo(2);
  }

  @Test
  @OverwritesNewerRows
  void aVersionHoldsWhatAnotherTransactionChangedMeanwhile() {
    SmartId id = save(new Card());
    tx(
        em -> {
          Card card = em.find(Card.class, id);
          edit(
              Card.class,
              id,
              other -> {
                other.back = "theirs";
                other.labels.add("theirs");
              });
          card.front = "ours";
        });
    assertThat(versions(id).get(2).json())
        .isEqualTo("{\"back\":\"theirs\",\"front\":\"ours\",\"labels\":[\"theirs\"]}");
  }

  @Test
  @OverwritesNewerRows
  void twoFirstChangesOfAnOlderRowMakeOneBaseline() {
    unit.sql("insert into Card (id) values ('card@old')");
    SmartId id = SmartId.parse("card@old");
    assertThat(
            race(
                THREADS,
                (race, thread) -> edit(Card.class, id, card -> card.front = "by " + thread)))
        .isEmpty();
    assertThat(versions(id))
        .hasSize(1 + THREADS)
        .filteredOn(version -> version.kind() == EntityVersion.Kind.BASELINE)
        .hasSize(1);
  }

  @Test
  void racingRemovesMakeOneVersionAndRacingRestoresAnother() {
    SmartId id = save(new Card());
    List<Throwable> losers =
        race(
            THREADS,
            (race, thread) ->
                tx(
                    em -> {
                      Card card = em.find(Card.class, id);
                      race.meet();
                      em.remove(card);
                    }));
    assertThat(losers)
        .hasSize(THREADS - 1)
        .allMatch(loser -> loser.getCause() instanceof OptimisticLockException);

    assertThat(
            race(
                THREADS,
                (race, thread) ->
                    tx(
                        em -> {
                          assertThat(smart(em).trash().contains(id)).isTrue();
                          race.meet();
                          assertThat(smart(em).trash().restore(id))
                              .isSameAs(em.find(Card.class, id));
                        })))
        .isEmpty();
    assertThat(statuses(id)).containsExactly(LIVE, TRASHED, LIVE);
  }

  @Test
  @OverwritesNewerRows
  void restoreTakesADeleteThatCommittedAfterTheTransactionBegan() {
    SmartId id = save(new Card());
    tx(em -> smart(em).attach(id, new Sleeve()));
    tx(
        em -> {
          assertThat(smart(em).trash().contains(id)).isFalse();
          remove(id);
          smart(em).trash().restore(id);
        });
    assertThat(statuses(id.child("sleeve"))).containsExactly(LIVE, TRASHED, LIVE);
  }

  @Test
  void aWriteToAnEntityTrashedMeanwhileFails() {
    for (Consumer<Card> change :
        List.<Consumer<Card>>of(card -> card.front = "late", card -> card.labels.add("late"))) {
      SmartId id = save(new Card());
      failure(
          OptimisticLockException.class,
          em -> {
            Card card = em.find(Card.class, id);
            remove(id);
            change.accept(card);
          });
      assertThat(statuses(id)).containsExactly(LIVE, TRASHED);
    }
  }

  @Test
  void aStaleLockNumberFailsTheRemove() {
    SmartId id = save(new Ticket());
    failure(
        OptimisticLockException.class,
        em -> {
          Ticket stale = em.find(Ticket.class, id);
          edit(Ticket.class, id, other -> other.seat = "1A");
          em.remove(stale);
        });
    assertThat(isTrashed(id)).isFalse();
  }

  @Test
  void aChildThatArrivesDuringTheRemoveFailsIt() {
    SmartId id = save(new Card());
    failure(
        OptimisticLockException.class,
        em -> {
          em.remove(em.find(Card.class, id));
          tx(other -> smart(other).attach(id, new Sleeve()));
        });
    assertThat(isTrashed(id)).isFalse();
  }

  @Test
  void aChildNeverOutlivesItsParent() {
    for (int round = 0; round < 40; round++) {
      SmartId id = save(new Card());
      List<Throwable> losers =
          race(
              2,
              (race, thread) -> {
                if (thread == 0) {
                  remove(id);
                } else {
                  tx(em -> smart(em).attach(id, new Sleeve()));
                }
              });
      assertThat(losers)
          .hasSizeLessThan(2)
          .allMatch(
              loser ->
                  Stream.of(loser, loser.getCause())
                      .anyMatch(
                          cause ->
                              cause instanceof TrashedException
                                  || cause instanceof OptimisticLockException));
      tx(
          em ->
              assertThat(
                      smart(em).find(id).isEmpty() && smart(em).child(id, Sleeve.class).isPresent())
                  .as("a live child of %s", id)
                  .isFalse());
    }
  }
}
