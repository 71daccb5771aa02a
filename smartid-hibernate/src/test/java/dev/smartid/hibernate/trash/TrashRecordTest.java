package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.retention.RetentionTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The trash keeps its own record of deletes, and does not depend on the history. */
class TrashRecordTest extends RetentionTest {
  private static final SmartId CART = SmartId.of("cart", 1);
  private static final SmartId OTHER_CART = SmartId.of("cart", 2);
  private static final SmartId ITEM = SmartId.of("item", 1);
  private static final SmartId GIFT = SmartId.of("item", 2);

  @Entity(name = "Cart")
  @SmartEntity
  @Retain(trashed = "P30D")
  static class Cart {
    @Id Long id;
    String note;

    @OneToMany(mappedBy = "cart", cascade = CascadeType.ALL)
    List<Item> items = new ArrayList<>();

    Cart() {}

    Cart(long id, Item... items) {
      this.id = id;
      for (Item item : items) {
        this.items.add(item);
        item.id = (long) this.items.size();
        item.cart = this;
      }
    }
  }

  @Entity(name = "Item")
  @SmartEntity
  static class Item {
    @Id Long id;
    @ManyToOne Cart cart;
  }

  @Entity(name = "Gift")
  static class Gift extends Item {}

  @BeforeEach
  void fill() {
    save(new Cart(1, new Item(), new Gift()), new Cart(2));
  }

  @Test
  void listingNeedsNoVersion() {
    Instant at = removeAndDeleteEveryVersion();
    assertThat(deletes())
        .extracting(
            TrashEntry::id,
            TrashEntry::at,
            TrashEntry::actor,
            TrashEntry::reason,
            TrashEntry::wentWith)
        .containsExactly(tuple(CART, at, "ann", "abandoned", List.of(ITEM, GIFT)));
    assertThat(list(Item.class))
        .extracting(TrashEntry::id, TrashEntry::root)
        .containsExactly(tuple(ITEM, CART), tuple(GIFT, CART));
    assertThat(list(Gift.class)).extracting(TrashEntry::id).containsExactly(GIFT);
  }

  @Test
  void restoreNeedsNoVersion() {
    removeAndDeleteEveryVersion();
    failure(RestoreConflictException.class, em -> smart(em).trash().restore(ITEM));
    restore(CART);
    assertThat(query("select id from Item order by id")).isEqualTo(List.of(1L, 2L));
    assertThat(records()).isEmpty();
  }

  @Test
  void replaceNeedsNoVersion() {
    removeAndDeleteEveryVersion();
    tx(em -> smart(em).trash().replace(new Cart(1)));
    assertThat(records()).containsExactly("item@1", "item@2");
  }

  @Test
  void purgeNeedsNoVersion() {
    removeAndDeleteEveryVersion();
    assertThat(maintenance().purge().purged()).isEmpty();
    days(31);
    assertThat(maintenance().purge().purged()).containsExactly(CART, ITEM, GIFT);
    assertThat(records()).isEmpty();
  }

  @Test
  void anEraseWithCascadeNeedsNoVersion() {
    removeAndDeleteEveryVersion();
    assertThat(maintenance().withCascade().erase(CART).erased()).containsExactly(CART, ITEM, GIFT);
    assertThat(maintenance().erasures(ITEM)).hasSize(1);
    assertThat(records()).isEmpty();
  }

  @Test
  void aBaselineOfATrashedRowKeepsItsDelete() {
    Instant at = removeAndDeleteEveryVersion();
    days(1);
    maintenance().baseline();
    assertThat(list(Item.class))
        .extracting(TrashEntry::at, TrashEntry::actor, TrashEntry::root)
        .containsExactly(tuple(at, "ann", CART), tuple(at, "ann", CART));
  }

  @Test
  void aBaselineRecordsWhatSqlHasTrashedAndRestored() {
    remove(OTHER_CART);
    unit.sql("update Cart set smartid_trashed = 0");
    assertThat(deletes()).isEmpty();
    maintenance().baseline();
    assertThat(records()).isEmpty();

    unit.sql("update Cart set smartid_trashed = 7 where id = 2");
    maintenance().withActor("operator").baseline();
    assertThat(deletes())
        .extracting(TrashEntry::id, TrashEntry::actor)
        .containsExactly(tuple(OTHER_CART, null));
  }

  @Test
  void theRecordOfARowThatSqlHasRestoredGoesWithItsNextChange() {
    remove(OTHER_CART);
    unit.sql("update Cart set smartid_trashed = 0");

    edit(Cart.class, OTHER_CART, cart -> cart.note = "edited");

    assertThat(records()).isEmpty();
  }

  @Test
  void theRecordOfARowThatSqlHasDeletedGoesWithItsErase() {
    remove(OTHER_CART);
    unit.sql("delete from Cart where id = 2");
    assertThat(deletes()).isEmpty();

    assertThat(maintenance().erase(OTHER_CART).erased()).containsExactly(OTHER_CART);

    assertThat(records()).isEmpty();
  }

  @Test
  void aRecordThatSqlHasLeftBehindGivesWayToTheNextDelete() {
    remove(OTHER_CART);
    unit.sql("delete from Cart where id = 2");
    unit.sql("delete from smartid_history");
    save(new Cart(2));
    assertThat(deletes()).isEmpty();
    tx(
        em -> {
          smart(em).actor("bob");
          em.remove(em.find(Cart.class, 2L));
        });
    assertThat(deletes()).extracting(TrashEntry::actor).containsExactly("bob");
  }

  @Test
  void aDeleteThatItsTransactionUndoesLeavesNoRecord() {
    tx(
        em -> {
          em.remove(em.find(Cart.class, 1L));
          assertThat(smart(em).trash().list(Item.class)).hasSize(2);
          smart(em).trash().restore(Cart.class, CART).note = "edited";
        });
    assertThat(records()).isEmpty();
  }

  @Test
  void aSecondDeleteInTheTransactionOfARestoreTakesTheRecordOver() {
    remove(CART);
    tx(
        em -> {
          smart(em).actor("bob");
          smart(em).trash().restore(CART);
          assertThat(smart(em).trash().list(Item.class)).isEmpty();
          em.remove(em.find(Cart.class, 1L));
        });
    assertThat(deletes())
        .extracting(TrashEntry::actor, TrashEntry::wentWith)
        .containsExactly(tuple("bob", List.of(ITEM, GIFT)));
  }

  @Test
  void aRecordThatWasWrittenEarlyGetsTheTimeAndActorOfItsCommit() {
    tx(
        em -> {
          em.remove(em.find(Cart.class, 1L));
          assertThat(smart(em).trash().list(Cart.class)).hasSize(1);
          edit(Cart.class, OTHER_CART, cart -> cart.note = "meanwhile");
          smart(em).actor("late");
        });
    assertThat(deletes())
        .extracting(TrashEntry::at, TrashEntry::actor)
        .containsExactly(tuple(versions(CART).get(1).at(), "late"));
  }

  @Test
  void aRecordThatASavepointUndoesIsWrittenAgain() {
    tx(
        em -> {
          em.remove(em.find(Cart.class, 2L));
          em.flush();
          Savepoint savepoint = session(em).doReturningWork(Connection::setSavepoint);
          assertThat(smart(em).trash().list(Cart.class)).hasSize(1);
          session(em).doWork(connection -> connection.rollback(savepoint));
        });
    assertThat(records()).containsExactly("cart@2");
  }

  private Instant removeAndDeleteEveryVersion() {
    tx(
        em -> {
          smart(em).actor("ann");
          smart(em).reason("abandoned");
          em.remove(em.find(Cart.class, 1L));
        });
    Instant at = versions(CART).get(1).at();
    unit.sql("delete from smartid_history");
    return at;
  }

  private List<TrashEntry<Object>> deletes() {
    return get(em -> smart(em).trash().deletes(Paging.newest(20)));
  }

  private <T> List<TrashEntry<T>> list(Class<T> type) {
    return get(em -> smart(em).trash().list(type));
  }

  private List<Object> records() {
    return unit.sql("select entity_id from smartid_trash order by entity_id");
  }

  private static Session session(EntityManager em) {
    return em.unwrap(Session.class);
  }
}
