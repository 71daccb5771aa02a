package dev.smartid.hibernate.retries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.IdempotencyConflictException;
import dev.smartid.MappingRefusedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PrePersist;
import java.io.Serializable;
import java.sql.Blob;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.CreationTimestamp;
import org.hibernate.annotations.Type;
import org.hibernate.type.descriptor.java.BasicJavaType;
import org.hibernate.type.descriptor.java.LocaleJavaType;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.hibernate.type.descriptor.jdbc.VarcharJdbcType;
import org.hibernate.usertype.BaseUserTypeSupport;
import org.junit.jupiter.api.Test;

/** A retry is compared in every field that no annotation exempts. */
class RetryComparisonTest extends DatabaseTest {
  private static final Instant DUE = Instant.parse("2030-01-01T00:00:00Z");
  private static final UUID PAYEE = new UUID(1, 2);

  record Note(String words) {}

  /** Gives another text each time, as a cipher with a nonce does. */
  static class NoteCipher implements AttributeConverter<Note, String> {
    private final PersistOnceTest.Cipher cipher = new PersistOnceTest.Cipher();

    @Override
    public String convertToDatabaseColumn(Note note) {
      return note == null ? null : cipher.convertToDatabaseColumn(note.words());
    }

    @Override
    public Note convertToEntityAttribute(String stored) {
      return stored == null ? null : new Note(cipher.convertToEntityAttribute(stored));
    }
  }

  /** A user type whose values are of no plain type. */
  public static class LocaleType extends BaseUserTypeSupport<Locale> {
    @Override
    protected void resolve(BiConsumer<BasicJavaType<Locale>, JdbcType> resolution) {
      resolution.accept(LocaleJavaType.INSTANCE, VarcharJdbcType.INSTANCE);
    }
  }

  @Embeddable
  static class Terms {
    Instant startsAt = Instant.now();
    UUID trace = UUID.randomUUID();
    int days;

    @Convert(converter = PersistOnceTest.Cipher.class)
    String iban;

    @NotVersioned String cvv;
    @NotVersioned String password;
  }

  @Entity(name = "Bill")
  @SmartEntity
  static class Bill {
    @Id
    @IdempotentId(
        value = "reference",
        compare = {"dueAt", "payee", "createdOn", "terms.startsAt", "items.createdAt"},
        ignore = {"terms.trace", "items.remark"})
    SmartId id;

    String reference = "B-1";
    Instant dueAt = Instant.now().plus(Duration.ofDays(1));
    UUID payee = UUID.randomUUID();
    LocalDate createdOn;
    int amount;
    UUID receipt;
    @Embedded Terms terms = new Terms();

    @Type(LocaleType.class)
    Locale spoken;

    @Convert(converter = NoteCipher.class)
    Note note;

    @ElementCollection
    @Convert(converter = PersistOnceTest.Cipher.class)
    List<String> accounts = new ArrayList<>();

    @OneToMany(mappedBy = "bill", cascade = CascadeType.ALL)
    List<Item> items = new ArrayList<>();

    @ManyToMany(cascade = CascadeType.PERSIST)
    Set<Person> readers = new HashSet<>();

    @OneToMany(mappedBy = "bill", cascade = CascadeType.ALL)
    List<Rate> rates = new ArrayList<>();

    @OneToMany(mappedBy = "bill", cascade = CascadeType.ALL)
    List<Page> pages = new ArrayList<>();

    @PrePersist
    void stamp() {
      receipt = UUID.randomUUID();
    }
  }

  @Entity(name = "Item")
  @SmartEntity
  static class Item {
    @Id String code;
    @ManyToOne Bill bill;
    Instant createdAt;
    String remark;
    int quantity;
  }

  @Entity(name = "Gift")
  static class Gift extends Item {}

  @Embeddable
  static class RateId implements Serializable {
    private static final long serialVersionUID = 1;
    SmartId billId;
    int instalment;

    @Override
    public boolean equals(Object other) {
      return other instanceof RateId id
          && Objects.equals(billId, id.billId)
          && instalment == id.instalment;
    }

    @Override
    public int hashCode() {
      return instalment;
    }
  }

  @Entity(name = "Rate")
  @SmartEntity
  static class Rate {
    @EmbeddedId RateId id;

    @MapsId("billId")
    @ManyToOne
    Bill bill;
  }

  record PageId(String book, int folio) implements Serializable {}

  @Entity(name = "Page")
  @SmartEntity
  @IdClass(PageId.class)
  static class Page {
    @Id String book;
    @Id int folio;
    @ManyToOne Bill bill;
  }

  @Entity(name = "Person")
  @SmartEntity
  static class Person {
    @Id @GeneratedValue Long id;
    String name;

    @ManyToOne(cascade = CascadeType.PERSIST)
    Person boss;
  }

  private static Bill plainBill() {
    Bill bill = new Bill();
    bill.dueAt = DUE;
    bill.payee = PAYEE;
    bill.createdOn = LocalDate.of(2030, 1, 1);
    bill.terms.startsAt = DUE;
    bill.terms.iban = "DE02120300";
    bill.terms.cvv = "123";
    bill.terms.password = "open sesame";
    bill.spoken = Locale.FRENCH;
    bill.note = new Note("confidential");
    bill.accounts.addAll(List.of("first account", "second account"));
    return bill;
  }

  private static Item item(Item item, Bill bill) {
    item.code = "I-1";
    item.bill = bill;
    item.createdAt = DUE;
    item.remark = "fragile";
    return item;
  }

  private static Bill bill() {
    Bill bill = plainBill();
    bill.items.add(item(new Item(), bill));
    Person reader = null;
    for (String name : List.of("Dee", "Cy", "Bob", "Ann")) {
      Person person = new Person();
      person.name = name;
      person.boss = reader;
      reader = person;
    }
    bill.readers.add(reader);
    return bill;
  }

  /** The fields that a retry with a change conflicts in. */
  private List<String> conflicts(Bill retry, Consumer<Bill> change) {
    change.accept(retry);
    try {
      assertThat(get(em -> smart(em).persistOnce(retry)).created()).isFalse();
      return List.of();
    } catch (IdempotencyConflictException e) {
      return e.fields();
    }
  }

  private List<String> conflicts(Consumer<Bill> change) {
    return conflicts(bill(), change);
  }

  private static void changeWhatWasOnceLeftOut(Bill bill) {
    bill.dueAt = DUE.plusSeconds(1);
    bill.payee = UUID.randomUUID();
    bill.createdOn = bill.createdOn.plusDays(1);
    bill.terms.startsAt = DUE.plusSeconds(1);
    bill.spoken = Locale.GERMAN;
    bill.note = new Note("public");
    bill.accounts.set(0, "third account");
    bill.items.get(0).createdAt = null;
    bill.readers.iterator().next().boss.boss.boss.name = "Eve";
  }

  @Test
  void everyFieldThatNoAnnotationExemptsIsCompared() {
    tx(em -> smart(em).persistOnce(bill()));
    assertThat(conflicts(RetryComparisonTest::changeWhatWasOnceLeftOut))
        .containsExactly(
            "accounts",
            "createdOn",
            "dueAt",
            "items",
            "note",
            "payee",
            "readers",
            "spoken",
            "terms");
    assertThat(conflicts(bill -> bill.terms.iban = "DE99")).containsExactly("terms");
    assertThat(conflicts(bill -> bill.items.get(0).code = "I-2")).containsExactly("items");
    assertThat(conflicts(bill -> bill.items.set(0, item(new Gift(), bill))))
        .containsExactly("items");
    assertThat(
            conflicts(
                bill -> {
                  bill.terms.cvv = "999";
                  bill.items.get(0).remark = "sturdy";
                  bill.accounts.add(bill.accounts.remove(0));
                }))
        .isEmpty();
    assertThat(unit.sql("select first_call from smartid_once").toString())
        .doesNotContain("DE02120300", "confidential", "first account");
  }

  @Test
  void aValueWhereTheFirstCallHadNoneIsAConflict() {
    Bill first = bill();
    first.terms.startsAt = null;
    first.spoken = null;
    tx(em -> smart(em).persistOnce(first));
    assertThat(conflicts(bill -> {})).containsExactly("spoken", "terms");
  }

  private static Bill billWithKeys(int instalment, int folio) {
    Bill bill = plainBill();
    Rate rate = new Rate();
    rate.id = new RateId();
    rate.id.instalment = instalment;
    rate.bill = bill;
    bill.rates.add(rate);
    Page page = new Page();
    page.book = "ledger";
    page.folio = folio;
    page.bill = bill;
    bill.pages.add(page);
    return bill;
  }

  @Test
  void compositeIdsOfPartsAreCompared() {
    Bill first = billWithKeys(1, 1);
    tx(em -> smart(em).persistOnce(first));
    assertThat(conflicts(first, bill -> {})).isEmpty();
    assertThat(conflicts(billWithKeys(1, 1), bill -> {})).isEmpty();
    assertThat(conflicts(billWithKeys(2, 2), bill -> {})).containsExactly("pages", "rates");
  }

  @Test
  void aFirstCallByAStatelessSessionIsCompared() {
    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(session -> session.insert(plainBill()));
    assertThat(conflicts(plainBill(), bill -> {})).isEmpty();
    assertThat(conflicts(plainBill(), bill -> bill.amount = 1)).containsExactly("amount");
  }

  @Test
  void aFirstCallByMergeIsComparedAsItWasGiven() {
    Bill first = bill();
    first.readers.clear();
    tx(em -> em.merge(first));
    assertThat(conflicts(bill -> bill.readers.clear())).isEmpty();
    assertThat(conflicts(plainBill(), bill -> bill.amount = 1)).containsExactly("amount", "items");
  }

  @Entity(name = "Ticket")
  @SmartEntity
  static class Ticket {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @IdempotencyKey("reference")
    String requestKey;

    String reference;
    @ElementCollection Set<String> seats = new HashSet<>();
  }

  private static Ticket ticket(String reference, String... seats) {
    Ticket ticket = new Ticket();
    ticket.reference = reference;
    ticket.seats.addAll(List.of(seats));
    return ticket;
  }

  @Test
  void mergesThatInsertAtOnceAreComparedInTheirCollections() {
    tx(em -> List.of("T-1", "T-2").forEach(reference -> em.merge(ticket(reference, "A1"))));
    assertThat(get(em -> smart(em).persistOnce(ticket("T-1", "A1"))).created()).isFalse();
    assertThat(
            failure(IdempotencyConflictException.class, em -> smart(em).persistOnce(ticket("T-2")))
                .fields())
        .containsExactly("seats");
  }

  @Test
  void aFieldThatTheFirstCallLacksIsNotCompared() {
    Bill first = bill();
    tx(em -> smart(em).persistOnce(first));
    SmartMaintenance.of(unit.factory()).redact(first.id, "amount", "terms.iban");
    assertThat(unit.sql("select first_call from smartid_once").toString())
        .doesNotContain("00302120ED");
    assertThat(conflicts(bill -> bill.amount = 1)).isEmpty();
  }

  /** Release 0.1.0 stored this for {@link #bill}, when {@code cvv} was still versioned. */
  private static final String STORED =
      """
      {"accounts":["520a8623d8066c958036a60dd84619fb"],
      "amount":["dd366871d356b9135182ee6843281b38"],
      "items":["d5d2ded0caaa78716a7640f185909c40"],
      "note":["2522adef7ed5adcf605b4b0005ab74d1"],
      "pages":["2522adef7ed5adcf605b4b0005ab74d1"],
      "rates":["2522adef7ed5adcf605b4b0005ab74d1"],
      "readers":["1f76747797f36c27588cfef479513839","df3ffecc02702e7718a0233af6fad0e5"],
      "receipt":["2522adef7ed5adcf605b4b0005ab74d1","24bdffd70d7080de25cb77ce999296df"],
      "spoken":["2522adef7ed5adcf605b4b0005ab74d1"],
      "terms":["644bac0fc99da5702444b2e670911448"]}
      """;

  @Test
  void aFirstCallOfTheFirstReleaseGivesTheAnswersThatItGaveThen() {
    tx(em -> smart(em).persistOnce(bill()));
    unit.sql("update smartid_once set first_call = '" + STORED + "'");
    assertThat(conflicts(bill -> {})).isEmpty();
    assertThat(conflicts(RetryComparisonTest::changeWhatWasOnceLeftOut)).isEmpty();
    assertThat(
            conflicts(
                bill -> {
                  bill.amount = 1;
                  bill.terms.days = 1;
                  bill.items.get(0).quantity = 1;
                  bill.readers.iterator().next().name = "Eve";
                }))
        .containsExactly("amount", "items", "readers", "terms");
  }

  interface Undecided {
    @Embeddable
    class Period {
      Instant opensAt = Instant.now();
    }

    @Entity(name = "Claim")
    @SmartEntity
    class Claim {
      @Id
      @IdempotentId(
          value = "reference",
          ignore = {"scan", "period.opens"},
          compare = "stamped")
      SmartId id;

      String reference = UUID.randomUUID().toString();
      Instant dueAt = Instant.now().plus(Duration.ofDays(1));
      UUID payee = UUID.randomUUID();
      LocalDate createdOn;
      long millis = System.currentTimeMillis();
      Instant validUntil = Instant.EPOCH;
      @CreationTimestamp Instant stamped;
      @NotVersioned Instant updatedAt;
      @Embedded Period period;
      Blob photo;

      @ColumnTransformer(read = "lower(illness)")
      String illness;

      Blob scan;

      @OneToMany(mappedBy = "claim", cascade = CascadeType.ALL)
      List<Step> steps;

      @ManyToOne Step notCascaded;
    }

    @Entity(name = "Step")
    @SmartEntity
    class Step {
      @Id UUID id = UUID.randomUUID();

      @ManyToOne(cascade = CascadeType.PERSIST)
      Claim claim;

      @ManyToOne(cascade = CascadeType.PERSIST)
      Step following;
    }
  }

  @Test
  void startUpAsksAboutFieldsThatMayVaryAndRefusesThoseItCannotCompare() {
    try (Scratch empty = database.createScratch()) {
      List<String> faults =
          causeOf(
                  MappingRefusedException.class,
                  () -> new Unit(empty, entitiesIn(Undecided.class), Map.of()).close())
              .faults();
      assertThat(faults)
          .map(fault -> fault.replaceAll("Claim.id: (\\w+) [^']*'([^']*)'.*", "$1 $2"))
          .containsExactlyInAnyOrder(
              "does dueAt",
              "does payee",
              "does createdOn",
              "does millis",
              "does period.opensAt",
              "does steps.id",
              "does steps.following.id",
              "cannot photo",
              "does illness",
              "ignores period.opens",
              "compares stamped");
      assertThat(faults)
          .anyMatch(fault -> fault.matches(".*ignore = \"dueAt\".*compare = \"dueAt\".*"))
          .anyMatch(fault -> fault.endsWith("Known fields: period.opensAt."));
    }
  }
}
