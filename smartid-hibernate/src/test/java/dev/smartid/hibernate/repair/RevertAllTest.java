package dev.smartid.hibernate.repair;

import static dev.smartid.hibernate.repair.Billing.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.repair.Billing.Bill;
import dev.smartid.hibernate.repair.Billing.Customer;
import dev.smartid.hibernate.repair.Billing.Discount;
import dev.smartid.hibernate.repair.Billing.Keeper;
import dev.smartid.hibernate.repair.Billing.Ledger;
import dev.smartid.hibernate.repair.Billing.Line;
import dev.smartid.hibernate.repair.Billing.Pet;
import dev.smartid.hibernate.repair.Billing.Posting;
import dev.smartid.hibernate.repair.Billing.Refund;
import dev.smartid.hibernate.repair.Billing.Remark;
import dev.smartid.hibernate.repair.Billing.Reminder;
import dev.smartid.hibernate.repair.Billing.Shipment;
import dev.smartid.hibernate.repair.Billing.Toy;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** What {@code revertAll} and {@code revert} do to the entities that another one owns. */
class RevertAllTest extends DatabaseTest {
  private static final SmartId BILL = SmartId.of("bill", 1);
  private static final SmartId KEEPER = SmartId.of("keeper", 1);

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Billing.class);
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", "true");
  }

  /** Saves bill 1 with the lines 1 and 2, and bill 2 with line 9. Returns a time just after. */
  private Instant twoBills() {
    Bill bill = numbered(new Bill(), 1, 30);
    bill.add(1, 10).discount(1, 5);
    bill.add(2, 20);
    Bill other = numbered(new Bill(), 2, 90);
    other.add(9, 90);
    save(bill, other);
    return clock.instant();
  }

  private void revertAll(SmartId id, Instant time) {
    tx(em -> smart(em).history().revertAll(Object.class, id, time));
  }

  private List<?> lines() {
    return query("select concat(id, ' of ', bill.id, ': ', amount) from Line order by id");
  }

  @Test
  void aBillGetsTheTotalAndTheLinesOfThatTime() {
    Instant then = twoBills();
    tx(
        em -> {
          Bill bill = em.find(Bill.class, 1L);
          Line lost = em.find(Line.class, 1L);
          bill.lines.remove(lost);
          em.remove(lost);
          em.find(Line.class, 2L).amount = 25;
          bill.add(3, 40).discount(3, 1);
          bill.amount = 65;
          em.find(Line.class, 9L).amount = 91;
        });

    tx(
        em -> {
          Bill loaded = em.find(Bill.class, 1L);
          assertThat(loaded.lines).hasSize(2);
          smart(em).actor("ann");
          Bill bill = smart(em).history().revertAll(Bill.class, BILL, then);

          assertThat(bill).isSameAs(loaded);
          assertThat(bill.amount).isEqualTo(30);
          assertThat(bill.revision).isEqualTo(2);
          assertThat(bill.lines)
              .extracting(line -> line.id, line -> line.amount)
              .containsExactlyInAnyOrder(tuple(1L, 10), tuple(2L, 20));
        });

    assertThat(lines()).isEqualTo(List.of("1 of 1: 10", "2 of 1: 20", "9 of 2: 91"));
    assertThat(query("select id from Discount")).isEqualTo(List.of(1L));
    assertThat(isTrashed(SmartId.of("line", 3))).isTrue();
    assertThat(byAnn()).hasSize(6);

    tx(em -> smart(em).history().undo(VersionQuery.all().byActor("ann")));
    assertThat(lines()).isEqualTo(List.of("2 of 1: 25", "3 of 1: 40", "9 of 2: 91"));
  }

  private List<EntityVersion> byAnn() {
    return get(
        em -> smart(em).history().find(VersionQuery.all().byActor("ann"), Paging.oldest(99)));
  }

  @Test
  void aSecondCallChangesNothing() {
    Instant then = twoBills();
    edit(Bill.class, BILL, bill -> bill.add(3, 40));
    revertAll(BILL, then);
    long versions = unit.count("smartid_history");

    revertAll(BILL, then);

    assertThat(unit.count("smartid_history")).isEqualTo(versions);
  }

  @Test
  void linesThatHaveMovedGoBackToTheirBills() {
    Instant then = twoBills();
    tx(
        em -> {
          em.find(Line.class, 1L).bill = em.find(Bill.class, 2L);
          em.find(Line.class, 9L).bill = em.find(Bill.class, 1L);
        });

    revertAll(BILL, then);

    assertThat(lines()).isEqualTo(List.of("1 of 1: 10", "2 of 1: 20", "9 of 2: 90"));
  }

  @Test
  void aLineWhoseFormerBillIsInTheTrashGoesThereToo() {
    Instant then = twoBills();
    tx(em -> em.find(Line.class, 9L).bill = em.find(Bill.class, 1L));
    remove(SmartId.of("bill", 2));

    revertAll(BILL, then);

    assertThat(lines()).isEqualTo(List.of("1 of 1: 10", "2 of 1: 20"));
  }

  @Test
  void aLineThatBelongedToTheBillOnlyInBetweenIsLeftAlone() {
    Instant then = twoBills();
    tx(em -> em.find(Line.class, 9L).bill = em.find(Bill.class, 1L));
    tx(em -> em.find(Line.class, 9L).bill = em.find(Bill.class, 2L));
    tx(em -> em.find(Line.class, 9L).amount = 91);

    revertAll(BILL, then);

    assertThat(lines()).last().isEqualTo("9 of 2: 91");
  }

  @Test
  void everyKindOfChildGoesAndReturns() {
    Instant bare = twoBills();
    tx(
        em -> {
          Bill bill = em.find(Bill.class, 1L);
          bill.shipment = numbered(new Shipment(), 1, 7);
          Reminder reminder = numbered(new Reminder(), 1, 0);
          reminder.bill = bill;
          em.persist(reminder);
          smart(em).attach(bill, new Remark());
          smart(em).tags().add(BILL, "Urgent");
        });
    Instant full = clock.instant();
    List<SmartId> children =
        List.of(
            SmartId.of("shipment", 1),
            SmartId.of("reminder", 1),
            BILL.child("remark"),
            BILL.link("tagLink", SmartId.of("tag", "urgent")));

    revertAll(BILL, bare);
    assertThat(children).allMatch(this::isTrashed);
    assertThat(isTrashed(SmartId.of("tag", "urgent"))).isFalse();

    revertAll(BILL, full);
    assertThat(children).noneMatch(this::isTrashed);
    assertThat(query("select shipment.amount from Bill where id = 1")).isEqualTo(List.of(7));
  }

  @Test
  void whatTheBillOnlyRefersToKeepsItsState() {
    Bill bill = numbered(new Bill(), 1, 0);
    bill.customer = numbered(new Customer(), 1, 0);
    save(bill.customer, bill);
    Instant then = clock.instant();
    tx(em -> em.find(Customer.class, 1L).city = "Oslo");

    revertAll(BILL, then);

    assertThat(query("select city from Customer")).isEqualTo(List.of("Oslo"));
  }

  @Test
  void aTrashedBillReturnsWithTheLinesOfThatTimeOnly() {
    Instant then = twoBills();
    edit(Bill.class, BILL, bill -> bill.add(3, 40));
    tx(em -> em.find(Line.class, 2L).amount = 25);
    remove(BILL);

    revertAll(BILL, then);

    assertThat(lines()).isEqualTo(List.of("1 of 1: 10", "2 of 1: 20", "9 of 2: 90"));
  }

  @Test
  void withoutATrashChildrenAreDeletedAndInsertedAgain() {
    Ledger ledger = numbered(new Ledger(), 1, 5);
    ledger.post(1, 5);
    SmartId id = save(ledger);
    Instant then = clock.instant();
    edit(
        Ledger.class,
        id,
        later -> {
          later.postings.clear();
          later.post(2, 8);
          later.amount = 8;
        });
    Instant afterwards = clock.instant();

    revertAll(id, then);
    assertThat(unit.sql("select amount from Posting")).containsExactly(5);

    remove(id);
    tx(
        em ->
            assertThat(smart(em).history().revertAll(Ledger.class, id, afterwards).postings)
                .extracting((Posting posting) -> posting.amount)
                .containsExactly(8));
  }

  @Test
  void aLaterLineGoesToTheTrashAsByARemoveWhateverRefersToIt() {
    Instant then = twoBills();
    tx(
        em -> {
          Bill bill = em.find(Bill.class, 1L);
          bill.amount = 70;
          Refund refund = numbered(new Refund(), 1, 40);
          refund.line = bill.add(3, 40);
          em.persist(refund.line);
          em.persist(refund);
        });

    revertAll(BILL, then);

    assertThat(isTrashed(SmartId.of("line", 3))).isTrue();
    assertThat(query("select line.id from Refund")).isEqualTo(List.of(3L));
  }

  @Test
  void aTimeAtWhichTheEntityWasNotLiveIsRefused() {
    Instant before = clock.instant();
    twoBills();
    remove(BILL);
    Instant trashed = clock.instant();
    restore(BILL);

    assertThatThrownBy(() -> revertAll(BILL, before))
        .isInstanceOf(HistoryUnavailableException.class)
        .hasMessageContainingAll("bill@1", "did not exist");
    assertThatThrownBy(() -> revertAll(BILL, trashed))
        .isInstanceOf(HistoryUnavailableException.class);
    assertThatThrownBy(() -> revertAll(SmartId.of("bill", 404), trashed))
        .isInstanceOf(UnknownIdException.class);
    failure(UnknownIdException.class, em -> smart(em).history().revertAll(Pet.class, BILL, before));
  }

  @Test
  void aChildWhoseStateHasBeenPrunedIsRefused() {
    Instant then = twoBills();
    tx(em -> em.find(Discount.class, 1L).amount = 6);
    edit(Bill.class, BILL, bill -> bill.amount = 29);
    pruning(() -> SmartMaintenance.of(unit.factory()).prune());

    assertThatThrownBy(() -> revertAll(BILL, then))
        .isInstanceOf(HistoryUnavailableException.class)
        .hasMessageContainingAll("discount@1", "pruned");
    assertThat(query("select amount from Bill where id = 1")).isEqualTo(List.of(29));
  }

  @Test
  void revertTrashesTheChildrenThatTheOwnerDidNotHaveYet() {
    Keeper keeper = numbered(new Keeper(), 1, 0);
    keeper.pets.add(numbered(new Pet(), 1, 0));
    save(keeper, numbered(new Bill(), 1, 0));
    tx(
        em -> {
          em.find(Keeper.class, 1L).pets.add(numbered(new Pet(), 2, 0));
          em.find(Keeper.class, 1L).toys.add(numbered(new Toy(), 1, 0));
          em.find(Bill.class, 1L).shipment = numbered(new Shipment(), 1, 0);
        });

    tx(em -> assertThat(smart(em).history().revert(Keeper.class, KEEPER, 1).pets).hasSize(1));
    tx(em -> assertThat(smart(em).history().revert(Bill.class, BILL, 1).shipment).isNull());

    assertThat(query("select id from Pet")).isEqualTo(List.of(1L));
    assertThat(List.of(SmartId.of("pet", 2), SmartId.of("toy", 1), SmartId.of("shipment", 1)))
        .allMatch(this::isTrashed);
  }

  @Test
  void anOrphanOfARevertIsRestoredToItsOwner() {
    save(numbered(new Keeper(), 1, 0));
    Instant then = clock.instant();
    edit(Keeper.class, KEEPER, keeper -> keeper.spares.add(numbered(new Toy(), 1, 0)));
    String spares = "select t.id from Keeper k join k.spares t";

    tx(em -> assertThat(smart(em).history().revert(Keeper.class, KEEPER, 1).spares).isEmpty());
    assertThat(query(spares)).isEmpty();
    restore(SmartId.of("toy", 1));
    assertThat(query(spares)).isEqualTo(List.of(1L));

    revertAll(KEEPER, then);
    assertThat(query(spares)).isEmpty();
    restore(SmartId.of("toy", 1));
    assertThat(query(spares)).isEqualTo(List.of(1L));
  }

  @Test
  void aChildThatRevertMovesBackOutlivesTheLoadedOwnerThatItLeft() {
    twoBills();
    Keeper first = numbered(new Keeper(), 1, 0);
    first.pets.add(numbered(new Pet(), 1, 0));
    save(first, numbered(new Keeper(), 2, 0));
    tx(
        em -> {
          em.find(Line.class, 1L).bill = em.find(Bill.class, 2L);
          em.find(Keeper.class, 1L).pets.clear();
          em.find(Keeper.class, 2L).pets.add(em.find(Pet.class, 1L));
        });

    tx(
        em -> {
          Bill left = em.find(Bill.class, 2L);
          Keeper second = em.find(Keeper.class, 2L);
          assertThat(left.lines).hasSize(2);
          assertThat(second.pets).hasSize(1);
          Bill rejoined = em.find(Bill.class, 1L);
          assertThat(rejoined.lines).hasSize(1);

          smart(em).history().revert(Line.class, SmartId.of("line", 1), 1);
          smart(em).history().revert(Keeper.class, KEEPER, 1);
          assertThat(rejoined.lines).hasSize(2);
          em.remove(left);
          em.remove(second);
        });

    assertThat(lines()).isEqualTo(List.of("1 of 1: 10", "2 of 1: 20"));
    assertThat(query("select p.id from Keeper k join k.pets p")).isEqualTo(List.of(1L));
  }

  @Test
  void aChildWithOrphanRemovalIsMovedBackAndNotRemoved() {
    twoBills();
    tx(em -> em.createQuery("update Discount set line.id = 2").executeUpdate());

    tx(
        em -> {
          Line left = em.find(Line.class, 2L);
          assertThat(left.discounts).hasSize(1);
          smart(em).history().revert(Discount.class, SmartId.of("discount", 1), 1);
          assertThat(left.discounts).isEmpty();
          em.remove(left);
        });

    assertThat(query("select line.id from Discount")).isEqualTo(List.of(1L));
  }

  @Test
  void petsAndToysGoBackWithTheirKeeper() {
    Keeper keeper = numbered(new Keeper(), 1, 0);
    keeper.pets.add(numbered(new Pet(), 1, 1));
    keeper.toys.add(numbered(new Toy(), 1, 1));
    save(keeper, numbered(new Keeper(), 2, 0));
    Instant then = clock.instant();
    tx(
        em -> {
          Keeper later = em.find(Keeper.class, 1L);
          Pet pet = em.find(Pet.class, 1L);
          pet.amount = 2;
          later.pets.clear();
          later.pets.add(numbered(new Pet(), 2, 0));
          em.find(Keeper.class, 2L).pets.add(pet);
          later.toys.forEach(em::remove);
          later.toys.clear();
        });

    revertAll(KEEPER, then);

    assertThat(query("select concat(k.id, ' ', p.id, ' ', p.amount) from Keeper k join k.pets p"))
        .isEqualTo(List.of("1 1 1"));
    assertThat(query("select t.id from Keeper k join k.toys t")).isEqualTo(List.of(1L));
    assertThat(isTrashed(SmartId.of("pet", 2))).isTrue();
  }

  @Test
  void aBillCanBeTakenToEachOfItsEarlierStatesInAnyOrder() {
    AtomicLong keys = new AtomicLong(100);
    for (int seed = 0; seed < Integer.getInteger("smartid.test.seeds", 2); seed++) {
      Random random = new Random(seed);
      long key = keys.incrementAndGet();
      SmartId id = save(numbered(new Bill(), key, 0));
      Map<Instant, List<?>> states = new LinkedHashMap<>();
      for (int step = 0; step < 12; step++) {
        tx(em -> random.ints(3, 0, 8).forEach(kind -> change(em, key, kind, random, keys)));
        states.put(clock.instant(), stateOf(key));
      }
      List<Instant> times = new ArrayList<>(states.keySet());
      Collections.shuffle(times, random);
      for (Instant time : times) {
        revertAll(id, time);
        assertThat(stateOf(key)).as("seed %d at %s", seed, time).isEqualTo(states.get(time));
      }
    }
  }

  private static void change(EntityManager em, long key, int kind, Random random, AtomicLong keys) {
    Bill bill = em.find(Bill.class, key);
    bill.amount = random.nextInt(3);
    if (kind == 0 || bill.lines.isEmpty()) {
      bill.add(keys.incrementAndGet(), random.nextInt(100));
    } else {
      Line line = bill.lines.get(random.nextInt(bill.lines.size()));
      switch (kind) {
        case 1 -> line.amount = random.nextInt(100);
        case 2 -> line.discount(keys.incrementAndGet(), random.nextInt(100));
        case 3 -> line.discounts.clear();
        case 4 -> {
          bill.lines.remove(line);
          em.remove(line);
        }
        case 5 -> {
          Shipment old = bill.shipment;
          bill.shipment = numbered(new Shipment(), keys.incrementAndGet(), 0);
          if (old != null) {
            em.remove(old);
          }
        }
        case 6 -> smart(em).tags().set(smart(em).idOf(bill), List.of("tag " + random.nextInt(3)));
        default -> bill.add(keys.incrementAndGet(), 0).discount(keys.incrementAndGet(), 0);
      }
    }
    em.flush();
  }

  private List<?> stateOf(long key) {
    return List.of(
        query("select concat(amount, ' ', coalesce(shipment.id, 0)) from Bill where id = " + key),
        query("select id from Shipment order by id"),
        query("select concat(id, ' ', amount) from Line order by id"),
        query("select concat(id, ' ', line.id, ' ', amount) from Discount order by id"),
        get(
            em ->
                smart(em).tags().of(SmartId.of("bill", key)).stream()
                    .map(link -> link.id())
                    .toList()));
  }
}
