package dev.smartid.hibernate.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.TrashedException;
import dev.smartid.UndoConflict;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.undo.Trade.Bill;
import dev.smartid.hibernate.undo.Trade.Book;
import dev.smartid.hibernate.undo.Trade.Customer;
import dev.smartid.hibernate.undo.Trade.Line;
import dev.smartid.hibernate.undo.Trade.Note;
import dev.smartid.hibernate.undo.Trade.Product;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.hibernate.Session;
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
    Set<String> before = rows();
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
    Set<String> before = rows();

    undo(sql(COLLECTIONS.stream().map(table -> "delete from " + table).toList()));

    assertRowsAre(before);
  }

  @Test
  void anAggregateReturnsAsOneDeleteThatCanBeRestored() {
    save(Bill.of(1, null, 1, 2));
    remove(id("bill@1"));

    UndoReport report = undo(sql(List.of("delete from Line", "delete from Bill")));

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
    Set<String> before = rows();

    undo(
        sql(
            List.of(
                "delete from Customer where id < 3", "delete from Book", "delete from Product")));

    assertRowsAre(before);
  }

  @Test
  void theSessionOfTheUndoShowsNoTrashedEntity() {
    save(Bill.of(1, null, 1, 2));
    edit(Bill.class, id("bill@1"), bill -> bill.items.remove(1));
    VersionQuery delete = sql(List.of("delete from Line", "delete from Bill"));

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
    VersionQuery delete =
        sql(List.of("delete from Customer_labels", "delete from Customer_Product"));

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
  void aTagLinkReturnsWithTheKeyOfItsEntity() {
    save(Customer.of(1));
    tx(em -> smart(em).tags().add(id("customer@1"), "vip"));
    Set<String> before = rows();

    assertThat(undo(sql(List.of("delete from smartid_tag_link"))).lost()).isEmpty();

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

    undo(sql(List.of("delete from Note")));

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
    sql(List.of("delete from Note"));
    remove(id("customer@1"));
    sql(List.of("delete from Customer"));

    UndoConflict conflict =
        conflictOf(VersionQuery.all().byActor("dba"), UndoConflict.Kind.TARGET_TRASHED);

    assertThat(conflict.blocker()).isEqualTo(id("customer@1"));
  }

  @Test
  void aTrashedRowIsInConflictWhileItsTargetIsGone() {
    Customer customer = Customer.of(1);
    save(customer, Bill.of(1, customer));
    remove(id("bill@1"));
    VersionQuery bills = sql(List.of("delete from Bill"));
    sql(List.of("delete from Customer"));

    assertThat(conflictOf(bills, UndoConflict.Kind.TARGET_GONE).id()).isEqualTo(id("bill@1"));
    assertThat(undo(bills, OnConflict.SKIP).changed()).isEmpty();
  }

  @Test
  void aReferenceFromBeforeTheDeleteLeadsToTheSameEntity() {
    Customer customer = Customer.of(1);
    save(customer, Bill.of(1, customer));
    VersionQuery unlink = job(em -> em.find(Bill.class, 1L).customer = null);
    remove(id("customer@1"));
    undo(sql(List.of("delete from Customer")));
    restore(id("customer@1"));

    undo(unlink);

    assertThat(values("select customer.id from Bill")).containsExactly(1L);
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
    return sql(statements);
  }

  private VersionQuery sql(List<String> statements) {
    return by(
        "dba",
        em ->
            em.unwrap(Session.class)
                .doWork(
                    connection -> {
                      try (Statement statement = connection.createStatement()) {
                        for (String sql : statements) {
                          statement.execute(sql);
                        }
                      }
                    }));
  }

  private void assertRowsAre(Set<String> expected) {
    Set<String> actual = rows();
    assertThat(actual.stream().filter(row -> !expected.contains(row)))
        .containsExactlyElementsOf(expected.stream().filter(row -> !actual.contains(row)).toList());
  }

  /** The rows of the model and of the trash, without the columns that an undo must change. */
  private Set<String> rows() {
    Set<String> rows = new TreeSet<>();
    try (Connection connection = scratch.connect();
        Statement statement = connection.createStatement()) {
      for (List<String> tables : List.of(COLLECTIONS, ENTITIES, List.of("smartid_trash"))) {
        for (String table : tables) {
          String mark =
              table.matches("Customer|Line|Product|Bill|Note|Rating|Team|Book")
                  ? ", t.smartid_trashed"
                  : "";
          try (ResultSet result =
              statement.executeQuery("select t.*" + mark + " from " + table + " t")) {
            while (result.next()) {
              rows.add(table + valuesOf(result));
            }
          }
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return rows;
  }

  private static Map<String, String> valuesOf(ResultSet row) throws SQLException {
    Map<String, String> values = new TreeMap<>();
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      values.put(row.getMetaData().getColumnName(i).toLowerCase(Locale.ROOT), row.getString(i));
    }
    values
        .keySet()
        .removeAll(
            Set.of(
                "revision", "smartid_version", "changed_at", "change_number", "actor", "reason"));
    return values;
  }
}
