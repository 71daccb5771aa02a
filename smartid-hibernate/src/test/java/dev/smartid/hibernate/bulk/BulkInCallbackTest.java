package dev.smartid.hibernate.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FlushModeType;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Transient;
import org.junit.jupiter.api.Test;

/** A bulk statement that runs in the middle of a flush. */
class BulkInCallbackTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Topic")
  static class Topic {
    @Id Long id = 1L;
    int replies;
  }

  @SmartEntity
  @Entity(name = "Reply")
  static class Reply {
    @Id Long id = 1L;
    @Transient EntityManager em;

    @PostPersist
    void count() {
      em.createQuery("update Topic set replies = replies + 1")
          .setFlushMode(FlushModeType.COMMIT)
          .executeUpdate();
    }
  }

  @Test
  void anEntityThatTheSameTransactionHasCreatedStillHasOneCreatedVersion() {
    Topic topic = new Topic();
    tx(
        em -> {
          em.persist(topic);
          em.flush();
          Reply reply = new Reply();
          reply.em = em;
          em.persist(reply);
        });
    assertThat(versions(topic))
        .extracting(EntityVersion::kind)
        .containsExactly(EntityVersion.Kind.CREATED);
    tx(
        em ->
            assertThat(smart(em).history().at(Topic.class, idOf(topic), 1).orElseThrow().replies)
                .isEqualTo(1));
  }
}
