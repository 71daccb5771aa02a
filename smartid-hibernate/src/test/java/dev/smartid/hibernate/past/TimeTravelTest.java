package dev.smartid.hibernate.past;

import static dev.smartid.hibernate.SmartEvent.Kind.RESTORED;
import static dev.smartid.hibernate.SmartEvent.Kind.REVERTED;
import static dev.smartid.hibernate.SmartEvent.Kind.TRASHED;
import static dev.smartid.hibernate.fixtures.Shop.customer;
import static dev.smartid.hibernate.fixtures.Shop.message;
import static dev.smartid.hibernate.fixtures.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.fixtures.Shop;
import dev.smartid.hibernate.fixtures.Shop.Address;
import dev.smartid.hibernate.fixtures.Shop.Customer;
import dev.smartid.hibernate.fixtures.Shop.Message;
import dev.smartid.hibernate.fixtures.Shop.Order;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.OrderColumn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Diff, revert, listing versions, and the listeners. */
class TimeTravelTest extends DatabaseTest {
  private final List<SmartEvent> events = new ArrayList<>();

  @Embeddable
  static class Access {
    String handle;
    @NotVersioned String pin;
  }

  @Entity(name = "Board")
  @SmartEntity
  static class Board {
    @Id @GeneratedSmartId SmartId id;
    @Embedded Access access;

    @ManyToOne(fetch = FetchType.LAZY)
    Customer owner;

    @ManyToMany @OrderColumn List<Message> pinned = new ArrayList<>();

    @ElementCollection
    @MapKeyColumn(name = "setting")
    Map<String, Integer> limits = new HashMap<>();
  }

  @Override
  protected List<Class<?>> entities() {
    return Stream.concat(Shop.ENTITIES.stream(), Stream.of(Board.class)).toList();
  }

  @Override
  protected Map<String, Object> settings() {
    SmartListener failing =
        event -> {
          if (event.id().key().equals("fails")) {
            throw new IllegalStateException("a listener's own fault");
          }
        };
    return Map.of("smartid.listeners", List.<SmartListener>of(failing, events::add));
  }

  @BeforeEach
  void forgetEvents() {
    events.clear();
  }

  private List<Change> diff(SmartId id, long from, long to) {
    return get(em -> smart(em).history().diff(id, from, to));
  }

  @Test
  void diffNamesEachChangedFieldByPath() {
    SmartId id = save(customer("Ann"));
    edit(
        Customer.class,
        id,
        customer -> {
          customer.name = "Anna";
          customer.password = "hunter2";
          customer.address = new Address(null, "Cork");
        });
    assertThat(diff(id, 1, 2))
        .containsExactly(
            new Change("address.city", null, "Cork"), new Change("name", "Ann", "Anna"));
    assertThat(diff(id, 2, 1)).contains(new Change("name", "Anna", "Ann"));
    assertThat(diff(id, 2, 2)).isEmpty();
    assertThat(failure(HistoryUnavailableException.class, em -> smart(em).history().diff(id, 1, 3)))
        .hasMessageContaining("no version 3");
  }

  @Test
  void revertAppendsAVersionAndRaisesTheLockNumber() {
    SmartId id = save(customer("Ann"));
    edit(
        Customer.class,
        id,
        customer -> {
          customer.name = "Anna";
          customer.password = "hunter2";
          customer.address = new Address("Quay", "Cork");
        });
    Customer loadedBefore = get(em -> find(em, Customer.class, id));

    tx(
        em -> {
          Customer reverted = smart(em).history().revert(Customer.class, id, 1);
          assertThat(reverted).isSameAs(find(em, Customer.class, id));
          assertThat(reverted)
              .extracting(it -> it.name, it -> it.address, it -> it.password, it -> it.lockNumber)
              .containsExactly("Ann", null, "hunter2", 2);
        });
    assertThat(diff(id, 1, 3)).isEmpty();
    failure(OptimisticLockException.class, em -> em.merge(loadedBefore));
    tx(em -> smart(em).history().revert(Customer.class, id, 1));
    assertThat(versions(id)).hasSize(3);
  }

  @Test
  void revertSetsReferencesAndCollectionsButRevivesNothing() {
    Customer ann = customer("Ann");
    List<Message> messages = List.of(message("a"), message("b"), message("c"));
    Board board = new Board();
    board.owner = ann;
    board.pinned.addAll(messages);
    board.limits.put("posts", 5);
    SmartId id = save(board, ann, messages.get(0), messages.get(1), messages.get(2));
    edit(
        Board.class,
        id,
        managed -> {
          managed.owner = null;
          managed.pinned.subList(0, 2).clear();
          managed.limits.put("posts", 6);
          managed.access = new Access();
          managed.access.handle = "new";
          managed.access.pin = "1234";
        });
    remove(messages.get(1).id);
    assertThat(diff(id, 1, 2))
        .containsExactly(
            new Change("access.handle", null, "new"),
            new Change("limits", Map.of("posts", 5), Map.of("posts", 6)),
            new Change("owner", idOf(ann), null),
            new Change(
                "pinned",
                messages.stream().map(message -> message.id).toList(),
                List.of(messages.get(2).id)));

    tx(em -> smart(em).history().revert(Board.class, id, 1));
    tx(
        em -> {
          Board back = em.find(Board.class, id);
          assertThat(back.owner.getName()).isEqualTo("Ann");
          assertThat(back.pinned).extracting(message -> message.subject).containsExactly("a", "c");
          assertThat(back.limits).isEqualTo(Map.of("posts", 5));
          assertThat(back.access)
              .extracting(access -> access.handle, access -> access.pin)
              .containsExactly(null, "1234");
        });
  }

  @Test
  @OverwritesNewerRows
  void revertSeesPastAnOutdatedCopyInTheSession() {
    SmartId id = save(message("one"));
    tx(
        em -> {
          Message outdated = em.find(Message.class, id);
          edit(Message.class, id, message -> message.subject = "two");
          assertThat(smart(em).history().revert(Message.class, id, 1)).isSameAs(outdated);
        });
    assertThat(versions(id))
        .extracting(version -> version.json().contains("one"))
        .containsExactly(true, false, true);
  }

  @Test
  void revertNamesWhatIsWrong() {
    SmartId id = save(message("one"));
    failure(
        HistoryUnavailableException.class, em -> smart(em).history().revert(Message.class, id, 2));
    failure(UnknownIdException.class, em -> smart(em).history().revert(Customer.class, id, 1));
    remove(id);
    failure(TrashedException.class, em -> smart(em).history().revert(Message.class, id, 1));
  }

  @Test
  void versionsAreListedByTypeActorPeriodAndChange() {
    SmartId first = save(message("one"));
    Customer ann = customer("Ann");
    tx(
        em -> {
          smart(em).actor("ann");
          em.persist(ann);
          em.remove(em.find(Message.class, first));
        });
    SmartId last = save(message("two"));
    EntityVersion removal = versions(first).get(1);

    BiFunction<VersionQuery, Paging, List<String>> find =
        (query, paging) ->
            get(
                em ->
                    smart(em).history().find(query, paging).stream()
                        .map(version -> version.id() + "#" + version.number())
                        .toList());
    VersionQuery all = VersionQuery.all();
    Paging page = Paging.oldest(10);
    assertThat(find.apply(all.ofType("message"), page))
        .containsExactly(first + "#1", first + "#2", last + "#1");
    assertThat(find.apply(all.ofType("message"), Paging.newest(2).next()))
        .containsExactly(first + "#1");
    assertThat(find.apply(all.byActor("ann"), page))
        .containsExactly(idOf(ann) + "#1", first + "#2");
    assertThat(find.apply(all.inChange(" " + removal.change().toUpperCase(Locale.ROOT)), page))
        .isEqualTo(find.apply(all.byActor("ann"), page));
    assertThat(find.apply(all.byActor("ann").ofType("customer"), page)).hasSize(1);
    assertThat(find.apply(all.between(Instant.MIN, removal.at()), page))
        .containsExactly(first + "#1");
    assertThat(find.apply(all.between(removal.at().plusNanos(1), Instant.MAX), page))
        .containsExactly(last + "#1");
    assertThat(find.apply(all.inChange("'; drop"), page)).isEmpty();
    assertThat(find.apply(all.inChange("f".repeat(32)), page)).isEmpty();
  }

  @Test
  void listenersHearOfEachEntityOnceAfterTheCommit() {
    Order order = order("a");
    SmartId id = save(order);
    SmartId line = order.lines.get(0).id;
    edit(Order.class, id, managed -> managed.note = "edited");
    tx(
        em -> {
          smart(em).actor("ann");
          em.remove(em.find(Order.class, id));
          assertThat(smart(em).history().versions(id)).hasSize(3);
          assertThat(events).isEmpty();
        });
    assertThat(events)
        .extracting(SmartEvent::kind, SmartEvent::id, SmartEvent::number, SmartEvent::actor)
        .containsExactlyInAnyOrder(tuple(TRASHED, id, 3L, "ann"), tuple(TRASHED, line, 2L, "ann"));

    events.clear();
    restore(id);
    tx(
        em -> {
          smart(em).history().revert(Order.class, id, 1);
          smart(em).history().versions(id);
          em.find(Order.class, id).note = "and edited";
        });
    tx(em -> em.createQuery("delete from Line").executeUpdate());
    assertThat(events)
        .extracting(SmartEvent::kind, SmartEvent::id)
        .containsExactlyInAnyOrder(
            tuple(RESTORED, id), tuple(RESTORED, line), tuple(REVERTED, id), tuple(TRASHED, line));
  }

  @Test
  void whatIsUndoneOrRolledBackIsNotHeardOf() {
    SmartId id = save(message("one"));
    tx(
        em -> {
          em.remove(em.find(Message.class, id));
          smart(em).trash().restore(id);
        });
    failure(
        IllegalStateException.class,
        em -> {
          em.remove(em.find(Message.class, id));
          smart(em).history().versions(id);
          throw new IllegalStateException();
        });
    assertThat(events).isEmpty();
  }

  @Test
  void aFailingListenerStopsNeitherTheCommitNorOtherListeners() {
    Message message = message("one");
    message.id = SmartId.of("message", "fails");
    remove(save(message));
    assertThat(events).hasSize(1);
  }
}
