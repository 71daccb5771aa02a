package dev.smartid.hibernate.retries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.AlreadyExistsException;
import dev.smartid.IdempotencyConflictException;
import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Outcome;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.FlushModeType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PersistenceException;
import jakarta.persistence.PrePersist;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.CreationTimestamp;
import org.junit.jupiter.api.Test;

/** Derived keys, and creates that are safe to retry. */
class PersistOnceTest extends DatabaseTest {
  private static final int THREADS = 16;

  /** Gives another text each time, as a cipher with a nonce does. */
  static class Cipher implements AttributeConverter<String, String> {
    @Override
    public String convertToDatabaseColumn(String plain) {
      return plain == null ? null : UUID.randomUUID() + ":" + new StringBuilder(plain).reverse();
    }

    @Override
    public String convertToEntityAttribute(String stored) {
      return stored == null ? null : new StringBuilder(stored.substring(37)).reverse().toString();
    }
  }

  @Entity(name = "Payment")
  @SmartEntity
  static class Payment {
    @Id
    @IdempotentId(
        value = {"account", "reference"},
        ignore = "traceId")
    SmartId id;

    String account;
    String reference;
    BigDecimal amount;
    String status = "open";
    String traceId = UUID.randomUUID().toString();

    @Convert(converter = Cipher.class)
    String iban;

    @CreationTimestamp Instant createdAt;
    UUID receipt;
    @Version Long lockNumber;
    @ElementCollection Set<String> labels = new HashSet<>();

    @OneToMany(mappedBy = "payment", cascade = CascadeType.ALL)
    List<Share> shares = new ArrayList<>();

    @PrePersist
    void stamp() {
      receipt = UUID.randomUUID();
    }
  }

  @Entity(name = "Share")
  @SmartEntity
  static class Share {
    @Id @GeneratedSmartId SmartId id;
    @ManyToOne Payment payment;
    int percent;

    @ElementCollection(fetch = FetchType.EAGER)
    Set<String> notes = new HashSet<>(Set.of("note"));
  }

  @Entity(name = "Booking")
  @SmartEntity
  static class Booking {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @IdempotencyKey({"price", "startsAt", "share"})
    @Column(unique = true)
    String requestKey;

    BigDecimal price;
    OffsetDateTime startsAt;

    @ManyToOne(fetch = FetchType.LAZY)
    Share share;

    int seats;
  }

  @Entity(name = "Diary")
  @SmartEntity
  static class Diary {
    @Id @GeneratedSmartId SmartId id;
  }

  private static Payment payment(String account, String reference, String amount) {
    Payment payment = new Payment();
    payment.account = account;
    payment.reference = reference;
    payment.amount = new BigDecimal(amount);
    payment.iban = "DE02120300";
    payment.labels.add("card");
    Share share = new Share();
    share.payment = payment;
    share.percent = 100;
    payment.shares.add(share);
    return payment;
  }

  private static Payment rent() {
    return payment("acme", "rent", "10.00");
  }

  private static Booking booking(String price, String startsAt) {
    Booking booking = new Booking();
    booking.price = new BigDecimal(price);
    booking.startsAt = OffsetDateTime.parse(startsAt);
    return booking;
  }

  private static Booking booking() {
    return booking("10.0", "2026-05-01T12:00Z");
  }

  private <T> Outcome<T> once(T entity) {
    return get(em -> smart(em).persistOnce(entity));
  }

  @Test
  void aRepeatReturnsTheFirstEntityAndWritesNothing() {
    Outcome<Payment> first = once(rent());
    assertThat(first.created()).isTrue();
    assertThat(first.entity().id.toString()).matches("payment@[0-9a-f]{64}");
    for (Payment retry : List.of(payment("acme", "rent", "10"), first.entity())) {
      Outcome<Payment> again = once(retry);
      assertThat(again.created()).isFalse();
      assertThat(again.entity().receipt).isEqualTo(first.entity().receipt);
    }
    assertThat(unit.count("smartid_history")).isEqualTo(2);
  }

  @Test
  void aKeyFieldKeepsTheEntitysOwnIdAndTakesEqualValuesInAnySpelling() {
    Booking first = once(booking()).entity();
    assertThat(first.requestKey).matches("[0-9a-f]{64}");
    assertThat(once(booking("10.00", "2026-05-01T14:00+02:00")).entity().id).isEqualTo(first.id);
    Booking other = booking();
    other.share = once(rent()).entity().shares.get(0);
    assertThat(once(other).created()).isTrue();
    assertThat(SmartMaintenance.of(unit.factory()).missingDdl()).isEmpty();
  }

  @Test
  void repeatsInOneTransactionMeetEvenWithoutAFlush() {
    tx(
        em -> {
          em.setFlushMode(FlushModeType.COMMIT);
          for (Supplier<Object> make :
              List.<Supplier<Object>>of(PersistOnceTest::rent, PersistOnceTest::booking)) {
            Object first = smart(em).persistOnce(make.get()).entity();
            assertThat(smart(em).persistOnce(make.get())).isEqualTo(new Outcome<>(first, false));
            assertThat(smart(em).persistOnce(first)).isEqualTo(new Outcome<>(first, false));
          }
        });
    assertThat(unit.count("smartid_once")).isEqualTo(2);
  }

  @Test
  void differentFieldsNeverShareAKey() {
    assertThat(
            Stream.of(
                    payment("a:b", "c", "1"),
                    payment("a", "b:c", "1"),
                    payment("a", null, "1"),
                    payment("a", "", "1"),
                    payment(null, "a", "1"),
                    payment("A", "", "1"))
                .map(this::once))
        .allMatch(Outcome::created);
    assertThat(
            failure(
                InvalidSmartIdException.class,
                em -> smart(em).persistOnce(payment(null, " \u00a0", "1"))))
        .hasMessageContaining("account, reference");
    assertThat(
            failure(
                InvalidSmartIdException.class,
                em -> smart(em).persistOnce(booking("1E+999999999", "2026-05-01T12:00Z"))))
        .hasMessageContaining("decimal");
    assertThat(failure(SmartIdException.class, em -> smart(em).persistOnce(new Diary())))
        .hasMessageContaining("@IdempotentId");
  }

  @Test
  void otherDataUnderTheSameKeyIsAConflictThatNamesTheField() {
    SmartId id = once(rent()).entity().id;
    Map<String, Consumer<Payment>> changes =
        Map.of(
            "amount", payment -> payment.amount = new BigDecimal("10.001"),
            "iban", payment -> payment.iban = "DE99",
            "labels", payment -> payment.labels.clear(),
            "shares", payment -> payment.shares.get(0).percent = 50);
    tx(
        em -> {
          changes.forEach(
              (field, change) -> {
                Payment retry = rent();
                change.accept(retry);
                IdempotencyConflictException conflict =
                    causeOf(IdempotencyConflictException.class, () -> smart(em).persistOnce(retry));
                assertThat(conflict.fields()).containsExactly(field);
                assertThat(conflict.id()).isEqualTo(id);
              });
          em.persist(new Diary());
        });
    assertThat(unit.count("Diary")).isOne();
    assertThat(unit.sql("select first_call from smartid_once").toString())
        .doesNotContain("DE02120300", "card");
  }

  @Test
  void whatHappenedSinceIsNoConflict() {
    SmartId id =
        get(
            em -> {
              Payment payment = smart(em).persistOnce(payment("acme", "rent", "10.005")).entity();
              payment.status = "booked";
              return payment.id;
            });
    edit(Payment.class, id, payment -> payment.status = "settled");
    Payment later = payment("acme", "rent", "10.005");
    later.createdAt = Instant.now();
    assertThat(once(later).entity().status).isEqualTo("settled");
    SmartId booking = idOf(once(booking()).entity());
    remove(id);
    remove(booking);
    assertThat(once(payment("acme", "rent", "10.005")).entity().id).isEqualTo(id);
    assertThat(idOf(once(booking()).entity())).isEqualTo(booking);
    assertThat(List.of(id, booking)).allMatch(this::isTrashed);
  }

  @Test
  void sixteenRacersCreateOneAndAllCommitTheirOtherWork() {
    for (Supplier<Object> make :
        List.<Supplier<Object>>of(PersistOnceTest::rent, PersistOnceTest::booking)) {
      Queue<Boolean> created = new ConcurrentLinkedQueue<>();
      Set<SmartId> ids = ConcurrentHashMap.newKeySet();
      assertThat(
              race(
                  THREADS,
                  (race, thread) ->
                      tx(
                          em -> {
                            em.createQuery("from Diary", Diary.class)
                                .getResultList(); // fixes the snapshot
                            em.persist(new Diary());
                            race.meet();
                            Outcome<Object> outcome = smart(em).persistOnce(make.get());
                            created.add(outcome.created());
                            ids.add(smart(em).idOf(outcome.entity()));
                            if (outcome.entity() instanceof Payment payment) {
                              assertThat(payment.labels).containsExactly("card");
                              assertThat(payment.shares)
                                  .singleElement()
                                  .satisfies(
                                      share -> assertThat(share.notes).containsExactly("note"));
                            }
                            em.persist(new Diary());
                          })))
          .isEmpty();
      assertThat(created).hasSize(THREADS).containsOnlyOnce(true);
      assertThat(ids).hasSize(1);
    }
    assertThat(unit.count("Diary")).isEqualTo(THREADS * 4);
  }

  @Test
  void whenTheFirstRacersRollBackAnotherCreatesIt() {
    AtomicInteger winners = new AtomicInteger();
    assertThat(
            race(
                THREADS,
                (race, thread) ->
                    tx(
                        em -> {
                          em.persist(new Diary());
                          em.flush();
                          race.meet();
                          if (smart(em).persistOnce(rent()).created()
                              && winners.incrementAndGet() <= 3) {
                            em.flush();
                            throw new IllegalStateException("declined");
                          }
                        })))
        .hasSize(3)
        .allMatch(failure -> "declined".equals(failure.getMessage()));
    assertThat(winners).hasValue(4);
    assertThat(unit.count("Payment")).isOne();
  }

  @Test
  void racersWithDifferentKeysNeverFail() {
    assertThat(
            race(
                THREADS,
                (race, thread) -> {
                  for (int round = 0; round < 5; round++) {
                    assertThat(once(payment("acme", thread + "/" + round, "1")).created()).isTrue();
                    assertThat(once(booking(thread + "." + round, "2026-05-01T12:00Z")).created())
                        .isTrue();
                  }
                }))
        .isEmpty();
  }

  @Test
  void aPlainPersistOfADuplicateNamesTheExistingEntity() {
    for (Supplier<Object> make :
        List.<Supplier<Object>>of(PersistOnceTest::rent, PersistOnceTest::booking)) {
      failure(
          AlreadyExistsException.class, em -> Stream.generate(make).limit(2).forEach(em::persist));
      SmartId id = save(make.get());
      assertThat(failure(AlreadyExistsException.class, em -> em.persist(make.get())).id())
          .isEqualTo(id);
      assertThat(once(make.get()).created()).isFalse();
      SessionFactory factory = unit.factory().unwrap(SessionFactory.class);
      causeOf(
          AlreadyExistsException.class,
          () -> factory.inStatelessTransaction(session -> session.insert(make.get())));
      remove(id);
      assertThat(failure(TrashedException.class, em -> em.persist(make.get())).id()).isEqualTo(id);
    }
    failure(
        IdempotencyConflictException.class,
        em -> smart(em).persistOnce(payment("acme", "rent", "11")));
  }

  @Test
  void plainPersistsStayBatched() {
    assertThat(
            unit.log()
                .during(
                    () ->
                        tx(
                            em ->
                                IntStream.range(0, 200)
                                    .forEach(i -> em.persist(payment("acme", "r" + i, "1"))))))
        .filteredOn(sql -> sql.contains("smartid_once"))
        .hasSize(database == Database.H2 ? 200 : 1);
  }

  @Test
  void aFieldBehindAKeyCannotChangeOnAnyPath() {
    Payment payment = once(rent()).entity();
    SessionFactory factory = unit.factory().unwrap(SessionFactory.class);
    Booking booking = booking();
    factory.inStatelessTransaction(session -> session.insert(booking));
    assertThat(unit.count("Booking where requestKey is not null")).isOne();
    booking.seats = 2;
    factory.inStatelessTransaction(session -> session.update(booking));
    edit(Booking.class, idOf(booking), same -> same.price = new BigDecimal("10.000"));
    payment.reference = "other";
    booking.price = BigDecimal.ONE;
    Map<Runnable, String> paths =
        Map.of(
            () -> edit(Payment.class, payment.id, managed -> managed.account = "other"), "account",
            () -> edit(Booking.class, idOf(booking), managed -> managed.requestKey = null),
                "requestKey",
            () -> tx(em -> em.merge(payment)), "reference",
            () -> factory.inStatelessTransaction(session -> session.update(booking)), "price",
            () -> tx(em -> em.createQuery("update Payment set account = 'x'").executeUpdate()),
                "account",
            () ->
                    tx(
                        em ->
                            em.createQuery("insert into Booking (seats) values (1)")
                                .executeUpdate()),
                "derive");
    paths.forEach(
        (path, culprit) ->
            assertThat(causeOf(SmartIdException.class, path)).hasMessageContaining(culprit));
  }

  @Test
  void rowsThatSqlHasWrittenOrDeletedAreNoObstacle() {
    unit.sql("insert into Booking (price, seats) values (10, 1)");
    tx(
        em ->
            em.createQuery("from Booking", Booking.class).getSingleResult().price = BigDecimal.ONE);
    Booking first = once(booking()).entity();
    unit.sql("delete from smartid_once");
    assertThat(once(booking()).entity().id).isEqualTo(first.id);
    unit.sql("delete from Booking");
    unit.sql("delete from smartid_history");
    Booking other = booking();
    other.seats = 9;
    assertThat(once(other).created()).isTrue();
    failure(IdempotencyConflictException.class, em -> smart(em).persistOnce(booking()));
  }

  @Test
  void theVictimOfADeadlockCannotCommitWhatIsLeftOfItsWork() {
    assertThat(
            race(
                2,
                (race, thread) ->
                    tx(
                        em -> {
                          smart(em).persistOnce(payment("acme", "r" + thread, "1"));
                          race.meet();
                          try {
                            smart(em).persistOnce(payment("acme", "r" + (1 - thread), "1"));
                          } catch (PersistenceException deadlock) {
                            assertThat(em.getTransaction().getRollbackOnly()).isTrue();
                            throw deadlock;
                          }
                        })))
        .isNotEmpty()
        .allMatch(PersistenceException.class::isInstance);
  }
}
