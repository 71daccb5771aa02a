package dev.smartid.hibernate;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.hibernate.annotations.NaturalId;

/** The model that most tests share. */
final class Shop {
  static final List<Class<?>> ENTITIES = DatabaseTest.entitiesIn(Shop.class);

  private Shop() {}

  static Customer customer(String name) {
    Customer customer = new Customer();
    customer.login = name.toLowerCase(Locale.ROOT);
    customer.name = name;
    return customer;
  }

  static Invoice invoice(Customer customer, int total) {
    Invoice invoice = new Invoice();
    invoice.customer = customer;
    invoice.payer = customer;
    invoice.total = total;
    return invoice;
  }

  static Order order(String... products) {
    Order order = new Order();
    Arrays.stream(products).forEach(order::add);
    return order;
  }

  static Message message(String subject) {
    Message message = new Message();
    message.subject = subject;
    return message;
  }

  static Email email(String address) {
    Email email = new Email();
    email.address = address;
    return email;
  }

  @Embeddable
  record Address(String street, String city) {}

  @Entity(name = "Customer")
  @SmartEntity
  static class Customer {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @NaturalId String login;
    String name;
    @NotVersioned String password;
    @Embedded Address address;
    @Version int lockNumber;

    @OneToMany(mappedBy = "customer")
    List<Invoice> invoices = new ArrayList<>();

    Long getId() {
      return id;
    }

    String getName() {
      return name;
    }

    void setName(String name) {
      this.name = name;
    }
  }

  @Entity(name = "Invoice")
  @SmartEntity
  static class Invoice {
    @Id @GeneratedValue Long id;
    int total;

    @ManyToOne(fetch = FetchType.LAZY, optional = false)
    Customer customer;

    @ManyToOne Customer payer;
  }

  @Entity(name = "PurchaseOrder")
  @SmartEntity("order")
  static class Order {
    @Id @GeneratedSmartId SmartId id;
    String note;

    @OneToMany(mappedBy = "order", cascade = CascadeType.ALL, orphanRemoval = true)
    @jakarta.persistence.OrderBy("product")
    List<Line> lines = new ArrayList<>();

    void add(String product) {
      Line line = new Line();
      line.product = product;
      line.order = this;
      lines.add(line);
    }

    List<String> products() {
      return lines.stream().map(line -> line.product).toList();
    }
  }

  @Entity(name = "Line")
  @SmartEntity
  static class Line {
    @Id @GeneratedSmartId SmartId id;
    String product;

    @ManyToOne(fetch = FetchType.LAZY, optional = false)
    Order order;
  }

  @Entity(name = "Message")
  @SmartEntity
  static class Message {
    @Id @GeneratedSmartId SmartId id;
    String subject;
  }

  @Entity(name = "Email")
  @SmartEntity
  static class Email {
    @Id
    @ComposedId(parent = "message")
    SmartId id;

    String address;
  }
}
