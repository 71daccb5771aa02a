package dev.smartid.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The time of a transaction that writes versions long before it commits. */
class TransactionTimeTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Sign")
  static class Sign {
    @Id @GeneratedSmartId SmartId id;
    String words;
  }

  @Test
  void itIsNeverBeforeThatOfAChangeThatItOverwrites() {
    SmartId id = save(new Sign());
    Sign early = new Sign();
    tx(
        em -> {
          em.persist(early);
          assertThat(smart(em).history().versions(early.id)).hasSize(1);
          clock.advance(Duration.ofMinutes(1));
          edit(Sign.class, id, sign -> sign.words = "quick");
          clock.advance(Duration.ofMinutes(1));
          em.find(Sign.class, id).words = "slow";
        });

    EntityVersion last = versions(id).get(2);
    assertThat(versions(id)).extracting(EntityVersion::at).isSorted();
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.asOf(Sign.class, id, last.at().minusSeconds(30)).orElseThrow().words)
              .isEqualTo("quick");
          assertThat(history.find(VersionQuery.all().inChange(last.change()), Paging.oldest(10)))
              .extracting(EntityVersion::id)
              .containsExactlyInAnyOrder(id, early.id);
        });
  }
}
