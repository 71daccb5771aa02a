package dev.smartid.hibernate.history;

import static dev.smartid.hibernate.fixtures.Shop.email;
import static dev.smartid.hibernate.fixtures.Shop.message;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.fixtures.Shop;
import dev.smartid.hibernate.fixtures.Shop.Customer;
import dev.smartid.hibernate.fixtures.Shop.Email;
import dev.smartid.hibernate.fixtures.Shop.Line;
import dev.smartid.hibernate.fixtures.Shop.Message;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Round trips grow with the batches, not with the rows. Hibernate's own batches hold 50. */
class BatchingTest extends DatabaseTest {
  @Override
  protected List<Class<?>> entities() {
    return Shop.ENTITIES;
  }

  private List<String> trips(Consumer<EntityManager> work) {
    return unit.log().during(() -> tx(work));
  }

  private static void insert(
      EntityManager em, int count, int flushEvery, IntFunction<Object> entities) {
    for (int i = 1; i <= count; i++) {
      em.persist(entities.apply(i));
      if (i % flushEvery == 0) {
        em.flush();
        em.clear();
      }
    }
  }

  /** The round trips that read 500 rows with their last versions. */
  private int read() {
    return database.batchesSelects() ? 1 : 2;
  }

  private static Message numbered(int number) {
    Message message = message("m");
    message.id = SmartId.of("message", number);
    return message;
  }

  @Test
  void fiftyThousandInsertsGetOneVersionEach() {
    List<String> trips =
        trips(
            em -> {
              insert(em, 50_000, 100, i -> i == 1 ? numbered(1) : message("m"));
              em.find(Message.class, SmartId.of("message", 1)).subject =
                  "edited long after its version was written";
            });
    assertThat(unit.count("smartid_history")).isEqualTo(50_000);
    assertThat(unit.sql("select distinct version_number from smartid_history")).hasSize(1);
    assertThat(unit.sql("select distinct changed_at from smartid_history")).hasSize(1);
    assertThat(versions(SmartId.of("message", 1)).get(0).json()).contains("edited");
    assertThat(trips).hasSizeLessThan(1000 + 100 * 2 + 35);
  }

  @Test
  void assignedAndComposedIdsAreCheckedTogether() {
    int keyChecks = database == Database.POSTGRESQL ? 2 : 0;
    assertThat(trips(em -> insert(em, 1000, 1000, BatchingTest::numbered)))
        .hasSize(20 + 2 * (read() + 1) + keyChecks);
    assertThat(
            trips(
                em ->
                    insert(
                        em,
                        1000,
                        1000,
                        i -> {
                          Email email = email("e");
                          email.id = SmartId.of("message", i).child("email");
                          return email;
                        })))
        .hasSize(20 + 2 + 2 * (read() + 1) + keyChecks);
  }

  @Test
  void updatesRemovesAndRestoresAreBatched() {
    SmartId order =
        save(Shop.order(IntStream.range(0, 999).mapToObj(String::valueOf).toArray(String[]::new)));
    assertThat(
            trips(
                em ->
                    em.createQuery("from Line", Line.class)
                        .getResultList()
                        .forEach(line -> line.product += "!")))
        // the query, the batches, and for each 500 rows the reads before and after, and the
        // versions
        .hasSize(1 + 20 + 2 * (read() + (database.isInnoDb() ? 1 : read()) + 1));
    assertThat(trips(em -> em.remove(smart(em).find(order).orElseThrow())))
        .hasSizeLessThan(22 + 6 * read());
    assertThat(trips(em -> smart(em).trash().restore(order))).hasSizeLessThan(32 + 6 * read());
    assertThat(unit.count("smartid_history")).isEqualTo(3 + 4 * 999);
  }

  @Test
  void theEarlierStatesOfOlderRowsAreReadTogether() {
    unit.sql(
        IntStream.range(0, 1000)
            .mapToObj(i -> "('message@" + i + "')")
            .collect(joining(",", "insert into Message (id) values ", "")));
    assertThat(
            trips(
                em ->
                    em.createQuery("from Message", Message.class)
                        .getResultList()
                        .forEach(message -> message.subject = "new")))
        .hasSizeLessThan(1 + 20 + 20);
    assertThat(unit.count("smartid_history")).isEqualTo(2000);
  }

  @Test
  void renamingACustomerReadsNoneOfItsInvoices() {
    Customer ann = Shop.customer("Ann");
    SmartId id = save(ann, Shop.invoice(ann, 1));
    assertThat(trips(em -> find(em, Customer.class, id).name = "Anna"))
        .isNotEmpty()
        .noneMatch(sql -> sql.contains("invoice"));
  }
}
