package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CacheRetrieveMode;
import jakarta.persistence.CacheStoreMode;
import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.NamedNativeQuery;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PersistenceException;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.junit.jupiter.api.Test;

/** What an entity manager of the past shows, refuses and costs. */
class OpenPastTest extends DatabaseTest {
  private static final SmartId FIRST = SmartId.of("account", 1);

  @Entity(name = "Account")
  @SmartEntity
  @Cacheable
  @NaturalIdCache
  @NamedNativeQuery(name = "native", query = "select balance from Account")
  static class Account {
    @Id Long id;

    @NaturalId(mutable = true)
    String iban;

    int balance;
    @NotVersioned String session;
    @ManyToOne Branch branch;
    @ManyToOne Draft draft;

    @OneToMany(mappedBy = "account")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    List<Card> cards = new ArrayList<>();
  }

  @Entity(name = "Card")
  @SmartEntity(keep = Keep.HISTORY)
  static class Card {
    @Id Long id;
    @ManyToOne Account account;
    @NotVersioned int attempts;
    @NotVersioned boolean blocked;
  }

  @Entity(name = "Branch")
  static class Branch {
    @Id Long id = 1L;
    String name = "old";
  }

  @Entity(name = "Draft")
  @SmartEntity(keep = Keep.TRASH)
  static class Draft {
    @Id Long id = 1L;
    String text = "old";
  }

  @Entity(name = "Quote")
  @SmartEntity
  @Retain(versions = 1)
  static class Quote {
    @Id Long id = 1L;
    int price;
  }

  @Entity(name = "Leaflet")
  @SmartEntity
  @Retain(trashed = "P1D")
  static class Leaflet {
    @Id Long id = 1L;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "hibernate.cache.use_second_level_cache", "true",
        "hibernate.cache.use_query_cache", "true",
        "hibernate.cache.region_prefix", "past",
        "hibernate.cache.region.factory_class", "jcache",
        "hibernate.javax.cache.missing_cache_strategy", "create");
  }

  private static Account account(long id, int balance) {
    Account account = new Account();
    account.id = id;
    account.iban = "NO" + id;
    account.balance = balance;
    return account;
  }

  private static Card card(long id, Account account) {
    Card card = new Card();
    card.id = id;
    card.account = account;
    return card;
  }

  /** Returns a time at which the first account had 10. It has 20 now. */
  private Instant beforeADeposit() {
    save(account(1, 10));
    Instant then = clock.instant();
    edit(Account.class, FIRST, account -> account.balance = 20);
    return then;
  }

  private EntityManager open(Instant time) {
    return get(em -> smart(em).history().open(time));
  }

  private static long total(EntityManager em) {
    return em.createQuery("select sum(balance) from Account", Long.class).getSingleResult();
  }

  @Test
  void whatHasNoHistoryShowsAsItIsNow() {
    Account account = account(1, 10);
    account.branch = new Branch();
    account.draft = new Draft();
    Card kept = card(1, account);
    Card gone = card(2, account);
    gone.attempts = 3;
    save(account.draft, account.branch, account, kept, gone);
    Instant then = clock.instant();
    tx(
        em -> {
          Account managed = em.find(Account.class, 1L);
          managed.balance = 20;
          managed.session = "new";
          managed.branch.name = "new";
          managed.draft.text = "new";
          em.find(Card.class, 1L).account = null;
          em.find(Card.class, 1L).attempts = 2;
          em.find(Card.class, 1L).blocked = true;
          em.remove(em.find(Card.class, 2L));
        });

    try (EntityManager past = open(then)) {
      Account old = past.find(Account.class, 1L);
      assertThat(tuple(old.balance, old.session, old.branch.name, old.draft.text))
          .isEqualTo(tuple(10, "new", "new", "new"));
      assertThat(old.cards)
          .extracting(card -> card.id, card -> card.attempts, card -> card.blocked)
          .containsExactlyInAnyOrder(tuple(1L, 2, true), tuple(2L, 0, false));
    }
  }

  @Test
  void aKeyThatIsUsedAgainLendsTheEarlierEntityNothing() {
    Instant then = beforeADeposit();
    remove(FIRST);
    Account next = account(1, 30);
    next.session = "the next one's";
    save(next);

    try (EntityManager past = open(then)) {
      assertThat(past.find(Account.class, 1L).session).isNull();
      assertThat(total(past)).isEqualTo(10);
    }
  }

  @Test
  void rowsThatWereNeverChangedAreCovered() {
    unit.sql("insert into Account (id, iban, balance) values (1, 'a', 1), (2, 'b', 2)");
    Instant then = clock.instant();
    edit(Account.class, FIRST, account -> account.balance = 100);

    try (EntityManager past = open(then)) {
      assertThat(total(past)).isEqualTo(3);
    }
  }

  @Test
  void aTimeBeforeTheHistoryIsRefused() {
    beforeADeposit();

    try (EntityManager past = open(Instant.parse("2020-01-01T00:00:00Z"))) {
      assertThatThrownBy(() -> total(past))
          .isInstanceOf(HistoryUnavailableException.class)
          .hasMessageContainingAll("account", "complete only from", "later time");
      assertThatThrownBy(() -> past.find(Account.class, 1L))
          .isInstanceOf(HistoryUnavailableException.class);
      assertThat(past.find(Branch.class, 1L)).isNull();
    }
  }

  @Test
  void aTimeWhoseDataHasBeenPrunedOrPurgedIsRefusedForThatType() {
    SmartId quote = save(new Quote());
    SmartId leaflet = save(new Leaflet());
    Instant then = beforeADeposit();
    edit(Quote.class, quote, managed -> managed.price++);
    remove(leaflet);
    Instant later = clock.instant();
    clock.advance(Duration.ofDays(2));
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
    pruning(maintenance::prune);
    maintenance.purge();

    for (String entity : List.of("Quote", "Leaflet")) {
      try (EntityManager past = open(then);
          EntityManager covered = open(later)) {
        String count = "select count(*) from " + entity;
        assertThatThrownBy(() -> past.createQuery(count, Long.class).getSingleResult())
            .isInstanceOf(HistoryUnavailableException.class)
            .hasMessageContaining("pruned or purged");
        assertThat(total(past)).isEqualTo(10);
        assertThat(covered.createQuery(count, Long.class).getSingleResult())
            .isEqualTo(entity.equals("Quote") ? 1 : 0);
      }
    }
  }

  @Test
  void aTimeBetweenVersionsThatAreDatedOutOfOrderIsRefused() {
    save(account(1, 10));
    clock.advance(Duration.ofMinutes(2));
    edit(Account.class, FIRST, account -> account.balance = 20);
    Instant afterBoth = clock.instant();
    clock.advance(Duration.ofMinutes(-1));
    edit(Account.class, FIRST, account -> account.balance = 30);
    Instant between = clock.instant();
    clock.advance(Duration.ofMinutes(2));

    try (EntityManager past = open(between);
        EntityManager later = open(afterBoth)) {
      assertThatThrownBy(() -> total(past))
          .isInstanceOf(HistoryUnavailableException.class)
          .hasMessageContaining("clock");
      assertThat(total(later)).isEqualTo(30);
    }
  }

  @Test
  void anEnumColumnSortsAsItDidOrIsRefused() {
    assumeTrue(database.isInnoDb());
    unit.sql("alter table Account modify iban enum('NO2', 'NO1')");
    try {
      save(account(2, 5));
      try (EntityManager past = open(beforeADeposit())) {
        for (String sorted :
            List.of(
                "select id from Account order by iban", "select iban from Account order by 1")) {
          assertThatThrownBy(() -> past.createQuery(sorted, Object.class).getResultList())
              .isInstanceOf(HistoryUnavailableException.class)
              .hasMessageContaining("Account.iban");
        }
        assertThat(
                past.createQuery(
                        "select iban from Account order by case iban when 'NO2' then 0 else 1 end",
                        String.class)
                    .getResultList())
            .containsExactly("NO2", "NO1");
      }
    } finally {
      unit.sql("alter table Account modify iban varchar(255)");
    }
  }

  @Test
  void writesLocksAndNativeSqlAreRefused() {
    Instant then = beforeADeposit();
    tx(em -> em.persist(new Branch()));
    List<Consumer<EntityManager>> refused =
        List.of(
            past -> past.persist(account(2, 1)),
            past -> past.merge(account(1, 1)),
            past -> past.remove(past.find(Account.class, 1L)),
            past -> past.unwrap(Session.class).remove(past.find(Branch.class, 1L)),
            past -> past.find(Account.class, 1L).balance++,
            past -> past.find(Branch.class, 1L).name = "new",
            past -> past.createQuery("update Account set balance = 0").executeUpdate(),
            past -> past.find(Account.class, 1L, LockModeType.PESSIMISTIC_WRITE),
            past -> smart(past).history().revert(Account.class, FIRST, 1),
            past -> smart(past).trash().list(Account.class, Paging.oldest(1)),
            past -> past.createNativeQuery("select balance from Account"),
            past -> past.createNamedQuery("native"),
            past -> past.unwrap(Session.class).doWork(Connection::createStatement));

    for (Consumer<EntityManager> work : refused) {
      try (EntityManager past = open(then)) {
        past.getTransaction().begin();
        SmartIdException refusal =
            causeOf(
                SmartIdException.class,
                () -> {
                  work.accept(past);
                  past.getTransaction().commit();
                });
        assertThat(refusal).hasMessageContaining("past");
        if (past.getTransaction().isActive()) {
          past.getTransaction().rollback();
        }
      }
    }
    assertThat(versions(FIRST)).hasSize(2);
    assertThat(query("select name from Branch")).singleElement().isEqualTo("old");
  }

  @Test
  void nothingComesFromACacheOrEntersOne() {
    Account account = account(1, 10);
    save(account, card(1, account));
    Instant then = clock.instant();
    tx(
        em -> {
          em.find(Account.class, 1L).balance = 20;
          em.find(Account.class, 1L).iban = "SE1";
          em.remove(em.find(Card.class, 1L));
        });
    Function<EntityManager, List<Object>> read =
        em -> {
          Map<String, Object> hints =
              Map.of(
                  "jakarta.persistence.cache.retrieveMode", CacheRetrieveMode.USE,
                  "jakarta.persistence.cache.storeMode", CacheStoreMode.USE);
          List<Object> found = new ArrayList<>();
          for (String iban : List.of("NO1", "SE1")) {
            found.add(
                em.unwrap(Session.class).bySimpleNaturalId(Account.class).getReference(iban)
                    != null);
            em.clear();
          }
          Account loaded = em.find(Account.class, 1L, hints);
          Collections.addAll(found, loaded.balance, loaded.cards.size());
          found.add(
              em.createQuery("select balance from Account", Integer.class)
                  .setHint("org.hibernate.cacheable", true)
                  .setHint("org.hibernate.cacheMode", "NORMAL")
                  .getSingleResult());
          return found;
        };

    unit.factory().getCache().evictAll();
    for (int round = 0; round < 2; round++) {
      try (EntityManager past = open(then)) {
        assertThat(read.apply(past)).containsExactly(true, false, 10, 1, 10);
      }
      assertThat(get(read)).containsExactly(false, true, 20, 0, 20);
    }
  }

  @Test
  void itKeepsItsAnswersWhileOthersWriteAndOutlivesItsTransactions() {
    save(account(2, 5));
    Instant then = beforeADeposit();

    try (EntityManager past = open(then)) {
      for (int round = 0; round < 3; round++) {
        past.getTransaction().begin();
        assertThat(total(past)).isEqualTo(15);
        past.getTransaction().commit();
        edit(Account.class, SmartId.of("account", 2), account -> account.balance++);
        save(account(10 + round, 1));
      }
      assertThatThrownBy(
              () ->
                  past.createQuery("select sql('no_such_column') from Account", Object.class)
                      .getResultList())
          .isInstanceOf(PersistenceException.class);
      assertThat(total(past)).isEqualTo(15);
    }
  }

  @Test
  void aTransactionShowsWholeOrNotAtAllBesideWriters() {
    save(LongStream.rangeClosed(1, 8).mapToObj(id -> account(id, 100)).toArray());

    assertThat(
            race(
                4,
                (race, thread) -> {
                  for (int round = 0; round < 15; round++) {
                    if (thread == 0) {
                      try (EntityManager past = open(clock.instant())) {
                        assertThat(
                                LongStream.rangeClosed(1, 8)
                                    .map(id -> past.find(Account.class, id).balance)
                                    .sum())
                            .isEqualTo(800);
                        assertThat(total(past)).isEqualTo(800);
                      }
                    } else {
                      tx(
                          em -> {
                            em.find(Account.class, 2L * thread).balance++;
                            em.find(Account.class, 2L * thread + 1).balance--;
                          });
                    }
                  }
                }))
        .isEmpty();
  }

  @Test
  void manyChangedRowsGoThroughTemporaryTablesAndALoadByKeyReadsNoneOfThem() {
    save(LongStream.rangeClosed(1, 1_500).mapToObj(id -> account(id, 1)).toArray());
    tx(em -> em.persist(card(1, em.find(Account.class, 7L))));
    Instant then = clock.instant();
    tx(em -> em.createQuery("update Account set balance = 5 where id > 3").executeUpdate());
    tx(em -> em.createQuery("delete Account where id > 1400").executeUpdate());
    save(account(9_999, 1));

    for (int round = 0; round < 2; round++) {
      try (EntityManager past = open(then)) {
        assertThat(
                unit.log()
                    .during(
                        () -> assertThat(past.find(Card.class, 1L).account.balance).isEqualTo(1)))
            .hasSizeLessThan(16)
            .noneMatch(sql -> sql.contains("smartid_past_"));
        assertThat(total(past)).isEqualTo(1_500);
        assertThat(unit.log().during(() -> assertThat(total(past)).isEqualTo(1_500))).hasSize(1);
        assertThat(
                past.createQuery(
                        "select count(*) from Account a join Account b on b.id = a.id + 1 and b.balance = a.balance where a.id < 20",
                        Long.class)
                    .getSingleResult())
            .isEqualTo(19);
      }
    }
  }

  @Test
  void statementsThatFollowEachOtherShareTheirTemporaryTables() {
    save(LongStream.rangeClosed(1, 900).mapToObj(id -> account(id, (int) id)).toArray());
    Instant then = clock.instant();
    tx(em -> em.createQuery("update Account set balance = 0").executeUpdate());

    try (EntityManager past = open(then)) {
      Function<Long, Stream<Integer>> from =
          first ->
              past.createQuery("select balance from Account where id in :ids", Integer.class)
                  .setParameter("ids", LongStream.range(first, first + 700).boxed().toList())
                  .setHint("org.hibernate.fetchSize", 10)
                  .getResultStream();
      Function<Long, Integer> sum =
          first -> {
            try (Stream<Integer> balances = from.apply(first)) {
              return balances.mapToInt(one -> one).sum();
            }
          };
      try (Stream<Integer> stillOpen = from.apply(1L)) {
        List<String> statements =
            unit.log()
                .during(
                    () -> {
                      for (long first = 101; first < 105; first++) {
                        assertThat(sum.apply(first)).isEqualTo(350 * (2 * first + 699));
                      }
                    });
        assertThat(
                statements.stream()
                    .flatMap(sql -> Pattern.compile("smartid_past_\\w+").matcher(sql).results())
                    .map(MatchResult::group)
                    .distinct())
            .hasSize(2);
        assertThat(stillOpen.mapToInt(one -> one).sum()).isEqualTo(350 * 701);
      }
    }
  }

  @Test
  void groupingByAnEntityOrItsKeyWorksAsItDoesToday() {
    Account account = account(1, 10);
    save(account, card(1, account), card(2, account), account(2, 5));
    // Only PostgreSQL does not follow the key through a join.
    String ofJoined = database == Database.POSTGRESQL ? "max(a.balance)" : "a.balance";
    Function<EntityManager, List<String>> report =
        em -> {
          List<String> lines = new ArrayList<>();
          em.createQuery(
                  "select a, count(c) from Account a left join a.cards c group by a order by count(c)",
                  Object[].class)
              .getResultList()
              .forEach(row -> lines.add(((Account) row[0]).balance + ": " + row[1]));
          for (String hql :
              List.of(
                  "select a.id as k, a.iban, count(c) from Account a left join a.cards c group by k order by count(c)",
                  "select c.id, %s, count(*) from Card c left join c.account a cross join Card d group by c.id order by c.id"
                      .formatted(ofJoined),
                  "select c.id, count(a.iban) from Card c cross join Card d left join Account a on a.id = c.account.id and (d.id = 1 or a.balance < 0) group by c.id order by c.id")) {
            lines.add(
                Arrays.deepToString(em.createQuery(hql, Object[].class).getResultList().toArray()));
          }
          return lines;
        };
    List<String> recorded = get(report);
    Instant then = clock.instant();
    tx(
        em -> {
          em.find(Account.class, 1L).balance = 1;
          em.remove(em.find(Card.class, 2L));
        });

    try (EntityManager past = open(then)) {
      assertThat(report.apply(past)).startsWith("5: 0", "10: 2").isEqualTo(recorded);
    }
  }

  @Test
  void wordsOfSqlInASelectListDoNotHideItsTable() {
    String hql =
        switch (database) {
          case H2 -> "select nth_value(balance, 1) from last over (order by id) from Account";
          case POSTGRESQL ->
              "select cast(sql('(select (to_jsonb(w) ->> ''balance'') as minus from Account w)') as Integer)";
          default -> "select x.minus from (select balance as minus from Account) x";
        };
    try (EntityManager past = open(beforeADeposit())) {
      assertThat(past.createQuery(hql, Integer.class).getSingleResult()).isEqualTo(10);
    }
  }

  @Test
  void aTableOfAnotherSchemaIsNotTakenForTheVersionedOne() {
    String own =
        get(
            em ->
                em.unwrap(Session.class)
                    .doReturningWork(
                        connection ->
                            database.isInnoDb()
                                ? connection.getCatalog()
                                : connection.getSchema()));
    String hql = "select cast(sql('(select w.balance from %s.Account w)') as Integer)";
    try (EntityManager past = open(beforeADeposit())) {
      assertThat(past.createQuery(hql.formatted(own), Integer.class).getSingleResult())
          .isEqualTo(10);
      assertThatThrownBy(
              () -> past.createQuery(hql.formatted("archive"), Integer.class).getSingleResult())
          .isInstanceOf(SmartIdException.class)
          .hasMessageContaining("archive.Account");
    }
  }

  @Test
  void findingAnUnchangedEntityTakesOneStatementOnceThePastIsOpen() {
    save(account(2, 5), account(3, 5));
    try (EntityManager past = open(beforeADeposit())) {
      past.find(Account.class, 2L);
      assertThat(unit.log().during(() -> past.find(Account.class, 3L))).hasSize(1);
    }
  }

  @Test
  void theTrashAndTheHistoryCanBeAskedInside() {
    Instant live = beforeADeposit();
    remove(FIRST);
    Instant trashed = clock.instant();
    restore(FIRST);

    try (EntityManager past = open(trashed)) {
      assertThat(past.find(Account.class, 1L)).isNull();
      assertThat(smart(past).trash().contains(FIRST)).isTrue();
      assertThat(smart(past).trash().include(() -> total(past))).isEqualTo(20);
      assertThat(smart(past).history().versions(FIRST)).hasSize(4);
      assertThat(smart(past).history().asOf(Account.class, FIRST, live).orElseThrow().balance)
          .isEqualTo(10);
    }
  }
}
