package dev.smartid.hibernate.past;

import static dev.smartid.hibernate.fixtures.Shop.customer;
import static dev.smartid.hibernate.fixtures.Shop.invoice;
import static dev.smartid.hibernate.fixtures.Shop.message;
import static dev.smartid.hibernate.fixtures.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.fixtures.Shop;
import dev.smartid.hibernate.fixtures.Shop.Customer;
import dev.smartid.hibernate.fixtures.Shop.Invoice;
import dev.smartid.hibernate.fixtures.Shop.Line;
import dev.smartid.hibernate.fixtures.Shop.Message;
import dev.smartid.hibernate.fixtures.Shop.Order;
import dev.smartid.testing.DatabaseTest;
import java.time.Instant;
import java.util.List;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.junit.jupiter.api.Test;

/** What {@code at} and {@code asOf} return. */
class OldCopyTest extends DatabaseTest {
  @Override
  protected List<Class<?>> entities() {
    return Shop.ENTITIES;
  }

  @Test
  void atReturnsADetachedCopyOfAnyVersion() {
    SmartId id = save(message("one"));
    edit(Message.class, id, message -> message.subject = "two");
    remove(id);
    tx(
        em -> {
          History history = smart(em).history();
          Message first = history.at(Message.class, id, 1).orElseThrow();
          assertThat(first.id).isEqualTo(id);
          assertThat(first.subject).isEqualTo("one");
          assertThat(em.contains(first)).isFalse();
          assertThat(history.at(Message.class, id, 3).orElseThrow().subject).isEqualTo("two");
          assertThat(history.at(Message.class, id, 0)).isEmpty();
          assertThat(history.at(Message.class, id, 4)).isEmpty();
          assertThat(history.at(Customer.class, id, 1)).isEmpty();
        });
  }

  @Test
  void asOfIsEmptyBeforeCreationAndInTheTrash() {
    SmartId id = save(message("one"));
    Instant created = versions(id).get(0).at();
    remove(id);
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.asOf(Message.class, id, created)).isPresent();
          assertThat(history.asOf(Message.class, id, created.minusNanos(1))).isEmpty();
          assertThat(history.asOf(Message.class, id, Instant.MIN)).isEmpty();
          assertThat(history.asOf(Message.class, id, Instant.MAX)).isEmpty();
          assertThat(history.asOf(Message.class, SmartId.of("message", "nobody"), created))
              .isEmpty();
        });
  }

  @Test
  void referencesLeadToCopiesOfTheSameTime() {
    Customer ann = customer("Ann");
    Customer bob = customer("Bob");
    Invoice invoice = invoice(ann, 10);
    invoice.payer = bob;
    save(ann, bob, invoice);
    edit(Customer.class, idOf(ann), customer -> customer.name = "Anna");
    edit(Customer.class, idOf(bob), customer -> customer.name = "Bobby");

    tx(
        em -> {
          Invoice old = smart(em).history().at(Invoice.class, idOf(invoice), 1).orElseThrow();
          assertThat(old.payer.name).isEqualTo("Bob");
          assertThat(unit.log().during(() -> assertThat(old.customer.getId()).isEqualTo(ann.id)))
              .isEmpty();
          assertThat(old.customer.getName()).isEqualTo("Ann");
          assertThat(((Customer) Hibernate.unproxy(old.customer)).invoices).containsExactly(old);
        });

    Invoice late = get(em -> smart(em).history().at(Invoice.class, idOf(invoice), 1).orElseThrow());
    assertThat(late.customer.getId()).isEqualTo(ann.id);
    assertThatThrownBy(late.customer::getName).isInstanceOf(LazyInitializationException.class);
  }

  @Test
  void aTargetWithoutHistoryIsAsItIsNow() {
    unit.sql("insert into Customer (id, login, name, lockNumber) values (900, 'old', 'Old', 0)");
    SmartId id =
        get(
            em -> {
              Invoice invoice = invoice(em.find(Customer.class, 900L), 1);
              em.persist(invoice);
              return smart(em).idOf(invoice);
            });
    tx(
        em ->
            assertThat(smart(em).history().at(Invoice.class, id, 1).orElseThrow().payer.name)
                .isEqualTo("Old"));
    edit(Customer.class, SmartId.of("customer", 900), customer -> customer.name = "New");
    tx(
        em ->
            assertThat(smart(em).history().at(Invoice.class, id, 1).orElseThrow().payer.name)
                .isEqualTo("Old"));
  }

  @Test
  void anInverseCollectionHasTheMembersOfThatTime() {
    Order order = order("stays", "moves", "goes");
    Order other = order();
    SmartId id = save(order, other);
    edit(Line.class, order.lines.get(0).id, line -> line.product = "renamed");
    tx(em -> em.find(Line.class, order.lines.get(1).id).order = em.find(Order.class, other.id));
    remove(order.lines.get(2).id);
    edit(Order.class, id, managed -> managed.add("added"));
    Instant later = clock.instant();
    remove(id);

    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.at(Order.class, id, 1).orElseThrow().products())
              .containsExactly("goes", "moves", "stays");
          assertThat(history.asOf(Order.class, id, later).orElseThrow().products())
              .containsExactly("added", "renamed");
          assertThat(history.at(Order.class, id, 2).orElseThrow().products())
              .as("what went with it")
              .containsExactly("added", "renamed");
          assertThat(history.at(Order.class, other.id, 1).orElseThrow().products()).isEmpty();
        });
  }

  @Test
  void changingACopyWritesNothing() {
    SmartId id = save(order("a", "b"));
    List<String> trips =
        unit.log()
            .during(
                () ->
                    tx(
                        em -> {
                          Order old = smart(em).history().at(Order.class, id, 1).orElseThrow();
                          old.note = "changed";
                          old.lines.get(0).product = "changed";
                          old.lines.remove(1);
                        }));
    assertThat(trips).isNotEmpty().allMatch(sql -> sql.startsWith("select"));
  }

  @Test
  void aValueThatNoLongerFitsNamesItsField() {
    Customer ann = customer("Ann");
    SmartId id = save(ann);
    unit.sql("update smartid_history set state = '{\"gone\":1,\"lockNumber\":\"many\"}'");
    assertThat(failure(SmartIdException.class, em -> smart(em).history().at(Customer.class, id, 1)))
        .hasMessageContaining("'lockNumber' from version 1 of " + id);
    edit(Customer.class, id, customer -> customer.name = "Anna");
  }
}
