package dev.smartid.faults.app;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The application's smart entities. */
@SuppressWarnings("NullAway.Init") // ids are set after construction
final class Model {
  static final List<Class<?>> ENTITIES =
      List.of(
          Account.class,
          Booking.class,
          Payment.class,
          Purchase.class,
          Line.class,
          Contact.class,
          Item.class,
          Draft.class,
          Ticket.class,
          Note.class);

  private Model() {}

  /** Every change adds to the amount, so a version can be checked against the one before it. */
  @MappedSuperclass
  abstract static class Valued {
    long amount;
  }

  /** Written under a pessimistic lock, or by a bulk statement. */
  @Entity(name = "Account")
  @SmartEntity
  static class Account extends Valued {
    @Id long id;
  }

  @Entity(name = "Booking")
  @SmartEntity
  static class Booking extends Valued {
    @Id @GeneratedSmartId SmartId id;

    @ManyToOne(fetch = FetchType.LAZY)
    Account payer;
  }

  @Entity(name = "Payment")
  @SmartEntity
  static class Payment extends Valued {
    @Id
    @IdempotentId("reference")
    SmartId id;

    long reference;
  }

  @Entity(name = "Purchase")
  @SmartEntity
  static class Purchase extends Valued {
    @Id long id;

    @OneToMany(mappedBy = "purchase", cascade = CascadeType.ALL)
    List<Line> lines = new ArrayList<>();

    @ElementCollection Set<Long> coupons = new HashSet<>();

    @Column(length = LargeFields.MAX_TERMS)
    String terms;

    @ElementCollection Set<Long> serials = new HashSet<>();

    void updateLargeFields() {
      terms = LargeFields.terms(amount);
      Set<Long> wanted = LargeFields.serials(amount);
      serials.retainAll(wanted);
      serials.addAll(wanted);
    }
  }

  @Entity(name = "Line")
  @SmartEntity
  static class Line extends Valued {
    @Id long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Purchase purchase;
  }

  /** Written under an optimistic lock. */
  @Entity(name = "Contact")
  @SmartEntity
  static class Contact extends Valued {
    @Id SmartId id;
    @Version long revision;
  }

  /** Written in batches. */
  @Entity(name = "Item")
  @SmartEntity
  static class Item extends Valued {
    @Id long id;
  }

  /** Each write is the only one of its commit, and so takes the fast route. */
  @Entity(name = "Draft")
  @SmartEntity
  static class Draft extends Valued {
    @Id long id;
    @Version long revision;
  }

  @Entity(name = "Ticket")
  @SmartEntity
  static class Ticket extends Valued {
    @Id long id;
  }

  @Entity(name = "Note")
  @SmartEntity
  static class Note extends Valued {
    @Id
    @ComposedId(parent = "ticket")
    SmartId id;
  }
}
