package dev.smartid.hibernate.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.smartid.*;
import dev.smartid.TrashedException;
import dev.smartid.UndoConflict;
import dev.smartid.hibernate.*;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.undo.Trade.*;
import dev.smartid.hibernate.undo.Trade.Bill;
import dev.smartid.hibernate.undo.Trade.Book;
import dev.smartid.hibernate.undo.Trade.Customer;
import dev.smartid.hibernate.undo.Trade.Line;
import dev.smartid.hibernate.undo.Trade.Note;
import dev.smartid.hibernate.undo.Trade.Product;
import dev.smartid.testing.TableContents;
import java.util.*;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Undoes SQL that has deleted rows of trashed entities, along with those of live ones. */
class UndoCapturedDeleteTest extends UndoTestBase {
  private static final List<String> COLLECTIONS =
      List.of(
          "Customer_labels",
          "Customer_options",
          "Customer_route",
          "Customer_Product",
          "Coaches",
          "Voucher_Product",
          "Voucher_uses");

  /** In an order in which they can be emptied. */
  private static final List<String> ENTITIES =
      List.of(
          "smartid_tag_link",
          "smartid_tag",
          "Note",
          "Rating",
          "Line",
          "Bill",
          "Clause",
          "Voucher",
          "Customer",
          "Team",
          "Book",
          "Product");

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Trade.class);
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", true, "smartid.capture.enabled", true);
  }

  @BeforeEach
  void forgetTheWipe() {
    unit.sql("delete from smartid_capture");
  }

  static LongStream seeds() {
    return UndoProofTest.seeds();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void emptiedTablesAndTheTrashAreAsBefore(long seed) {
    runRandomSteps(seed);
    TableContents before = rows();
    assertThat(unit.count("smartid_trash")).isPositive();

    VersionQuery first = deleteAll();
    undo(first);
    assertRowsAre(before);
    assertThat(undo(first).changed()).isEmpty();

    SmartMaintenance.of(unit.factory()).withBatchSize(1).undo(deleteAll());
    assertRowsAre(before);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void emptiedCollectionsAreAsBefore(long seed) {
    runRandomSteps(seed);
    TableContents before = rows();

    undo(sql(COLLECTIONS.stream().map(table -> "delete from " + table).toArray(String[]::new)));

    assertRowsAre(before);
  }

  @Test
  void anAggregateReturnsAsOneDeleteThatCanBeRestored() {
    save(Bill.of(1, null, 1, 2));
    remove(id("bill@1"));

    UndoReport report = undo(sql("delete from Line", "delete from Bill"));

    assertThat(report.restored()).containsExactly(id("bill@1"), id("line@1"), id("line@2"));
    assertThat(query("from Bill")).isEmpty();
    List<TrashEntry<Line>> lines = get(em -> smart(em).trash().list(Line.class));
    assertThat(lines).extracting(TrashEntry::root).containsExactly(id("bill@1"), id("bill@1"));
    restore(id("bill@1"));
    assertThat(values("select l.id from Bill b join b.items l order by index(l)"))
        .containsExactly(1L, 2L);
  }

  @Test
  void liveRowsKeepTheUniqueValuesThatTheTrashHadFreed() {
    for (long number = 1; number <= 3; number++) {
      Customer customer = Customer.of(number);
      customer.email = "ann@example.com";
      Book book = (Book) Product.of("book" + number);
      book.isbn = "978";
      save(customer, book);
      if (number < 3) {
        remove(idOf(customer));
        remove(idOf(book));
      }
    }
    TableContents before = rows();

    undo(sql("delete from Customer where id < 3", "delete from Book", "delete from Product"));

    assertRowsAre(before);
  }

  @Test
  void theSessionOfTheUndoShowsNoTrashedEntity() {
    save(Bill.of(1, null, 1, 2));
    edit(Bill.class, id("bill@1"), bill -> bill.items.remove(1));
    VersionQuery delete = sql("delete from Line", "delete from Bill");

    tx(
        em -> {
          smart(em).history().undo(delete);

          assertThat(em.find(Line.class, 2L)).isNull();
          assertThat(em.find(Bill.class, 1L).items).extracting(line -> line.id).containsExactly(1L);
        });

    assertThat(statuses(id("line@2"))).endsWith(EntityVersion.Status.TRASHED);
  }

  @Test
  void aTrashedOwnerGetsItsCollectionsBackAndStaysInTheTrash() {
    Product tea = Product.of("tea");
    Customer customer = Customer.of(1);
    customer.labels.add("old");
    customer.favourites.add(tea);
    save(customer, tea);
    remove(id("customer@1"));
    VersionQuery delete = sql("delete from Customer_labels", "delete from Customer_Product");

    tx(
        em -> {
          assertThat(smart(em).history().undo(delete).changed()).containsExactly(id("customer@1"));
          assertThat(em.find(Customer.class, 1L)).isNull();
        });

    restore(id("customer@1"));
    assertThat(values("select l from Customer c join c.labels l")).containsExactly("old");
    assertThat(values("select p.id from Customer c join c.favourites p")).containsExactly("tea");
  }

  @Test
  void theLinksOfATrashedOwnerGetItsMarkAgain() {
    Customer coach = Customer.of(1);
    Team team = Team.of(1);
    team.coaches.add(coach);
    save(coach, team);
    remove(idOf(team));
    TableContents before = rows();

    undo(sql("delete from Coaches"));
    assertRowsAre(before);

    undo(sql("delete from Coaches", "delete from Team"));
    assertRowsAre(before);
  }

  @Test
  void aTagLinkReturnsWithTheKeyOfItsEntity() {
    save(Customer.of(1));
    tx(em -> smart(em).tags().add(id("customer@1"), "vip"));
    TableContents before = rows();

    assertThat(undo(sql("delete from smartid_tag_link")).lost()).isEmpty();

    assertRowsAre(before);
  }

  @Test
  void aChildReturnsUnderItsTrashedParent() {
    Customer customer = Customer.of(1);
    tx(
        em -> {
          em.persist(customer);
          smart(em).attach(customer, new Note());
        });
    remove(id("customer@1"));

    undo(sql("delete from Note"));

    restore(id("customer@1"));
    assertThat(values("select text from Note")).containsExactly("first");
  }

  @Test
  void aLiveChildIsRefusedAParentThatReturnsToTheTrash() {
    Customer customer = Customer.of(1);
    tx(
        em -> {
          em.persist(customer);
          smart(em).attach(customer, new Note());
        });
    sql("delete from Note");
    remove(id("customer@1"));
    sql("delete from Customer");

    UndoConflict conflict =
        conflictOf(VersionQuery.all().byActor("dba"), UndoConflict.Kind.TARGET_TRASHED);

    assertThat(conflict.blocker()).isEqualTo(id("customer@1"));
  }

  @Test
  void aTrashedRowIsInConflictWhileItsTargetIsGone() {
    Customer customer = Customer.of(1);
    save(customer, Bill.of(1, customer));
    remove(id("bill@1"));
    VersionQuery bills = sql("delete from Bill");
    sql("delete from Customer");

    assertThat(conflictOf(bills, UndoConflict.Kind.TARGET_GONE).id()).isEqualTo(id("bill@1"));
    assertThat(undo(bills, OnConflict.SKIP).changed()).isEmpty();
  }

  @Test
  void aReferenceFromBeforeTheDeleteLeadsToTheSameEntity() {
    Customer customer = Customer.of(1);
    save(customer, Bill.of(1, customer));
    VersionQuery unlink = job(em -> em.find(Bill.class, 1L).customer = null);
    remove(id("customer@1"));
    undo(sql("delete from Customer"));
    restore(id("customer@1"));

    undo(unlink);

    assertThat(values("select customer.id from Bill")).containsExactly(1L);
  }

  @Test
  void aRestoreIsStillRefusedAStrangerAfterTheUndo() {
    Customer customer = Customer.of(1);
    save(customer, Bill.of(1, customer));
    remove(id("bill@1"));
    remove(id("customer@1"));
    save(Customer.of(1));
    assertThat(catchThrowable(() -> restore(id("bill@1")))).hasMessageContaining("new entity");

    undo(sql("delete from Bill"));

    assertThat(catchThrowable(() -> restore(id("bill@1")))).hasMessageContaining("new entity");
  }

  @Test
  void aChildOfAnEarlierLifeIsStillRefusedAStrangerAfterTheUndo() {
    Customer customer = Customer.of(1);
    Note note = new Note();
    tx(
        em -> {
          em.persist(customer);
          smart(em).attach(customer, note);
        });
    remove(id("customer@1"));
    VersionQuery delete = sql("delete from Note");
    save(Customer.of(1));

    undo(delete, OnConflict.SKIP);

    assertThat(catchThrowable(() -> restore(note.id))).hasMessageContaining("new entity");
  }

  @Test
  void aTrashedOwnerAndALiveOneThatShareAMemberInOneUndo() {
    Customer coach = Customer.of(1);
    Team a = Team.of(1);
    a.coaches.add(coach);
    a.players.add(coach);
    save(coach, a, Team.of(2));
    remove(idOf(a));
    sql(
        "delete from Coaches",
        "update Customer set team = null",
        "delete from Team where smartid_trashed > 0");
    tx(
        em -> {
          em.find(Team.class, Team.of(2).id).coaches.add(em.find(Customer.class, 1L));
        });
    sql("delete from Coaches");

    undo(VersionQuery.all().byActor("dba"), OnConflict.SKIP);

    assertThat(values("select t.id from Team t join t.coaches c")).containsExactly(Team.of(2).id);
  }

  @Test
  void aLiveListWithATrashedMemberThatSqlDeleted() {
    Team a = Team.of(1);
    Customer one = Customer.of(1);
    Customer two = Customer.of(2);
    a.coaches.addAll(List.of(one, two));
    a.players.addAll(List.of(one, two));
    save(one, two, a);
    remove(id("customer@1"));
    VersionQuery delete =
        sql("delete from Coaches where coaches_id = 1", "delete from Customer where id = 1");

    tx(
        em -> {
          Team team = em.find(Team.class, a.id);
          Hibernate.initialize(team.players);
          smart(em).history().undo(delete);
          assertThat(team.players).hasSize(1);
          assertThat(team.coaches).hasSize(1);
        });

    restore(id("customer@1"));
    assertThat(values("select c.id from Team t join t.coaches c order by index(c)"))
        .containsExactly(1L, 2L);
    assertThat(values("select c.id from Team t join t.players c")).hasSize(2);
  }

  @Test
  void aRestoreInTheTransactionOfTheUndo() {
    save(Bill.of(1, null, 1, 2));
    remove(id("bill@1"));
    VersionQuery delete = sql("delete from Line", "delete from Bill");

    tx(
        em -> {
          smart(em).history().undo(delete);
          assertThat(smart(em).trash().restore(Bill.class, id("bill@1")).items).hasSize(2);
        });

    assertThat(values("select id from Line")).hasSize(2);
    assertThat(unit.count("smartid_trash")).isZero();
  }

  @Test
  void aDeleteOfATrashedRowAndOfItsCollectionsInTwoChanges() {
    Customer one = Customer.of(1);
    one.labels.add("x");
    one.route.add(new Stop("a", 1));
    one.route.add(new Stop("b", 2));
    one.options.put("k", "v");
    save(one);
    remove(id("customer@1"));
    VersionQuery first =
        sql(
            "delete from Customer_labels",
            "delete from Customer_route",
            "delete from Customer_options");
    VersionQuery second = sql("delete from Customer");

    undo(second);
    undo(first);

    restore(id("customer@1"));
    assertThat(values("select l.place from Customer c join c.route l order by index(l)"))
        .containsExactly("a", "b");
  }

  @Test
  void aKeyThatANewEntityHasTakenIsAConflict() {
    save(Customer.of(1));
    remove(id("customer@1"));
    VersionQuery delete = sql("delete from Customer");
    Customer stranger = Customer.of(1);
    stranger.phone = "999";
    save(stranger);

    assertThat(conflictOf(delete, UndoConflict.Kind.TAKEN).id()).isEqualTo(id("customer@1"));
  }

  @Test
  void aTrashedRowWithTheSameMarkAndValueIsAConflict() {
    Customer one = Customer.of(1);
    one.email = "a";
    save(one);
    sql("update Customer set smartid_trashed = 1");
    VersionQuery delete = sql("delete from Customer");
    Customer two = Customer.of(2);
    two.email = "a";
    save(two);
    sql("update Customer set smartid_trashed = 1");

    assertThat(conflictOf(delete, UndoConflict.Kind.TAKEN).blocker()).isEqualTo(id("customer@2"));
  }

  @Test
  void aChildWhoseRootHasBeenRestoredIsADeleteOfItsOwn() {
    save(Bill.of(1, null, 1, 2));
    remove(id("bill@1"));
    VersionQuery delete = sql("delete from Line where id = 2");
    restore(id("bill@1"));

    undo(delete);

    List<TrashEntry<Object>> deletes = get(em -> smart(em).trash().deletes(Paging.newest(9)));
    assertThat(deletes).extracting(TrashEntry::id).containsExactly(id("line@2"));
  }

  @Test
  void aSubclassThatIsDeletedTableByTableReturnsAsItsClass() {
    save(Product.of("book1"), Product.of("book2"));
    remove(idOf(Product.of("book2")));
    TableContents before = rows();
    sql("delete from Book");
    sql("delete from Product");

    undo(VersionQuery.all().byActor("dba"));

    assertRowsAre(before);
  }

  private void runRandomSteps(long seed) {
    tx(em -> TradeSteps.populate(em, 4));
    for (long first = 0; first < 120; first += 10) {
      long[] numbers = LongStream.range(first, first + 10).toArray();
      try {
        tx(em -> LongStream.of(numbers).forEach(step -> new TradeSteps(em, seed, step, 4).run()));
      } catch (TrashedException keptByTheTrash) {
        // Those steps have been rolled back.
      }
    }
  }

  private VersionQuery deleteAll() {
    List<String> statements = new ArrayList<>();
    statements.add("update Customer set mentor_id = null");
    statements.add("update Voucher set successor_id = null");
    COLLECTIONS.forEach(table -> statements.add("delete from " + table));
    ENTITIES.forEach(table -> statements.add("delete from " + table));
    return sql(statements.toArray(String[]::new));
  }

  private void assertRowsAre(TableContents expected) {
    assertThat(rows().differencesFrom(expected)).isEmpty();
  }

  private TableContents rows() {
    return TableContents.of(
        scratch,
        Stream.of(COLLECTIONS, ENTITIES, List.of("smartid_trash")).flatMap(List::stream).toList());
  }
}
