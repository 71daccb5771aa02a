package dev.smartid.hibernate.history;

import static dev.smartid.hibernate.EntityVersion.Kind.BASELINE;
import static dev.smartid.hibernate.EntityVersion.Kind.CHANGED;
import static dev.smartid.hibernate.EntityVersion.Kind.CREATED;
import static dev.smartid.hibernate.fixtures.Shop.customer;
import static dev.smartid.hibernate.fixtures.Shop.invoice;
import static dev.smartid.hibernate.fixtures.Shop.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.fixtures.Shop;
import dev.smartid.hibernate.fixtures.Shop.Address;
import dev.smartid.hibernate.fixtures.Shop.Customer;
import dev.smartid.hibernate.fixtures.Shop.Message;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.transaction.Synchronization;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Test;

/** When a version is written, and what it says. */
class HistoryTest extends DatabaseTest {
  private static final SmartId OLD = SmartId.of("message", "old");

  @Override
  protected List<Class<?>> entities() {
    return Shop.ENTITIES;
  }

  @Test
  void theDocumentHasTheStoredFormat() {
    Customer ann = customer("Ann");
    ann.address = new Address("Quay \"7\"", null);
    ann.password = "hunter2";
    Shop.Invoice invoice = invoice(ann, 10);
    invoice.payer = null;
    save(ann, invoice);

    assertThat(versions(ann).get(0).json())
        .isEqualTo(
            "{\"address\":{\"city\":null,\"street\":\"Quay \\\"7\\\"\"},\"lockNumber\":0,\"login\":\"ann\",\"name\":\"Ann\"}");
    assertThat(versions(invoice).get(0).json())
        .isEqualTo("{\"customer\":\"customer@" + ann.id + "\",\"payer\":null,\"total\":10}");
  }

  @Test
  void oneTransactionMakesOneVersionWithTheFinalState() {
    SmartId id = save(message("one"));
    tx(
        em -> {
          Message message = em.find(Message.class, id);
          message.subject = "two";
          em.flush();
          message.subject = "three";
          em.flush();
        });
    assertThat(versions(id))
        .extracting(EntityVersion::kind, EntityVersion::json)
        .containsExactly(
            tuple(CREATED, "{\"subject\":\"one\"}"), tuple(CHANGED, "{\"subject\":\"three\"}"));
  }

  @Test
  void aTransactionsVersionsShareItsTimeAndChange() {
    Customer ann = customer("Ann");
    Instant before = clock.instant();
    EntityVersion first = versions(save(message("one"), ann)).get(0);
    EntityVersion second = versions(ann).get(0);
    assertThat(first.at()).isEqualTo(second.at()).isEqualTo(before.plusMillis(1));
    assertThat(first.change())
        .isEqualTo(second.change())
        .isNotEqualTo(versions(save(message("two"))).get(0).change());
  }

  @Test
  void aChangeThatIsTakenBackMakesNoVersion() {
    SmartId id = save(message("one"));
    tx(
        em -> {
          Message message = em.find(Message.class, id);
          message.subject = "two";
          assertThat(smart(em).history().versions(id)).hasSize(2);
          message.subject = "one";
        });
    tx(em -> em.merge(get(other -> other.find(Message.class, id))));
    assertThat(versions(id)).hasSize(1);
    edit(Message.class, id, message -> message.subject = "three");
    assertThat(versions(id)).hasSize(2);
  }

  @Test
  void anUnversionedFieldMakesNoVersionAndIsNeverStored() {
    SmartId id = save(customer("Ann"));
    edit(Customer.class, id, customer -> customer.password = "hunter2");
    assertThat(versions(id)).hasSize(1);
    edit(
        Customer.class,
        id,
        customer -> {
          customer.password = "hunter3";
          customer.address = new Address("Quay", "Cork");
        });
    assertThat(versions(id)).hasSize(2).noneMatch(version -> version.json().contains("hunter"));
    tx(
        em ->
            assertThat(smart(em).history().at(Customer.class, id, 2).orElseThrow().password)
                .isNull());
  }

  @Test
  void aForcedLockNumberIsAChange() {
    Customer ann = customer("Ann");
    save(ann);
    tx(em -> em.find(Customer.class, ann.id, LockModeType.OPTIMISTIC_FORCE_INCREMENT));
    tx(em -> em.lock(em.find(Customer.class, ann.id), LockModeType.PESSIMISTIC_FORCE_INCREMENT));
    assertThat(versions(ann))
        .hasSize(3)
        .last()
        .extracting(EntityVersion::json)
        .asString()
        .contains("\"lockNumber\":2");
  }

  @Test
  void aRollbackLeavesNothingForTheNextTransaction() {
    Message dropped = message("dropped");
    Message kept = message("kept");
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      smart(em).actor("ann");
      em.persist(dropped);
      em.flush();
      em.getTransaction().rollback();
      em.getTransaction().begin();
      em.persist(kept);
      em.getTransaction().commit();
      em.getTransaction().begin();
      kept.subject = "edited";
      em.getTransaction().commit();
    }
    assertThat(versions(dropped)).isEmpty();
    assertThat(versions(kept)).extracting(EntityVersion::actor).containsExactly(null, null);
  }

  @Test
  void theActorEndsWithTheTransaction() {
    Message message = message("one");
    try (EntityManager em = unit.factory().createEntityManager()) {
      smart(em).actor("Zoë '; drop \uD83D\uDE00");
      em.getTransaction().begin();
      em.persist(message);
      em.getTransaction().commit();
      em.getTransaction().begin();
      message.subject = "two";
      em.getTransaction().commit();
    }
    edit(Message.class, message.id, managed -> managed.subject = "three");
    assertThat(versions(message))
        .extracting(EntityVersion::actor)
        .containsExactly("Zoë '; drop \uD83D\uDE00", null, null);
  }

  @Test
  void theActorHoldsForVersionsThatAreAlreadyWritten() {
    Message message = message("one");
    tx(
        em -> {
          em.persist(message);
          assertThat(smart(em).history().versions(message.id)).hasSize(1);
          smart(em).actor("ann");
          smart(em).reason("import");
        });
    assertThat(versions(message))
        .extracting(EntityVersion::actor, EntityVersion::reason)
        .containsExactly(tuple("ann", "import"));
  }

  @Test
  void anActorOrReasonPastTheLimitIsRefused() {
    tx(
        em -> {
          assertThatThrownBy(() -> smart(em).actor("a".repeat(256)))
              .isInstanceOf(SmartIdException.class)
              .hasMessageContaining("255");
          assertThatThrownBy(() -> smart(em).reason("a".repeat(2001)))
              .isInstanceOf(SmartIdException.class)
              .hasMessageContaining("2000");
          assertThatThrownBy(() -> smart(em).actor("a\0"))
              .isInstanceOf(SmartIdException.class)
              .hasMessageContaining("U+0000");
          smart(em).actor("é".repeat(255));
          smart(em).reason("é".repeat(2000));
          em.persist(message("one"));
        });
  }

  @Test
  void readingHistoryMidwayStillLeavesOneVersion() {
    Message message = message("one");
    tx(
        em -> {
          em.persist(message);
          assertThat(smart(em).history().at(Message.class, message.id, 1).orElseThrow().subject)
              .isEqualTo("one");
          message.subject = "two";
        });
    assertThat(versions(message))
        .extracting(EntityVersion::kind, EntityVersion::json)
        .containsExactly(tuple(CREATED, "{\"subject\":\"two\"}"));
  }

  @Test
  void aWriteInASynchronizationIsVersioned() {
    Message late = message("late");
    tx(
        em ->
            em.unwrap(Session.class)
                .getTransaction()
                .registerSynchronization(
                    new Synchronization() {
                      @Override
                      public void beforeCompletion() {
                        em.persist(late);
                        em.flush();
                      }

                      @Override
                      public void afterCompletion(int status) {}
                    }));
    assertThat(versions(late)).hasSize(1);
  }

  @Test
  void aSessionOnABorrowedConnectionSharesTheVersion() {
    SmartId id = save(message("one"));
    tx(
        em -> {
          em.find(Message.class, id).subject = "two";
          em.flush();
          try (Session borrowed =
              em.unwrap(Session.class).sessionWithOptions().connection().openSession()) {
            borrowed.find(Message.class, id).subject = "three";
            borrowed.flush();
          }
        });
    assertThat(versions(id))
        .extracting(EntityVersion::json)
        .containsExactly("{\"subject\":\"one\"}", "{\"subject\":\"three\"}");
  }

  @Test
  void anOlderRowGetsItsEarlierStateFirst() {
    unit.sql("insert into Message (id, subject) values ('message@old', 'before')");
    Instant earlier = clock.instant();
    assertThat(versions(OLD)).isEmpty();
    failure(
        HistoryUnavailableException.class,
        em -> smart(em).history().asOf(Message.class, OLD, earlier));

    tx(
        em -> {
          smart(em).actor("ann");
          em.find(Message.class, OLD).subject = "after";
        });
    assertThat(versions(OLD))
        .extracting(EntityVersion::kind, EntityVersion::actor, EntityVersion::json)
        .containsExactly(
            tuple(BASELINE, null, "{\"subject\":\"before\"}"),
            tuple(CHANGED, "ann", "{\"subject\":\"after\"}"));
    assertThat(
            failure(
                    HistoryUnavailableException.class,
                    em -> smart(em).history().asOf(Message.class, OLD, earlier))
                .id())
        .isEqualTo(OLD);
  }

  @Test
  void anOlderRowGetsItsEarlierStateWhenItIsRemoved() {
    unit.sql("insert into Message (id, subject) values ('message@old', 'before')");
    remove(OLD);
    assertThat(statuses(OLD))
        .containsExactly(EntityVersion.Status.LIVE, EntityVersion.Status.TRASHED);
  }

  @Test
  @OverwritesNewerRows
  void theEarlierStateIsTheRowsAndNotTheSessions() {
    unit.sql("insert into Message (id, subject) values ('message@old', 'loaded')");
    tx(
        em -> {
          Message message = em.find(Message.class, OLD);
          unit.sql("update Message set subject = 'meanwhile'");
          message.subject = "after";
        });
    assertThat(versions(OLD).get(0).json()).contains("meanwhile");
  }

  @Test
  void numbersGoOnWhenSqlHasDeletedTheRowOrItsVersions() {
    Message message = message("one");
    SmartId id = save(message);
    unit.sql("delete from Message");
    save(message);
    assertThat(versions(id)).extracting(EntityVersion::kind).containsExactly(CREATED, CREATED);

    unit.sql("delete from smartid_history");
    edit(Message.class, id, managed -> managed.subject = "two");
    edit(Message.class, id, managed -> managed.subject = "three");
    assertThat(versions(id)).extracting(EntityVersion::number).containsExactly(1L, 2L, 3L);
    assertThat(versions(id).get(0).kind()).isEqualTo(EntityVersion.Kind.BASELINE);
  }

  @Test
  void versionsArePagedFromEitherEnd() {
    SmartId id = save(message("0"));
    IntStream.range(1, 5)
        .forEach(i -> edit(Message.class, id, message -> message.subject = "" + i));
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.versions(id, Paging.oldest(2).next()))
              .extracting(EntityVersion::number)
              .containsExactly(3L, 4L);
          assertThat(history.versions(id, Paging.newest(2)))
              .extracting(EntityVersion::number)
              .containsExactly(5L, 4L);
          assertThat(history.versions(SmartId.of("message", "nobody"))).isEmpty();
          assertThat(history.versions(SmartId.of("nothing", 1))).isEmpty();
        });
    assertThatThrownBy(() -> Paging.newest(0)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aClockThatGoesBackDoesNotChangeTheOrder() {
    SmartId id = save(message("first"));
    Instant between = clock.instant();
    clock.advance(Duration.ofHours(-1));
    edit(Message.class, id, message -> message.subject = "second");
    assertThat(versions(id))
        .extracting(EntityVersion::json)
        .containsExactly("{\"subject\":\"first\"}", "{\"subject\":\"second\"}");
    tx(
        em ->
            assertThat(smart(em).history().asOf(Message.class, id, between).orElseThrow().subject)
                .isEqualTo("second"));
  }

  @Test
  void hibernatesSchemaManagerKnowsTheHistory() {
    save(message("one"));
    org.hibernate.relational.SchemaManager schema =
        unit.factory().unwrap(SessionFactory.class).getSchemaManager();
    schema.validateMappedObjects();
    schema.truncateMappedObjects();
    assertThat(unit.count("smartid_history")).isZero();
  }
}
