package dev.smartid.hibernate.capture;

import static dev.smartid.hibernate.EntityVersion.Action.CREATED;
import static dev.smartid.hibernate.EntityVersion.Action.DELETED;
import static dev.smartid.hibernate.EntityVersion.Action.EDITED;
import static dev.smartid.hibernate.EntityVersion.Action.FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OrderColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.junit.jupiter.api.Test;

/** Deletes that foreign keys carry on to an entity's other tables. */
class CaptureCascadeTest extends OutsideWriterTest {
  private static final SmartId BASKET = SmartId.parse("basket@1");
  private static final SmartId ACME = SmartId.parse("party@1");

  @Entity(name = "Basket")
  @SmartEntity("basket")
  static class Basket {
    @Id Long id = 1L;

    @ElementCollection
    @CollectionTable(name = "steps", joinColumns = @JoinColumn(name = "basket_id"))
    @Column(name = "step")
    @OnDelete(action = OnDeleteAction.CASCADE)
    List<String> steps = new ArrayList<>();
  }

  @Entity(name = "Party")
  @SmartEntity("party")
  @Inheritance(strategy = InheritanceType.JOINED)
  abstract static class Party {
    @Id Long id = 1L;
    String name = "Acme";

    @ElementCollection
    @CollectionTable(name = "seats", joinColumns = @JoinColumn(name = "party_id"))
    @OrderColumn(name = "place")
    @Column(name = "seat")
    @OnDelete(action = OnDeleteAction.CASCADE)
    List<String> seats = new ArrayList<>();
  }

  @Entity(name = "Firm")
  @OnDelete(action = OnDeleteAction.CASCADE)
  static class Firm extends Party {
    String trade;
  }

  @Test
  void earlierWritesKeepWhatTheDeleteTakesAlong() {
    saveBoth();
    writeBoth();
    outsideTransaction("delete from Basket", "delete from Party");

    returnWhole();
  }

  @Test
  void earlierWritesKeepWhatADeleteByNativeSqlTakesAlong() {
    saveBoth();
    writeBoth();
    tx(
        em -> {
          sql(em, "delete from Basket");
          sql(em, "delete from Party");
        });

    returnWhole();
  }

  @Test
  void aCollectionThatNobodyHasKeptIsLeftOutOfTheBaseline() {
    saveBoth();
    unit.sql("delete from smartid_history where entity_id = 'basket@1'");
    outside("delete from Basket");

    assertThat(actions(BASKET)).containsExactly(FOUND, DELETED);
    assertThat(documents(BASKET)).containsOnly(isInnoDb() ? "{}" : steps("a", "a", "b"));
    VersionQuery delete = VersionQuery.all().inChange(versions(BASKET).get(1).change());
    UndoReport report = get(em -> smart(em).history().undo(delete));
    assertThat(report.lost()).isEqualTo(isInnoDb() ? Map.of(BASKET, List.of("steps")) : Map.of());
  }

  @Test
  void aLifeThatIsAllInTheQueueKeepsItsRows() {
    outside(
        "insert into Basket (id) values (1)",
        "insert into steps (basket_id, step) values (1, 'a')");
    outside("delete from Basket", "insert into Basket (id) values (1)");

    assertThat(actions(BASKET)).containsExactly(CREATED, EDITED, DELETED, CREATED);
    assertThat(documents(BASKET)).containsExactly(steps(), steps("a"), steps("a"), steps());
  }

  private void saveBoth() {
    Basket basket = new Basket();
    basket.steps.addAll(List.of("a", "a", "b"));
    Firm firm = new Firm();
    firm.trade = "anvils";
    firm.seats.addAll(List.of("Rome", "Oslo"));
    save(basket, firm);
  }

  private void writeBoth() {
    outside(
        "insert into steps (basket_id, step) values (1, 'c')",
        "update seats set seat = 'Bern' where place = 1",
        "update Party set name = 'Bolt'");
  }

  private void returnWhole() {
    assertThat(actions(BASKET)).containsExactly(CREATED, EDITED, DELETED);
    assertThat(actions(ACME)).containsExactly(CREATED, EDITED, EDITED, DELETED);
    undo(versions(BASKET).get(2).change());
    tx(
        em -> {
          assertThat(em.find(Basket.class, 1L).steps).containsExactlyInAnyOrder("a", "a", "b", "c");
          Firm firm = em.find(Firm.class, 1L);
          assertThat(firm.name + " " + firm.trade).isEqualTo("Bolt anvils");
          assertThat(firm.seats).containsExactly("Rome", "Bern");
        });
  }

  private boolean isInnoDb() {
    return database == Database.MARIADB || database == Database.MYSQL;
  }

  private static String steps(String... steps) {
    return "{\"steps\":["
        + (steps.length == 0 ? "" : '"' + String.join("\",\"", steps) + '"')
        + "]}";
  }
}
