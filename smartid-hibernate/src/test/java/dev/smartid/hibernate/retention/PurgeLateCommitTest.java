package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.PurgeReport;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import org.junit.jupiter.api.Test;

/**
 * A version is dated when its transaction first writes one, which may be long before the commit.
 */
class PurgeLateCommitTest extends RetentionTest {
  @Entity(name = "Topic")
  @SmartEntity
  @Retain(trashed = "P1D")
  static class Topic {
    @Id Long id = 1L;
  }

  @Entity(name = "Memo")
  @SmartEntity
  static class Memo {
    @Id Long id = 1L;
    SmartId about;
  }

  @Test
  void aReferenceThatALongTransactionAddsAndAnotherRemovesStillHolds() {
    SmartId topic = save(new Topic());
    SmartId memo = save(new Memo());
    remove(topic);
    days(2);
    try (EntityManager slow = unit.factory().createEntityManager()) {
      slow.getTransaction().begin();
      find(slow, Memo.class, memo).about = topic;
      assertThat(smart(slow).history().versions(memo)).hasSize(2);
      days(1);
      Runnable commitAndTakeBack =
          () -> {
            slow.getTransaction().commit();
            edit(Memo.class, memo, own -> own.about = null);
          };
      PurgeReport report = at(Progress.Step.VERSIONS_READ, commitAndTakeBack).purge();
      assertThat(report.purged()).isEmpty();
      assertThat(holders(report.held().get(topic))).containsExactly(memo);
    }
  }
}
