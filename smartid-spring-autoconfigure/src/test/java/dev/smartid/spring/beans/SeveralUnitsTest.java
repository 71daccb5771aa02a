package dev.smartid.spring.beans;

import static dev.smartid.testing.DatabaseTest.causeOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.InvalidInputException;
import dev.smartid.SmartId;
import dev.smartid.UndoConflictException;
import dev.smartid.hibernate.EntityTags;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Resolved;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.TransactionSummary;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.apps.domains.Domains;
import dev.smartid.spring.apps.domains.billing.Bill;
import dev.smartid.spring.apps.domains.billing.Bills;
import dev.smartid.spring.apps.domains.people.People;
import dev.smartid.spring.apps.domains.people.Person;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.spring.testing.SignIn;
import dev.smartid.testing.Scratch;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** One set of beans over a database for each domain. */
class SeveralUnitsTest extends AppTest {
  private Scratch billing;
  private SmartSession smart;
  private Bills bills;
  private SmartId person;
  private Bill bill;
  private SmartId billId;

  @RestController
  static class Bin {
    private final Trash trash;

    Bin(Trash trash) {
      this.trash = trash;
    }

    @PostMapping("/restore/{id}")
    void restore(@PathVariable SmartId id) {
      trash.restore(id);
    }
  }

  @Override
  protected App start(Scratch empty) {
    billing = database.createScratch();
    return new App(
        empty,
        List.of(Domains.class, SignIn.class, Bin.class),
        "billing.url=" + billing.url(),
        "smartid.tags.enabled=true");
  }

  @Override
  protected void dropOthers() {
    billing.close();
  }

  @BeforeEach
  void save() {
    smart = app.bean(SmartSession.class);
    bills = app.bean(Bills.class);
    person = app.bean(People.class).save(new Person()).id;
    bill = bills.save(new Bill());
    billId = smart.idOf(bill);
  }

  @Test
  void anIdIsFoundInTheUnitThatOwnsItsType() {
    assertThat(smart.find(person)).containsInstanceOf(Person.class);
    assertThat(smart.find(Object.class, billId)).containsInstanceOf(Bill.class);
    assertThat(smart.find(SmartId.of("nobody", 1))).isEmpty();
    app.inTransaction(() -> assertThat(smart.find(billId)).isPresent());
  }

  @Test
  void eachKeepsItsOwnHistoryAndSettings() {
    JdbcTemplate billingSql =
        new JdbcTemplate(app.context().getBean("billingDatabase", DataSource.class));

    assertThat(
            billingSql.queryForList(
                "select distinct entity_type from smartid_history", String.class))
        .contains("bill")
        .doesNotContain("person");
    assertThat(app.count("smartid_history where entity_type = 'bill'")).isZero();
    assertThat(versions(billId).get(0).at()).isEqualTo(Domains.BILLING_TIME);
    assertThat(versions(person).get(0).at()).isAfter(Domains.BILLING_TIME);
  }

  @Test
  void aRequestReachesEitherUnitAsItsUser() {
    bills.deleteById(bill.id);
    app.bean(People.class).deleteById(person);

    assertThat(app.client().as("ann").post("/restore/" + billId, "").status()).isEqualTo(200);
    assertThat(app.client().as("bob").post("/restore/" + person, "").status()).isEqualTo(200);

    assertThat(versions(billId).get(2))
        .extracting(EntityVersion::actor, EntityVersion::at)
        .containsExactly("ann", Domains.BILLING_TIME);
    assertThat(versions(person).get(2).actor()).isEqualTo("bob");
    assertThat(versions(person).get(2).at()).isAfter(Domains.BILLING_TIME);
  }

  @Test
  void aSearchCoversAllUnitsInOrderOfTime() {
    History history = app.bean(History.class);
    List<EntityVersion> all = history.find(VersionQuery.all(), Paging.oldest(1000));

    assertThat(all).extracting(EntityVersion::id).contains(billId).endsWith(person);
    assertThat(history.find(VersionQuery.all(), new Paging(false, all.size() - 1, 5)))
        .extracting(EntityVersion::id)
        .containsExactly(person);
    assertThat(history.find(VersionQuery.all().ofType("bill"), Paging.newest(1)).get(0).id().type())
        .isEqualTo("bill");
  }

  @Test
  void anUndoCoversEveryUnitWithAMatchOrNone() {
    String user = "undone-" + bill.id;
    bills.deleteById(bill.id);
    app.bean(People.class).deleteById(person);
    app.client().as(user).post("/restore/" + billId, "");
    app.client().as(user).post("/restore/" + person, "");
    bill.payer = person;
    bills.save(bill);
    History history = app.bean(History.class);
    VersionQuery restores = VersionQuery.all().byActor(user);

    assertThatThrownBy(() -> history.undo(restores))
        .isInstanceOf(UndoConflictException.class)
        .hasMessageContainingAll(billId.toString(), "payer");
    assertThat(smart.trash().contains(person)).isFalse();
    SmartMaintenance maintenance = app.bean(SmartMaintenance.class);
    assertThatThrownBy(() -> maintenance.undo(restores)).isInstanceOf(UndoConflictException.class);
    assertThat(smart.trash().contains(person)).isFalse();

    // Only one of the units has this field.
    VersionQuery payer = VersionQuery.all().changed("payer").where("payer", person);
    assertThat(maintenance.dryRun().undo(payer).changed()).isOne();
    assertThat(history.undo(payer).changed()).containsExactly(billId);
    assertThat(maintenance.dryRun().undo(restores).removed()).isEqualTo(2);
    UndoReport preview = history.previewUndo(restores);
    assertThat(preview.removed()).containsExactly(billId, person);
    assertThat(history.undo(restores)).isEqualTo(preview);
    assertThat(preview.removed()).allMatch(smart.trash()::contains);
    assertThat(history.undo(VersionQuery.all().byActor("nobody")).changed()).isEmpty();
  }

  @Test
  void aStreamLeavesOutWhatIsWrittenWhileItIsRead() {
    History history = app.bean(History.class);
    List<EntityVersion> versions = history.find(VersionQuery.all(), Paging.oldest(1000));

    Stream<EntityVersion> stream = history.stream(VersionQuery.all());
    billingTransactions()
        .executeWithoutResult(status -> bills.findById(bill.id).orElseThrow().payer = person);

    assertThat(stream).containsExactlyElementsOf(versions);
  }

  @Test
  void questionsCoverTheUnitsThatCanAnswerThem() {
    History history = app.bean(History.class);
    billingTransactions()
        .executeWithoutResult(
            status -> {
              smart.attribute("payer", person.toString());
              bills.findById(bill.id).orElseThrow().payer = person;
            });
    VersionQuery all = VersionQuery.all();
    List<EntityVersion> versions = history.find(all, Paging.oldest(1000));

    assertThat(history.stream(all)).containsExactlyElementsOf(versions);
    assertThat(history.find(all.after(versions.get(0).cursor()), Paging.oldest(1000)))
        .isEqualTo(versions.subList(1, versions.size()));
    assertThat(history.stream(all.where("payer", person))).containsExactly(versions(billId).get(1));
    assertThat(history.stream(all.within(billId))).containsExactlyElementsOf(versions(billId));
    assertThat(history.details(Person.class, all, Paging.newest(1)).get(0).entity().id)
        .isEqualTo(person);
    assertThat(history.transactions(all, Paging.newest(1)).get(0).touched().get(0).id())
        .isEqualTo(person);
    assertThat(
            history.transactions(all.withAttribute("payer", person.toString()), Paging.newest(9)))
        .extracting(TransactionSummary::change)
        .containsExactly(history.blame(billId).get("payer").change());
    assertThat(
            causeOf(
                InvalidInputException.class,
                () -> history.find(all.changed("payee"), Paging.newest(1))))
        .hasMessageContaining("payer");
  }

  @Test
  void theTrashWorksInEitherUnit() {
    billingTransactions()
        .executeWithoutResult(
            status -> {
              smart.reason("Paid twice");
              bills.deleteById(bill.id);
            });
    app.bean(People.class).deleteById(person);

    assertThat(versions(billId).get(1).reason()).isEqualTo("Paid twice");
    List<SmartId> deleted =
        smart.trash().deletes(Paging.oldest(1000)).stream().map(TrashEntry::id).toList();
    assertThat(deleted).contains(billId).endsWith(person);
    assertThat(smart.trash().deletes(new Paging(false, deleted.size() - 1, 5)))
        .extracting(TrashEntry::id)
        .containsExactly(person);
    assertThat(
            smart
                .trash()
                .include(() -> bills.existsById(bill.id) && smart.find(person).isPresent()))
        .isTrue();
    assertThat(bills.restore(bill.id).id).isEqualTo(bill.id);
    assertThat(smart.trash().contains(billId)).isFalse();
    assertThat(smart.trash().contains(person)).isTrue();
  }

  @Test
  void mixedIdsResolveInTheOrderGiven() {
    bills.deleteById(bill.id);
    List<SmartId> ids = List.of(billId, SmartId.of("nobody", 1), person, SmartId.of("bill", -1));

    assertThat(smart.resolve(ids).keySet()).containsExactlyElementsOf(ids);
    assertThat(smart.resolve(ids).values())
        .extracting(Resolved::status)
        .containsExactly(
            Resolved.Status.TRASHED,
            Resolved.Status.UNKNOWN,
            Resolved.Status.LIVE,
            Resolved.Status.UNKNOWN);
  }

  @Test
  void tagsLiveWithTheirEntities() {
    Tags tags = app.bean(Tags.class);
    SmartId link = tags.add(billId, "Urgent").id();
    tags.add(person, "Urgent");

    assertThat(smart.find(link)).isPresent();
    assertThat(tags.ofAll(List.of(person, billId)).values())
        .hasSize(2)
        .allMatch(links -> links.size() == 1);
    billingTransactions()
        .executeWithoutResult(
            status -> assertThat(tags.taggedWith("urgent")).containsExactly(billId));
    assertThatThrownBy(() -> tags.taggedWith("urgent"))
        .hasMessageContainingAll("peopleUnit", "billingUnit");
  }

  @Test
  void anEntitysTagsCanBeSetAfterTheTransactionThatFoundThem() {
    SmartId id = billId.child(EntityTags.TYPE);

    smart.find(EntityTags.class, id).orElseThrow().set(List.of("a"));
    assertThat(app.bean(Tags.class).of(billId)).hasSize(1);
    ((EntityTags) smart.resolve(List.of(id)).get(id).entity()).set(List.of("b", "c"));
    assertThat(app.bean(Tags.class).of(billId)).hasSize(2);
  }

  private TransactionTemplate billingTransactions() {
    return new TransactionTemplate(
        app.context().getBean("billingTransactions", PlatformTransactionManager.class));
  }
}
