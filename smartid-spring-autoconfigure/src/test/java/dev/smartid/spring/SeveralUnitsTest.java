package dev.smartid.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.domains.Domains;
import dev.smartid.spring.domains.billing.Bill;
import dev.smartid.spring.domains.billing.Bills;
import dev.smartid.spring.domains.people.People;
import dev.smartid.spring.domains.people.Person;
import dev.smartid.testing.Scratch;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One set of beans over a database for each domain. */
class SeveralUnitsTest extends AppTest {
  private Scratch billing;
  private SmartSession smart;
  private Bills bills;
  private SmartId person;
  private Bill bill;
  private SmartId billId;

  @Override
  App start(Scratch empty) {
    billing = database.createScratch();
    return new App(empty, Domains.class, App.NO_WEB, "billing.url=" + billing.url());
  }

  @Override
  void dropOthers() {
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
        .containsExactly("bill");
    assertThat(app.count("smartid_history where entity_type = 'bill'")).isZero();
    assertThat(versions(billId).get(0).at()).isEqualTo(Domains.BILLING_TIME);
    assertThat(versions(person).get(0).at()).isAfter(Domains.BILLING_TIME);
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
  void theTrashWorksInEitherUnit() {
    new TransactionTemplate(
            app.context().getBean("billingTransactions", PlatformTransactionManager.class))
        .executeWithoutResult(
            status -> {
              smart.reason("Paid twice");
              bills.deleteById(bill.id);
            });
    app.bean(People.class).deleteById(person);

    assertThat(versions(billId).get(1).reason()).isEqualTo("Paid twice");
    assertThat(
            smart
                .trash()
                .include(() -> bills.existsById(bill.id) && smart.find(person).isPresent()))
        .isTrue();
    assertThat(bills.restore(bill.id).id).isEqualTo(bill.id);
    assertThat(smart.trash().contains(billId)).isFalse();
    assertThat(smart.trash().contains(person)).isTrue();
  }
}
