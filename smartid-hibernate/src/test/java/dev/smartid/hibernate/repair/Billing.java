package dev.smartid.hibernate.repair;

import static jakarta.persistence.CascadeType.ALL;
import static jakarta.persistence.CascadeType.PERSIST;
import static jakarta.persistence.CascadeType.REMOVE;
import static jakarta.persistence.FetchType.LAZY;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;

/** A model with every way in which one entity can own another. */
final class Billing {
  private Billing() {}

  @MappedSuperclass
  abstract static class Numbered {
    @Id long id;
    int amount;
  }

  static <T extends Numbered> T numbered(T entity, long id, int amount) {
    entity.id = id;
    entity.amount = amount;
    return entity;
  }

  @Entity(name = "Customer")
  @SmartEntity("customer")
  static class Customer extends Numbered {
    @Column(unique = true)
    String email;

    String city;
  }

  @Entity(name = "Bill")
  @SmartEntity("bill")
  static class Bill extends Numbered {
    @Version long revision;

    @ManyToOne(fetch = LAZY)
    Customer customer;

    @OneToMany(mappedBy = "bill", cascade = ALL)
    List<Line> lines = new ArrayList<>();

    @OneToOne(fetch = LAZY, cascade = ALL)
    Shipment shipment;

    Line add(long id, int price) {
      Line line = numbered(new Line(), id, price);
      line.bill = this;
      lines.add(line);
      return line;
    }
  }

  @Entity(name = "Line")
  @SmartEntity("line")
  static class Line extends Numbered {
    @ManyToOne(fetch = LAZY)
    Bill bill;

    @OneToMany(mappedBy = "line", cascade = ALL, orphanRemoval = true)
    List<Discount> discounts = new ArrayList<>();

    void discount(long id, int percent) {
      Discount discount = numbered(new Discount(), id, percent);
      discount.line = this;
      discounts.add(discount);
    }
  }

  @Entity(name = "Discount")
  @SmartEntity("discount")
  @Retain(versions = 1)
  static class Discount extends Numbered {
    @ManyToOne(fetch = LAZY)
    Line line;
  }

  @Entity(name = "Shipment")
  @SmartEntity("shipment")
  static class Shipment extends Numbered {}

  @Entity(name = "Reminder")
  @SmartEntity("reminder")
  static class Reminder extends Numbered {
    @ManyToOne(fetch = LAZY)
    @OnDelete(action = OnDeleteAction.CASCADE)
    Bill bill;
  }

  @Entity(name = "Remark")
  @SmartEntity("remark")
  static class Remark {
    @Id
    @ComposedId(parent = "bill")
    SmartId id;
  }

  /** Refers to a line, and is no part of its bill. */
  @Entity(name = "Refund")
  @SmartEntity("refund")
  static class Refund extends Numbered {
    @ManyToOne(fetch = LAZY)
    Line line;
  }

  @Entity(name = "Keeper")
  @SmartEntity("keeper")
  static class Keeper extends Numbered {
    @OneToMany(cascade = {PERSIST, REMOVE})
    @JoinColumn(name = "keeper_id")
    Set<Pet> pets = new HashSet<>();

    @OneToMany(cascade = {PERSIST, REMOVE})
    @JoinTable(name = "keeper_toys")
    Set<Toy> toys = new HashSet<>();

    @OneToMany(cascade = ALL, orphanRemoval = true)
    @JoinTable(name = "keeper_spares")
    List<Toy> spares = new ArrayList<>();
  }

  @Entity(name = "Pet")
  @SmartEntity("pet")
  static class Pet extends Numbered {}

  @Entity(name = "Toy")
  @SmartEntity("toy")
  static class Toy extends Numbered {}

  @Entity(name = "Ledger")
  @SmartEntity(value = "ledger", keep = Keep.HISTORY)
  static class Ledger extends Numbered {
    @OneToMany(mappedBy = "ledger", cascade = ALL, orphanRemoval = true)
    List<Posting> postings = new ArrayList<>();

    void post(long id, int sum) {
      Posting posting = numbered(new Posting(), id, sum);
      posting.ledger = this;
      postings.add(posting);
    }
  }

  @Entity(name = "Posting")
  @SmartEntity(value = "posting", keep = Keep.HISTORY)
  static class Posting extends Numbered {
    @ManyToOne(fetch = LAZY, optional = false)
    Ledger ledger;
  }
}
