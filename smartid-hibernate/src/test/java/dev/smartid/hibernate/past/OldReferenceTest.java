package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.annotations.UpdateTimestamp;
import org.junit.jupiter.api.Test;

/** Reverts and old copies where the present does not fit the past. */
class OldReferenceTest extends DatabaseTest {
  private static final SmartId CART = SmartId.of("cart", 1);
  private static final SmartId ITEM = SmartId.of("item", 1);

  @Embeddable
  static class Note {
    String words;
    @NotVersioned int views;
    @UpdateTimestamp Instant edited;
  }

  @Entity(name = "Cart")
  @SmartEntity
  static class Cart {
    @Id Long id = 1L;
    String name = "first";

    @Formula("upper(name)")
    String shouted;

    @OneToOne(cascade = CascadeType.ALL, orphanRemoval = true)
    Coupon coupon;

    @ManyToOne(fetch = FetchType.LAZY)
    Depot depot;

    @ManyToMany Set<Depot> stops = new HashSet<>();

    @OneToMany(mappedBy = "cart", cascade = CascadeType.REMOVE)
    List<Item> items = new ArrayList<>();

    @OneToMany(mappedBy = "cart", fetch = FetchType.EAGER)
    @SQLRestriction("phase = 'open'")
    Set<Item> open = new HashSet<>();

    @OneToMany(mappedBy = "cart", fetch = FetchType.EAGER)
    @SQLRestriction("exists (select 1 from Coupon c)")
    Set<Item> discounted = new HashSet<>();
  }

  @Entity(name = "Coupon")
  @SmartEntity
  static class Coupon {
    @Id Long id = 1L;
  }

  @Entity(name = "Item")
  @SmartEntity
  static class Item {
    @Id Long id = 1L;
    String phase = "draft";
    @ManyToOne Cart cart;
  }

  @Entity(name = "Memo")
  @SmartEntity
  static class Memo {
    @Id Long id = 1L;
    @Embedded Note note = new Note();
  }

  @Entity(name = "Depot")
  static class Depot {
    @Id Long id = 1L;
  }

  @Test
  void revertWaitsForATrashedChildToBeRestored() {
    Cart cart = new Cart();
    cart.coupon = new Coupon();
    save(cart);
    Coupon second = new Coupon();
    second.id = 2L;
    edit(
        Cart.class,
        CART,
        managed -> {
          managed.coupon = second;
          managed.name = "second";
        });

    tx(
        em -> {
          TrashedException refusal =
              causeOf(
                  TrashedException.class, () -> smart(em).history().revert(Cart.class, CART, 1));
          assertThat(refusal).hasMessageContainingAll("'coupon'", "Restore coupon@1 first");
          assertThat(find(em, Cart.class, CART).name).isEqualTo("second");
        });
    assertThat(query("select id from Coupon")).singleElement().isEqualTo(2L);

    restore(SmartId.of("coupon", 1));
    tx(em -> smart(em).history().revert(Cart.class, CART, 1));
    assertThat(query("select id from Coupon")).singleElement().isEqualTo(1L);
  }

  @Test
  void revertMovesNoChildUnderATrashedOwner() {
    Item item = new Item();
    item.cart = new Cart();
    Cart other = new Cart();
    other.id = 2L;
    save(item.cart, other, item);
    tx(em -> em.find(Item.class, 1L).cart = em.find(Cart.class, 2L));
    remove(CART);

    assertThat(
            failure(TrashedException.class, em -> smart(em).history().revert(Item.class, ITEM, 1)))
        .hasMessageContainingAll("'cart'", "Restore cart@1 first");

    restore(CART);
    tx(em -> smart(em).history().revert(Item.class, ITEM, 1));
    assertThat(query("select cart.id from Item")).singleElement().isEqualTo(1L);
  }

  @Test
  void revertRefusesAReferenceToADeletedPlainEntity() {
    Cart cart = new Cart();
    cart.depot = new Depot();
    tx(em -> List.of(cart.depot, cart).forEach(em::persist));
    tx(
        em -> {
          em.find(Cart.class, 1L).depot = null;
          em.remove(em.find(Depot.class, 1L));
        });

    assertThat(
            failure(SmartIdException.class, em -> smart(em).history().revert(Cart.class, CART, 1)))
        .hasMessageContainingAll("'depot'", "Depot 1", "deleted");
  }

  @Test
  void aDeletedPlainMemberIsLeftOutOfAnOldCopyAndStopsARevert() {
    Depot gone = new Depot();
    Depot kept = new Depot();
    kept.id = 2L;
    Cart cart = new Cart();
    cart.stops.addAll(List.of(gone, kept));
    tx(em -> List.of(gone, kept, cart).forEach(em::persist));
    tx(
        em -> {
          em.find(Cart.class, 1L).stops.clear();
          em.remove(em.find(Depot.class, 1L));
        });

    tx(
        em ->
            assertThat(smart(em).history().at(Cart.class, CART, 1).orElseThrow().stops)
                .extracting(depot -> depot.id)
                .containsExactly(2L));
    assertThat(
            failure(SmartIdException.class, em -> smart(em).history().revert(Cart.class, CART, 1)))
        .hasMessageContainingAll("'stops'", "Depot 1");
  }

  @Test
  void anOldCopyAppliesRestrictionsAndFormulasToTheDataOfItsTime() {
    Item item = new Item();
    item.cart = new Cart();
    save(item.cart, item);
    clock.advance(Duration.ofSeconds(1));
    edit(Item.class, idOf(item), it -> it.phase = "open");
    edit(
        Cart.class,
        CART,
        cart -> {
          cart.name = "second";
          cart.coupon = new Coupon();
        });

    Cart old =
        get(
            em -> {
              Cart copy = smart(em).history().at(Cart.class, CART, 1).orElseThrow();
              assertThat(copy.discounted).isEmpty();
              assertThat(copy.open).isEmpty();
              assertThat(
                      smart(em)
                          .history()
                          .asOf(Cart.class, CART, clock.instant())
                          .orElseThrow()
                          .open)
                  .hasSize(1);
              assertThat(copy.items).hasSize(1);
              return copy;
            });
    assertThat(old.items).hasSize(1);
    assertThat(old.shouted).isEqualTo("FIRST");
  }

  @Test
  void anUpdateTimestampInAnEmbeddableIsBookkeeping() {
    Memo memo = new Memo();
    memo.note.words = "a";
    SmartId id = save(memo);
    edit(Memo.class, id, managed -> managed.note.words = "b");
    tx(
        em ->
            assertThat(smart(em).history().diff(id, 1, 2))
                .containsExactly(new Change("note.words", "a", "b")));

    tx(em -> smart(em).history().revert(Memo.class, id, 1));
    tx(em -> smart(em).history().revert(Memo.class, id, 1));
    edit(Memo.class, id, managed -> managed.note.views++);
    assertThat(query("select note.words from Memo")).singleElement().isEqualTo("a");
    assertThat(versions(id)).hasSize(3);
  }
}
