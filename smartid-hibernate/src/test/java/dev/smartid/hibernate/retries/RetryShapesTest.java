package dev.smartid.hibernate.retries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.AlreadyExistsException;
import dev.smartid.IdempotencyConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Outcome;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.hibernate.Hibernate;
import org.hibernate.annotations.CompositeType;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.spi.ValueAccess;
import org.hibernate.type.SqlTypes;
import org.hibernate.usertype.CompositeUserType;
import org.junit.jupiter.api.Test;

/** {@code persistOnce} on entities as applications write them. */
class RetryShapesTest extends DatabaseTest {
  private static final Instant NEVER = Instant.parse("2037-01-01T00:00:00Z");

  @MappedSuperclass
  abstract static class Base {
    @Id UUID id = UUID.randomUUID();
    Instant madeAt = Instant.now();
    UUID trace = UUID.randomUUID();
  }

  @Embeddable
  record Address(String city, String street) {}

  @Embeddable
  static class Trail {
    LocalDateTime seen = LocalDateTime.now(ZoneOffset.UTC).withNano(0);
    String channel = "web";
  }

  record Money(long cents, String currency) implements Serializable {}

  public static class MoneyType implements CompositeUserType<Money> {
    static class Parts {
      long cents;
      String currency;
    }

    @Override
    public Object getPropertyValue(Money money, int property) {
      return property == 0 ? money.cents() : money.currency();
    }

    @Override
    public Money instantiate(ValueAccess values) {
      return new Money(values.getValue(0, Long.class), values.getValue(1, String.class));
    }

    /** The form that Hibernate 6.6 calls. */
    public Object instantiate(ValueAccess values, SessionFactoryImplementor factory) {
      return instantiate(values);
    }

    @Override
    public Class<?> embeddable() {
      return Parts.class;
    }

    @Override
    public Class<Money> returnedClass() {
      return Money.class;
    }

    @Override
    public boolean equals(Money first, Money second) {
      return Objects.equals(first, second);
    }

    @Override
    public int hashCode(Money money) {
      return money.hashCode();
    }

    @Override
    public Money deepCopy(Money money) {
      return money;
    }

    @Override
    public boolean isMutable() {
      return false;
    }

    @Override
    public Serializable disassemble(Money money) {
      return money;
    }

    @Override
    public Money assemble(Serializable cached, Object owner) {
      return (Money) cached;
    }

    @Override
    public Money replace(Money detached, Money managed, Object owner) {
      return detached;
    }
  }

  record Options(String wrapping, List<Integer> slots) {}

  @Entity(name = "Sale")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Sale extends Base {
    @IdempotencyKey(
        value = "reference",
        ignore = {
          "createdAt",
          "madeAt",
          "trace",
          "trail.seen",
          "buyer.id",
          "buyer.madeAt",
          "buyer.trace",
          "buyer.friends.id",
          "buyer.friends.madeAt",
          "buyer.friends.trace",
          "guests.id",
          "guests.madeAt",
          "guests.trace",
          "guests.friends.id",
          "guests.friends.madeAt",
          "guests.friends.trace",
          "slip.id",
          "slip.madeAt",
          "slip.trace"
        })
    @Column(nullable = false, updatable = false, length = 64)
    String requestKey;

    String reference;
    Instant createdAt;
    Instant validUntil = NEVER;
    @Embedded Address address;
    @Embedded Trail trail = new Trail();

    @CompositeType(MoneyType.class)
    Money total;

    @JdbcTypeCode(SqlTypes.JSON)
    Options extras;

    @JdbcTypeCode(SqlTypes.JSON)
    Map<String, Object> details = new LinkedHashMap<>();

    @Column(length = 100_000)
    byte[] signature;

    @ManyToOne(cascade = CascadeType.PERSIST)
    Buyer buyer;

    @OneToOne(mappedBy = "sale", cascade = CascadeType.ALL)
    Slip slip;

    @OneToMany(mappedBy = "sale", cascade = CascadeType.ALL)
    List<Position> positions = new ArrayList<>();

    @ManyToMany(cascade = CascadeType.PERSIST)
    Set<Buyer> guests = new HashSet<>();
  }

  @Entity(name = "Export")
  static class Export extends Sale {
    String country;
  }

  @Entity(name = "Buyer")
  @SmartEntity
  static class Buyer extends Base {
    String name;

    @ManyToMany(cascade = CascadeType.PERSIST)
    Set<Buyer> friends = new HashSet<>();
  }

  @Entity(name = "Slip")
  @SmartEntity
  static class Slip extends Base {
    @OneToOne Sale sale;
    String words;
  }

  @Entity(name = "SalePosition")
  @SmartEntity
  static class Position {
    @Id String code;
    @ManyToOne Sale sale;
    int quantity;
  }

  @Entity(name = "Reading")
  @SmartEntity
  static class Reading {
    private SmartId id;
    private String meter;
    private Instant taken;
    private long units;

    @Id
    @IdempotentId({"meter", "taken"})
    SmartId getId() {
      return id;
    }

    void setId(SmartId id) {
      this.id = id;
    }

    String getMeter() {
      return meter;
    }

    void setMeter(String meter) {
      this.meter = meter;
    }

    Instant getTaken() {
      return taken;
    }

    void setTaken(Instant taken) {
      this.taken = taken;
    }

    long getUnits() {
      return units;
    }

    void setUnits(long units) {
      this.units = units;
    }
  }

  private static Buyer buyer(String name) {
    Buyer buyer = new Buyer();
    buyer.name = name;
    return buyer;
  }

  private static Export sale() {
    Export sale = new Export();
    sale.reference = "S-1";
    sale.country = "NZ";
    sale.createdAt = Instant.now();
    sale.address = new Address("Nelson", "High Street");
    sale.total = new Money(1_000, "NZD");
    sale.extras = new Options("paper", List.of(1, 2));
    sale.details.put("gift", true);
    sale.details.put("sizes", List.of(1.5, 2));
    sale.signature = new byte[] {1, 2};
    sale.buyer = buyer("Ann");
    sale.guests.add(buyer("Bob"));
    sale.slip = new Slip();
    sale.slip.sale = sale;
    sale.slip.words = "thanks";
    Position position = new Position();
    position.code = "S-1/1";
    position.sale = sale;
    position.quantity = 1;
    sale.positions.add(position);
    return sale;
  }

  private static Reading reading(long units) {
    Reading reading = new Reading();
    reading.setMeter("m");
    reading.setTaken(Instant.parse("2026-05-01T12:00:00.123456789Z"));
    reading.setUnits(units);
    return reading;
  }

  private <T> Outcome<T> once(T entity) {
    return get(em -> smart(em).persistOnce(entity));
  }

  private List<String> conflictsOf(Object retry) {
    return causeOf(
            IdempotencyConflictException.class, () -> assertThat(once(retry).created()).isFalse())
        .fields();
  }

  @Test
  void ignoredFieldsAreNoConflictAtAnyDepth() {
    Export first = once(sale()).entity();
    Export retry = sale();
    retry.createdAt = retry.createdAt.plusSeconds(60);
    retry.trail.seen = retry.trail.seen.plusSeconds(60);
    retry.details.put("gift", retry.details.remove("gift"));
    assertThat(once(retry).entity().id).isEqualTo(first.id);
    assertThat(once(first).created()).isFalse();
  }

  @Test
  void everyKindOfFieldIsCompared() {
    once(sale());
    Map<String, Consumer<Export>> changes = new TreeMap<>();
    changes.put("country", sale -> sale.country = "AU");
    changes.put("validUntil", sale -> sale.validUntil = Instant.EPOCH);
    changes.put("address", sale -> sale.address = new Address("Nelson", null));
    changes.put("trail", sale -> sale.trail.channel = "shop");
    changes.put("total", sale -> sale.total = new Money(9_000, "NZD"));
    changes.put("extras", sale -> sale.extras = new Options("paper", List.of(2, 1)));
    changes.put("details", sale -> sale.details.put("gift", false));
    changes.put("signature", sale -> sale.signature[0] = 9);
    changes.put("buyer", sale -> sale.buyer.name = "Eve");
    changes.put("guests", sale -> sale.guests.iterator().next().name = "Eve");
    changes.put("slip", sale -> sale.slip.words = "sorry");
    changes.put("positions", sale -> sale.positions.get(0).quantity = 2);
    Export retry = sale();
    changes.values().forEach(change -> change.accept(retry));
    assertThat(conflictsOf(retry)).containsExactlyElementsOf(changes.keySet());
  }

  @Test
  void aReferenceCountsByItsIdWhetherLoadedOrNot() {
    Buyer ann = buyer("Ann");
    Buyer eve = buyer("Ann");
    save(ann, eve);
    Function<Function<EntityManager, Buyer>, Boolean> create =
        buyer ->
            get(
                em -> {
                  Export sale = sale();
                  sale.buyer = buyer.apply(em);
                  return smart(em).persistOnce(sale).created();
                });
    assertThat(create.apply(em -> em.find(Buyer.class, ann.id))).isTrue();
    edit(Buyer.class, idOf(ann), buyer -> buyer.name = "Anna");
    assertThat(create.apply(em -> em.getReference(Buyer.class, ann.id))).isFalse();
    assertThat(create.apply(em -> ann)).isFalse();
    assertThat(
            causeOf(
                    IdempotencyConflictException.class,
                    () -> assertThat(create.apply(em -> eve)).isFalse())
                .fields())
        .containsExactly("buyer");
  }

  @Test
  void newEntitiesThatAllReferToEachOtherAreNotWalkedByEveryPath() {
    Supplier<Export> party =
        () -> {
          Export sale = sale();
          IntStream.range(0, 15).forEach(i -> sale.guests.add(buyer("guest " + i)));
          sale.guests.forEach(guest -> guest.friends.addAll(sale.guests));
          return sale;
        };
    assertThat(once(party.get()).created()).isTrue();
    assertThat(once(party.get()).created()).isFalse();
  }

  @Test
  void gettersServeAsFields() {
    assertThat(once(reading(1)).created()).isTrue();
    assertThat(once(reading(1)).created()).isFalse();
    assertThat(conflictsOf(reading(2))).containsExactly("units");
  }

  @Test
  void aCopyWithMoreDigitsThanTheColumnHoldsCanBeMerged() {
    Reading first = once(reading(1)).entity();
    first.setUnits(2);
    tx(em -> em.merge(first));
    assertThat(query("select units from Reading")).isEqualTo(List.of(2L));
    first.setTaken(Instant.EPOCH);
    assertThat(failure(SmartIdException.class, em -> em.merge(first)))
        .hasMessageContaining("taken");
  }

  @Test
  void aMergeOfANewEntityDerivesItsKey() {
    Supplier<Object> bare =
        () -> {
          Sale sale = new Sale();
          sale.reference = "S-2";
          sale.total = new Money(1, "NZD");
          return sale;
        };
    for (Supplier<Object> make : List.of(bare, () -> reading(1))) {
      SmartId id = get(em -> smart(em).idOf(em.merge(make.get())));
      assertThat(idOf(once(make.get()).entity())).isEqualTo(id);
      assertThat(failure(AlreadyExistsException.class, em -> em.merge(make.get())).id())
          .isEqualTo(id);
    }
  }

  @Test
  @OverwritesNewerRows
  void losersGetTheWholeEntityAndMayChangeIt() {
    assertThat(
            race(
                6,
                (race, thread) ->
                    tx(
                        em -> {
                          em.createQuery("from Buyer", Buyer.class)
                              .getResultList(); // fixes the snapshot
                          race.meet();
                          Export sale = smart(em).persistOnce(sale()).entity();
                          assertThat(sale.buyer)
                              .extracting(buyer -> ((Buyer) Hibernate.unproxy(buyer)).name)
                              .isEqualTo("Ann");
                          assertThat(sale.slip.words).isEqualTo("thanks");
                          assertThat(sale.guests).hasSize(1);
                          assertThat(sale.positions).hasSize(1);
                          sale.country = "by " + thread;
                        })))
        .isEmpty();
    assertThat(unit.count("Sale")).isOne();
  }
}
