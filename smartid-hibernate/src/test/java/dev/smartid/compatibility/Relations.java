package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.compatibility.Keys.SeatKey;
import dev.smartid.compatibility.Values.Money;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.MapKeyJoinColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.SecondaryTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Entities with every kind of reference and collection, and the forms of a {@code SmartId}. */
final class Relations {
  private Relations() {}

  @Entity(name = "Customer")
  @SmartEntity
  @SecondaryTable(name = "Customer_details")
  static class Customer extends Labelled {
    @Id SmartId id;

    @Column(unique = true)
    String email;

    String phone;

    @Column(table = "Customer_details", unique = true)
    String handle;

    static Customer of(SmartId id) {
      Customer customer = new Customer();
      customer.id = id;
      customer.email = id.key() + "@example.com";
      customer.phone = "555-0100";
      customer.handle = id.key();
      return customer;
    }
  }

  @Entity(name = "Profile")
  @SmartEntity
  static class Profile extends Labelled {
    @Id
    @ComposedId(parent = "customer")
    SmartId id;
  }

  @Entity(name = "Favourite")
  @SmartEntity
  static class Favourite extends Labelled {
    @Id
    @ComposedId(parent = "customer", target = ComposedId.ANY_TYPE)
    SmartId id;
  }

  @Entity(name = "Country")
  static class Country extends Labelled {
    @Id Long id = 7L;
  }

  @Entity(name = "Shelf")
  static class Shelf extends Labelled {
    @EmbeddedId SeatKey id = new SeatKey(7, "main");
  }

  @Entity(name = "Invoice")
  @SmartEntity
  static class Invoice extends Labelled {
    @Id Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Customer customer;

    @ManyToOne Country country;
    @ManyToOne Shelf shelf;

    @OneToOne(cascade = CascadeType.ALL, orphanRemoval = true)
    Track jingle;

    @OneToMany(mappedBy = "invoice", cascade = CascadeType.ALL, orphanRemoval = true)
    Set<InvoiceLine> invoiceLines = new HashSet<>();

    static Invoice of(long id, long... lineIds) {
      Invoice invoice = new Invoice();
      invoice.id = id;
      for (long lineId : lineIds) {
        InvoiceLine line = new InvoiceLine();
        line.id = lineId;
        line.invoice = invoice;
        invoice.invoiceLines.add(line);
      }
      return invoice;
    }
  }

  @Entity(name = "InvoiceLine")
  @SmartEntity
  static class InvoiceLine extends Labelled {
    @Id Long id;
    @ManyToOne Invoice invoice;
  }

  @Entity(name = "Album")
  @SmartEntity
  static class Album extends Labelled {
    @Id Long id = 1L;
    @ElementCollection Set<Integer> ratings = new HashSet<>();
    @ElementCollection List<String> moods = new ArrayList<>();
    @ElementCollection @OrderColumn List<String> credits = new ArrayList<>();
    @ElementCollection Map<String, String> titles = new HashMap<>();
    @ElementCollection Set<Money> prices = new HashSet<>();
    @ElementCollection Set<SmartId> mentions = new HashSet<>();
    @ManyToMany Set<Country> markets = new HashSet<>();

    @ManyToMany
    @JoinTable(name = "Album_fans")
    Set<Customer> fans = new HashSet<>();

    @ManyToMany
    @JoinTable(name = "Album_playlist")
    @OrderColumn
    List<Track> playlist = new ArrayList<>();

    @ElementCollection
    @MapKeyJoinColumn(name = "reviewer")
    Map<Customer, String> reviews = new HashMap<>();

    @OneToMany
    @JoinColumn(name = "bonus_of")
    Set<Track> bonus = new HashSet<>();

    /** These two store a position or key in the member's row, and so in its document. */
    @OneToMany
    @JoinColumn(name = "album_id")
    @OrderColumn(name = "place")
    List<Track> tracks = new ArrayList<>();

    @OneToMany
    @JoinColumn(name = "single_of")
    @MapKeyColumn(name = "side")
    Map<String, Track> singles = new HashMap<>();
  }

  @Entity(name = "Track")
  @SmartEntity
  static class Track extends Labelled {
    @Id Long id;

    @ManyToOne
    @JoinColumn(name = "album_id", insertable = false, updatable = false)
    Album album;

    @ManyToOne
    @JoinColumn(name = "single_of", insertable = false, updatable = false)
    Album singleOf;

    static Track of(long id) {
      Track track = new Track();
      track.id = id;
      return track;
    }
  }

  @Entity(name = "Note")
  @SmartEntity
  @Retain(versions = 2, trashed = "P30D")
  static class Note extends Labelled {
    @Id Long id;
    String draft;

    /** Under a rule to purge by, such a field makes a purge leave its records. */
    SmartId subject;

    static Note of(long id) {
      Note note = new Note();
      note.id = id;
      note.draft = "private";
      return note;
    }
  }
}
