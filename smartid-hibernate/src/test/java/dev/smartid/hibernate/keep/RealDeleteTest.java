package dev.smartid.hibernate.keep;

import static dev.smartid.hibernate.EntityVersion.Kind.BASELINE;
import static dev.smartid.hibernate.EntityVersion.Kind.CHANGED;
import static dev.smartid.hibernate.EntityVersion.Kind.CREATED;
import static dev.smartid.hibernate.EntityVersion.Status.DELETED;
import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.exception.ConstraintViolationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Entities with {@code Keep.HISTORY}: deletes are real, and each leaves a version. */
class RealDeleteTest extends DatabaseTest {
  @Entity(name = "Basket")
  @SmartEntity(keep = Keep.HISTORY)
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Basket {
    @Id Long id;

    @Column(unique = true)
    String name;

    @Version Integer revision;
    @ElementCollection Set<String> notes = new HashSet<>();

    @OneToMany(mappedBy = "basket", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Item> items = new ArrayList<>();

    @ManyToMany Set<Badge> badges = new HashSet<>();

    @ManyToOne(cascade = CascadeType.ALL)
    Receipt receipt;
  }

  @Entity(name = "GiftBasket")
  static class GiftBasket extends Basket {
    String ribbon;
  }

  @Entity(name = "Item")
  @SmartEntity(keep = Keep.HISTORY)
  static class Item {
    @Id Long id;
    String label;
    @ManyToOne Basket basket;
  }

  @Entity(name = "Badge")
  static class Badge {
    @Id Long id;

    @ManyToMany(mappedBy = "badges")
    Set<Basket> baskets = new HashSet<>();
  }

  @Entity(name = "Receipt")
  static class Receipt {
    @Id Long id;
  }

  @Entity(name = "Sticker")
  @SmartEntity(keep = Keep.HISTORY)
  static class Sticker {
    @Id
    @ComposedId(parent = "basket")
    SmartId id;
  }

  @Entity(name = "Complaint")
  @SmartEntity
  static class Complaint {
    @Id Long id;
    @ManyToOne Basket basket;
    @ManyToOne Receipt receipt;
  }

  @Entity(name = "Payment")
  @SmartEntity(keep = Keep.HISTORY)
  static class Payment {
    @Id
    @IdempotentId("reference")
    SmartId id;

    String reference;
    int amount;
  }

  private static final SmartId BASKET = SmartId.of("basket", 1);

  /** The ways in which an application deletes the first basket. */
  enum Path {
    REMOVE(em -> em.remove(em.find(Basket.class, 1L))),
    REMOVE_REFERENCE(em -> em.remove(em.getReference(Basket.class, 1L))),
    BULK(
        em ->
            em.createQuery("delete from Basket where id = :id")
                .setParameter("id", 1L)
                .executeUpdate());

    @SuppressWarnings("ImmutableEnumChecker")
    final Consumer<EntityManager> delete;

    Path(Consumer<EntityManager> delete) {
      this.delete = delete;
    }
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", "true");
  }

  private static GiftBasket basket(long id, String name, String... notes) {
    GiftBasket basket = new GiftBasket();
    basket.id = id;
    basket.name = name;
    basket.ribbon = "red";
    basket.notes.addAll(List.of(notes));
    return basket;
  }

  private static Item item(long id, Basket basket) {
    Item item = new Item();
    item.id = id;
    item.basket = basket;
    basket.items.add(item);
    return item;
  }

  private EntityVersion last(SmartId id) {
    List<EntityVersion> versions = versions(id);
    return versions.get(versions.size() - 1);
  }

  @ParameterizedTest
  @EnumSource
  void theRowGoesAndTheLastVersionHoldsItsState(Path path) {
    save(basket(1, "fruit", "ripe", "cheap"), basket(2, "bread"));
    tx(
        em -> {
          smart(em).actor("ann");
          path.delete.accept(em);
        });

    assertThat(unit.sql("select name from Basket")).containsExactly("bread");
    assertThat(unit.count("Basket_notes")).isZero();
    assertThat(unit.count("smartid_trash")).isZero();
    assertThat(versions(BASKET))
        .extracting(EntityVersion::status, EntityVersion::actor)
        .containsExactly(tuple(LIVE, null), tuple(DELETED, "ann"));
    assertThat(last(BASKET).json())
        .isEqualTo(versions(BASKET).get(0).json())
        .contains("ripe", "red");
  }

  @ParameterizedTest
  @EnumSource
  void anEditBeforeTheDeleteIsInItsOneVersion(Path path) {
    String large = "x".repeat(200);
    save(
        basket(
            1, "fruit", IntStream.range(0, 150).mapToObj(i -> i + large).toArray(String[]::new)));
    tx(
        em -> {
          Basket basket = em.find(Basket.class, 1L);
          basket.name = "rotten";
          basket.notes.add("late");
          em.flush();
          em.clear();
          path.delete.accept(em);
        });

    assertThat(statuses(BASKET)).containsExactly(LIVE, DELETED);
    Basket gone = get(em -> smart(em).history().at(Basket.class, BASKET, 2).orElseThrow());
    assertThat(gone.name).isEqualTo("rotten");
    assertThat(gone.notes).hasSize(151).contains("late");
  }

  @ParameterizedTest
  @EnumSource
  void whatSqlChangedIsNotBlamedOnTheDelete(Path path) {
    save(basket(1, "fruit"));
    unit.sql("update Basket set name = 'by sql'");
    tx(path.delete);

    assertThat(versions(BASKET))
        .extracting(EntityVersion::kind)
        .containsExactly(CREATED, BASELINE, CHANGED);
    assertThat(last(BASKET).json()).contains("by sql");
  }

  @ParameterizedTest
  @EnumSource
  void childrenAndTagsGoWithTheirParent(Path path) {
    save(basket(1, "fruit"));
    tx(
        em -> {
          smart(em).attach(BASKET, new Sticker());
          smart(em).tags().add(BASKET, "sale");
        });
    tx(path.delete);

    assertThat(unit.count("Sticker")).isZero();
    assertThat(statuses(BASKET.child("sticker"))).containsExactly(LIVE, DELETED);
    List<TrashEntry<Object>> links = get(em -> smart(em).trash().deletes(Paging.newest(10)));
    assertThat(links).hasSize(1);
    assertThat(
            failure(
                RestoreConflictException.class, em -> smart(em).trash().restore(links.get(0).id())))
        .hasMessageContaining("basket@1, which has been deleted");
  }

  @Test
  void aStatelessDeleteKeepsTheCollectionsInTheVersion() {
    save(basket(1, "fruit", "ripe"));
    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(
            session -> {
              Basket basket = session.get(Basket.class, 1L);
              session.fetch(basket.notes);
              session.delete(basket);
            });

    assertThat(unit.count("Basket_notes")).isZero();
    assertThat(statuses(BASKET)).containsExactly(LIVE, DELETED);
    assertThat(last(BASKET).json()).contains("ripe");
  }

  @Test
  void aRemoveCascadesToPlainAndVersionedEntities() {
    Basket basket = basket(1, "fruit");
    basket.receipt = new Receipt();
    basket.receipt.id = 1L;
    item(1, basket);
    item(2, basket);
    save(basket);
    edit(Basket.class, BASKET, managed -> managed.items.removeIf(item -> item.id == 2));
    Instant before = clock.instant();
    clock.advance(Duration.ofMinutes(1));
    remove(BASKET);

    assertThat(unit.count("Item") + unit.count("Receipt")).isZero();
    assertThat(statuses(SmartId.of("item", 1))).containsExactly(LIVE, DELETED);
    assertThat(statuses(SmartId.of("item", 2))).containsExactly(LIVE, DELETED);
    assertThat(last(SmartId.of("item", 1)).change()).isEqualTo(last(BASKET).change());
    tx(
        em -> {
          assertThat(smart(em).history().asOf(Basket.class, BASKET, clock.instant())).isEmpty();
          assertThat(smart(em).history().asOf(Basket.class, BASKET, before).orElseThrow().items)
              .extracting(item -> item.id)
              .containsExactly(1L);
          assertThat(
                  smart(em)
                      .history()
                      .at(Basket.class, BASKET, last(BASKET).number())
                      .orElseThrow()
                      .items)
              .extracting(item -> item.id)
              .containsExactly(1L);
        });
  }

  @ParameterizedTest
  @EnumSource
  void theKeyAndTheUniqueValueAreFreeAgain(Path path) {
    save(basket(1, "fruit", "first"));
    tx(path.delete);
    save(basket(1, "fruit"));
    tx(
        em -> {
          path.delete.accept(em);
          em.flush();
          em.clear();
          em.persist(basket(1, "fruit", "third"));
        });

    assertThat(versions(BASKET))
        .extracting(EntityVersion::kind, EntityVersion::status)
        .containsExactly(
            tuple(CREATED, LIVE),
            tuple(CHANGED, DELETED),
            tuple(CREATED, LIVE),
            tuple(CREATED, LIVE));
    assertThat(failure(ConstraintViolationException.class, em -> em.persist(basket(2, "fruit"))))
        .isNotNull();
    assertThat(SmartMaintenance.of(unit.factory()).missingDdl()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void anEntityThatComesAndGoesInOneTransactionLeavesNothing(Path path) {
    tx(
        em -> {
          em.persist(basket(1, "fruit", "ripe"));
          em.flush();
          path.delete.accept(em);
        });
    tx(
        em -> {
          Basket basket = basket(1, "fruit");
          em.persist(basket);
          em.remove(basket);
        });

    assertThat(unit.count("smartid_history")).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aDeleteThatIsRolledBackToASavepointLeavesNoVersion(Path path) {
    save(basket(1, "fruit", "ripe"));
    tx(
        em -> {
          em.find(Basket.class, 1L).name = "edited";
          em.flush();
          em.clear();
          Session session = em.unwrap(Session.class);
          Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
          path.delete.accept(em);
          em.flush();
          session.doWork(connection -> connection.rollback(savepoint));
        });

    assertThat(statuses(BASKET)).containsExactly(LIVE, LIVE);
    assertThat(last(BASKET).json()).contains("edited", "ripe");
  }

  @Test
  void aRowThatSqlInsertsAgainIsFoundAnew() {
    tx(
        em -> {
          Item item = new Item();
          item.id = 1L;
          em.persist(item);
        });
    remove(SmartId.of("item", 1));
    unit.sql("insert into Item (id) values (1)");
    edit(Item.class, SmartId.of("item", 1), item -> item.label = "back");

    assertThat(versions(SmartId.of("item", 1)))
        .extracting(EntityVersion::kind)
        .containsExactly(CREATED, CHANGED, BASELINE, CHANGED);
  }

  @Test
  void aBulkDeleteOfPlainMembersVersionsTheOwnersThatLoseThem() {
    tx(
        em -> {
          Badge badge = new Badge();
          badge.id = 7L;
          em.persist(badge);
          Basket basket = basket(1, "fruit");
          basket.badges.add(badge);
          em.persist(basket);
        });
    tx(
        em ->
            assertThat(
                    em.createQuery("delete from Badge where id > :id")
                        .setParameter("id", 0L)
                        .executeUpdate())
                .isEqualTo(1));

    assertThat(versions(BASKET)).extracting(EntityVersion::kind).containsExactly(CREATED, CHANGED);
  }

  @Test
  void aBulkDeleteOfManyRowsVersionsEach() {
    int rows = 5_001;
    for (List<Integer> half : List.of(List.of(0, 2_500), List.of(2_500, rows))) {
      unit.sql(
          "insert into Item (id) values "
              + String.join(
                  ",",
                  IntStream.range(half.get(0), half.get(1)).mapToObj(i -> "(" + i + ")").toList()));
    }
    tx(em -> assertThat(em.createQuery("delete from Item").executeUpdate()).isEqualTo(rows));

    assertThat(unit.count("Item")).isZero();
    assertThat(unit.count("smartid_history where version_number = 2 and action = 8"))
        .isEqualTo(rows);
  }

  @ParameterizedTest
  @EnumSource
  void aDeleteThatATrashedRowBlocksNamesThatRow(Path path) {
    tx(
        em -> {
          Complaint complaint = new Complaint();
          complaint.id = 5L;
          complaint.basket = basket(1, "fruit");
          em.persist(complaint.basket);
          em.persist(complaint);
        });
    assertThat(
            failure(
                ConstraintViolationException.class,
                em -> em.createQuery("delete from Basket").executeUpdate()))
        .hasMessageNotContaining("complaint@5");
    remove(SmartId.of("complaint", 5));

    assertThat(failure(ConstraintViolationException.class, path.delete))
        .hasMessageContaining("complaint@5 refers to it from the trash");
    assertThat(statuses(BASKET)).containsExactly(LIVE);
  }

  @Test
  void soDoesThatOfAPlainEntityInTheSameFlush() {
    tx(
        em -> {
          Complaint complaint = new Complaint();
          complaint.id = 5L;
          complaint.receipt = new Receipt();
          complaint.receipt.id = 1L;
          em.persist(complaint.receipt);
          em.persist(complaint);
        });

    assertThat(
            failure(
                TrashedException.class,
                em -> {
                  em.remove(em.find(Complaint.class, 5L));
                  em.remove(em.find(Receipt.class, 1L));
                }))
        .hasMessageContaining("Receipt, as complaint@5 refers");
  }

  @Test
  void removesOfBothKindsByTurnsLookAtEachRowAFewTimes() {
    int rows = 100;
    String keys = String.join(",", IntStream.range(0, rows).mapToObj(i -> "(" + i + ")").toList());
    unit.sql("insert into Receipt (id) values " + keys);
    unit.sql("insert into Complaint (id) values " + keys);

    List<String> statements =
        unit.log()
            .during(
                () ->
                    tx(
                        em -> {
                          for (long id = 0; id < rows; id++) {
                            em.remove(em.find(Complaint.class, id));
                            em.remove(em.find(Receipt.class, id));
                          }
                        }));

    assertThat(
            statements.stream()
                .filter(sql -> sql.contains("receipt t0"))
                .flatMapToInt(String::chars)
                .filter(c -> c == '?')
                .count())
        .isBetween((long) rows, 5L * rows);
  }

  @Test
  void aDerivedKeyIsFreeAfterItsDelete() {
    for (int amount : List.of(1, 2)) {
      Payment payment = new Payment();
      payment.reference = "R-1";
      payment.amount = amount;
      tx(em -> assertThat(smart(em).persistOnce(payment).created()).isTrue());
      remove(payment.id);
    }
    assertThat(unit.count("smartid_once")).isZero();
  }

  @Test
  @OverwritesNewerRows
  void racingUpsertsOfADeletedKeyMakeOneRow() {
    SmartId id = SmartId.of("item", 1);
    tx(em -> smart(em).upsert(Item.class, id, item -> item.label = "first"));
    remove(id);

    assertThat(
            race(
                6,
                (race, thread) ->
                    tx(em -> smart(em).upsert(Item.class, id, item -> item.label = "again"))))
        .isEmpty();
    assertThat(statuses(id)).containsExactly(LIVE, DELETED, LIVE);
  }

  @Test
  void eraseRemovesTheVersionsOfADeletedEntity() {
    save(basket(1, "fruit"));
    remove(BASKET);

    assertThat(SmartMaintenance.of(unit.factory()).erase(BASKET).versions()).isEqualTo(2);
    assertThat(versions(BASKET)).isEmpty();
  }

  @Test
  void deletesAreBatched() {
    tx(
        em ->
            IntStream.range(0, 40)
                .forEach(
                    i -> {
                      Item item = new Item();
                      item.id = (long) i;
                      em.persist(item);
                    }));
    remove(SmartId.of("item", 0));

    List<String> ofTwo = statementsToRemove("from Item where id <= 2");

    assertThat(statementsToRemove("from Item")).hasSameSizeAs(ofTwo);
  }

  private List<String> statementsToRemove(String query) {
    return unit.log()
        .during(
            () -> tx(em -> em.createQuery(query, Item.class).getResultList().forEach(em::remove)));
  }

  @Test
  void aDeletedEntityIsRedactedInItsVersions() {
    Payment payment = new Payment();
    payment.reference = "R-1";
    payment.amount = 7;
    SmartId paid = save(payment, basket(1, "fruit", "ripe", "x".repeat(250)));
    remove(paid);
    remove(BASKET);
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
    assertThat(causeOf(SmartIdException.class, () -> maintenance.redact(BASKET, "name", "nmae")))
        .hasMessageContaining("has no field 'nmae'");
    assertThat(causeOf(SmartIdException.class, () -> maintenance.redact(BASKET, "revision")))
        .hasMessageContaining("@Version");
    causeOf(UnknownIdException.class, () -> maintenance.redact(SmartId.of("basket", 2), "name"));
    assertThat(maintenance.dryRun().redact(BASKET, "name").versions()).isEqualTo(2);
    assertThat(last(BASKET).json()).contains("fruit");

    assertThat(maintenance.redact(BASKET, "Ribbon", "notes").versions()).isEqualTo(2);
    maintenance.redact(paid, "amount");

    assertThat(statuses(BASKET)).containsExactly(LIVE, DELETED);
    assertThat(versions(BASKET))
        .allSatisfy(
            version ->
                assertThat(version.json()).contains("fruit", "\"ribbon\":null", "\"notes\":[]"));
    tx(
        em ->
            assertThat(smart(em).history().at(Payment.class, paid, 2).orElseThrow().amount)
                .isZero());
    assertThat(maintenance.erasures(BASKET)).hasSize(1);
  }
}
