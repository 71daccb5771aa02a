package dev.smartid.hibernate.ids;

import static dev.smartid.hibernate.fixtures.Shop.customer;
import static dev.smartid.hibernate.fixtures.Shop.message;
import static dev.smartid.hibernate.fixtures.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.fixtures.Shop;
import dev.smartid.hibernate.fixtures.Shop.Customer;
import dev.smartid.hibernate.fixtures.Shop.Message;
import dev.smartid.testing.DatabaseTest;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The calls that serve pages for every type: an id from a URL, the whole trash, a timeline. */
class AnyTypeTest extends DatabaseTest {
  @Override
  protected List<Class<?>> entities() {
    return Shop.ENTITIES;
  }

  @Test
  void requireTellsTrashedFromUnknownAndLeavesTheTransactionAlive() {
    SmartId live = save(message("Hello"));
    SmartId trashed = save(message("Gone"));
    remove(trashed);

    tx(
        em -> {
          SmartSession smart = smart(em);
          assertThatThrownBy(() -> smart.require(Message.class, trashed))
              .isInstanceOfSatisfying(
                  TrashedException.class, e -> assertThat(e.id()).isEqualTo(trashed));
          for (SmartId id :
              List.of(live, trashed, SmartId.of("customer", 404), SmartId.of("nothing", 1))) {
            assertThatThrownBy(() -> smart.require(Customer.class, id))
                .isInstanceOfSatisfying(
                    UnknownIdException.class, e -> assertThat(e.id()).isEqualTo(id));
          }
          smart.require(Message.class, live).subject = "Hello again";
        });
    assertThat(versions(live)).hasSize(2);
  }

  @Test
  void requireSeesARemovalThatIsNotFlushed() {
    SmartId id = save(message("Hello"));
    tx(
        em -> {
          em.remove(smart(em).require(Object.class, id));
          assertThatThrownBy(() -> smart(em).require(Message.class, id))
              .isInstanceOf(TrashedException.class);
        });
  }

  @Test
  void deletesListsTheRootsOfAllTypesByTime() {
    SmartId first = save(message("First"));
    SmartId order = save(order("Tea", "Milk"));
    SmartId restored = save(message("Back"));
    SmartId ann = save(customer("Ann"));
    SmartId last = save(message("Last"));
    for (SmartId id : List.of(first, order, restored, ann, last)) {
      clock.advance(Duration.ofMinutes(1));
      remove(id);
    }
    restore(restored);

    tx(
        em -> {
          Trash trash = smart(em).trash();
          List<TrashEntry<Object>> all = trash.deletes(Paging.oldest(10));
          assertThat(all).extracting(TrashEntry::id).containsExactly(first, order, ann, last);
          assertThat(all.get(1).wentWith())
              .extracting(SmartId::type)
              .containsExactly("line", "line");
          assertThat(((Customer) all.get(2).entity()).getName()).isEqualTo("Ann");
          assertThat(trash.deletes(Paging.newest(3)))
              .extracting(TrashEntry::id)
              .containsExactly(last, ann, order);
          assertThat(trash.deletes(Paging.newest(3).next()))
              .extracting(TrashEntry::id)
              .containsExactly(first);
          assertThat(trash.deletes(new Paging(true, Long.MAX_VALUE, 3))).isEmpty();
        });
  }

  @Test
  void versionZeroStandsForNoEntity() {
    SmartId ann = save(customer("Ann"));
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.diff(ann, 0, 1))
              .containsExactly(new Change("login", null, "ann"), new Change("name", null, "Ann"));
          assertThat(history.diff(ann, 1, 0))
              .containsExactly(new Change("login", "ann", null), new Change("name", "Ann", null));
          assertThatThrownBy(() -> history.diff(ann, 0, 2))
              .isInstanceOf(HistoryUnavailableException.class);
        });
  }
}
