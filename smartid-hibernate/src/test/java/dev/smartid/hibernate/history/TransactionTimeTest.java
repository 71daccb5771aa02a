package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The time of a transaction that writes versions long before it commits. */
class TransactionTimeTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Sign")
  static class Sign {
    @Id @GeneratedSmartId SmartId id;
    String words;
  }

  @SmartEntity
  @Entity(name = "Bill")
  static class Bill {
    @Id @GeneratedSmartId SmartId id;
    @ManyToOne Sign sign;
  }

  /** On MariaDB a plain read gives the old words, and a locking one the new. */
  @ParameterizedTest
  @EnumSource(names = {"NONE", "PESSIMISTIC_WRITE"})
  @OverwritesNewerRows
  void itsVersionsLeadToWhatItHasRead(LockModeType lock) {
    SmartId id = save(new Sign());
    SmartId other = save(new Sign());
    edit(Sign.class, id, sign -> sign.words = "old");
    Bill bill = new Bill();
    tx(
        em -> {
          em.createQuery("update Sign set words = 'bulk' where id = :id")
              .setParameter("id", other)
              .executeUpdate();
          edit(Sign.class, id, sign -> sign.words = "new");
          bill.sign = em.find(Sign.class, id, lock);
          em.persist(bill);
        });

    String seen = database.isInnoDb() && lock == LockModeType.NONE ? "old" : "new";
    assertThat(bill.sign.words).isEqualTo(seen);
    tx(
        em ->
            assertThat(smart(em).history().at(Bill.class, bill.id, 1).orElseThrow().sign.words)
                .isEqualTo(seen));
    assertThat(versions(other).get(1).change()).isEqualTo(versions(bill.id).get(0).change());
  }

  @Test
  @OverwritesNewerRows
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
