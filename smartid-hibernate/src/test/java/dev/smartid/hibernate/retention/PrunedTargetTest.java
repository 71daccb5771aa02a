package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.History;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An old copy never shows a later state in place of one that has been pruned. */
class PrunedTargetTest extends RetentionTest {
  private static final SmartId ORDER = SmartId.of("purchase", 1);

  @Entity(name = "Price")
  @SmartEntity
  @Retain(versions = 1)
  static class Price {
    @Id private Long id = 1L;
    private int amount = 1;

    @ManyToOne(fetch = FetchType.LAZY)
    private Purchase purchase;

    Long getId() {
      return id;
    }

    int getAmount() {
      return amount;
    }

    Purchase getPurchase() {
      return purchase;
    }
  }

  /** A proxy could not guard its field. */
  @Entity(name = "Weight")
  @SmartEntity
  @Retain(versions = 1)
  static class Weight {
    @Id Long id = 1L;
    int grams = 1;
  }

  @Entity(name = "Parcel")
  @SmartEntity
  static class Parcel {
    @Id Long id = 1L;
    @ManyToOne Weight weight = new Weight();
  }

  @Entity(name = "Purchase")
  @SmartEntity
  static class Purchase {
    @Id Long id = 1L;
    String note = "first";
    @ManyToOne Price eager;

    @ManyToOne(fetch = FetchType.LAZY)
    Price lazy;

    @ManyToOne(fetch = FetchType.LAZY)
    Parcel parcel = new Parcel();

    @ManyToMany(fetch = FetchType.EAGER)
    Set<Price> listed = new HashSet<>();

    @OneToMany(mappedBy = "purchase")
    List<Price> inverse = new ArrayList<>();
  }

  @BeforeEach
  void pruneTheTargets() {
    Purchase purchase = new Purchase();
    Price price = new Price();
    price.purchase = purchase;
    purchase.eager = price;
    purchase.lazy = price;
    purchase.listed.add(price);
    save(purchase.parcel.weight, purchase.parcel, purchase, price);
    tx(
        em -> {
          em.find(Price.class, 1L).amount = 2;
          em.find(Weight.class, 1L).grams = 2;
        });
    edit(Purchase.class, ORDER, own -> own.note = "second");
    assertThat(pruning(maintenance()::prune).removed()).isEqualTo(2);
  }

  private static void assertPruned(String target, Runnable use) {
    assertThat(causeOf(HistoryUnavailableException.class, use))
        .hasMessageContainingAll(target, "pruned");
  }

  @Test
  void eachKindOfAssociationSaysSoOnUseAndTheRestCanBeRead() {
    tx(
        em -> {
          Purchase old = smart(em).history().at(Purchase.class, ORDER, 1).orElseThrow();
          assertThat(tuple(old.note, old.eager.getId(), old.lazy.getId()))
              .isEqualTo(tuple("first", 1L, 1L));
          List.<Runnable>of(
                  old.eager::getAmount,
                  old.lazy::getAmount,
                  () -> assertThat(old.listed).isEmpty(),
                  () -> assertThat(old.inverse).isEmpty())
              .forEach(use -> assertPruned("price@1", use));
        });
  }

  @Test
  void aTargetThatNoProxyCanStandInForFailsItsOwnerEveryTime() {
    tx(
        em -> {
          History history = smart(em).history();
          assertPruned("weight@1", () -> history.at(Parcel.class, SmartId.of("parcel", 1), 1));
          Purchase old = history.at(Purchase.class, ORDER, 1).orElseThrow();
          assertPruned("weight@1", () -> Hibernate.unproxy(old.parcel));
          assertPruned("weight@1", () -> Hibernate.unproxy(old.parcel));
        });
  }

  @Test
  void aTimeThatTheTargetsHistoryCoversStillAnswers() {
    tx(
        em -> {
          Purchase old = smart(em).history().at(Purchase.class, ORDER, 2).orElseThrow();
          assertThat(old.eager.getAmount()).isEqualTo(2);
          assertThat(old.eager.getPurchase()).isSameAs(old);
          assertThat(old.inverse).containsExactlyElementsOf(old.listed).hasSize(1);
        });
  }
}
