package dev.smartid.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.TypedQuery;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The examples that the manual quotes. {@link ManualTest} keeps the two alike. */
class ManualExamplesTest extends DatabaseTest {
  private final SmartId id = SmartId.parse("customer@7");

  @Override
  protected List<Class<?>> entities() {
    return List.of(Customer.class, Account.class, Invoice.class);
  }

  @BeforeEach
  void saveAnnAndHerInvoice() {
    Customer ann = new Customer();
    ann.id = 7L;
    ann.name = "Ann";
    ann.passwordHash = "5f4dcc3b";
    Account account = new Account();
    account.id = 4000L;
    Invoice invoice = new Invoice();
    invoice.id = 1L;
    invoice.customer = ann;
    invoice.account = account;
    save(ann, account, invoice);
  }

  @Test
  void forms() {
    SmartId message = SmartId.of("message", 99000);
    assertThat(message).hasToString("message@99000");
    assertThat(message.child("email")).hasToString("email@message@99000");
    assertThat(message.child("email").parent()).contains(message);
    assertThat(SmartId.external("customer", "crm", "1001")).hasToString("customer@1001-crm");
  }

  @Test
  void escaping() {
    SmartId user = SmartId.of("user", "zoë@example.com");
    assertThat(user).hasToString("user@zo~C3~AB~40example.com");
    assertThat(user.key()).isEqualTo("zoë@example.com");
  }

  @Test
  void links() {
    SmartId contact = SmartId.parse("contact@7");
    SmartId email = SmartId.parse("email@message@1");
    SmartId link = contact.link("sent", email);
    assertThat(link).hasToString("sent@contact@7@email@message~401");
    assertThat(link.asLink()).isEqualTo(new SmartId.Link(contact, email));
  }

  @Test
  void existingKeys() {
    tx(
        em -> {
          SmartSession smart = SmartSession.of(em);
          Customer customer = em.find(Customer.class, 7L);
          assertThat(smart.idOf(customer)).hasToString("customer@7");
          assertThat(smart.find(SmartId.parse("customer@7"))).containsSame(customer);
        });
  }

  @Test
  void removing() {
    tx(
        em -> {
          Customer customer = em.find(Customer.class, 7L);
          em.remove(customer);

          assertThat(em.find(Customer.class, 7L)).isNull();
          assertThat(em.find(Invoice.class, 1L).customer.name).isEqualTo("Ann");
          assertThat(em.contains(customer)).isFalse();
        });
  }

  @Test
  void pendingChangesOfARemovedEntityAreDropped() {
    tx(
        em -> {
          Customer customer = em.find(Customer.class, 7L);
          customer.name = "Anna";
          em.remove(customer);
        });
    assertThat(unit.sql("select name from Customer")).containsExactly("Ann");
  }

  @Test
  void refusingADelete() {
    tx(
        em -> {
          em.remove(em.find(Account.class, 4000L));
          assertThatThrownBy(em::flush).isInstanceOf(ReferencedException.class);
          assertThat(em.getTransaction().getRollbackOnly()).isTrue();
        });
  }

  @Test
  void restoring() {
    remove(id);
    tx(
        em -> {
          SmartSession smart = SmartSession.of(em);
          Customer customer = (Customer) smart.trash().restore(SmartId.parse("customer@7"));
          assertThat(em.find(Customer.class, 7L)).isSameAs(customer);
        });
  }

  @Test
  void replacing() {
    remove(id);
    tx(
        em -> {
          SmartSession smart = SmartSession.of(em);
          Customer fresh = new Customer();
          fresh.id = 7L;
          fresh.name = "Zoe";
          Customer managed = smart.trash().replace(fresh);
          assertThat(em.find(Invoice.class, 1L).customer).isSameAs(managed);
        });
    assertThat(query("select name from Customer")).isEqualTo(List.of("Zoe"));
  }

  @Test
  void lookingIntoTheTrash() {
    remove(id);
    tx(
        em -> {
          SmartSession smart = SmartSession.of(em);
          List<TrashEntry<Customer>> page = smart.trash().list(Customer.class, Paging.newest(20));
          assertThat(page.get(0).entity().name).isEqualTo("Ann");

          TypedQuery<String> names = em.createQuery("select name from Customer", String.class);
          assertThat(names.getResultList()).isEmpty();
          assertThat(smart.trash().include(names::getResultList)).containsExactly("Ann");
        });
  }

  @Test
  void history() {
    tx(
        em -> {
          SmartSession smart = SmartSession.of(em);
          smart.actor("bob");
          smart.reason("Misspelt at sign-up");
          em.find(Customer.class, 7L).name = "Anne";
        });
    tx(
        em -> {
          History history = SmartSession.of(em).history();
          List<EntityVersion> versions = history.versions(id);
          assertThat(versions.get(1).actor()).isEqualTo("bob");
          assertThat(versions.get(1).json()).isEqualTo("{\"name\":\"Anne\"}");

          Customer first = history.at(Customer.class, id, 1).orElseThrow();
          assertThat(first.name).isEqualTo("Ann");

          Instant beforeTheEdit = versions.get(1).at().minusNanos(1);
          Invoice old =
              history.asOf(Invoice.class, SmartId.of("invoice", 1), beforeTheEdit).orElseThrow();
          assertThat(old.customer.name).isEqualTo("Ann");
        });
  }
}
