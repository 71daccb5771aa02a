package dev.smartid.hibernate.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceException;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.LongStream;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;

/** Serializable transactions on separate rows do not abort each other over the history. */
class SerializableTest extends DatabaseTest {
  private static final int THREADS = 16;
  private static final int TRANSACTIONS = 10 * THREADS;

  /** The first wave may fail, after which the transactions take turns. */
  private static final int AT_LEAST = TRANSACTIONS - 2 * THREADS;

  @SmartEntity
  @Entity(name = "Seat")
  static class Seat {
    @Id Long id;
    int price;
  }

  @SmartEntity
  @Entity(name = "Ticket")
  static class Ticket {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    String holder;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", "true");
  }

  @Test
  void insertsOfNeighbouringIds() {
    int committed = committed((em, id) -> em.persist(seat(id)));

    assertThat(committed).isGreaterThanOrEqualTo(AT_LEAST);
    assertThat(unit.count("smartid_history")).isEqualTo(committed);
  }

  @Test
  void insertsOfSeveralRowsWithGeneratedIds() {
    int committed =
        committed(
            (em, id) -> {
              em.persist(new Ticket());
              em.persist(new Ticket());
            });

    assertThat(committed).isGreaterThanOrEqualTo(AT_LEAST);
    assertThat(unit.count("smartid_history")).isEqualTo(2L * committed);
  }

  @Test
  void removes() {
    saveSeats();

    int committed = committed((em, id) -> em.remove(em.find(Seat.class, id)));

    assertThat(committed).isGreaterThanOrEqualTo(AT_LEAST);
    assertThat(unit.count("smartid_trash")).isEqualTo(committed);
  }

  @Test
  void tags() {
    saveSeats();
    tx(em -> smart(em).tags().define("aisle"));

    int committed = committed((em, id) -> smart(em).tags().add(SmartId.of("seat", id), "aisle"));

    assertThat(committed).isGreaterThanOrEqualTo(AT_LEAST);
    assertThat(unit.count("smartid_tag_link")).isEqualTo(committed);
  }

  @Test
  void editsBesideInserts() {
    saveSeats();

    int committed =
        committed(
            (em, id) -> {
              if (id % 2 == 0) {
                em.persist(seat(TRANSACTIONS + id));
              } else {
                em.createQuery("from Seat where id = :id", Seat.class)
                    .setParameter("id", id)
                    .getSingleResult()
                    .price++;
              }
            });

    assertThat(committed).isGreaterThanOrEqualTo(AT_LEAST);
    assertThat(unit.count("smartid_history")).isEqualTo(TRANSACTIONS + committed);
  }

  @Test
  void aTransactionMayWaitForAnotherThatBeginsLater() {
    int committed = committed((em, id) -> em.persist(seat(id)));

    serializable(
        outer -> {
          outer.persist(seat(0));
          outer.flush();
          serializable(inner -> inner.persist(new Ticket()));
          CompletableFuture.runAsync(() -> serializable(other -> other.persist(new Ticket())))
              .join();
        });

    assertThat(unit.count("smartid_history")).isEqualTo(committed + 3);
  }

  private int committed(ObjLongConsumer<EntityManager> work) {
    AtomicLong ids = new AtomicLong();
    AtomicInteger aborted = new AtomicInteger();
    assertThat(
            race(
                THREADS,
                (race, thread) -> {
                  for (int i = 0; i < TRANSACTIONS / THREADS; i++) {
                    try {
                      serializable(em -> work.accept(em, ids.incrementAndGet()));
                    } catch (PersistenceException e) {
                      aborted.incrementAndGet();
                    }
                  }
                }))
        .isEmpty();
    return TRANSACTIONS - aborted.get();
  }

  private void serializable(Consumer<EntityManager> work) {
    tx(
        em -> {
          em.unwrap(Session.class)
              .doWork(
                  connection ->
                      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE));
          work.accept(em);
        });
  }

  private void saveSeats() {
    save(LongStream.rangeClosed(1, TRANSACTIONS).mapToObj(SerializableTest::seat).toArray());
  }

  private static Seat seat(long id) {
    Seat seat = new Seat();
    seat.id = id;
    return seat;
  }
}
