package dev.smartid.hibernate.questions;

import static dev.smartid.hibernate.questions.Shop.client;
import static dev.smartid.hibernate.questions.Shop.line;
import static dev.smartid.hibernate.questions.Shop.parcel;
import static dev.smartid.hibernate.questions.Shop.purchase;
import static dev.smartid.hibernate.questions.Shop.shift;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.InvalidInputException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.DocumentUpgrade;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.EntityVersion.Action;
import dev.smartid.hibernate.FieldChange;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.TransactionSummary;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.questions.Shop.Address;
import dev.smartid.hibernate.questions.Shop.Client;
import dev.smartid.hibernate.questions.Shop.Complaint;
import dev.smartid.hibernate.questions.Shop.Country;
import dev.smartid.hibernate.questions.Shop.Discount;
import dev.smartid.hibernate.questions.Shop.Draft;
import dev.smartid.hibernate.questions.Shop.Firm;
import dev.smartid.hibernate.questions.Shop.Line;
import dev.smartid.hibernate.questions.Shop.Named;
import dev.smartid.hibernate.questions.Shop.Parcel;
import dev.smartid.hibernate.questions.Shop.Pause;
import dev.smartid.hibernate.questions.Shop.PauseKey;
import dev.smartid.hibernate.questions.Shop.Purchase;
import dev.smartid.hibernate.questions.Shop.Receipt;
import dev.smartid.hibernate.questions.Shop.Refund;
import dev.smartid.hibernate.questions.Shop.Remedy;
import dev.smartid.hibernate.questions.Shop.Shift;
import dev.smartid.hibernate.questions.Shop.Status;
import dev.smartid.testing.Database;
import dev.smartid.testing.RowsVisited;
import dev.smartid.testing.Unit;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Each condition of a query, and the ways to read a long result. */
class VersionSearchTest extends ShopTest {
  private static final VersionQuery CLIENTS = ALL.ofType(Client.class);
  private static final VersionQuery PURCHASES = ALL.ofType(Purchase.class);

  @Test
  void byClass() {
    Firm firm = new Firm();
    firm.id = 2L;
    save(client(1, "Ann"), firm, parcel(1), purchase(1));

    assertThat(found(CLIENTS)).containsExactly("client@1 1", "client@2 1");
    assertThat(found(ALL.ofType(Firm.class))).containsExactly("client@2 1");
    assertThat(found(ALL.ofType(Named.class)))
        .containsExactly("client@1 1", "client@2 1", "parcel@1 1");
    assertThat(found(ALL.ofType(Named.class).ofType("parcel"))).containsExactly("parcel@1 1");
    assertThat(found(CLIENTS.where("vat", null))).containsExactly("client@2 1");
    assertThat(ALL.ofType(Object.class)).isEqualTo(ALL);
    for (Class<?> type : List.of(Country.class, Draft.class, String.class)) {
      assertThatThrownBy(() -> found(ALL.ofType(type)))
          .hasMessageContaining(type.getName() + " has no history");
    }
  }

  @Test
  void byAction() {
    SmartId id = save(parcel(1));
    edit(Parcel.class, id, parcel -> parcel.name = "edited");
    remove(id);
    restore(id);
    unit.sql("update Parcel set name = 'outside'");
    tx(em -> smart(em).history().revert(Parcel.class, id, 1));
    remove(id);
    save(parcel(1));
    remove(save(shift("a", "early")));

    assertThat(list(history -> history.find(ALL, EVERY)))
        .extracting(EntityVersion::action)
        .containsExactly(
            Action.CREATED,
            Action.EDITED,
            Action.TRASHED,
            Action.RESTORED,
            Action.FOUND,
            Action.REVERTED,
            Action.TRASHED,
            Action.REPLACED,
            Action.CREATED,
            Action.DELETED);
    assertThat(found(ALL.byAction(Action.TRASHED, Action.DELETED)))
        .containsExactly("parcel@1 3", "parcel@1 7", "shift@a 2");
  }

  @Test
  void byValueAsTheEntityHoldsIt() {
    UUID voucher = UUID.fromString("019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f");
    SmartId id = save(purchase(1));
    edit(
        Purchase.class,
        id,
        purchase -> {
          purchase.status = Status.ON_HOLD;
          purchase.total = new BigDecimal("1500");
          purchase.quantity = 7;
          purchase.weight = 0.1f;
          purchase.due = LocalDate.of(2026, 5, 1);
          purchase.voucher = voucher;
        });
    edit(
        Purchase.class,
        id,
        purchase -> {
          purchase.status = Status.SHIPPED;
          purchase.total = new BigDecimal("1500.50");
          purchase.quantity = 70;
          purchase.weight = 0.15f;
          purchase.due = null;
          purchase.voucher = null;
        });

    Map.<String, List<Object>>of(
            "status", List.of(Status.ON_HOLD, " on_hold"),
            "total",
                List.of(
                    1500, 1500.0, new BigDecimal("1.5E+3"), new BigDecimal("1500.0000"), "1500"),
            "Quantity", List.of(7, 7L, (short) 7, 7.0, new BigDecimal("7.00")),
            "weight", List.of(0.1f, 0.1, new BigDecimal("0.10")),
            "due", List.of(LocalDate.of(2026, 5, 1), "2026-05-01"),
            " voucher ",
                List.of(
                    voucher,
                    voucher.toString().toUpperCase(Locale.ROOT),
                    voucher.toString().replace("-", "")))
        .forEach(
            (path, values) ->
                values.forEach(
                    value ->
                        assertThat(found(PURCHASES.where(path, value)))
                            .as("%s = %s", path, value)
                            .containsExactly("purchase@1 2")));
    assertThat(found(PURCHASES.where("due", null))).containsExactly("purchase@1 1", "purchase@1 3");
    assertThat(found(PURCHASES.where("due", null).where("total", 1500.5)))
        .containsExactly("purchase@1 3");
    assertThat(found(PURCHASES.where("quantity", 7.5))).isEmpty();
    assertThat(found(PURCHASES.where("quantity", new BigDecimal("1E+999999999")))).isEmpty();
    assertThat(found(PURCHASES.where("quantity", "1E+2147483647"))).isEmpty();
    assertThat(found(PURCHASES.where("weight", Double.NaN))).isEmpty();
  }

  @Test
  void theSmallestChangeCounts() {
    SmartId id = save(purchase(1), client(1, "Ann"));
    for (String total : List.of("100000000000000000000.01", "100000000000000000000.02")) {
      edit(Purchase.class, id, purchase -> purchase.total = new BigDecimal(total));
    }
    List<String> names = List.of("ann", "ann ", "änn ", "null", "😀", "😁", "\u0001");
    names.forEach(
        name -> edit(Client.class, SmartId.of("client", 1), client -> client.name = name));

    assertThat(found(PURCHASES.changed("total"))).containsExactly("purchase@1 2", "purchase@1 3");
    assertThat(found(CLIENTS.changed("name"))).hasSize(1 + names.size());
  }

  @Test
  void theDatabasePassesOverVersionsThatLeaveAFieldAlone() {
    tx(em -> LongStream.range(0, 50).forEach(key -> em.persist(client(key, "Ann"))));
    tx(
        em -> {
          em.createQuery("update Client set phone = '1'").executeUpdate();
          em.find(Client.class, 7L).address = Address.of("Oslo", null);
          // An early version leaves a row in the history that has no document.
          assertThat(smart(em).history().find(ALL.changed("phone"), EVERY)).hasSize(50);
        });

    VersionQuery query = CLIENTS.changed("address.city").byAction(Action.EDITED);
    assertThat(
            unit.log()
                .trafficDuring(() -> assertThat(found(query)).containsExactly("client@7 2"))
                .rows())
        .isLessThan(database == Database.H2 ? 110 : 5);
  }

  @Test
  void textStaysText() {
    List<String> names =
        List.of("100%", "100% sure", "a_c", "abc", "ABC", "say \"hi\" \\ !", "Zoë 😀", "abc ", "");
    tx(em -> IntStream.range(0, names.size()).forEach(i -> em.persist(client(i, names.get(i)))));

    for (int i = 0; i < names.size(); i++) {
      assertThat(found(CLIENTS.where("name", names.get(i)))).containsExactly("client@" + i + " 1");
    }
    assertThat(found(CLIENTS.where("name", "\0"))).isEmpty();
    assertThat(found(ALL.byActor("\0"))).isEmpty();
    assertThat(found(ALL.withAttribute("\0", "x").withReason("\0").ofType("\0"))).isEmpty();
  }

  @Test
  void byConvertedEmbeddedAndLargeValues() {
    String story = "Once upon a time. ".repeat(200);
    SmartId id = save(client(1, "Ann"));
    edit(
        Client.class,
        id,
        client -> {
          client.remark = "pays late";
          client.address = Address.of("Oslo", null);
          client.story = story;
        });
    edit(Client.class, id, client -> client.address.street = "Quay 7");

    assertThat(found(CLIENTS.where("remark", "pays late")))
        .containsExactly("client@1 2", "client@1 3");
    assertThat(found(CLIENTS.changed("remark"))).containsExactly("client@1 2");
    assertThat(found(CLIENTS.where("address.city", "Oslo")))
        .containsExactly("client@1 2", "client@1 3");
    assertThat(found(CLIENTS.where("address", Address.of("Oslo", null))))
        .containsExactly("client@1 2");
    assertThat(found(CLIENTS.where("address", null))).containsExactly("client@1 1");
    assertThat(found(CLIENTS.changed("address"))).containsExactly("client@1 2", "client@1 3");
    assertThat(found(CLIENTS.changed("address.street"))).containsExactly("client@1 3");
    assertThat(found(CLIENTS.changed("story"))).containsExactly("client@1 2");
    assertThat(list(history -> history.find(CLIENTS.where("story", story), EVERY)))
        .isEqualTo(versions(id).subList(1, 3));
    assertThat(
            list(history -> history.find(CLIENTS.changed("address.street"), EVERY)).get(0).json())
        .contains(story);
  }

  @Test
  void byReference() {
    Country norway = new Country();
    norway.id = 47L;
    Client ann = client(1, "Ann");
    ann.country = norway;
    Purchase first = purchase(1);
    first.client = ann;
    Purchase second = purchase(2);
    second.client = client(11, "Bob");
    tx(em -> List.of(norway, ann, second.client, first, second, purchase(3)).forEach(em::persist));

    tx(
        em -> {
          Client lazy = em.getReference(Client.class, 1L);
          for (Object client :
              List.of(ann, lazy, SmartId.of("client", 1), "client@1", 1L, 1, "1")) {
            assertThat(names(smart(em).history().find(PURCHASES.where("client", client), EVERY)))
                .containsExactly("purchase@1 1");
          }
          assertThat(Hibernate.isInitialized(lazy)).isFalse();
        });
    assertThat(found(PURCHASES.where("client", null))).containsExactly("purchase@3 1");
    for (Object country : List.of(norway, 47, 47L)) {
      assertThat(found(CLIENTS.where("country", country))).containsExactly("client@1 1");
    }
  }

  @Test
  @SuppressWarnings("JavaUtilDate")
  void byAnyAndByDate() {
    Country country = new Country();
    country.id = 1L;
    Parcel parcel = parcel(1);
    tx(
        em -> {
          long key = 0;
          for (Object subject : List.of(country, parcel)) {
            Complaint complaint = new Complaint();
            complaint.id = ++key;
            complaint.subject = subject;
            complaint.filed = new Date(key * 1_000_000_000_123L);
            em.persist(subject);
            em.persist(complaint);
          }
        });

    assertThat(found(ALL.where("subject", country))).containsExactly("complaint@1 1");
    assertThat(found(ALL.where("subject", parcel))).containsExactly("complaint@2 1");
    assertThat(found(ALL.where("subject", idOf(parcel)))).containsExactly("complaint@2 1");
    assertThat(found(ALL.where("filed", new Date(1_000_000_000_123L))))
        .containsExactly("complaint@1 1");
  }

  @Test
  void byTheClassOfAnEmbeddableAndByDuration() {
    long key = 0;
    for (Remedy remedy : List.of(new Remedy(), new Refund())) {
      Complaint complaint = new Complaint();
      complaint.id = ++key;
      complaint.remedy = remedy;
      complaint.waited = Duration.ofMinutes(key);
      save(complaint);
    }

    assertThat(found(ALL.where("remedy", new Remedy()))).containsExactly("complaint@1 1");
    assertThat(found(ALL.where("remedy", new Refund()))).containsExactly("complaint@2 1");
    assertThat(found(ALL.where("remedy", Map.of("promise", "soon")))).hasSize(2);
    assertThat(
            causeOf(
                InvalidInputException.class,
                () -> found(ALL.where("remedy", Map.of("promis", "soon")))))
        .hasMessageContaining("a map with the fields promise");
    assertThat(found(ALL.where("waited", "PT2M"))).containsExactly("complaint@2 1");
  }

  @Test
  void anEntityThatTakesAKeyChangesEachFieldThatHasAValue() {
    remove(save(shift("a", "early")));
    save(shift("a", "early"));

    assertThat(found(ALL.ofType(Shift.class).changed("name").where("name", "early")))
        .containsExactly("shift@a 1", "shift@a 3");
    assertThat(found(ALL.ofType(Shift.class).changed("note"))).isEmpty();
  }

  @Test
  void byAReasonInAnotherScript() {
    tx(
        em -> {
          smart(em).reason("ΚΟΣΜΟΣ " + "λέξη ".repeat(50));
          em.persist(parcel(1));
        });

    assertThat(found(ALL.withReason("ΚΟΣ"))).hasSize(1);
    assertThat(found(ALL.withReason("ΛΈΞΗ ".repeat(50)))).hasSize(1);
    assertThat(found(ALL.withReason("λέξη ".repeat(60)))).isEmpty();
  }

  @Test
  void aDroppedCollectionOrEmbeddable() {
    Client ann = client(1, "Ann");
    ann.address = Address.of("Oslo", null);
    ann.labels.addAll(List.of("new", "vip"));
    SmartId id = save(ann);
    edit(Client.class, id, client -> client.address = null);
    edit(Client.class, id, client -> client.phone = "1");
    rewrite(2, "\"address\":", "\"site\":");
    rewrite(2, "\"labels\":", "\"marks\":");

    assertThat(list(history -> history.changes(id, "site.city")))
        .extracting(FieldChange::after)
        .containsExactly("Oslo", null);
    assertThat(found(CLIENTS.where("site.city", null))).containsExactly("client@1 2");
    assertThat(found(CLIENTS.where("site", Map.of("city", "Oslo")))).containsExactly("client@1 1");
    for (Object marks : List.of("vip", Set.of("vip", "new"), List.of("new", "vip"))) {
      assertThat(found(CLIENTS.where("marks", marks))).containsExactly("client@1 1", "client@1 2");
    }
  }

  @Test
  void aStreamLeavesOutWhatIsWrittenWhileItIsRead() {
    tx(em -> LongStream.range(0, 510).forEach(key -> em.persist(parcel(key))));

    tx(
        em -> {
          Iterator<EntityVersion> versions = smart(em).history().stream(ALL).iterator();
          List<EntityVersion> read = new ArrayList<>(List.of(versions.next()));
          edit(Parcel.class, read.get(0).id(), parcel -> parcel.name = "seen");
          versions.forEachRemaining(read::add);
          assertThat(read).hasSize(510);
        });
  }

  @Test
  void byCollection() {
    SmartId id = save(client(1, "Ann"));
    edit(
        Client.class,
        id,
        client -> {
          client.labels.addAll(List.of("new", "vip"));
          client.scores.addAll(List.of(2, 1));
          client.choices.put("mail", "weekly");
        });
    edit(Client.class, id, client -> client.labels.remove("new"));

    assertThat(found(CLIENTS.where("labels", "vip"))).containsExactly("client@1 2", "client@1 3");
    assertThat(found(CLIENTS.where("labels", List.of("vip", "new")))).containsExactly("client@1 2");
    assertThat(found(CLIENTS.where("labels", Set.of()))).containsExactly("client@1 1");
    assertThat(found(CLIENTS.where("scores", List.of(2L, 1L)))).hasSize(2);
    assertThat(found(CLIENTS.where("scores", List.of(1, 2)))).isEmpty();
    assertThat(found(CLIENTS.where("choices", Map.of("mail", "weekly")))).hasSize(2);
    assertThat(found(CLIENTS.changed("labels"))).containsExactly("client@1 2", "client@1 3");
    assertThat(found(CLIENTS.changed("labels").changed("scores"))).containsExactly("client@1 2");
  }

  @Test
  void aQueryWithoutATypeCoversThoseThatHaveTheField() {
    Purchase purchase = purchase(1);
    line(1, purchase).quantity = 3;
    save(purchase, client(1, "Ann"));

    assertThat(found(ALL.where("quantity", 0))).containsExactly("purchase@1 1");
    assertThat(found(ALL.changed("quantity"))).containsExactly("line@1 1", "purchase@1 1");
    assertThat(found(ALL.where("phone", null))).containsExactly("client@1 1");
  }

  @Test
  void aPathOrValueThatCannotBeRightIsRefused() {
    save(client(1, "Ann"));

    Map.of(
            CLIENTS.changed("fone"),
                "Unknown field 'fone' of Client, Firm. Versioned fields: address.city, address.street, choices, country, labels, name, phone,",
            CLIENTS.where("city", "Oslo"), "Unknown field 'city'",
            ALL.changed("x".repeat(10_000)), "xxx...' of ",
            CLIENTS.where("passwordHash", "secret"), "does not record 'passwordHash'",
            PURCHASES.changed("lines"), "does not record 'lines'",
            ALL.ofType("clients").changed("name"), "Known types: client, complaint,",
            PURCHASES.where("status", "held"), "for 'held': it takes one of NEW, ON_HOLD, SHIPPED.",
            PURCHASES.where("total", true),
                "for this Boolean: it takes values of the class BigDecimal.",
            PURCHASES.where("client", SmartId.of("parcel", 1)),
                "entities of the class Client, or their ids",
            ALL.after("12ab"), "Invalid cursor")
        .forEach(
            (query, message) ->
                assertThat(causeOf(InvalidInputException.class, () -> found(query)))
                    .hasMessageContaining(message));
  }

  @Test
  void renamedAndDroppedFields() {
    Client ann = client(1, "Ann");
    ann.address = Address.of("Oslo", null);
    SmartId id = save(ann);
    edit(Client.class, id, client -> client.phone = "1");
    edit(Client.class, id, client -> client.phone = "2");
    edit(Client.class, id, client -> client.name = "Anne");
    rewrite(2, "\"name\":", "\"fax\":55,\"nick\":");
    rewrite(1, "\"city\":", "\"town\":");

    for (String path : List.of("name", "nick")) {
      assertThat(found(CLIENTS.where(path, "Ann")))
          .containsExactly("client@1 1", "client@1 2", "client@1 3");
      assertThat(found(CLIENTS.changed(path))).containsExactly("client@1 1", "client@1 4");
    }
    assertThat(found(CLIENTS.where("address.city", "Oslo"))).hasSize(4);
    assertThat(found(CLIENTS.changed("address"))).containsExactly("client@1 1");
    assertThat(found(CLIENTS.where("fax", 55L))).containsExactly("client@1 1", "client@1 2");
    assertThat(found(CLIENTS.changed("fax"))).containsExactly("client@1 1");
    assertThat(list(history -> history.changes(id, "fax")))
        .extracting(FieldChange::after)
        .containsExactly(55);
  }

  @Test
  void upgradesApply() {
    Purchase purchase = purchase(1);
    purchase.status = Status.ON_HOLD;
    SmartId id = save(purchase);
    edit(Purchase.class, id, found -> found.quantity = 2);
    rewrite(1, "ON_HOLD", "PAUSED");
    assertThatThrownBy(() -> found(PURCHASES.changed("status")))
        .hasMessageContaining("DocumentUpgrade");

    DocumentUpgrade upgrade =
        (version, document) -> document.replace("status", "PAUSED", "ON_HOLD");
    try (Unit upgraded =
        new Unit(
            scratch,
            entities(),
            Map.of("hibernate.hbm2ddl.auto", "none", "smartid.upgrades", upgrade))) {
      upgraded.run(
          em -> {
            History history = smart(em).history();
            assertThat(history.find(PURCHASES.where("status", Status.ON_HOLD), EVERY)).hasSize(2);
            assertThat(names(history.find(PURCHASES.changed("status"), EVERY)))
                .containsExactly("purchase@1 1");
            assertThat(history.changes(id, "status"))
                .extracting(FieldChange::after)
                .containsExactly(Status.ON_HOLD);
            assertThat(history.blame(id).get("status").number()).isOne();
          });
    }
  }

  @Test
  void whatTheOldestKeptVersionChangedIsRefused() {
    SmartId id = save(client(1, "Ann"));
    List.of("1", "2", "3").forEach(phone -> edit(Client.class, id, client -> client.phone = phone));
    pruning(() -> maintenance().prune());
    VersionQuery query = CLIENTS.changed("phone");

    assertThat(causeOf(HistoryUnavailableException.class, () -> found(query)))
        .hasMessageContaining("before version 3")
        .hasMessageContaining("between()");
    causeOf(
        HistoryUnavailableException.class,
        () -> list(history -> history.transactions(query, EVERY)));
    assertThat(names(list(history -> history.find(query, Paging.newest(1)))))
        .containsExactly("client@1 4");
    assertThat(found(query.after(versions(id).get(0).cursor()))).containsExactly("client@1 4");
    assertThat(found(query.where("phone", "3"))).containsExactly("client@1 4");
  }

  @Test
  void withinAnAggregateWithItsFormerChildren() {
    Purchase purchase = purchase(1);
    Purchase other = purchase(11);
    purchase.client = client(1, "Ann");
    purchase.parcel = parcel(1);
    purchase.samples.add(parcel(3));
    Discount discount = new Discount();
    discount.id = 1L;
    line(1, purchase).discounts.add(discount);
    line(2, purchase);
    line(3, purchase);
    line(4, other);
    Complaint complaint = new Complaint();
    complaint.id = 1L;
    complaint.purchase = purchase;
    save(purchase.client, purchase.samples.iterator().next(), purchase, other, complaint);
    SmartId id = idOf(purchase);
    tx(
        em -> {
          smart(em).attach(id, new Receipt());
          smart(em).tags().add(id, "urgent");
          em.find(Line.class, 1L).discounts.clear();
          em.find(Line.class, 2L).purchase = em.find(Purchase.class, 11L);
          em.find(Complaint.class, 1L).purchase = null;
          em.remove(em.find(Line.class, 3L));
          em.find(Purchase.class, 1L).parcel = parcel(2);
        });
    // This line's only version is older than its move.
    unit.sql("update purchase_line set purchase_id = 1 where id = 4");

    assertThat(idsWithin(id))
        .containsExactlyInAnyOrder(
            "purchase@1",
            "line@1",
            "line@2",
            "line@3",
            "line@4",
            "discount@1",
            "parcel@1",
            "parcel@2",
            "complaint@1",
            "receipt@purchase@1",
            "tagLink@purchase@1@tag@urgent");
    assertThat(idsWithin(idOf(other))).containsExactlyInAnyOrder("purchase@11", "line@2", "line@4");
    assertThat(found(ALL.within(id).ofType(Line.class).changed("purchase").byAction(Action.EDITED)))
        .containsExactly("line@2 2");
    assertThat(idsWithin(SmartId.of("purchase", 9))).isEmpty();
    assertThat(idsWithin(SmartId.of("unknown", 9))).isEmpty();
    maintenance().baseline();
  }

  @Test
  void withinAnAggregateThatWasReallyDeleted() {
    for (String key : List.of("a", "ab")) {
      Shift shift = shift(key, "early");
      Pause pause = new Pause();
      pause.id = new PauseKey(key, 1);
      pause.shift = shift;
      shift.pauses.add(pause);
      remove(save(shift));
    }

    assertThat(found(ALL.within(SmartId.of("shift", "a"))))
        .hasSize(4)
        .noneMatch(name -> name.contains("ab"));
  }

  @Test
  void aLargeAggregateTakesNoStatementForEachMember() {
    Purchase purchase = purchase(1);
    LongStream.range(0, 600).forEach(key -> line(key, purchase));
    SmartId id = save(purchase, purchase(2));
    tx(em -> em.createQuery("update Line set quantity = 2 where id < 300").executeUpdate());
    List<String> expected =
        found(ALL).stream().filter(name -> !name.startsWith("purchase@2")).toList();

    assertThat(unit.log().during(() -> assertThat(found(ALL.within(id))).isEqualTo(expected)))
        .hasSizeLessThan(30);
    assertThat(names(list(history -> history.find(ALL.within(id), new Paging(true, 499, 2)))))
        .containsExactly(expected.get(401), expected.get(400));
    assertThat(list(history -> history.transactions(ALL.within(id), EVERY))).hasSize(2);
  }

  @Test
  void cursorsAndStreamsReadEachVersionOnce() {
    tx(em -> LongStream.range(0, 1_100).forEach(key -> em.persist(parcel(key))));
    tx(em -> em.createQuery("update Parcel set name = 'x' where id < 30").executeUpdate());
    List<EntityVersion> all = list(history -> history.find(ALL, EVERY));

    for (VersionQuery query : List.of(ALL, ALL.inChange(all.get(0).change()))) {
      List<EntityVersion> read = new ArrayList<>();
      for (List<EntityVersion> page = list(history -> history.find(query, Paging.newest(333)));
          !page.isEmpty(); ) {
        read.addAll(page);
        String cursor = page.get(page.size() - 1).cursor();
        page = list(history -> history.find(query.before(cursor), Paging.newest(333)));
      }
      Collections.reverse(read);
      assertThat(read).isEqualTo(query.equals(ALL) ? all : all.subList(0, 1_100));
    }
    assertThat(all)
        .extracting(EntityVersion::cursor)
        .isSorted()
        .allMatch(cursor -> cursor.matches("[0-9a-f-]+"));
    assertThat(list(history -> history.stream(ALL).toList())).isEqualTo(all);
    assertThat(
            list(
                history ->
                    history.stream(ALL.after(all.get(9).cursor()).before(all.get(1_000).cursor()))
                        .toList()))
        .isEqualTo(all.subList(10, 1_000));
    assertThat(found(ALL.after(all.get(0).change()))).hasSize(30);
    assertThat(
            unit.log()
                .trafficDuring(() -> ask(history -> history.stream(ALL).iterator().next()))
                .rows())
        .isLessThanOrEqualTo(500);
    assertThat(
            unit.log()
                .trafficDuring(() -> assertThat(found(ALL.where("name", "x"))).hasSize(30))
                .rows())
        .isLessThan(40);
    assertThat(unit.log().during(() -> assertThat(found(ALL.changed("name"))).hasSize(30)))
        .hasSizeLessThan(10);
  }

  @Test
  void aPageDeepInALargeTransactionCostsAsMuchAsTheFirst() {
    Assumptions.assumeFalse(database == Database.H2, "H2 starts a scan only at a time");
    tx(em -> LongStream.range(0, 3_000).forEach(key -> em.persist(parcel(key))));
    unit.sql(database.isInnoDb() ? "analyze table smartid_history" : "analyze smartid_history");
    EntityVersion middle = list(history -> history.find(ALL, new Paging(false, 1_500, 1))).get(0);

    for (VersionQuery query :
        List.of(ALL, ALL.ofType(Parcel.class), ALL.inChange(middle.change()))) {
      tx(
          em -> {
            History history = smart(em).history();
            Runnable pages =
                () -> {
                  assertThat(history.find(query.before(middle.cursor()), Paging.newest(10)))
                      .hasSize(10);
                  assertThat(history.find(query.after(middle.cursor()), Paging.oldest(10)))
                      .hasSize(10);
                };
            assertThat(RowsVisited.during(database, unit, em, pages))
                .as("%s", query)
                .isLessThan(800);
          });
    }
  }

  /** The answers come from the states that the test has recorded itself. */
  @Test
  void randomQueriesAgreeWithWhatWasWritten() {
    for (int seed = 0; seed < Integer.getInteger("smartid.test.seeds", 2); seed++) {
      Random random = new Random(seed);
      List<Written> log = writeAtRandom(random, seed * 100L);
      for (int i = 0; i < 25; i++) {
        VersionQuery query = PURCHASES.between(log.get(0).at, Instant.MAX);
        Predicate<Written> test = written -> true;
        Written sample = log.get(random.nextInt(log.size()));
        for (String path : List.of("status", "total", "quantity")) {
          int choice = random.nextInt(5);
          if (choice == 0) {
            query = query.changed(path);
            test = test.and(written -> written.changed(path));
          } else if (choice == 1) {
            query = query.where(path, sample.after.get(path));
            test =
                test.and(
                    written -> Objects.equals(written.after.get(path), sample.after.get(path)));
          }
        }
        if (random.nextInt(3) == 0) {
          query = query.byActor(sample.actor);
          test = test.and(written -> written.actor.equals(sample.actor));
        }
        VersionQuery asked = query;
        List<Written> expected = log.stream().filter(test).toList();
        assertThat(found(asked))
            .as("seed %d, %s", seed, asked)
            .isEqualTo(expected.stream().map(Written::name).toList());
        assertThat(list(history -> history.transactions(asked, new Paging(false, 1, 3))))
            .extracting(TransactionSummary::at)
            .isEqualTo(expected.stream().map(Written::at).distinct().skip(1).limit(3).toList());
      }
      for (SmartId id : log.stream().map(Written::id).distinct().toList()) {
        Map<String, EntityVersion> blame = ask(history -> history.blame(id));
        for (String path : List.of("status", "total", "quantity")) {
          List<Written> expected =
              log.stream()
                  .filter(written -> written.id.equals(id) && written.changed(path))
                  .toList();
          assertThat(list(history -> history.changes(id, path)))
              .extracting(
                  change -> tuple(change.version().number(), change.before(), change.after()))
              .isEqualTo(
                  expected.stream()
                      .map(
                          written ->
                              tuple(
                                  written.number,
                                  written.before.get(path),
                                  written.after.get(path)))
                      .toList());
          assertThat(Optional.ofNullable(blame.get(path)).map(EntityVersion::number))
              .isEqualTo(expected.stream().map(Written::number).max(Long::compare));
        }
      }
    }
  }

  private record Written(
      SmartId id,
      long number,
      Instant at,
      String actor,
      Map<String, Object> before,
      Map<String, Object> after) {
    boolean changed(String path) {
      return !Objects.equals(before.get(path), after.get(path));
    }

    String name() {
      return id + " " + number;
    }
  }

  private List<Written> writeAtRandom(Random random, long offset) {
    List<Written> log = new ArrayList<>();
    Map<Long, Written> last = new HashMap<>();
    for (int i = 0; i < 25; i++) {
      String actor = random.nextBoolean() ? "ann" : "bob";
      Map<Long, Map<String, Object>> states = new TreeMap<>();
      tx(
          em -> {
            smart(em).actor(actor);
            for (long key : random.longs(2, offset + 1, offset + 5).distinct().toArray()) {
              Purchase purchase =
                  Objects.requireNonNullElseGet(em.find(Purchase.class, key), () -> purchase(key));
              switch (random.nextInt(3)) {
                case 0 -> purchase.status = List.of(Status.values()).get(random.nextInt(3));
                case 1 ->
                    purchase.total =
                        random.nextBoolean()
                            ? null
                            : BigDecimal.valueOf(random.nextInt(3) * 1_050L, 2);
                default -> purchase.quantity = List.of(0, 1, 10, -1).get(random.nextInt(4));
              }
              em.persist(purchase);
              Map<String, Object> state =
                  new HashMap<>(Map.of("status", purchase.status, "quantity", purchase.quantity));
              state.put("total", purchase.total);
              states.put(key, state);
            }
          });
      states.forEach(
          (key, state) -> {
            Written before = last.get(key);
            if (before == null || !before.after.equals(state)) {
              SmartId id = SmartId.of("purchase", key);
              int count = before == null ? 0 : (int) before.number;
              Written written =
                  new Written(
                      id,
                      count + 1L,
                      versions(id).get(count).at(),
                      actor,
                      before == null ? Map.of() : before.after,
                      state);
              last.put(key, written);
              log.add(written);
            }
          });
    }
    return log;
  }

  private List<String> idsWithin(SmartId root) {
    return list(
        history ->
            history.stream(ALL.within(root))
                .map(version -> version.id().toString())
                .distinct()
                .toList());
  }
}
