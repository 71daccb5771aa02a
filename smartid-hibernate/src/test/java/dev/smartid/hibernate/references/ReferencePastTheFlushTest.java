package dev.smartid.hibernate.references;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ConstraintMode;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.ForeignKey;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** New references that no flush writes when they are made. */
class ReferencePastTheFlushTest extends DatabaseTest {
  private static final SmartId GONE = SmartId.parse("account@1");

  @SmartEntity
  @Entity(name = "Account")
  static class Account {
    @Id Long id;
  }

  @SmartEntity
  @Entity(name = "Booking")
  static class Booking {
    @Id Long id;
    int amount;

    @ManyToOne(fetch = FetchType.LAZY)
    @JoinColumn(foreignKey = @ForeignKey(ConstraintMode.NO_CONSTRAINT))
    Account account;

    @ManyToOne(fetch = FetchType.LAZY)
    @JoinColumn(updatable = false)
    Account opener;

    @ManyToMany Set<Account> watchers = new HashSet<>();

    @OneToMany(cascade = CascadeType.ALL)
    @JoinColumn(name = "whole_id")
    List<Booking> parts = new ArrayList<>();
  }

  /** Account 1 is trashed, and booking 1 refers to it. Booking 2 refers to account 2. */
  @BeforeEach
  void book() {
    save(account(1), account(2), account(3));
    save(booking(1, account(1)), booking(2, account(2)));
    remove(GONE);
  }

  @Test
  void aBulkStatementCannotMakeOne() {
    refused(em -> run(em, "update Booking set account.id = 1"));
    refused(
        em ->
            run(
                em,
                "insert into Booking (id, amount, account) select id + 10, 0, account from Booking"));
    assertThat(query("select account.id from Booking order by id")).isEqualTo(List.of(1L, 2L));
  }

  @Test
  void aBulkStatementMayKeepOneOrMakeOneInsideInclude() {
    tx(em -> run(em, "update Booking set amount = 5"));
    tx(em -> run(em, "update Booking set account.id = 1, amount = 6 where id = 1"));
    tx(em -> includingTrash(em, () -> run(em, "update Booking set account.id = 1")));
    assertThat(query("select account.id from Booking")).isEqualTo(List.of(1L, 1L));
  }

  @Test
  void aBulkOrStatelessDeleteCountsOnlyForLaterReferences() {
    tx(
        em -> {
          em.persist(booking(3, account(2)));
          em.flush();
          run(em, "delete from Account where id = 2");
        });
    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(
            session -> {
              session.insert(booking(4, account(3)));
              session.delete(account(3));
            });
    failure(
        TrashedException.class,
        em -> {
          em.persist(account(4));
          em.flush();
          run(em, "delete from Account");
          em.persist(booking(5, account(4)));
        });
    assertThat(unit.count("Booking")).isEqualTo(4);
  }

  @Test
  void aReplacementCannotMakeOne() {
    remove(SmartId.parse("booking@2"));
    Booking replacement = booking(2, null);
    replacement.opener = account(1);
    refused(em -> smart(em).trash().replace(replacement));
  }

  @Test
  void oneMadeInsideIncludeMayBeFlushedAfterIt() {
    tx(em -> inside(em, () -> em.find(Booking.class, 2L).watchers.add(em.find(Account.class, 1L))));
    remove(SmartId.parse("account@3"));
    tx(
        em ->
            inside(
                em,
                () -> {
                  Account trashed = em.find(Account.class, 1L);
                  Booking booking = em.find(Booking.class, 2L);
                  booking.account = trashed;
                  booking.watchers.add(em.find(Account.class, 3L));
                  booking.parts.add(booking(3, trashed));
                  em.persist(booking(4, trashed));
                }));
    assertThat(unit.count("Booking where account_id = 1")).isEqualTo(4);
    assertThat(unit.count("Booking_Account")).isEqualTo(2);
  }

  @Test
  void anIncludeDoesNotExcuseOneMadeBeforeOrAfterIt() {
    refused(
        em -> {
          em.persist(booking(3, account(1)));
          includingTrash(em, () -> {});
        });
    refused(
        em -> {
          em.find(Booking.class, 2L).account = account(1);
          inside(em, () -> {});
        });
    refused(
        em -> {
          inside(em, () -> em.persist(booking(3, account(1))));
          em.persist(booking(4, account(1)));
        });
  }

  private void refused(Consumer<EntityManager> work) {
    assertThat(failure(TrashedException.class, work).id()).isEqualTo(GONE);
  }

  private static void run(EntityManager em, String hql) {
    em.createQuery(hql).executeUpdate();
  }

  private static void inside(EntityManager em, Runnable work) {
    smart(em)
        .trash()
        .include(
            () -> {
              work.run();
              return em;
            });
  }

  private static Account account(long id) {
    Account account = new Account();
    account.id = id;
    return account;
  }

  private static Booking booking(long id, Account account) {
    Booking booking = new Booking();
    booking.id = id;
    booking.account = account;
    return booking;
  }
}
