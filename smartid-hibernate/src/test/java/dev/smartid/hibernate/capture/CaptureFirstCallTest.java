package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.*;

import dev.smartid.*;
import dev.smartid.annotations.*;
import dev.smartid.hibernate.*;
import dev.smartid.testing.*;
import jakarta.persistence.*;
import java.time.*;
import java.time.Instant;
import java.util.*;
import java.util.function.*;
import org.junit.jupiter.api.*;

/** Writes that go by the history, and are the first to meet what outside SQL has queued. */
class CaptureFirstCallTest extends OutsideWriterTest {
  private static final SmartId BILL = SmartId.parse("bill@1");

  @Entity(name = "Bill")
  @SmartEntity("bill")
  static class Bill {
    @Id Long id = 1L;
    int total = 5;

    @OneToMany(mappedBy = "bill", cascade = CascadeType.ALL, orphanRemoval = true)
    Set<Line> items = new HashSet<>();
  }

  @Entity(name = "Line")
  @SmartEntity("line")
  static class Line {
    @Id Long id;
    int quantity = 1;
    @ManyToOne Bill bill;
  }

  @BeforeEach
  void fill() {
    Bill bill = new Bill();
    for (long id = 1; id <= 2; id++) {
      Line line = new Line();
      line.id = id;
      line.bill = bill;
      bill.items.add(line);
    }
    save(bill);
  }

  @Test
  void undoTakesBackAScriptOfWhichOnlyAPartHasVersions() {
    outsideTransaction("update Line set quantity = 0");
    assertThat(versions(SmartId.parse("line@1"))).hasSize(2);
    outsideTransaction("update Bill set total = 0", "delete from Line where id = 2");

    tx(em -> smart(em).history().undo(VersionQuery.all().byActor("Zoë")));

    assertThat(query("select total from Bill")).isEqualTo(List.of(5));
    assertThat(quantities()).isEqualTo(List.of(1, 1));
  }

  @Test
  void undoTakesBackTheNativeSqlOfItsOwnTransaction() {
    tx(
        em -> {
          smart(em).actor("job");
          sql(em, "update Line set quantity = 0");
          smart(em).history().undo(VersionQuery.all().byActor("job"));
        });

    assertThat(quantities()).isEqualTo(List.of(1, 1));
  }

  @Test
  void revertFindsAQueuedVersion() {
    outside("update Bill set total = 10", "update Bill set total = 0");

    tx(em -> smart(em).history().revert(Bill.class, BILL, 2));

    assertThat(query("select total from Bill")).isEqualTo(List.of(10));
  }

  @Test
  void revertAllFindsQueuedVersionsOfChildren() {
    outside("insert into Line (id, quantity, bill_id) values (3, 7, 1)");
    Instant between = Instant.now();
    outside("delete from Line where id = 3");

    tx(em -> smart(em).history().revertAll(Bill.class, BILL, between));

    assertThat(quantities()).isEqualTo(List.of(1, 1, 7));
  }

  @Test
  void restoreTakesWhatSqlHasTrashedTogether() {
    outside("update Line set smartid_trashed = 7", "update Bill set smartid_trashed = 7");

    restore(BILL);

    assertThat(quantities()).isEqualTo(List.of(1, 1));
  }

  private List<?> quantities() {
    return query("select quantity from Line order by id");
  }
}
