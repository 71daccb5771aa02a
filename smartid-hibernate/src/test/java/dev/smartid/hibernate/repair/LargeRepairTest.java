package dev.smartid.hibernate.repair;

import static dev.smartid.hibernate.repair.Billing.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.InvalidInputException;
import dev.smartid.SmartId;
import dev.smartid.UndoConflict;
import dev.smartid.UndoConflictException;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RepairReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.repair.Billing.Bill;
import dev.smartid.hibernate.repair.Billing.Customer;
import dev.smartid.hibernate.repair.Billing.Keeper;
import dev.smartid.hibernate.repair.Billing.Pet;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Maintenance undoes more than fits one of its transactions. */
class LargeRepairTest extends DatabaseTest {
  private static final int BATCH = 10;

  /** A little more than one batch. */
  private static final int MANY = 12;

  private static final VersionQuery JOB = VersionQuery.all().byActor("job");

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Billing.class);
  }

  private SmartMaintenance maintenance() {
    return SmartMaintenance.of(unit.factory()).withActor("repair").withBatchSize(BATCH);
  }

  private void as(String actor, Consumer<EntityManager> work) {
    tx(
        em -> {
          smart(em).actor(actor);
          work.accept(em);
        });
  }

  private void as(String actor, String... statements) {
    as(actor, em -> List.of(statements).forEach(hql -> em.createQuery(hql).executeUpdate()));
  }

  /** Each has its number as its amount and in its e-mail. */
  private void customers(int count) {
    tx(
        em -> {
          for (int id = 1; id <= count; id++) {
            Customer customer = numbered(new Customer(), id, id);
            customer.email = "c" + id;
            em.persist(customer);
          }
        });
  }

  private long rightCustomers() {
    return unit.count("Customer where amount = id");
  }

  private int transactionsOfRepair() {
    return unit.sql("select distinct change_number from smartid_history where actor = 'repair'")
        .size();
  }

  private static Consumer<Progress> afterFirstBatch(Runnable work) {
    boolean[] done = {false};
    return progress -> {
      if (progress.step() == Progress.Step.ENTITIES_UNDONE && !done[0]) {
        done[0] = true;
        work.run();
      }
    };
  }

  @Test
  void aBulkUpdateIsUndoneInBatchesAndALaterEditStays() {
    customers(MANY);
    as("job", "update Customer set amount = 0");
    as("ann", "update Customer set city = 'Oslo' where id = 7");
    List<Progress> steps = new ArrayList<>();
    RepairReport all = new RepairReport(MANY, 0, 0, 0, List.of(), Map.of());

    assertThat(maintenance().dryRun().undo(JOB)).isEqualTo(all);
    assertThat(rightCustomers()).isZero();
    assertThat(maintenance().withReason("Bad job").onProgress(steps::add).undo(JOB)).isEqualTo(all);

    assertThat(rightCustomers()).isEqualTo(MANY);
    assertThat(query("select id from Customer where city = 'Oslo'")).isEqualTo(List.of(7L));
    assertThat(unit.count("smartid_history where actor = 'repair' and reason = 'Bad job'"))
        .isEqualTo(MANY);
    assertThat(transactionsOfRepair()).isEqualTo(2);
    assertThat(steps)
        .contains(new Progress(Progress.Step.VERSIONS_READ, MANY))
        .endsWith(new Progress(Progress.Step.ENTITIES_UNDONE, MANY));

    assertThat(maintenance().undo(JOB).changed()).isZero();
  }

  @Test
  void aConflictInTheLastBatchStopsTheFirstUnlessItIsSkippedOrOverwritten() {
    customers(MANY);
    as("job", "update Customer set amount = 0");
    as("ann", "update Customer set amount = -1 where id = " + MANY);
    SmartId last = SmartId.of("customer", MANY);

    assertThat(maintenance().dryRun().undo(JOB).conflicts())
        .extracting(UndoConflict::id)
        .containsExactly(last);
    assertThat(causeOf(UndoConflictException.class, () -> maintenance().undo(JOB)))
        .hasMessageContainingAll(last.toString(), "amount", "ann");
    assertThat(rightCustomers()).isZero();

    RepairReport skipping = maintenance().undo(JOB, OnConflict.SKIP);
    assertThat(skipping.changed()).isEqualTo(MANY - 1);
    assertThat(skipping.conflicts()).extracting(UndoConflict::id).containsExactly(last);
    assertThat(rightCustomers()).isEqualTo(MANY - 1);

    assertThat(maintenance().undo(JOB, OnConflict.OVERWRITE).changed()).isOne();
    assertThat(rightCustomers()).isEqualTo(MANY);
  }

  @Test
  void aBatchTakesNoStatementForEachEntity() {
    customers(90);
    as("job", "update Customer set amount = 0 where id <= 10");
    as("other job", "update Customer set amount = 0 where id > 10");
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
    maintenance.dryRun().undo(JOB); // which reads the constraints, once

    List<String> few = unit.log().during(() -> maintenance.undo(JOB));
    List<String> many =
        unit.log().during(() -> maintenance.undo(VersionQuery.all().byActor("other job")));

    assertThat(rightCustomers()).isEqualTo(90);
    assertThat(many.size()).isLessThanOrEqualTo(few.size());
  }

  @Test
  void theReportListsOnlyTheFirstConflicts() {
    customers(RepairReport.MAX_LISTED + 5);
    as("job", "update Customer set amount = 0");
    as("ann", "update Customer set amount = -1");

    RepairReport report = maintenance().withBatchSize(60).undo(JOB, OnConflict.SKIP);

    assertThat(report.conflictCount()).isEqualTo(RepairReport.MAX_LISTED + 5);
    assertThat(report.conflicts()).hasSize(RepairReport.MAX_LISTED);
  }

  @Test
  void aSecondCallDoesTheRestEvenIfItsQuerySelectsTheFirstCallsWork() {
    customers(MANY);
    Instant start = clock.instant();
    as("job", "update Customer set amount = 0");
    VersionQuery since = VersionQuery.all().between(start, start.plus(Duration.ofDays(1)));
    SmartMaintenance interrupted =
        maintenance().onProgress(afterFirstBatch(() -> Thread.currentThread().interrupt()));

    assertThatThrownBy(() -> interrupted.undo(since)).hasMessageContaining("interrupted");
    assertThat(Thread.interrupted()).isTrue();
    long done = rightCustomers();
    assertThat(done).isBetween(1L, MANY - 1L);

    assertThat(maintenance().undo(since).changed()).isEqualTo(MANY - done);
    assertThat(rightCustomers()).isEqualTo(MANY);
  }

  @Test
  void anEditBetweenTwoBatchesIsNotOverwrittenAndTheRepairCanGoOn() {
    customers(MANY);
    as("job", "update Customer set amount = 0");
    SmartMaintenance disturbed =
        maintenance()
            .onProgress(
                afterFirstBatch(
                    () ->
                        as(
                            "ann",
                            "update Customer set amount = -1 where id in (1, " + MANY + ")")));

    assertThatThrownBy(() -> disturbed.undo(JOB))
        .isInstanceOf(UndoConflictException.class)
        .hasMessageContaining("stopped after 10 entities");
    maintenance().undo(JOB, OnConflict.SKIP);

    assertThat(unit.count("Customer where amount = -1")).isEqualTo(2);
    assertThat(rightCustomers()).isEqualTo(MANY - 2);
  }

  @Test
  void twoNodesUndoEachEntityOnce() {
    customers(MANY);
    as("job", "update Customer set amount = 0");

    assertThat(race(2, (thread, together) -> maintenance().undo(JOB))).isEmpty();

    assertThat(rightCustomers()).isEqualTo(MANY);
    assertThat(unit.count("smartid_history where actor = 'repair'")).isEqualTo(MANY);
  }

  @Test
  void theMembersOfAnAggregateShareATransactionEvenIfTheirOwnersAreNotSelected() {
    int aggregates = 4;
    tx(
        em -> {
          for (int id = 0; id < aggregates; id++) {
            Bill bill = numbered(new Bill(), id, 0);
            Keeper keeper = numbered(new Keeper(), id, 0);
            for (long child : new long[] {id, id + 1000}) {
              bill.add(child, 1).discount(child, 1);
              keeper.pets.add(numbered(new Pet(), child, 1));
            }
            em.persist(bill);
            em.persist(keeper);
          }
        });
    for (String half : List.of("id < 1000", "id >= 1000")) {
      as(
          "job",
          "update Discount set amount = 0 where " + half,
          "update Pet set amount = 0 where " + half);
    }
    as("job", "update Keeper set amount = 5");

    assertThat(maintenance().withBatchSize(1).undo(JOB).changed()).isEqualTo(5L * aggregates);

    assertThat(transactionsOfRepair()).isEqualTo(2 * aggregates);
    for (String type : List.of("discount", "pet")) {
      assertThat(
              unit.sql(
                  """
                  select t.id from %s t
                  join smartid_history a on a.entity_id = concat('%s@', t.id) and a.actor = 'repair'
                  join smartid_history b on b.entity_id = concat('%2$s@', t.id + 1000) and b.actor = 'repair'
                  where a.change_number = b.change_number
                  """
                      .formatted(type.equals("pet") ? "Pet" : "Discount", type)))
          .hasSize(aggregates);
    }
  }

  @Test
  void referrersGoBeforeTheirTargetAndReturnAfterIt() {
    as(
        "job",
        em -> {
          Customer customer = numbered(new Customer(), 1, 1);
          em.persist(customer);
          LongStream.range(0, MANY)
              .mapToObj(id -> numbered(new Bill(), id, 0))
              .forEach(
                  bill -> {
                    bill.customer = customer;
                    em.persist(bill);
                  });
        });

    RepairReport rehearsal = maintenance().dryRun().undo(JOB);
    assertThat(rehearsal)
        .isEqualTo(new RepairReport(MANY + 1, MANY + 1, 0, 0, List.of(), Map.of()));
    assertThat(maintenance().undo(JOB)).isEqualTo(rehearsal);
    assertThat(transactionsOfRepair()).isEqualTo(2);
    assertThat(query("from Customer")).isEmpty();

    assertThat(maintenance().withActor("bob").undo(VersionQuery.all().byActor("repair")))
        .isEqualTo(new RepairReport(MANY + 1, 0, MANY + 1, 0, List.of(), Map.of()));
    assertThat(query("select b.id from Bill b join b.customer")).hasSize(MANY);
  }

  @Test
  void aSkippedReferrerKeepsItsTargetInALaterBatch() {
    as(
        "job",
        em -> {
          Customer customer = numbered(new Customer(), 1, 1);
          em.persist(customer);
          for (int id = 0; id < MANY; id++) {
            Bill bill = numbered(new Bill(), id, 0);
            bill.customer = customer;
            em.persist(bill);
          }
        });
    as("ann", "update Bill set amount = 1 where id = 3");

    RepairReport rehearsal = maintenance().dryRun().undo(JOB, OnConflict.SKIP);

    assertThat(rehearsal.conflicts())
        .extracting(conflict -> conflict.id().toString())
        .containsExactlyInAnyOrder("bill@3", "customer@1");
    assertThat(maintenance().undo(JOB, OnConflict.SKIP)).isEqualTo(rehearsal);
    assertThat(query("select b.id from Bill b join b.customer")).isEqualTo(List.of(3L));
  }

  @Test
  void uniqueValuesAreFreedBeforeTheyAreTakenAndSwappedBackTogether() {
    customers(MANY);
    // Each takes the e-mail of the next, but the first and the last swap theirs.
    as(
        "job",
        "update Customer set email = concat('x', id)",
        "update Customer set email = concat('c', id + 1) where id between 2 and " + (MANY - 2),
        "update Customer set email = 'c1' where id = " + MANY,
        "update Customer set email = 'c" + MANY + "' where id = 1");

    assertThat(maintenance().dryRun().undo(JOB).conflicts()).isEmpty();
    assertThat(maintenance().undo(JOB).changed()).isEqualTo(MANY);

    assertThat(unit.count("Customer where email = concat('c', id)")).isEqualTo(MANY);
    assertThat(transactionsOfRepair()).isEqualTo(2);
  }

  @Test
  void aFieldIsUndoneAlone() {
    customers(2);
    as("job", "update Customer set amount = 0, city = 'Rome'");

    maintenance().undo(JOB.changed("amount"));

    assertThat(unit.count("Customer where amount = id and city = 'Rome'")).isEqualTo(2);
  }

  @Test
  void aQueryThatSelectsEverythingIsRefusedAndSoIsAnEmptyBatch() {
    customers(1);

    assertThatThrownBy(() -> maintenance().withBatchSize(0))
        .isInstanceOf(IllegalArgumentException.class);

    assertThatThrownBy(() -> maintenance().undo(VersionQuery.all()))
        .isInstanceOf(InvalidInputException.class);
    assertThat(query("from Customer")).hasSize(1);
  }
}
