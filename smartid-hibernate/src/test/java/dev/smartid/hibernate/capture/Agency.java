package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.*;

import dev.smartid.*;
import dev.smartid.annotations.*;
import dev.smartid.hibernate.*;
import dev.smartid.testing.*;
import dev.smartid.testing.Unit;
import jakarta.persistence.*;
import java.math.BigDecimal;
import java.time.*;
import java.util.*;
import java.util.function.*;
import org.hibernate.Hibernate;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.CreationTimestamp;
import org.hibernate.annotations.Immutable;
import org.hibernate.annotations.NaturalId;
import org.junit.jupiter.api.*;

/** A model with many kinds of column and table, for SQL to spoil. */
final class Agency {
  private Agency() {}

  enum Plan {
    FREE,
    GOLD
  }

  @Embeddable
  record Address(String street, String city) {}

  @Embeddable
  record Stop(String place, Integer minutes) {}

  @Entity(name = "Customer")
  @SmartEntity("customer")
  @Cacheable
  @SecondaryTable(name = "notes")
  static class Customer {
    @Id Long id;
    @Version int revision;
    @NaturalId String login;

    @Column(unique = true)
    String email;

    @Column(updatable = false)
    String origin = "web";

    @CreationTimestamp LocalDateTime joined;

    @Enumerated(EnumType.STRING)
    Plan tier = Plan.FREE;

    @Embedded Address address = new Address("Quay", "Oslo");

    @Column(table = "notes")
    String note;

    @Column(length = 5_000)
    String story = "x".repeat(3000);

    @ManyToOne(fetch = FetchType.LAZY)
    Customer mentor;

    @OneToOne Passport passport;

    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    @ElementCollection
    @CollectionTable(name = "labels", joinColumns = @JoinColumn(name = "owner_id"))
    @Column(name = "label")
    Set<String> labels = new HashSet<>(Set.of("a", "b"));

    @ElementCollection
    @CollectionTable(name = "bag", joinColumns = @JoinColumn(name = "owner_id"))
    @Column(name = "n")
    List<Integer> bag = new ArrayList<>(List.of(1, 1, 2));

    @ElementCollection
    @CollectionTable(name = "prefs", joinColumns = @JoinColumn(name = "owner_id"))
    @MapKeyColumn(name = "k")
    @Column(name = "v")
    Map<String, String> prefs = new HashMap<>(Map.of("x", "1", "y", "2"));

    @ElementCollection
    @CollectionTable(name = "route", joinColumns = @JoinColumn(name = "owner_id"))
    @OrderColumn(name = "pos")
    List<Stop> route =
        new ArrayList<>(List.of(new Stop("p", 1), new Stop("q", 2), new Stop("r", 3)));

    @ElementCollection
    @CollectionTable(name = "steps", joinColumns = @JoinColumn(name = "owner_id"))
    @OrderColumn(name = "pos")
    @Column(name = "step")
    List<String> steps = new ArrayList<>(List.of("s", "t", "u"));

    @ElementCollection
    @CollectionTable(name = "homes", joinColumns = @JoinColumn(name = "owner_id"))
    Set<Address> homes = new HashSet<>(Set.of(new Address("A", "B"), new Address("C", "D")));

    @ManyToMany
    @JoinTable(
        name = "likes",
        joinColumns = @JoinColumn(name = "owner_id"),
        inverseJoinColumns = @JoinColumn(name = "product_id"))
    Set<Product> likes = new HashSet<>();
  }

  @Entity(name = "Passport")
  @SmartEntity("passport")
  @Immutable
  @Cacheable
  static class Passport {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    String code = "N";
  }

  @Entity(name = "Detail")
  @SmartEntity("detail")
  static class Detail {
    @Id Long id;
    @MapsId @OneToOne Customer customer;
    String words = "w";
  }

  @Entity(name = "Product")
  @SmartEntity("product")
  @Cacheable
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Product {
    @Id String id;
    BigDecimal price = BigDecimal.TEN;
  }

  @Entity(name = "Book")
  static class Book extends Product {
    String isbn = "978";
  }

  @Entity(name = "Pet")
  @SmartEntity("pet")
  @Inheritance
  @DiscriminatorColumn(name = "kind")
  static class Pet {
    @Id Long id;
    String name = "n";
  }

  @Entity(name = "Dog")
  static class Dog extends Pet {
    String breed = "pug";
  }

  @Entity(name = "Bill")
  @SmartEntity("bill")
  @Cacheable
  static class Bill {
    @Id Long id;
    @ManyToOne Customer customer;

    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    @OneToMany(mappedBy = "bill", cascade = CascadeType.ALL, orphanRemoval = true)
    @OrderColumn(name = "pos")
    List<Line> items = new ArrayList<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "bill_id")
    Set<Fee> fees = new HashSet<>();

    @OneToMany
    @JoinColumn(name = "bill_id")
    Set<Coupon> coupons = new HashSet<>();
  }

  @Entity(name = "Line")
  @SmartEntity("line")
  @Cacheable
  static class Line {
    @Id Long id;
    int quantity = 1;
    @ManyToOne Bill bill;
  }

  @Entity(name = "Fee")
  @SmartEntity("fee")
  static class Fee {
    @Id Long id;
    int amount = 2;
  }

  @Entity(name = "Coupon")
  static class Coupon {
    @Id Long id;
  }

  @Entity(name = "Profile")
  @SmartEntity("profile")
  static class Profile {
    @Id
    @ComposedId(parent = "customer")
    SmartId id;

    String lang = "de";
  }

  @Entity(name = "Rating")
  @SmartEntity("rating")
  static class Rating {
    @Id
    @ComposedId(parent = "customer", target = "product")
    SmartId id;

    int stars = 3;
  }

  @Entity(name = "Payment")
  @SmartEntity("payment")
  static class Payment {
    @Id
    @IdempotentId("ref")
    SmartId id;

    String ref = "R1";
    int amount = 5;
  }

  @Entity(name = "Refund")
  @SmartEntity("refund")
  static class Refund {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @IdempotencyKey("ref")
    String requestKey;

    String ref = "R1";
    int amount = 5;
  }

  /** The third customer and bill are in the trash. */
  static void fill(Unit unit) {
    unit.run(
        em -> {
          SmartSession smart = SmartSession.of(em);
          Product tea = new Product();
          tea.id = "tea";
          Book book = new Book();
          book.id = "book";
          Dog dog = new Dog();
          dog.id = 1L;
          List.of(tea, book, dog).forEach(em::persist);
          Customer last = null;
          for (long id = 1; id <= 3; id++) {
            Customer c = new Customer();
            c.id = id;
            c.login = "l" + id;
            c.email = "e" + id;
            c.note = "n" + id;
            c.mentor = last;
            c.passport = new Passport();
            c.likes.addAll(List.of(tea, book));
            em.persist(c.passport);
            em.persist(c);
            last = c;
            Bill bill = new Bill();
            bill.id = id;
            bill.customer = c;
            for (long n = 0; n < 2; n++) {
              Line line = new Line();
              line.id = id * 10 + n;
              line.bill = bill;
              bill.items.add(line);
              Fee fee = new Fee();
              fee.id = line.id;
              bill.fees.add(fee);
              Coupon coupon = new Coupon();
              coupon.id = line.id;
              em.persist(coupon);
              bill.coupons.add(coupon);
            }
            em.persist(bill);
            if (id < 3) {
              Detail detail = new Detail();
              detail.customer = c;
              em.persist(detail);
            }
            smart.attach(c, new Profile());
            smart.link(c, tea, new Rating());
            smart.tags().add(smart.idOf(c), "vip", Map.of("since", 2019));
          }
          smart.persistOnce(new Payment());
          smart.persistOnce(new Refund());
        });
    unit.run(
        em -> {
          em.remove(em.find(Bill.class, 3L));
          em.remove(em.find(Customer.class, 3L));
        });
  }

  /** What the application sees. It loads by key, and so through the caches. */
  static Set<String> view(EntityManager em) {
    Set<String> all = new TreeSet<>();
    for (long id = 1; id <= 3; id++) {
      Customer c = (Customer) Hibernate.unproxy(em.find(Customer.class, id));
      all.add(
          c == null
              ? "no customer " + id
              : Arrays.asList(
                      id,
                      c.login,
                      c.email,
                      c.origin,
                      c.joined,
                      c.tier,
                      c.address,
                      c.note,
                      c.story == null,
                      c.passport == null ? null : c.passport.code,
                      new TreeSet<>(c.labels),
                      c.bag.stream().sorted().toList(),
                      new TreeMap<>(c.prefs),
                      c.route,
                      c.steps,
                      c.homes.stream().map(String::valueOf).sorted().toList(),
                      c.likes.stream()
                          .map(p -> p.id + p.price.intValue() + (p instanceof Book b ? b.isbn : ""))
                          .sorted()
                          .toList())
                  .toString());
      Bill b = em.find(Bill.class, id);
      all.add(
          b == null
              ? "no bill " + id
              : Arrays.asList(
                      "bill",
                      id,
                      b.items.stream().map(l -> l.id + "x" + l.quantity).toList(),
                      b.fees.stream().map(f -> f.id).sorted().toList(),
                      b.coupons.stream().map(f -> f.id).sorted().toList())
                  .toString());
    }
    for (String hql :
        List.of(
            "select concat(ref, cast(amount as string)) from Payment",
            "select concat(ref, cast(amount as string)) from Refund",
            "select lang from Profile",
            "select stars from Rating",
            "select words from Detail",
            "select breed from Dog",
            "select isbn from Book")) {
      all.add(hql + em.createQuery(hql, Object.class).getResultList());
    }
    all.add("tagged " + SmartSession.of(em).tags().taggedWith("vip"));
    return all;
  }
}
