package dev.smartid.hibernate;

import static dev.smartid.hibernate.Shop.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.Shop.Message;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.TransactionRequiredException;
import jakarta.persistence.criteria.CriteriaDelete;
import jakarta.persistence.criteria.CriteriaUpdate;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.SessionFactory;
import org.hibernate.StatelessSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways of writing that would get past the trash and the history are refused. */
class WritePathTest extends DatabaseTest {
  @Entity(name = "Counter")
  static class Counter {
    @Id Long id;
    long total;
  }

  private final Message message = message("kept");

  @Override
  protected List<Class<?>> entities() {
    return List.of(Message.class, Counter.class);
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("hibernate.allow_update_outside_transaction", "true");
  }

  @BeforeEach
  void saveMessage() {
    save(message);
  }

  @AfterEach
  void nothingHasChanged() {
    assertThat(unit.sql("select subject from Message where smartid_trashed = 0"))
        .containsExactly("kept");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delete from Message",
        "delete from Message m where m.subject = 'kept'",
        "update Message set subject = 'lost'",
        "insert into Message (id, subject) values ('message@2', 'new')",
        "insert into Message (id, subject) select 'message@2', subject from Message"
      })
  void hqlIsRefused(String hql) {
    assertThat(failure(SmartIdException.class, em -> em.createQuery(hql).executeUpdate()))
        .hasMessageContaining("cannot write Message");
  }

  @Test
  void criteriaAreRefused() {
    failure(
        SmartIdException.class,
        em -> {
          CriteriaDelete<Message> delete =
              em.getCriteriaBuilder().createCriteriaDelete(Message.class);
          delete.from(Message.class);
          em.createQuery(delete).executeUpdate();
        });
    failure(
        SmartIdException.class,
        em -> {
          CriteriaUpdate<Message> update =
              em.getCriteriaBuilder().createCriteriaUpdate(Message.class);
          update.from(Message.class);
          em.createQuery(update.set("subject", "lost")).executeUpdate();
        });
  }

  @Test
  void aBulkStatementOnAPlainEntityMayReadLiveSmartOnes() {
    remove(save(message("gone")));
    tx(
        em -> {
          em.createQuery("insert into Counter (id, total) select 1L, count(*) from Message")
              .executeUpdate();
          em.createQuery("update Counter set total = total + (select count(*) from Message)")
              .executeUpdate();
        });
    assertThat(query("select total from Counter")).isEqualTo(List.of(2L));
  }

  @Test
  void aStatelessSessionIsRefused() {
    Message changed = message("lost");
    changed.id = message.id;
    List<Consumer<StatelessSession>> writes =
        List.of(
            session -> session.insert(message("new")),
            session -> session.update(changed),
            session -> session.upsert(changed),
            session -> session.delete(changed));
    for (Consumer<StatelessSession> write : writes) {
      assertThat(
              causeOf(
                  SmartIdException.class,
                  () -> unit.factory().unwrap(SessionFactory.class).inStatelessTransaction(write)))
          .hasMessageContaining("StatelessSession cannot write Message");
    }
  }

  @Test
  void aFlushOutsideATransactionIsRefused() {
    List<Consumer<EntityManager>> writes =
        List.of(
            em -> em.persist(message("new")),
            em -> em.find(Message.class, message.id).subject = "lost",
            em -> em.remove(em.find(Message.class, message.id)));
    for (Consumer<EntityManager> write : writes) {
      try (EntityManager em = unit.factory().createEntityManager()) {
        write.accept(em);
        assertThatThrownBy(em::flush).isInstanceOf(TransactionRequiredException.class);
      }
    }
  }
}
