package dev.smartid.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityTags;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.Outcome;
import dev.smartid.hibernate.Resolved;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TagFilter;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Tags;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.criteria.CriteriaBuilder;
import jakarta.persistence.criteria.CriteriaQuery;
import jakarta.persistence.criteria.Root;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The examples of the pages on links, tags, imports and retries, and the vectors of derived keys.
 */
class ManualRelationsTest extends DatabaseTest {
  @Entity(name = "Order_")
  @SmartEntity("order")
  static class Order {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Product")
  @SmartEntity
  static class Product {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "OrderLine")
  @SmartEntity
  static class OrderLine {
    @Id
    @ComposedId(parent = "order", target = "product")
    SmartId id;

    int quantity;
  }

  @Entity(name = "Contact")
  @SmartEntity
  static class Contact {
    @Id @GeneratedSmartId SmartId id;
    String name;
  }

  @Entity(name = "Payment")
  @SmartEntity
  static class Payment {
    @Id
    @IdempotentId({"account", "reference"})
    SmartId id;

    String account;
    String reference;
    BigDecimal amount;
  }

  @Entity(name = "Booking")
  @SmartEntity
  static class Booking {
    @Id @GeneratedSmartId SmartId id;

    @IdempotencyKey(value = "requestId", ignore = "receivedAt")
    String requestKey;

    UUID requestId;
    Instant receivedAt;
  }

  @Entity(name = "Reading")
  @SmartEntity
  static class Reading {
    @Id
    @IdempotentId({"amount", "takenAt", "weekday", "device", "customer"})
    SmartId id;

    BigDecimal amount = new BigDecimal("10.00");
    OffsetDateTime takenAt = OffsetDateTime.parse("2026-05-01T14:00+02:00");
    DayOfWeek weekday = DayOfWeek.FRIDAY;
    UUID device = UUID.fromString("019B70C2-E5A3-7C1E-9D4F-8A6B3C2D1E0F");
    SmartId customer = SmartId.of("customer", 7);
  }

  private record Row(String number, String name) {}

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", "true");
  }

  private static Payment payment(String account, String reference, String amount) {
    Payment payment = new Payment();
    payment.account = account;
    payment.reference = reference;
    payment.amount = new BigDecimal(amount);
    return payment;
  }

  @Test
  void links() {
    Order order = new Order();
    Product tea = new Product();
    save(order, tea);
    tx(
        em -> {
          SmartSession smart = smart(em);
          OrderLine line = smart.link(order, tea, new OrderLine());
          line.quantity = 2;
          assertThat(smart.linksFrom(order, OrderLine.class)).containsExactly(line);
          assertThat(smart.linksTo(tea, OrderLine.class)).containsExactly(line);
          assertThat(line.id.asLink().target()).isEqualTo(tea.id);
        });
    remove(tea.id);
    tx(
        em -> {
          SmartSession smart = smart(em);
          Map<SmartId, Resolved> found = smart.resolve(List.of(order.id, tea.id));
          assertThat(found.get(order.id).status()).isEqualTo(Resolved.Status.LIVE);
          assertThat(found.get(tea.id).status()).isEqualTo(Resolved.Status.TRASHED);
        });
  }

  @Test
  void tags() {
    Contact ann = new Contact();
    ann.id = SmartId.of("contact", 7);
    SmartId id = save(ann);
    tx(
        em -> {
          SmartSession smart = smart(em);
          Tags tags = smart.tags();
          TagLink link = tags.add(id, "Supplier", Map.of("since", 2019));
          link.tag().setColor("#2a7");
          assertThat(link.id()).hasToString("tagLink@contact@7@tag@supplier");
          assertThat(tags.taggedWith(" SUPPLIER ")).containsExactly(id);

          EntityTags all = smart.find(EntityTags.class, id.child("entityTags")).orElseThrow();
          all.set(List.of("supplier", "Key account"));

          List<Contact> contacts =
              em.createQuery("from Contact c where tagged_all(c, :names)", Contact.class)
                  .setParameter("names", List.of("supplier", "key account"))
                  .getResultList();

          CriteriaBuilder builder = em.getCriteriaBuilder();
          CriteriaQuery<Contact> query = builder.createQuery(Contact.class);
          Root<Contact> contact = query.from(Contact.class);
          query.where(TagFilter.anyOf("supplier", "partner").toPredicate(builder, contact));

          assertThat(em.createQuery(query).getResultList()).hasSize(1).isEqualTo(contacts);
        });
  }

  @Test
  void imports() {
    tx(
        em -> {
          SmartSession smart = smart(em);
          SmartId id = SmartId.external("contact", "extern", "1001");
          Outcome<Contact> outcome = smart.upsert(Contact.class, id, found -> found.name = "Ann");
          assertThat(outcome.created()).isTrue();
        });
    EntityManagerFactory factory = unit.factory();
    Stream<Row> rows = Stream.of(new Row("1001", "Ann"), new Row("1002", "Bob"));
    List<Long> progress = new ArrayList<>();
    ImportReport report =
        Importer.of(factory, Contact.class)
            .actor("nightly sync")
            .onProgress(soFar -> progress.add(soFar.total()))
            .run(
                rows,
                row -> SmartId.external("contact", "extern", row.number()),
                (row, contact) -> contact.name = row.name());
    assertThat(List.of(report.created(), report.unchanged())).containsExactly(1L, 1L);
    assertThat(progress).containsExactly(2L);
  }

  @Test
  void retries() {
    tx(
        em -> {
          SmartSession smart = smart(em);
          Outcome<Payment> first = smart.persistOnce(payment("acme", "R-1", "10.00"));
          Outcome<Payment> retry = smart.persistOnce(payment("acme", "R-1", "10.0"));
          assertThat(retry.entity()).isSameAs(first.entity());
          assertThat(retry.created()).isFalse();
        });
    UUID request = UUID.randomUUID();
    assertThat(
            Stream.of(Instant.EPOCH, clock.instant())
                .map(
                    time -> {
                      Booking booking = new Booking();
                      booking.requestId = request;
                      booking.receivedAt = time;
                      return get(em -> smart(em).persistOnce(booking).created());
                    }))
        .containsExactly(true, false);
  }

  @Test
  void theVectorsInTheManualHold() throws IOException {
    List<String> published =
        Files.readAllLines(Path.of("../docs/retries.md")).stream()
            .filter(line -> line.matches("\\| `\\w+` \\| null \\|.*`\\p{XDigit}{64}` \\|"))
            .map(line -> line.replaceAll("\\| `(\\w+)`.*`(\\w+)` \\|", "$1@$2"))
            .toList();
    assertThat(
            Stream.of(
                    payment("acme", "R-1", "1"),
                    payment("a:b", "c", "1"),
                    payment("a", "b:c", "1"),
                    payment("Zoë", null, "1"),
                    payment("Zoë", "", "1"),
                    new Reading())
                .map(entity -> save(entity).toString()))
        .containsExactlyElementsOf(published);
  }
}
