package dev.smartid.hibernate.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.InvalidInputException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.PruneReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.RowsVisited;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.PersistenceException;
import jakarta.transaction.Synchronization;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.sql.rowset.serial.SerialBlob;
import org.hibernate.FlushMode;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.FilterDef;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.junit.jupiter.api.Test;

/** What a consumer is handed, and when. */
class FeedTest extends DatabaseTest {
  /** Enough waiting transactions for a consumer to be behind. */
  private static final int BACKLOG = 30;

  private static final Consumer<ChangeSet> WRITE =
      set -> set.entityManager().persist(new Receipt(set));

  @Entity(name = "Note")
  @SmartEntity
  static class Note {
    @Id Long id;

    @Column(length = 10_000)
    String text = "new";

    @ManyToMany Set<Note> related = new HashSet<>();

    Note() {}

    Note(long id) {
      this.id = id;
    }
  }

  /** A simple type, which takes the fast route. */
  @Entity(name = "Tally")
  @SmartEntity(keep = Keep.HISTORY)
  static class Tally {
    @Id Long id;
    int amount;

    Tally() {}

    Tally(long id) {
      this.id = id;
    }
  }

  @Entity(name = "Receipt")
  @FilterDef(name = "none", defaultCondition = "1 = 0")
  static class Receipt {
    @Id String id;
    byte[] content;
    @Lob Blob scan;

    Receipt() {}

    Receipt(ChangeSet set) {
      this.id = set.id();
    }
  }

  private static final class Veto implements Synchronization {
    @Override
    public void beforeCompletion() {
      throw new IllegalStateException("vetoed");
    }

    @Override
    public void afterCompletion(int status) {}
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.feed.enabled",
        "true",
        "smartid.retain.note.trashed",
        "P1D",
        "smartid.retain.tally.versions",
        "1");
  }

  @Test
  void aConsumerGetsEachTransactionSinceItsNameWasFirstUsed() {
    SmartId note = save(new Note(1));
    ChangeFeed feed = feed("search");
    SmartId tally = save(new Tally(1));
    edit(Tally.class, tally, each -> each.amount++);
    tx(
        em -> {
          smart(em).actor("ada");
          smart(em).reason("tidying");
          em.remove(em.find(Note.class, 1L));
          em.remove(em.find(Tally.class, 1L));
        });
    restore(note);
    tx(em -> em.find(Note.class, 1L));

    List<ChangeSet> sets = new ArrayList<>();
    assertThat(feed.lag()).isPositive();
    assertThat(feed(" search ").poll(sets::add)).isEqualTo(4);

    assertThat(sets)
        .map(FeedTest::describe)
        .containsExactly(
            "tally@1 1 CREATED",
            "tally@1 2 EDITED",
            "note@1 2 TRASHED, tally@1 3 DELETED",
            "note@1 3 RESTORED");
    EntityVersion trashed = versions(note).get(1);
    assertThat(sets.get(2).versions()).contains(trashed);
    assertThat(sets.get(2))
        .extracting(ChangeSet::id, ChangeSet::at, ChangeSet::actor, ChangeSet::reason)
        .containsExactly(trashed.change(), trashed.at(), "ada", "tidying");
    assertThatThrownBy(sets.get(0)::entityManager).isInstanceOf(IllegalStateException.class);
    assertThat(read(feed)).isEmpty();
    assertThat(feed.lag()).isZero();
    assertThat(unit.count("smartid_feed")).isZero();
  }

  @Test
  void aTransactionThatCommitsLateIsNeitherSkippedNorWaitedFor() {
    ChangeFeed feed = feed("search");
    List<String> meanwhile = new ArrayList<>();
    tx(
        em -> {
          em.persist(new Tally(1));
          smart(em).history().versions(SmartId.of("tally", 1));
          // After the library's own, which has then inserted the entry.
          em.unwrap(SessionImplementor.class)
              .getTransactionCoordinator()
              .addObserver(
                  new TransactionObserver() {
                    @Override
                    public void afterBegin() {}

                    @Override
                    public void beforeCompletion() {
                      save(new Tally(2));
                      meanwhile.addAll(read(feed));
                      meanwhile.addAll(read(feed));
                    }

                    @Override
                    public void afterCompletion(boolean successful, boolean delayed) {}
                  });
        });

    assertThat(meanwhile).containsExactly("tally@2 1 CREATED");
    assertThat(read(feed)).containsExactly("tally@1 1 CREATED");
  }

  @Test
  void aTransactionThatIsDatedAnewArrivesWholeWithItsBaseline() {
    save(new Tally(1));
    unit.sql("update Tally set amount = 5");
    ChangeFeed feed = feed("search");
    tx(
        em -> {
          em.find(Tally.class, 1L).amount++;
          smart(em).history().versions(SmartId.of("tally", 1));
          save(new Tally(2));
          clock.advance(Duration.ofMinutes(1));
          em.persist(new Tally(3));
        });

    assertThat(read(feed))
        .containsExactly(
            "tally@2 1 CREATED", "tally@1 2 FOUND, tally@1 3 EDITED, tally@3 1 CREATED");
  }

  @Test
  void whatIsRolledBackOrTakenBackDoesNotArrive() {
    SmartId id = save(new Tally(1));
    ChangeFeed feed = feed("search");
    failure(
        IllegalStateException.class,
        em -> {
          em.persist(new Tally(2));
          smart(em).history().versions(id);
          throw new IllegalStateException();
        });
    tx(
        em -> {
          em.find(Tally.class, 1L).amount++;
          smart(em).history().versions(id);
          em.find(Tally.class, 1L).amount--;
        });
    tx(
        em -> {
          em.persist(new Tally(3));
          em.flush();
          Session session = em.unwrap(Session.class);
          Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
          em.persist(new Tally(4));
          smart(em).history().versions(id);
          session.doWork(connection -> connection.rollback(savepoint));
          em.clear();
        });

    assertThat(read(feed)).containsExactly("tally@3 1 CREATED");
  }

  @Test
  void aHandlerThatThrowsGetsTheSameTransactionAgain() {
    ChangeFeed feed = feed("search");
    LongStream.rangeClosed(1, 3).forEach(id -> save(new Tally(id)));
    RuntimeException failure = new IllegalStateException();

    assertThatThrownBy(
            () ->
                feed.poll(
                    set -> {
                      if (describe(set).startsWith("tally@2")) {
                        throw failure;
                      }
                    }))
        .isSameAs(failure);

    assertThat(read(feed)).containsExactly("tally@2 1 CREATED", "tally@3 1 CREATED");
  }

  @Test
  void whatAHandlerWritesCommitsWithItsPosition() {
    ChangeFeed feed = feed("search");
    saveTallies(4);
    List<String> handed = new ArrayList<>();
    Consumer<ChangeSet> write = WRITE.andThen(set -> handed.add(describe(set)));

    assertThatThrownBy(() -> feed.poll(write.andThen(failAt(3))))
        .isInstanceOf(AssertionError.class);

    assertThat(unit.count("Receipt")).isEqualTo(2);
    assertThat(handed).as("a consumer that is not behind").hasSize(3);
    assertThat(feed.poll(write)).isEqualTo(2);
    assertThat(unit.count("Receipt")).isEqualTo(4);
  }

  @Test
  void aConsumerThatIsBehindSharesTransactionsButNoPersistenceContext() {
    ChangeFeed feed = feed("search");
    ChangeFeed single = ChangeFeed.builder(unit.factory(), "single").batchSize(1).build();
    saveTallies(BACKLOG);
    Set<Session> sessions = new HashSet<>();
    List<Object> receipts = new ArrayList<>();
    Consumer<ChangeSet> handler =
        set -> {
          Session session = set.entityManager().unwrap(Session.class);
          sessions.add(session);
          assertThat(session.getStatistics().getEntityCount()).isZero();
          receipts.add(session.doReturningWork(FeedTest::countReceipts));
          WRITE.accept(set);
        };

    feed.poll(handler);

    assertThat(sessions).hasSizeLessThan(BACKLOG);
    assertThat(receipts).isEqualTo(IntStream.range(0, BACKLOG).boxed().toList());
    unit.sql("delete from Receipt");
    sessions.clear();
    single.poll(handler);
    assertThat(sessions).hasSize(BACKLOG);
  }

  @Test
  void whatAHandlerSetsOnItsSessionDoesNotReachTheNextChangeSet() {
    ChangeFeed feed = feed("search");
    saveTallies(BACKLOG);
    List<Consumer<Session>> settings =
        List.of(
            session -> session.setDefaultReadOnly(true),
            session -> session.setHibernateFlushMode(FlushMode.MANUAL),
            session -> session.enableFilter("none"));
    AtomicInteger handed = new AtomicInteger();

    feed.poll(
        set -> {
          Session session = set.entityManager().unwrap(Session.class);
          assertThat(session.isDefaultReadOnly()).isFalse();
          assertThat(session.getHibernateFlushMode()).isEqualTo(FlushMode.AUTO);
          assertThat(session.getEnabledFilter("none")).isNull();
          settings.get(handed.getAndIncrement() % settings.size()).accept(session);
        });

    assertThat(handed).hasValue(BACKLOG);
  }

  @Test
  void aChosenBatchSizeSharesThePersistenceContext() {
    ChangeFeed feed = ChangeFeed.builder(unit.factory(), "batched").batchSize(3).build();
    saveTallies(10);
    List<Integer> managed = new ArrayList<>();

    feed.poll(
        WRITE.andThen(
            set ->
                managed.add(
                    set.entityManager().unwrap(Session.class).getStatistics().getEntityCount())));

    assertThat(managed).contains(2).allMatch(count -> count <= 3);
    assertThat(unit.count("Receipt")).isEqualTo(10);
  }

  @Test
  void aFailureInASharedTransactionCommitsTheChangeSetsBeforeIt() {
    ChangeFeed feed = feed("search");
    saveTallies(BACKLOG);
    List<String> handed = new ArrayList<>();
    Consumer<ChangeSet> handler = WRITE.andThen(set -> handed.add(describe(set)));

    assertThatThrownBy(() -> feed.poll(handler.andThen(failAt(3))))
        .isInstanceOf(AssertionError.class);
    assertThat(unit.count("Receipt")).isEqualTo(2);
    handed.clear();
    assertThatThrownBy(() -> feed.poll(handler.andThen(failAt(3))))
        .isInstanceOf(AssertionError.class);

    assertThat(handed).containsExactly("tally@3 1 CREATED");
    assertThat(feed.poll(handler)).isEqualTo(BACKLOG - 2);
    assertThat(unit.count("Receipt")).isEqualTo(BACKLOG);
  }

  @Test
  void aChangeSetThatFailsOnlyAtTheCommitIsFound() {
    ChangeFeed feed = feed("search");
    saveTallies(BACKLOG);
    Consumer<ChangeSet> handler =
        WRITE.andThen(
            set -> {
              if (describe(set).startsWith("tally@3 ")) {
                set.entityManager()
                    .unwrap(Session.class)
                    .getTransaction()
                    .registerSynchronization(new Veto());
              }
            });

    assertThatThrownBy(() -> feed.poll(handler)).hasStackTraceContaining("vetoed");

    assertThat(unit.count("Receipt")).isEqualTo(2);
    assertThat(feed.poll(WRITE)).isEqualTo(BACKLOG - 2);
  }

  /** InnoDB and H2 roll all back at a deadlock, and Hibernate hears of none in plain JDBC. */
  @Test
  void aRollbackThatAHandlerHidesLosesNoEarlierChangeSet() {
    ChangeFeed feed = feed("search");
    saveTallies(BACKLOG);
    AtomicInteger handed = new AtomicInteger();
    Consumer<ChangeSet> rollBackOnce =
        set -> {
          if (handed.incrementAndGet() == 3) {
            set.entityManager().unwrap(Session.class).doWork(Connection::rollback);
          }
        };

    assertThatThrownBy(() -> feed.poll(rollBackOnce.andThen(WRITE)))
        .hasMessageContaining("was rolled back");
    feed.poll(WRITE);

    assertThat(unit.count("Receipt")).isEqualTo(BACKLOG);
  }

  @Test
  void theInsertsOfChangeSetsThatShareATransactionAreSentTogether() {
    ChangeFeed feed = feed("search");
    saveTallies(BACKLOG);
    byte[] buffer = new byte[1];
    Consumer<ChangeSet> handler =
        set -> {
          Receipt receipt = new Receipt(set);
          buffer[0]++;
          receipt.content = buffer;
          if (buffer[0] % 10 == 0) {
            receipt.scan = blobOf(buffer);
          }
          set.entityManager().persist(receipt);
        };

    List<String> trips = unit.log().during(() -> feed.poll(handler));

    assertThat(trips)
        .filteredOn(sql -> sql.startsWith("insert into receipt"))
        .hasSizeLessThan(BACKLOG);
    tx(
        em ->
            assertThat(em.createQuery("from Receipt", Receipt.class).getResultList())
                .map(receipt -> receipt.content[0])
                .hasSize(BACKLOG)
                .doesNotHaveDuplicates());
    assertThat(unit.sql("select id from Receipt where scan is not null")).hasSize(BACKLOG / 10);
  }

  @Test
  void anInsertThatFailsLateFailsItsOwnChangeSetWhoeverCatchesThat() {
    ChangeFeed feed = feed("search");
    saveTallies(BACKLOG);
    List<String> ids = new ArrayList<>();
    Consumer<ChangeSet> handler =
        set -> {
          Session session = set.entityManager().unwrap(Session.class);
          session.doWork(FeedTest::tryToCountReceipts);
          ids.add(set.id());
          Receipt receipt = new Receipt(set);
          if (describe(set).startsWith("tally@3 ")) {
            receipt.id = ids.get(0);
          }
          session.persist(receipt);
        };

    assertThatThrownBy(() -> feed.poll(handler)).isInstanceOf(PersistenceException.class);

    assertThat(unit.count("Receipt")).isEqualTo(2);
    assertThat(feed.poll(WRITE)).isEqualTo(BACKLOG - 2);
  }

  @Test
  void theVersionsThatAHandlerWritesForEachChangeSetStayApart() {
    SmartId total = save(new Tally(0));
    ChangeFeed feed = feed("search");
    saveTallies(BACKLOG);

    feed.poll(
        set -> {
          if (describe(set).startsWith("tally@1 ")) {
            smart(set.entityManager()).reason("of the first only");
          } else {
            set.entityManager().find(Tally.class, 0L).amount++;
          }
        });

    assertThat(versions(total)).hasSize(BACKLOG).allMatch(version -> version.reason() == null);
  }

  @Test
  void aConsumerFromTheBeginningGetsRowsThatHadNoVersion() {
    unit.sql("insert into Tally (id, amount) values (1, 1)");
    save(new Tally(2));

    ChangeFeed feed = ChangeFeed.builder(unit.factory(), "index").fromBeginning().build();

    assertThat(read(feed)).containsExactlyInAnyOrder("tally@1 1 FOUND", "tally@2 1 CREATED");
  }

  @Test
  void aTransactionThatCannotCommitKeepsThePosition() {
    ChangeFeed feed = feed("search");
    save(new Tally(1));

    assertThatThrownBy(
            () -> feed.poll(set -> set.entityManager().getTransaction().setRollbackOnly()))
        .isInstanceOf(SmartIdException.class)
        .hasMessageContaining("marked it for rollback");
    assertThatThrownBy(() -> feed.poll(set -> set.entityManager().persist(new Tally(1))))
        .isInstanceOf(PersistenceException.class);

    assertThat(feed.poll(set -> set.entityManager().persist(new Tally(2)))).isEqualTo(1);
    assertThat(read(feed)).containsExactly("tally@2 1 CREATED");
  }

  @Test
  void onePollWorksAtATimeAndAnotherNameIsNotHeldUp() {
    ChangeFeed feed = feed("search");
    ChangeFeed other = feed("mail");
    save(new Tally(1));

    int handed =
        feed.poll(
            set -> {
              save(new Tally(2));
              assertThat(read(feed("search"))).isEmpty();
              assertThat(read(other)).hasSize(2);
            });

    assertThat(handed).isEqualTo(1);
    assertThat(read(feed)).containsExactly("tally@2 1 CREATED");
  }

  @Test
  void racingWritersAndPollsLoseAndRepeatNothing() {
    save(new Tally(0), new Tally(1), new Tally(2));
    ChangeFeed feed = ChangeFeed.builder(unit.factory(), "copy").fromBeginning().build();
    Map<SmartId, Long> numbers = new ConcurrentHashMap<>();
    Consumer<ChangeSet> handler =
        set ->
            set.versions()
                .forEach(
                    version ->
                        assertThat(numbers.merge(version.id(), 1L, Long::sum))
                            .isEqualTo(version.number()));
    AtomicInteger writers = new AtomicInteger(4);

    List<Throwable> failures =
        race(
            6,
            (race, thread) -> {
              if (thread >= 4) {
                while (writers.get() > 0) {
                  feed.poll(handler);
                }
                return;
              }
              try {
                Random random = new Random(thread);
                for (int i = 0; i < 25; i++) {
                  clock.advance(Duration.ofSeconds(random.nextInt(21) - 10));
                  tx(
                      em ->
                          em.createQuery("update Tally set amount = amount + 1 where id = :id")
                              .setParameter("id", random.nextLong(3))
                              .executeUpdate());
                }
              } finally {
                writers.decrementAndGet();
              }
            });
    feed.poll(handler);

    assertThat(failures).isEmpty();
    assertThat(numbers.values().stream().mapToLong(Long::longValue).sum()).isEqualTo(103);
  }

  @Test
  void aConsumerFromTheBeginningGetsWholeTransactionsInOrderWhateverTheClocksSaid() {
    Random random = new Random(7);
    save(LongStream.range(0, 6).mapToObj(Tally::new).toArray());
    Runnable write =
        () -> {
          clock.advance(Duration.ofSeconds(random.nextInt(21) - 10));
          tx(em -> random.longs(2, 0, 6).forEach(id -> em.find(Tally.class, id).amount++));
        };
    IntStream.range(0, 30).forEach(i -> write.run());
    ChangeFeed feed = ChangeFeed.builder(unit.factory(), "index").fromBeginning().build();
    List<EntityVersion> got = new ArrayList<>();
    List<String> ids = new ArrayList<>();

    // Each poll stops after three, so that the next goes on from what is stored.
    for (int round = 1; round <= 12; round++) {
      write.run();
      int stop = 3 * round;
      assertThatThrownBy(
              () ->
                  feed.poll(
                      set -> {
                        assertThat(ids).hasSizeLessThan(stop);
                        ids.add(set.id());
                        set.versions().forEach(got::add);
                      }))
          .isInstanceOf(AssertionError.class);
    }
    ChangeFeed.builder(unit.factory(), "index")
        .fromBeginning()
        .build()
        .poll(
            set -> {
              ids.add(set.id());
              set.versions().forEach(got::add);
            });

    assertThat(ids).hasSize(43).doesNotHaveDuplicates();
    for (long key = 0; key < 6; key++) {
      SmartId id = SmartId.of("tally", key);
      assertThat(got).filteredOn(version -> version.id().equals(id)).isEqualTo(versions(id));
    }
  }

  @Test
  void aLargeTransactionIsReadAsItIsIterated() {
    ChangeFeed feed = feed("search");
    save(new Tally(0));
    save(LongStream.rangeClosed(1, 2_100).mapToObj(Tally::new).toArray());
    Note note = new Note(1);
    note.text = "long ".repeat(1_000);
    save(note);
    List<List<EntityVersion>> got = new ArrayList<>();
    List<ChangeSet> sets = new ArrayList<>();
    List<Integer> selects = new ArrayList<>();

    feed.poll(
        set -> {
          List<EntityVersion> own = new ArrayList<>();
          selects.add(unit.log().during(() -> set.versions().forEach(own::add)).size());
          got.add(own);
          sets.add(set);
        });

    assertThat(got).map(List::size).containsExactly(1, 2_100, 1);
    assertThat(selects).startsWith(0, 3);
    assertThat(got.get(1).stream().map(EntityVersion::id).distinct()).hasSize(2_100);
    assertThat(got.get(2).get(0).json()).contains(note.text);
    assertThat(sets.get(2).versions()).containsExactlyElementsOf(got.get(2));
  }

  @Test
  void eachPageOfALargeTransactionVisitsOnlyItsOwnRows() {
    int rows = 12_000; // MariaDB scans a table of few pages
    ChangeFeed feed = feed("search");
    save(LongStream.range(0, rows).mapToObj(Tally::new).toArray());

    int count =
        feed.poll(
            set -> {
              EntityManager em = set.entityManager();
              if (database == Database.POSTGRESQL) {
                // The plan that it takes while its statistics lack the transaction: a bitmap scan.
                em.createNativeQuery(
                        "set local enable_indexscan = off; set local enable_seqscan = off")
                    .executeUpdate();
              }
              Runnable read =
                  () -> assertThat(set.versions().iterator()).toIterable().hasSize(rows);
              assertThat(RowsVisited.during(database, unit, em, read))
                  .isBetween((long) rows, 5L * rows / 2);
            });

    assertThat(count).isEqualTo(1);
  }

  @Test
  void erasesRedactionsAndPurgesArriveWithoutData() {
    ChangeFeed feed = feed("search");
    SmartId erased = save(new Note(1));
    SmartId redacted = save(new Note(2));
    SmartId purged = save(new Note(3));
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory()).withActor("dpo");
    maintenance.dryRun().erase(erased);
    maintenance.erase(erased);
    maintenance.redact(redacted, "text");
    List<ChangeSet> sets = new ArrayList<>();
    feed.poll(sets::add);

    assertThat(sets)
        .map(FeedTest::describe)
        .containsExactly(
            "note@2 1 CREATED",
            "note@3 1 CREATED",
            "note@1 2 DELETED, ERASED note@1 []",
            "note@2 2 EDITED, REDACTED note@2 [text]");
    assertThat(sets.get(0).versions()).noneMatch(version -> version.json().contains("new"));
    assertThat(sets.get(2).actor()).isEqualTo("dpo");
    assertThat(sets.get(2).versions())
        .extracting(EntityVersion::status, EntityVersion::json, EntityVersion::change)
        .containsExactly(tuple(EntityVersion.Status.DELETED, "{}", sets.get(2).id()));

    edit(Note.class, purged, note -> note.text = "second");
    remove(purged);
    assertThat(read(feed)).hasSize(2);
    maintenance.redactHistory("note", "text");
    clock.advance(Duration.ofDays(2));
    maintenance.purge();
    save(new Note(1));

    assertThat(read(feed))
        .containsExactly(
            "REDACTED note [text]", "note@3 4 DELETED, PURGED note@3 []", "note@1 1 CREATED");
    assertThat(read(feed)).isEmpty();
    assertThat(unit.count("smartid_feed_removals")).isZero();
  }

  @Test
  void theVersionThatMaintenanceGivesATrashedEntityArrives() {
    SmartId id = save(new Note(1));
    remove(id);
    ChangeFeed feed = feed("search");

    SmartMaintenance.of(unit.factory()).redact(id, "text");

    assertThat(read(feed)).containsExactly("REDACTED note@1 [text]", "note@1 3 EDITED");
  }

  @Test
  void baselinesArrive() {
    unit.sql("insert into Tally (id, amount) values (1, 1)");
    ChangeFeed feed = feed("search");

    SmartMaintenance.of(unit.factory()).baseline();

    assertThat(read(feed)).containsExactly("tally@1 1 FOUND");
  }

  @Test
  void pruneSparesWhatAConsumerHasYetToReadAndNamesIt() {
    SmartId id = save(new Tally(1));
    edit(Tally.class, id, each -> each.amount++);
    ChangeFeed slow = feed("slow");
    edit(Tally.class, id, each -> each.amount++);
    ChangeFeed index = ChangeFeed.builder(unit.factory(), "index").fromBeginning().build();
    edit(Tally.class, id, each -> each.amount++);
    edit(Tally.class, id, each -> each.amount++);

    assertThat(prune())
        .extracting(PruneReport::removed, PruneReport::heldByConsumer)
        .containsExactly(0L, Map.of("index", 4L, "slow", 2L));
    assertThat(read(index)).hasSize(5);
    assertThat(prune())
        .extracting(PruneReport::removed, PruneReport::heldByConsumer)
        .containsExactly(2L, Map.of("slow", 2L));

    slow.remove();

    assertThat(unit.count("smartid_feed")).isZero();
    assertThat(prune())
        .extracting(PruneReport::removed, PruneReport::heldByConsumer)
        .containsExactly(2L, Map.of());
    assertThatThrownBy(() -> read(slow)).hasMessageContaining("'slow' has been removed");
    assertThat(read(feed("slow"))).isEmpty();
  }

  @Test
  void withoutConsumersMaintenanceEmptiesTheFeed() {
    SmartMaintenance.of(unit.factory()).erase(save(new Note(1)));

    assertThat(unit.count("smartid_feed") + unit.count("smartid_feed_removals")).isZero();
  }

  @Test
  void aNameThatCannotBeMeantIsRefused() {
    feed("search");

    assertThatThrownBy(() -> feed("Search"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("letter case");
    assertThatThrownBy(() -> feed(" ")).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> feed("x".repeat(101))).hasMessageContaining("1 to 100");
    assertThat(read(feed("Zoë's; --"))).isEmpty();
  }

  @Test
  void aNodeWithTheFeedOffPaysNothingUnlessThereAreConsumers() {
    Map<String, Object> off = Map.of("hibernate.hbm2ddl.auto", "none");
    try (Unit node = new Unit(scratch, entities(), off)) {
      assertThat(node.log().during(() -> node.run(em -> em.persist(new Tally(1)))))
          .noneMatch(sql -> sql.contains("smartid_feed"));
      assertThatThrownBy(() -> ChangeFeed.of(node.factory(), "search"))
          .hasMessageContaining("smartid.feed.enabled=true");
    }
    ChangeFeed feed = feed("search");
    try (Unit node = new Unit(scratch, entities(), off)) {
      node.run(em -> em.persist(new Tally(2)));
    }

    assertThat(read(feed)).containsExactly("tally@2 1 CREATED");
  }

  @Test
  void missingDdlCreatesItsTables() {
    List.of("", "_removals", "_branches", "_consumers")
        .forEach(suffix -> unit.sql("drop table smartid_feed" + suffix));
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());

    maintenance.missingDdl().forEach(unit::sql);

    assertThat(maintenance.missingDdl()).isEmpty();
    unit.factory().unwrap(SessionFactory.class).getSchemaManager().validateMappedObjects();
    ChangeFeed feed = feed("search");
    save(new Tally(1));
    assertThat(read(feed)).hasSize(1);
  }

  private void saveTallies(int count) {
    LongStream.rangeClosed(1, count).forEach(id -> save(new Tally(id)));
  }

  private static Consumer<ChangeSet> failAt(int tally) {
    return set -> assertThat(describe(set)).doesNotStartWith("tally@" + tally + " ");
  }

  private static int countReceipts(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select count(*) from Receipt")) {
      row.next();
      return row.getInt(1);
    }
  }

  private static Blob blobOf(byte[] bytes) {
    try {
      return new SerialBlob(bytes);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static int tryToCountReceipts(Connection connection) {
    try {
      return countReceipts(connection);
    } catch (SQLException e) {
      return 0;
    }
  }

  private PruneReport prune() {
    return pruning(SmartMaintenance.of(unit.factory())::prune);
  }

  private ChangeFeed feed(String name) {
    return ChangeFeed.of(unit.factory(), name);
  }

  static List<String> read(ChangeFeed feed) {
    List<String> sets = new ArrayList<>();
    int count = feed.poll(set -> sets.add(describe(set)));
    assertThat(sets).hasSize(count);
    return sets;
  }

  private static String describe(ChangeSet set) {
    List<String> parts = new ArrayList<>();
    set.versions()
        .forEach(
            version -> parts.add(version.id() + " " + version.number() + " " + version.action()));
    set.removals()
        .forEach(
            removal ->
                parts.add(
                    removal.kind()
                        + " "
                        + (removal.id() == null ? removal.type() : removal.id())
                        + " "
                        + removal.fields()));
    return String.join(", ", parts);
  }
}
