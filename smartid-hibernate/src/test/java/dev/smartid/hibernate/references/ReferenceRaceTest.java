package dev.smartid.hibernate.references;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.ConstraintMode;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.ForeignKey;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A new reference meets a remove as it would meet a delete, and waits for nothing else. */
class ReferenceRaceTest extends DatabaseTest {
  @SmartEntity(whenReferenced = WhenReferenced.REFUSE)
  @Entity(name = "Purchase")
  static class Purchase {
    @Id Long id;
    int edits;
  }

  @SmartEntity
  @Entity(name = "Party")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Party {
    @Id Long id;
    int edits;
  }

  @Entity(name = "Firm")
  static class Firm extends Party {}

  @Entity(name = "Payment")
  @Table(indexes = @Index(columnList = "loose_id"))
  static class Payment {
    @Id Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Purchase purchase;

    @ManyToOne(fetch = FetchType.LAZY)
    @JoinColumn(foreignKey = @ForeignKey(ConstraintMode.NO_CONSTRAINT))
    Purchase loose;

    @ManyToOne(fetch = FetchType.LAZY)
    Firm firm;

    @ManyToOne(fetch = FetchType.LAZY)
    Party party;

    @ElementCollection Map<Purchase, Integer> shares = new HashMap<>();
  }

  enum Way {
    FOREIGN_KEY,
    NO_CONSTRAINT,
    MAP_KEY;

    Payment pay(EntityManager em, long id, long purchase) {
      Payment payment = new Payment();
      payment.id = id;
      Purchase reference = em.getReference(Purchase.class, purchase);
      switch (this) {
        case FOREIGN_KEY -> payment.purchase = reference;
        case NO_CONSTRAINT -> payment.loose = reference;
        case MAP_KEY -> payment.shares.put(reference, 1);
      }
      em.persist(payment);
      return payment;
    }
  }

  /** Each of the two writes before, at the same time as, or after the other's flush. */
  @ParameterizedTest
  @EnumSource
  @OverwritesNewerRows
  void underRefuseOneOfARemoveAndAnInsertFails(Way way) {
    for (long round = 0; round < 12; round++) {
      long id = round;
      save(purchase(id));
      List<Throwable> failures =
          race(
              2,
              (race, thread) ->
                  tx(
                      em -> {
                        Purchase loaded = em.find(Purchase.class, id);
                        race.meet();
                        if (thread == 0) {
                          em.remove(loaded);
                        } else {
                          way.pay(em, id, id);
                        }
                        if (id % 3 == thread) {
                          em.flush();
                        }
                        race.meet();
                      }));
      boolean paid = unit.count("Payment where id = " + id) == 1;
      assertThat(isTrashed(SmartId.of("purchase", id))).isNotEqualTo(paid);
      assertThat(failures).hasSize(1);
      // Without a constraint, MariaDB may have to break a deadlock to choose the loser.
      if (!database.isInnoDb() || way != Way.NO_CONSTRAINT) {
        Throwable failure = failures.get(0);
        assertThat(failure.getCause() == null ? failure : failure.getCause())
            .isInstanceOf(paid ? ReferencedException.class : TrashedException.class);
      }
    }
  }

  @Test
  @OverwritesNewerRows
  void anInsertThatMeetsAnOpenRemoveWaitsForIt() {
    Assumptions.assumeTrue(database != Database.H2, "Its foreign keys do not wait either");
    Party party = new Party();
    party.id = 1L;
    save(party);
    List<Throwable> failures =
        race(
            2,
            (race, thread) ->
                tx(
                    em -> {
                      if (thread == 0) {
                        em.remove(em.find(Party.class, 1L));
                        em.flush();
                      } else {
                        Payment payment = new Payment();
                        payment.id = 1L;
                        payment.party = em.find(Party.class, 1L);
                        em.persist(payment);
                      }
                      race.meet();
                    }));
    assertThat(failures)
        .singleElement()
        .satisfies(failure -> assertThat(failure).hasCauseInstanceOf(TrashedException.class));
  }

  /** MariaDB's own foreign key to the edited table would deadlock the two. */
  @ParameterizedTest
  @EnumSource(names = {"FOREIGN_KEY", "NO_CONSTRAINT"})
  void twoThatInsertAChildAndThenEditItsParentBothCommit(Way way) {
    Assumptions.assumeFalse(database.isInnoDb() && way == Way.FOREIGN_KEY);
    Firm firm = new Firm();
    firm.id = 1L;
    save(purchase(1), firm);
    List<Throwable> failures =
        race(
            2,
            (race, thread) ->
                tx(
                    em -> {
                      way.pay(em, thread, 1).firm = em.getReference(Firm.class, 1L);
                      em.flush();
                      race.meet();
                      em.find(Purchase.class, 1L).edits = thread + 1;
                      em.find(Firm.class, 1L).edits = thread + 1;
                    }));
    assertThat(failures).isEmpty();
    assertThat(unit.count("Payment")).isEqualTo(2);
  }

  private static Purchase purchase(long id) {
    Purchase purchase = new Purchase();
    purchase.id = id;
    return purchase;
  }
}
