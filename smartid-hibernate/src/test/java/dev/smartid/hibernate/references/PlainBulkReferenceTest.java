package dev.smartid.hibernate.references;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.Column;
import jakarta.persistence.ConstraintMode;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.ForeignKey;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapsId;
import jakarta.persistence.criteria.CriteriaUpdate;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bulk statements on plain entities make no new reference to a trashed entity. */
class PlainBulkReferenceTest extends DatabaseTest {
  private static final SmartId GONE = SmartId.parse("account@1");

  @SmartEntity
  @Entity(name = "Account")
  static class Account {
    @Id Long id;

    @Column(unique = true)
    String code;
  }

  @Embeddable
  record Place(int aisle, int slot) {}

  @SmartEntity
  @Entity(name = "Shelf")
  static class Shelf {
    @EmbeddedId Place place;
  }

  @SmartEntity
  @Entity(name = "Device")
  static class Device {
    @Id UUID id;
  }

  @Embeddable
  static class Approval {
    @ManyToOne(fetch = FetchType.LAZY)
    Account approver;
  }

  @Entity(name = "Booking")
  static class Booking {
    @Id Long id;
    Integer amount;

    @ManyToOne(fetch = FetchType.LAZY)
    Account account;

    @ManyToOne(fetch = FetchType.LAZY)
    @JoinColumn(foreignKey = @ForeignKey(ConstraintMode.NO_CONSTRAINT))
    Account loose;

    @ManyToOne(fetch = FetchType.LAZY)
    @JoinColumn(referencedColumnName = "code")
    Account coded;

    @Column(name = "payer_id")
    Long payerId;

    @ManyToOne(fetch = FetchType.LAZY)
    @JoinColumn(name = "payer_id", insertable = false, updatable = false)
    Account payer;

    @Embedded Approval approval;

    @ManyToOne(fetch = FetchType.LAZY)
    Shelf shelf;

    @ManyToOne(fetch = FetchType.LAZY)
    Device device;
  }

  @Embeddable
  record SeatId(Long accountId, int place) {}

  @Entity(name = "Seat")
  static class Seat {
    @EmbeddedId SeatId id;

    @MapsId("accountId")
    @ManyToOne(fetch = FetchType.LAZY)
    Account account;
  }

  @Entity(name = "Memo")
  static class Memo {
    @Id @GeneratedValue Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Account account;
  }

  @Entity(name = "Paper")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Paper {
    @Id Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Account account;
  }

  @Entity(name = "Bill")
  static class Bill extends Paper {
    Integer amount;
  }

  @Entity(name = "Letter")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Letter {
    @Id @GeneratedValue Long id;
    Integer pages;
  }

  @Entity(name = "Reminder")
  static class Reminder extends Letter {
    @ManyToOne(fetch = FetchType.LAZY)
    Account account;
  }

  @Entity(name = "Card")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Card {
    @Id Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Account account;
  }

  @Entity(name = "GoldCard")
  static class GoldCard extends Card {}

  /** Account 1 is trashed. Rows with id 1 refer to it, and those with id 2 to account 2. */
  @BeforeEach
  void book() {
    save(account(1), account(2), account(3));
    for (String entity : List.of("Booking", "GoldCard")) {
      tx(em -> run(em, "insert into " + entity + " (id, account) values (#, :account)", 1));
      tx(em -> run(em, "insert into " + entity + " (id, account) values (#, :account)", 2));
    }
    tx(em -> List.of(bill(1), bill(2)).forEach(em::persist));
    remove(GONE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update Booking set account = :account",
        "update Booking set loose = :account where id = 1",
        "update Booking set coded = :account",
        "update Booking set approval.approver = :account",
        "update Booking set account.id = #",
        "update Booking set payerId = #",
        "update Booking b set b.loose = b.account where b.id in (#, 7)",
        "update Booking set account.id = case id when 1 then 2 else # end",
        "update Booking set loose = (select p.account from Bill p where p.id = #)",
        "update Bill set account = :account, amount = 1",
        "update Paper set account.id = id * 0 + #",
        "update Card set account = :account",
        "update Card set account.id = id * 0 + #",
        "insert into Booking (id, account) values (3, :account)",
        "insert into Booking (id, account.id) values (3, 2), (4, null), (5, #)",
        "insert into Booking (id, account) select id + 10, :account from Booking",
        "insert into Booking (id, loose) select id + 10, account from Booking where id = #",
        "insert into Booking (id, account.id) select max(id) + 10, account.id from Booking where id = # group by account.id",
        "insert into Booking (id, account) select id + 10 as k, account from Booking where id >= # order by k limit 1",
        "insert into Booking (id, payerId) select 8L, id from Account where id = 3 union all select 9L, id from Bill where id = #",
        "insert into Booking (id, account) values (2, :account) on conflict (id) do update set account = excluded.account",
        "insert into Booking (id) values (2) on conflict (id) do update set loose = :account",
        "insert into Booking (id, account) select distinct 9L, p.account from Bill p where p.id = # and not exists (select 1 from Booking b where b.id = p.id + 7)",
        "update Booking b set b.loose = b.account where exists (select 1 from Bill p where p.id = b.id and p.id = #)",
        "insert into Memo (account) values (:account)",
        "insert into Memo (account) select account from Booking where id = #",
        "insert into Reminder (pages, account) values (1, :account)",
        "insert into Seat (id.accountId, id.place) values (#, 1)",
        "insert into Booking (id, payerId) select o.k + 10, o.k from (select id as k from Booking) o where o.k = #",
        "insert into GoldCard (id, account) values (3, :account)"
      })
  void refusesATrashedTargetAndTakesALiveOne(String hql) {
    refused(em -> run(em, hql, 1));
    assertThat(query("select account.id from Booking order by id")).isEqualTo(List.of(1L, 2L));
    tx(em -> assertThat(run(em, hql, 2)).isPositive());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update Booking set amount = 5",
        "update Booking set account = :account, amount = 5 where id = 1",
        "update Booking set account = :account where id = 7",
        "update Booking b set b.account = b.account",
        "update Booking set account.id = case id when 1 then 1 else 3 end",
        "update Booking set loose = null",
        "update Paper set account = :account where id = 1",
        "update Card set account = :account where id = 1",
        "insert into Booking (id, account.id) values (1, 1) on conflict do nothing",
        "insert into Booking (id, account) values (1, :account) on conflict (id) do update set account = excluded.account",
        "insert into Booking (id, account) select id + 10, a from Account a"
      })
  void anExistingReferenceKeepsWorking(String hql) {
    tx(em -> run(em, hql, 1));
    assertThat(unit.count("Booking where account_id = 1")).isEqualTo(1);
  }

  @Test
  void aStatementMayHaveOtherParameters() {
    String hql = "update Booking set account.id = id * 0 + :to, amount = :amount where id in :ids";
    LongFunction<Consumer<EntityManager>> moveTo =
        to ->
            em ->
                em.createQuery(hql)
                    .setParameter("to", to)
                    .setParameter("amount", 1)
                    .setParameter("ids", List.of(2L, 7L))
                    .executeUpdate();
    refused(moveTo.apply(1));
    tx(moveTo.apply(3));
    assertThat(query("select account.id from Booking order by id")).isEqualTo(List.of(1L, 3L));
  }

  @Test
  void includeAllowsIt() {
    tx(em -> includingTrash(em, () -> run(em, "update Booking set account = :account", 1)));
    assertThat(unit.count("Booking where account_id = 1")).isEqualTo(2);
  }

  @Test
  void criteriaAndStatelessStatementsAreChecked() {
    refused(
        em -> {
          CriteriaUpdate<Booking> update =
              em.getCriteriaBuilder().createCriteriaUpdate(Booking.class);
          update.from(Booking.class);
          em.createQuery(update.set("account", account(1))).executeUpdate();
        });
    assertThatThrownBy(
            () ->
                unit.factory()
                    .unwrap(SessionFactory.class)
                    .inStatelessTransaction(
                        session ->
                            session
                                .createMutationQuery("update Booking set account.id = 1")
                                .executeUpdate()))
        .isInstanceOf(TrashedException.class);
    assertThat(unit.count("Booking where account_id = 1")).isEqualTo(1);
  }

  @Test
  void compositeAndUuidKeysAreChecked() {
    Shelf gone = shelf(1);
    Shelf live = shelf(2);
    Device device = new Device();
    device.id = UUID.randomUUID();
    save(gone, live, device);
    tx(em -> run(em, "delete from Shelf where place.slot = 1"));
    tx(em -> set(em, "device", device));
    tx(em -> run(em, "update Booking set device = null"));
    tx(em -> run(em, "delete from Device"));
    tx(em -> set(em, "shelf", live));
    tx(em -> run(em, "insert into Booking (id, shelf) select id + 10, shelf from Booking"));
    failure(TrashedException.class, em -> set(em, "shelf", gone));
    failure(TrashedException.class, em -> set(em, "device", device));
    failure(TrashedException.class, em -> run(em, "update Booking set shelf.place.slot = 1"));
  }

  @Test
  void pendingChangesComeFirst() {
    refused(
        em -> {
          em.find(Booking.class, 1L).account = em.find(Account.class, 2L);
          run(em, "update Booking set account.id = 1 where id = 1");
        });
    failure(
        TrashedException.class,
        em -> {
          em.remove(em.find(Account.class, 3L));
          run(em, "update Booking set account.id = 3");
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update Booking set loose.id = 3",
        "update Booking b set b.loose = b.account where b.id = 2",
        "insert into Booking (id, account) select 9, account from Booking where id = 2"
      })
  @OverwritesNewerRows
  void seesWhatOthersHaveCommittedSinceTheFirstRead(String hql) {
    failure(
        TrashedException.class,
        em -> {
          em.find(Account.class, 2L);
          CompletableFuture.runAsync(
                  () -> {
                    tx(other -> run(other, "update Booking set account.id = 3 where id = 2"));
                    remove(SmartId.parse("account@3"));
                  })
              .join();
          run(em, hql);
        });
  }

  @Test
  void aConflictActionThatCannotBeJudgedIsRefused() {
    String hql =
        "insert into Booking b (id) values (1) on conflict (id) do update set loose = b.account";
    assertThat(failure(SmartIdException.class, em -> run(em, hql)))
        .hasMessageContaining("Booking.loose");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update Booking set amount = 5",
        "insert into Booking (id, amount) values (3, 1), (4, 1)",
        "insert into Booking (id) select id + 10 from Booking",
        "delete from Booking"
      })
  void aStatementThatSetsNoReferenceRunsAlone(String hql) {
    assertThat(unit.log().during(() -> tx(em -> run(em, hql)))).hasSize(1);
  }

  @Test
  void aDeleteInAHierarchyRemovesItsRowsFromEveryTable() {
    tx(
        em ->
            assertThat(em.createQuery("delete from Paper where account.id = 1").executeUpdate())
                .isOne());
    tx(
        em ->
            assertThat(em.createQuery("delete from Card where account.id = 1").executeUpdate())
                .isOne());
    assertThat(List.of("Paper", "Bill", "GoldCard")).allMatch(table -> unit.count(table) == 1);
  }

  private void refused(Consumer<EntityManager> work) {
    assertThat(failure(TrashedException.class, work).id()).isEqualTo(GONE);
  }

  private static void set(EntityManager em, String field, Object target) {
    em.createQuery("update Booking set " + field + " = ?1").setParameter(1, target).executeUpdate();
  }

  private static void run(EntityManager em, String hql) {
    em.createQuery(hql).executeUpdate();
  }

  /** The account is the parameter, and its id stands for {@code #}. */
  private static int run(EntityManager em, String hql, long account) {
    var query = em.createQuery(hql.replace("#", account + "L"));
    if (hql.contains(":account")) {
      query.setParameter("account", account(account));
    }
    return query.executeUpdate();
  }

  private static Account account(long id) {
    Account account = new Account();
    account.id = id;
    account.code = "A" + id;
    return account;
  }

  private static Bill bill(long id) {
    Bill bill = new Bill();
    bill.id = id;
    bill.account = account(id);
    return bill;
  }

  private static Shelf shelf(int slot) {
    Shelf shelf = new Shelf();
    shelf.place = new Place(1, slot);
    return shelf;
  }
}
