package dev.smartid.hibernate.undo;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;

/** A model with most kinds of field, association and key, and both ways to delete. */
final class Trade {
  private Trade() {}

  @Embeddable
  record Address(String street, String city) {}

  @Embeddable
  record Stop(String place, int minutes) {}

  @Entity(name = "Customer")
  @SmartEntity
  static class Customer {
    @Id Long id;
    @Version int revision;
    String phone = "111";

    @Column(unique = true)
    String email;

    @Column(length = 5_000)
    String story;

    @Embedded Address address = new Address("Quay 7", "Oslo");

    @ManyToOne(fetch = FetchType.LAZY)
    Customer mentor;

    @ElementCollection Set<String> labels = new HashSet<>();
    @ElementCollection Map<String, String> options = new HashMap<>();
    @ElementCollection @OrderColumn List<Stop> route = new ArrayList<>();
    @ManyToMany Set<Product> favourites = new HashSet<>();

    @OneToMany(mappedBy = "customer")
    Set<Bill> bills = new HashSet<>();

    static Customer of(long id) {
      Customer customer = new Customer();
      customer.id = id;
      return customer;
    }
  }

  @Entity(name = "Product")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Product {
    @Id String id;

    @Column(precision = 9, scale = 2)
    BigDecimal price = BigDecimal.TEN;

    static Product of(String id) {
      Product product = id.startsWith("book") ? new Book() : new Product();
      product.id = id;
      return product;
    }
  }

  @Entity(name = "Book")
  static class Book extends Product {
    @Column(unique = true)
    String isbn;
  }

  @Entity(name = "Bill")
  @SmartEntity
  static class Bill {
    @Id Long id;
    int total;
    @ManyToOne Customer customer;

    @OneToMany(mappedBy = "bill", cascade = CascadeType.ALL, orphanRemoval = true)
    @OrderColumn(name = "place")
    List<Line> items = new ArrayList<>();

    @ManyToOne Voucher voucher;

    static Bill of(long id, Customer customer, long... lines) {
      Bill bill = new Bill();
      bill.id = id;
      bill.customer = customer;
      LongStream.of(lines).forEach(bill::add);
      return bill;
    }

    Line add(long lineId) {
      Line line = new Line();
      line.id = lineId;
      line.bill = this;
      items.add(line);
      return line;
    }
  }

  @Entity(name = "Line")
  @SmartEntity
  static class Line {
    @Id Long id;
    int quantity = 1;

    @ManyToOne(optional = false)
    Bill bill;
  }

  @Entity(name = "Team")
  @SmartEntity
  static class Team {
    @Id UUID id;

    @OneToMany
    @JoinColumn(name = "team")
    Set<Customer> players = new HashSet<>();

    @OneToMany
    @JoinTable(name = "Coaches")
    @OrderColumn
    List<Customer> coaches = new ArrayList<>();

    static Team of(long number) {
      Team team = new Team();
      team.id = new UUID(0, number);
      return team;
    }
  }

  @Entity(name = "Note")
  @SmartEntity
  static class Note {
    @Id
    @ComposedId(parent = "customer")
    SmartId id;

    String text = "first";
  }

  @Entity(name = "Rating")
  @SmartEntity
  static class Rating {
    @Id
    @ComposedId(parent = "customer", target = "product")
    SmartId id;

    int stars;
  }

  @Entity(name = "Voucher")
  @SmartEntity(keep = Keep.HISTORY)
  static class Voucher {
    @Id Long id;
    @Version Long revision;

    @Column(unique = true, nullable = false)
    String code;

    @ManyToOne Voucher successor;
    @ManyToMany Set<Product> products = new HashSet<>();
    @ElementCollection List<Integer> uses = new ArrayList<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "voucher", nullable = false)
    Set<Clause> clauses = new HashSet<>();

    static Voucher of(long id, String code, long... clauses) {
      Voucher voucher = new Voucher();
      voucher.id = id;
      voucher.code = code;
      LongStream.of(clauses).forEach(voucher::add);
      return voucher;
    }

    void add(long clauseId) {
      Clause clause = new Clause();
      clause.id = clauseId;
      clauses.add(clause);
    }
  }

  @Entity(name = "Clause")
  @SmartEntity(keep = Keep.HISTORY)
  static class Clause {
    @Id Long id;
    String text = "first";
  }
}
