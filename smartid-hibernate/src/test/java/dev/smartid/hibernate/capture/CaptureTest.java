package dev.smartid.hibernate.capture;

import static dev.smartid.hibernate.EntityVersion.Action.CREATED;
import static dev.smartid.hibernate.EntityVersion.Action.DELETED;
import static dev.smartid.hibernate.EntityVersion.Action.EDITED;
import static dev.smartid.hibernate.EntityVersion.Action.FOUND;
import static dev.smartid.hibernate.EntityVersion.Action.RESTORED;
import static dev.smartid.hibernate.EntityVersion.Action.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.capture.Shop.Basket;
import dev.smartid.hibernate.capture.Shop.ColdStock;
import dev.smartid.hibernate.capture.Shop.Firm;
import dev.smartid.hibernate.capture.Shop.Item;
import dev.smartid.hibernate.capture.Shop.Sample;
import dev.smartid.testing.Database;
import dev.smartid.testing.OverwritesNewerRows;
import dev.smartid.testing.RowsVisited;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.persistence.OptimisticLockException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;

class CaptureTest extends OutsideWriterTest {
  private static final SmartId PEN = SmartId.parse("item@1");
  private static final SmartId INK = SmartId.parse("item@2");
  private static final SmartId ACME = SmartId.parse("party@1");

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Shop.class);
  }

  @Test
  void eachOutsideWriteIsAVersionWithItsTimeAndUser() {
    Instant start = Instant.now().minusMillis(5);
    outside("insert into Item (id, name, price) values (1, 'pen', 3)");
    outside("update Item set price = 4");
    Instant between = Instant.now();
    outside("update Item set price = 5", "update Item set price = 5", "delete from Item");
    Instant end = Instant.now().plusMillis(5);

    List<EntityVersion> versions = versions(PEN);

    assertThat(actions(PEN)).containsExactly(CREATED, EDITED, EDITED, DELETED);
    assertThat(documents(PEN)).containsExactly(pen(3), pen(4), pen(5), pen(5));
    assertThat(versions)
        .extracting(EntityVersion::at)
        .isSorted()
        .allMatch(at -> at.isAfter(start) && at.isBefore(end));
    assertThat(versions).extracting(EntityVersion::change).doesNotHaveDuplicates();
    assertThat(versions).allMatch(version -> user().equalsIgnoreCase(version.actor()));
    int price = get(em -> smart(em).history().asOf(Item.class, PEN, between).orElseThrow().price);
    assertThat(price).isEqualTo(4);
  }

  @Test
  void anUpdateWithoutWhereIsUndoneAlsoForRowsWithoutVersions() {
    save(new Item(1, "pen", 3), new Item(2, "ink", 7));
    unit.sql("delete from smartid_history where entity_id = 'item@2'");
    outside("update Item set price = 0");
    edit(Item.class, PEN, item -> item.name = "quill");

    assertThat(unit.count("smartid_capture")).as("the statement has been taken whole").isZero();
    assertThat(actions(INK)).containsExactly(FOUND, EDITED);
    undo(versions(PEN).get(1).change());

    assertThat(query("select concat(name, ' ', price) from Item order by id"))
        .isEqualTo(List.of("quill 3", "ink 7"));
  }

  @Test
  void aDeleteIsUndoneWithItsSubclassAndCollectionRows() {
    save(new Item(1, "pen", 3), new Firm(1, "Acme", "old", "large"));
    unit.sql("delete from smartid_history");
    outsideTransaction(
        "delete from party_labels", "delete from Firm", "delete from Party", "delete from Item");

    assertThat(actions(ACME)).containsExactly(FOUND, DELETED);
    undo(versions(ACME).get(1).change());

    tx(em -> assertThat(em.find(Firm.class, 1L).labels).containsOnly("old", "large"));
    tx(em -> assertThat(em.find(Item.class, 1L).price).isEqualTo(3));
  }

  @Test
  void aCascadeDoesNotEmptyTheCollectionsOfADeletedEntity() {
    SmartId id = save(new Basket("b", "fill", "pay"));
    outside("delete from Basket");

    assertThat(actions(id)).containsExactly(CREATED, DELETED);
    assertThat(documents(id).get(1)).contains("[\"fill\",\"pay\"]");
  }

  @Test
  void aDeletedEntityKeepsACollectionThatJoinsOnAnotherColumnThanItsKey() {
    SmartId id = save(new Shop.Depot());
    outside("insert into depot_gates (depot_code, gate) values ('north', 'B')");
    assertThat(actions(id)).containsExactly(CREATED, EDITED);
    outsideTransaction("delete from depot_gates", "delete from Depot");

    assertThat(actions(id)).containsExactly(CREATED, EDITED, DELETED);
    assertThat(documents(id).get(2)).contains("[\"A\",\"B\"]");
  }

  @Test
  void secondaryTablesListsAndJoinColumnsAreCaptured() {
    SmartId id = save(new Basket("Big one", "fill"), new Item(1, "pen", 3));
    outside(
        "insert into basket_notes (id, note) values ('Big one', 'urgent')",
        "insert into basket_steps (basket_id, place, step) values ('Big one', 1, 'pay')",
        "insert into Coupon (id) values (9)",
        "update Coupon set basket_id = 'Big one'",
        "update Basket set favourite_id = 1");
    edit(Basket.class, id, basket -> basket.steps.remove(0));

    String form = "{\"coupons\":[%s],\"favourite\":%s,\"note\":%s,\"steps\":[%s]}";
    String both = "\"fill\",\"pay\"";
    assertThat(documents(id))
        .containsExactly(
            form.formatted("", null, null, "\"fill\""),
            form.formatted("", null, "\"urgent\"", "\"fill\""),
            form.formatted("", null, "\"urgent\"", both),
            form.formatted("{\"key\":9}", null, "\"urgent\"", both),
            form.formatted("{\"key\":9}", "\"item@1\"", "\"urgent\"", both),
            form.formatted("{\"key\":9}", "\"item@1\"", "\"urgent\"", "\"pay\""));
  }

  @Test
  void aCompositeKeyInATablePerClassIsFoundByAWriter() {
    ColdStock stock = new ColdStock();
    stock.place = new Shop.Place("North", 4);
    SmartId id = save(stock);
    outside("update ColdStock set degrees = -18", "update ColdStock set degrees = 0");
    edit(ColdStock.class, id, found -> found.amount = 2);

    assertThat(actions(id)).containsExactly(CREATED, EDITED, EDITED, EDITED);
    assertThat(documents(id).get(1))
        .isEqualTo("{\"@entity\":\"ColdStock\",\"amount\":0,\"degrees\":-18}");
  }

  @Test
  void everyKindOfValueIsEncodedAsTheLibraryDoes() {
    Sample full = new Sample();
    full.id = UUID.fromString("019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e00");
    full.words = "it's \"quoted\" \\ \n é 😀 ";
    full.flag = true;
    full.letter = 'x';
    full.ratio = 0.1f;
    full.weight = 1.0 / 3;
    full.total = new BigDecimal("12.50");
    full.batch = UUID.randomUUID();
    full.bytes = new byte[] {0, -1, 7};
    full.seen = Instant.parse("2026-03-29T01:30:00.123456Z");
    full.born = LocalDate.of(1969, 12, 31);
    full.opens = LocalTime.of(7, 30, 15);
    full.due = LocalDateTime.of(2026, 11, 1, 1, 30, 0, 5000);
    full.sent = OffsetDateTime.parse("2026-07-01T10:00:00+02:00");
    full.takes = Duration.ofMillis(1500);
    full.ordinalSize = Shop.Size.LARGE;
    full.namedSize = Shop.Size.SMALL;
    full.story = "long ".repeat(1000);
    full.picture = new byte[] {1, 2, 0};
    full.scores = new Integer[] {2, null, 1};
    full.settings = "{\"theme\": [1, \"dark\"]}";
    full.quoted = "";
    Sample empty = new Sample();
    empty.id = UUID.randomUUID();
    save(full, empty);
    outside("update Sample set counted = 1", "update Sample set counted = 0");

    for (Sample sample : List.of(full, empty)) {
      SmartId id = idOf(sample);
      edit(Sample.class, id, found -> found.counted = 2);
      String first = documents(id).get(0);
      assertThat(documents(id).subList(0, 3))
          .containsExactly(first, first.replace("\"counted\":0", "\"counted\":1"), first);
      assertThat(actions(id)).containsExactly(CREATED, EDITED, EDITED, EDITED);
    }
  }

  @Test
  void nativeSqlBelongsToItsTransaction() {
    save(new Item(1, "pen", 3), new Item(2, "ink", 7), new Firm(1, "Acme"));
    unit.sql("update Item set price = 4 where id = 1"); // on one of the application's connections

    tx(
        em -> {
          smart(em).actor("ann");
          sql(em, "update Item set price = 5 where id = 1");
          em.find(Item.class, 1L).name = "quill";
          em.find(Item.class, 2L).price = 8;
          em.flush();
          sql(em, "delete from Item where id = 2");
          sql(em, "insert into Item (id, name, price) values (3, 'pad', 1)");
          sql(em, "insert into party_labels (party_id, label) values (1, 'new')");
        });

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4), "{\"name\":\"quill\",\"price\":5}");
    assertThat(versions(PEN).get(1).actor()).isEqualToIgnoringCase(user());
    List<EntityVersion> anns = search(VersionQuery.all().inChange(versions(PEN).get(2).change()));
    assertThat(anns).allMatch(version -> "ann".equals(version.actor()));
    assertThat(anns.stream().map(version -> version.id() + " " + version.action()))
        .containsExactlyInAnyOrder(
            "item@1 EDITED", "item@2 DELETED", "item@3 CREATED", "party@1 EDITED");
  }

  @Test
  void aTransactionOfNativeSqlAloneHasItsVersionsAtTheCommit() {
    save(new Item(1, "pen", 3));
    tx(
        em -> {
          sql(em, "update Item set price = 4");
          sql(em, "update Item set price = 5");
        });

    assertThat(unit.count("smartid_capture")).isZero();
    assertThat(documents(PEN)).containsExactly(pen(3), pen(5));
    assertThat(versions(PEN).get(1).actor()).isNull();
  }

  @Test
  void nativeSqlIsNotLostBesideAWriteOnTheFastRoute() {
    save(new Item(1, "pen", 3));
    save(new Item(2, "ink", 7));
    tx(
        em -> {
          sql(em, "update Item set price = 8 where id = 2");
          em.find(Item.class, 1L).price = 4;
        });

    assertThat(versions(INK).get(1).change()).isEqualTo(versions(PEN).get(1).change());
  }

  @Test
  void aSavepointTakesBackNativeSqlThatHasBeenRead() {
    save(new Item(1, "pen", 3));
    tx(
        em -> {
          Session session = em.unwrap(Session.class);
          sql(em, "update Item set price = 4");
          Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
          sql(em, "update Item set price = 5");
          assertThat(smart(em).history().versions(PEN).get(1).json()).isEqualTo(pen(5));
          session.doWork(connection -> connection.rollback(savepoint));
        });

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4));
  }

  @Test
  void aScriptNamesItsActorReasonAndTransaction() {
    save(new Item(1, "pen", 3), new Item(2, "ink", 7));
    outsideTransaction(
        "update Item set price = 4 where id = 1",
        "update Item set price = 8 where id = 2",
        "update Item set price = 5 where id = 1");

    assertThat(documents(PEN)).containsExactly(pen(3), pen(5));
    EntityVersion version = versions(PEN).get(1);
    assertThat(version.actor()).isEqualTo("Zoë");
    assertThat(version.reason()).isEqualTo("it's a fix");
    assertThat(version.change()).isEqualTo(versions(INK).get(1).change());
  }

  @Test
  void theLibraryTakesAKeyWhoseRowWasDeletedOutside() {
    save(new Item(1, "pen", 3));
    unit.sql("delete from smartid_history");
    outside("delete from Item");
    save(new Item(1, "pen", 9));

    assertThat(actions(PEN)).containsExactly(FOUND, DELETED, CREATED);
    assertThat(documents(PEN)).containsExactly(pen(3), pen(3), pen(9));
  }

  @Test
  @OverwritesNewerRows
  void aChangeAfterTheWritersSnapshotKeepsItsAuthor() {
    save(new Item(1, "pen", 3));
    tx(
        em -> {
          Item pen = em.find(Item.class, 1L);
          outside("update Item set price = 4");
          pen.price = 5;
        });

    assertThat(actions(PEN)).containsExactly(CREATED, EDITED, EDITED);
    assertThat(versions(PEN).get(1).actor()).isEqualToIgnoringCase(user());
  }

  @Test
  void readsWithoutATransactionOrInAReadOnlyOneAreNotStale() {
    save(new Item(1, "pen", 3));
    outside("update Item set price = 4");
    try (EntityManager em = unit.factory().createEntityManager()) {
      assertThat(smart(em).history().versions(PEN)).hasSize(2);
    }
    outside("update Item set price = 5");
    tx(
        em -> {
          em.unwrap(Session.class).doWork(connection -> connection.setReadOnly(true));
          assertThat(em.find(Item.class, 1L).price).isEqualTo(5);
          assertThat(smart(em).history().versions(PEN)).hasSize(3);
        });
  }

  /** Not every driver stops a read-only connection from writing. */
  @Test
  void aReadKeepsWhatAReadOnlyConnectionHasWritten() {
    assumeTrue(database == Database.MARIADB, "only its drivers let a read-only connection write");
    save(new Item(1, "pen", 3));
    outside("update Item set price = 4");
    tx(
        em -> {
          Session session = em.unwrap(Session.class);
          session.doWork(connection -> connection.setReadOnly(true));
          sql(em, "set session transaction read write"); // as those drivers leave it
          sql(em, "insert into Coupon (id) values (9)");
          assertThat(smart(em).history().versions(PEN)).hasSize(2);
        });

    assertThat(unit.count("Coupon")).isOne();
  }

  @Test
  void aScriptInAnotherSchemaFindsTheQueue() {
    assumeTrue(
        database == Database.H2 || database == Database.POSTGRESQL,
        "the others have no schemas within a database");
    save(new Item(1, "pen", 3));
    outside(
        "create schema elsewhere",
        database == Database.H2 ? "set schema elsewhere" : "set search_path = elsewhere",
        "update public.Item set price = 4");

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4));
  }

  @Test
  void theWritesOfARedactionBringNoSecretBack() {
    Firm firm = new Firm(1, "secret", "secret label");
    firm.trade = "secret";
    save(firm);
    outside("insert into party_labels (party_id, label) values (1, 'another secret')");

    maintenance().redact(ACME, "name", "trade", "labels");

    assertThat(unit.count("smartid_capture")).isZero();
    assertThat(documents(ACME)).isNotEmpty().noneMatch(json -> json.contains("secret"));
  }

  @Test
  void aReaderSeesLargeFieldsThatAnotherHasDrainedSinceItsSnapshot() {
    save(
        new Firm(
            1, "Acme", IntStream.range(0, 300).mapToObj(i -> "label " + i).toArray(String[]::new)));
    outside("delete from party_labels where label = 'label 7'");
    tx(
        em -> {
          em.find(Firm.class, 1L);
          assertThat(versions(ACME)).hasSize(2);
          assertThat(smart(em).history().versions(ACME)).isEqualTo(versions(ACME));
        });
    assertThat(documents(ACME).get(1)).contains("\"label 8\"").doesNotContain("\"label 7\"");
  }

  @Test
  void aMarkThatSqlSetsMovesTheEntityInAndOutOfTheTrash() {
    save(new Item(1, "pen", 3));
    outside("update Item set smartid_trashed = 1");
    tx(em -> assertThat(smart(em).trash().list(Item.class)).hasSize(1));
    outside("update Item set smartid_trashed = 0");
    tx(em -> assertThat(smart(em).trash().list(Item.class)).isEmpty());

    assertThat(actions(PEN)).containsExactly(CREATED, TRASHED, RESTORED);
  }

  @Test
  void nativeSqlCanTrashWhatItsTransactionHasEdited() {
    save(new Item(1, "pen", 3));
    tx(
        em -> {
          em.find(Item.class, 1L).price = 4;
          em.flush();
          sql(em, "update Item set smartid_trashed = 1");
        });

    assertThat(actions(PEN)).containsExactly(CREATED, TRASHED);
    assertThat(documents(PEN)).endsWith(pen(4));
  }

  @Test
  void nativeSqlThatLeavesAStateThatTheMappingCannotLoadCommits() {
    Shop.Till till = new Shop.Till();
    SmartId id = save(till, new Item(1, "pen", 3));
    tx(
        em -> {
          sql(em, "update Till set currency = '?'");
          sql(em, "update Item set price = 4");
        });
    tx(em -> sql(em, "update Till set currency = 'CHF'"));

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4));
    assertThat(actions(id)).containsExactly(CREATED, EDITED);
  }

  @Test
  void theLibrarysOwnWritesLeaveNothingQueued() {
    save(new Item(1, "pen", 3), new Item(2, "ink", 7), new Firm(1, "Acme", "old"));
    edit(Firm.class, ACME, firm -> firm.labels.add("new"));
    tx(em -> em.createQuery("update Item set price = price + 1").executeUpdate());
    tx(em -> em.createQuery("from Item", Item.class).getResultList().forEach(em::remove));
    restore(PEN);
    remove(ACME);

    assertThat(unit.count("smartid_capture")).isZero();
    assertThat(actions(PEN)).containsExactly(CREATED, EDITED, TRASHED, RESTORED);
    assertThat(actions(ACME)).containsExactly(CREATED, EDITED, DELETED);
    assertThat(unit.log().during(() -> edit(Item.class, PEN, item -> item.price = 1)))
        .noneMatch(sql -> sql.contains("row_image"));
  }

  @Test
  void anInsertWithAnAssignedKeyTakesFewRoundTrips() {
    save(new Item(1, "pen", 3)); // the first write looks at the schema

    assertThat(unit.log().during(() -> save(new Item(2, "ink", 7))))
        .filteredOn(sql -> !sql.startsWith("insert into smartid_feed"))
        .hasSize(
            switch (database) {
              case POSTGRESQL, MARIADB -> 1;
              case H2 -> 2;
              case MYSQL -> 5;
            });
    assertThat(actions(INK)).containsExactly(CREATED);
    assertThat(unit.count("smartid_capture")).isZero();
  }

  @Test
  void unversionedValuesAreNotKept() {
    save(new Item(1, "pen", 3));
    outside("update Item set pin = '1234'");
    assertThat(unit.count("smartid_capture")).isZero();
    outside("update Item set price = 4");
    assertThat(unit.sql("select row_image from smartid_capture"))
        .hasSize(2)
        .noneMatch(image -> image.toString().contains("pin"));
  }

  @Test
  void eraseAndRedactReachTheQueue() {
    save(new Item(1, "pen", 3), new Firm(1, "Acme", "old"));
    outside(
        "update Item set name = 'secret'",
        "update Item set name = 'pen'",
        "update Party set name = 'secret'");

    maintenance().redact(PEN, "name");
    outside("update Firm set trade = 'secret'");
    maintenance().erase(ACME);

    assertThat(unit.count("smartid_capture")).isZero();
    assertThat(unit.count("smartid_history where state like '%secret%' or entity_id = 'party@1'"))
        .isZero();
  }

  @Test
  void aStateThatTheMappingCannotLoadBlocksNothing() {
    save(new Item(1, "pen", 3));
    outside(
        "insert into Party (id, name) values (1, 'Acme')",
        "insert into Firm (id) values (1)",
        "update Item set price = 4");
    unit.sql(
        "update smartid_capture set row_image = replace(replace(row_image, '\"4\"', '\"four\"'), '\"34\"', '\"666F7572\"') where entity_type = 'item' and added = 1");
    outside("update Item set price = 5");

    assertThat(actions(ACME)).containsExactly(CREATED);
    assertThat(documents(PEN)).startsWith(pen(3)).endsWith(pen(5));
  }

  @Test
  void migrationsBreakNoWriteAndSilenceNothing() {
    save(new Item(1, "pen", 3));
    outside("alter table Item add column extra integer", "update Item set price = 4, extra = 1");
    outside("alter table Item drop column extra", "update Item set price = 5");
    outside(
        "alter table Item rename column name to title",
        "update Item set price = 6",
        "insert into Item (id, title, price) values (2, 'ink', 7)",
        "alter table Item rename column title to name");

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4), pen(5), pen(6));
    assertThat(documents(INK)).containsExactly("{\"name\":\"ink\",\"price\":7}");

    outside(
        "alter table Item drop column name",
        "update Item set price = 8 where id = 1",
        "alter table Item add column name varchar(255)");
    assertThat(documents(PEN)).endsWith("{\"name\":null,\"price\":8}");
    assertThat(maintenance().missingDdl()).isEmpty();
    maintenance().baseline();
  }

  @Test
  void aStatementThatShiftsKeysEditsTheEntitiesThatKeepARow() {
    assumeTrue(database != Database.POSTGRESQL, "it checks the key after each row");
    save(new Item(1, "pen", 3), new Item(2, "pen", 4), new Item(3, "pen", 4));
    outside("update Item set id = id + 1" + (database == Database.H2 ? "" : " order by id desc"));

    assertThat(actions(PEN)).containsExactly(CREATED, DELETED);
    assertThat(documents(INK)).containsExactly(pen(4), pen(3));
    assertThat(actions(INK)).containsExactly(CREATED, EDITED);
    assertThat(actions(SmartId.parse("item@3"))).containsExactly(CREATED);
    undo(versions(INK).get(1).change());
    assertThat(query("select concat(str(id), ' ', str(price)) from Item order by id"))
        .isEqualTo(List.of("1 3", "2 4", "3 4"));
  }

  @Test
  void nativeSqlThatShiftsKeysDeletesNoEntityThatKeepsARow() {
    assumeTrue(database == Database.H2, "only it queues a key's new row before the old one");
    save(new Item(1, "pen", 3), new Item(2, "pen", 4));
    tx(em -> sql(em, "update Item set id = id + 1"));

    assertThat(actions(INK)).containsExactly(CREATED, EDITED);
    assertThat(documents(INK)).containsExactly(pen(4), pen(3));
  }

  @Test
  void anUpdateBackToTheLastVersionFromAnUnseenStateIsAVersion() {
    save(new Item(1, "pen", 3));
    outside("update Item set price = 9", "delete from smartid_capture");
    outside("update Item set price = 3");

    assertThat(documents(PEN)).containsExactly(pen(3), pen(9), pen(3));
    assertThat(actions(PEN)).containsExactly(CREATED, FOUND, EDITED);
  }

  @Test
  void anUnseenChangeBetweenTwoWritesIsCreditedToNeither() {
    save(new Item(1, "pen", 3));
    outside("update Item set price = 4", "update Item set price = 9");
    unit.sql(
        "delete from smartid_capture where id > "
            + unit.sql("select max(id) - 2 from smartid_capture").get(0));
    outside("update Item set price = 5");

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4), pen(9), pen(5));
    assertThat(actions(PEN)).containsExactly(CREATED, EDITED, FOUND, EDITED);
  }

  @Test
  void entriesThatTheHistoryHasPassedGetNoVersions() {
    save(new Item(1, "pen", 3));
    outside("update Item set price = 4", "update smartid_capture set entity_type = 'hidden'");
    edit(Item.class, PEN, item -> item.price = 5);
    outside("update smartid_capture set entity_type = 'item'");

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4), pen(5));
  }

  @Test
  void theFeedHasOutsideTransactionsWholeAndInOrder() {
    ChangeFeed feed = ChangeFeed.of(unit.factory(), "copy");
    assertThat(feed.poll(changes -> {})).isZero();
    save(new Item(1, "pen", 3), new Item(2, "ink", 7));
    outside("update Item set price = 0");
    edit(Item.class, PEN, item -> item.price = 4);
    outside("delete from Item where id = 2");

    List<List<String>> fed = new ArrayList<>();
    feed.poll(
        changes ->
            fed.add(
                StreamSupport.stream(changes.versions().spliterator(), false)
                    .map(version -> version.id() + " " + version.number())
                    .sorted()
                    .toList()));

    assertThat(fed)
        .containsExactly(
            List.of("item@1 1", "item@2 1"),
            List.of("item@1 2", "item@2 2"),
            List.of("item@1 3"),
            List.of("item@2 3"));
  }

  /** Together their states are more than a drain keeps in memory. */
  @Test
  void eachOfManyWritesToALargeCollectionGetsItsWholeState() {
    String padding = "x".repeat(240);
    save(
        new Firm(
            1, "Acme", IntStream.range(0, 200).mapToObj(i -> padding + i).toArray(String[]::new)));
    for (int i = 0; i < 30; i++) {
      outside("insert into party_labels (party_id, label) values (1, 'new " + i + "')");
    }
    outsideTransaction("delete from party_labels", "delete from Firm", "delete from Party");

    List<String> documents = documents(ACME);
    assertThat(documents).hasSize(32);
    for (int i = 0; i <= 30; i++) {
      assertThat(documents.get(i).split("\"new ", -1)).hasSize(i + 1);
      assertThat(documents.get(i).split(padding, -1)).hasSize(201);
    }
  }

  @Test
  void aLargeStatementIsOneChange() {
    outside(
        IntStream.range(0, 600)
            .mapToObj(i -> "(" + i + ", 'pen', 3)")
            .collect(Collectors.joining(", ", "insert into Item (id, name, price) values ", "")));
    assertThat(actions(PEN)).containsExactly(CREATED);
    tx(em -> sql(em, "update Item set price = 4"));

    assertThat(unit.sql("select count(*) from smartid_history group by change_number"))
        .extracting(Object::toString)
        .containsExactly("600", "600");
  }

  @Test
  void aLongQueueIsSearchedByKeyAlthoughItsStatisticsAreOfAShortOne() {
    assumeTrue(database == Database.POSTGRESQL, "the others are told which index to use");
    outside("insert into Item (id, name, price) values (0, 'pen', 3)", "analyze smartid_capture");

    long visited =
        get(
            em -> {
              sql(em, "insert into Item (id, name, price) select generate_series(1, 5000), '', 0");
              return RowsVisited.during(
                  database,
                  unit,
                  em,
                  () -> {
                    em.find(Item.class, 1L).price = 4;
                    em.flush();
                  });
            });

    assertThat(visited).isLessThan(100);
  }

  @Test
  void aQueryAsOfATimeSeesPastWhatIsStillQueued() {
    outside("insert into Item (id, name, price) values (1, 'pen', 3), (2, 'ink', 7)");
    Instant then = Instant.now();
    outside("update Item set price = 0", "delete from Item where id = 2");

    tx(
        em -> {
          try (EntityManager past = smart(em).history().open(then)) {
            assertThat(
                    past.createQuery("select sum(price) from Item", Long.class).getSingleResult())
                .isEqualTo(10);
          }
        });
  }

  /** Were the reader to wait on a second connection, both would hang until a lock times out. */
  @Test
  void aReaderThatAWriterWaitsForMeetsItInADeadlockThatTheDatabaseSees() {
    save(new Item(1, "pen", 3), new Item(2, "ink", 7));
    outside("update Item set price = 4 where id = 1");
    CountDownLatch ready = new CountDownLatch(2);

    List<Throwable> failures =
        race(
            2,
            (race, thread) ->
                tx(
                    em -> {
                      em.find(Item.class, thread + 1L).name = "new";
                      em.flush();
                      ready.countDown();
                      try {
                        ready.await();
                      } catch (InterruptedException e) {
                        throw new IllegalStateException(e);
                      }
                      if (thread == 0) {
                        em.find(Item.class, 2L).price = 9;
                      } else {
                        smart(em).history().versions(PEN);
                      }
                    }));

    assertThat(failures)
        .singleElement()
        .satisfies(failure -> assertThat(failure).hasStackTraceContaining("eadlock"));
    assertThat(documents(PEN).get(1)).isEqualTo(pen(4));
  }

  @Test
  void verifyFindsATruncate() {
    save(new Firm(1, "Acme", "old"));
    outside("truncate table party_labels");

    assertThat(maintenance().verify().differing()).containsExactly(ACME);
    maintenance().baseline();
  }

  @Test
  void everyRecordedStateIsOneThatTheTablesHeld() {
    for (int seed = 0; seed < Integer.getInteger("smartid.test.seeds", 2); seed++) {
      new MixedRun(unit, seed, this::outside, this::outsideTransaction).check();
    }
  }

  @Test
  @OverwritesNewerRows
  void aChangeAndItsReversalAfterTheWritersSnapshotAreVersions() {
    save(new Item(1, "pen", 3));
    tx(
        em -> {
          Item pen = em.find(Item.class, 1L);
          outside("update Item set price = 4", "update Item set price = 3");
          pen.price = 5;
        });

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4), pen(3), pen(5));
  }

  @Test
  @OverwritesNewerRows
  void nativeSqlComesAfterWhatOthersHaveChangedSinceItsSnapshot() {
    save(new Item(1, "pen", 3));
    tx(
        em -> {
          em.find(Item.class, 1L);
          outside("update Item set price = 4");
          sql(em, "update Item set price = 5");
        });

    assertThat(documents(PEN)).containsExactly(pen(3), pen(4), pen(5));
    assertThat(actions(PEN)).containsExactly(CREATED, EDITED, EDITED);
  }

  @Test
  @OverwritesNewerRows
  void aKeyThatWasUsedAndDeletedAfterTheWritersSnapshotKeepsThatLife() {
    tx(
        em -> {
          em.find(Item.class, 1L);
          outside("insert into Item (id, name, price) values (1, 'pen', 3)", "delete from Item");
          em.persist(new Item(1, "pen", 9));
        });

    assertThat(actions(PEN)).containsExactly(CREATED, DELETED, CREATED);
    assertThat(documents(PEN)).containsExactly(pen(3), pen(3), pen(9));
  }

  @Test
  @OverwritesNewerRows
  void aKeyThatWasDeletedAfterTheWritersSnapshotKeepsItsLifeAmongOtherInserts() {
    tx(
        em -> {
          em.find(Item.class, 1L);
          outside("insert into Item (id, name, price) values (1, 'pen', 3)", "delete from Item");
          em.persist(new Item(2, "ink", 7));
          em.persist(new Item(1, "pen", 9));
        });

    assertThat(documents(PEN)).containsExactly(pen(3), pen(3), pen(9));
    assertThat(actions(INK)).containsExactly(CREATED);
  }

  @Test
  void collectionsThatChangedAfterTheWritersSnapshotKeepTheirAuthor() {
    save(new Firm(1, "Acme", "old"), new Firm(2, "Bolt", "old"));
    tx(
        em -> {
          Firm acme = em.find(Firm.class, 1L);
          Firm bolt = em.find(Firm.class, 2L);
          outside("update party_labels set label = 'new'");
          acme.name = "renamed";
          em.flush();
          bolt.name = "renamed";
        });

    for (SmartId id : List.of(ACME, SmartId.parse("party@2"))) {
      assertThat(actions(id)).containsExactly(CREATED, EDITED, EDITED);
      assertThat(documents(id).get(1)).contains("\"new\"").doesNotContain("renamed");
      assertThat(documents(id).get(2)).contains("\"new\"", "renamed");
    }
  }

  @Test
  void nativeSqlKeepsACollectionThatHasGotAVersionSinceItsSnapshot() {
    save(new Firm(1, "Acme", "old"));
    tx(
        em -> {
          em.find(Firm.class, 1L);
          edit(Firm.class, ACME, firm -> firm.labels.add("new"));
          sql(em, "update Party set name = 'renamed'");
        });

    assertThat(actions(ACME)).containsExactly(CREATED, EDITED, EDITED);
    assertThat(documents(ACME).get(2)).contains("\"new\"", "renamed");
  }

  @Test
  void aWritersSearchOfTheQueueHoldsUpNoOtherEntitysWriter() {
    save(new Firm(1, "Acme"), new Firm(2, "Bolt"));
    tx(
        em -> {
          em.find(Firm.class, 1L).name = "new";
          em.flush();
          edit(Firm.class, SmartId.parse("party@2"), firm -> firm.labels.add("new"));
          IntStream.range(3, 13)
              .forEach(
                  i ->
                      outsideTransaction(
                          "insert into Party (id) values (" + i + ")",
                          "insert into Firm (id) values (" + i + ")"));
        });

    assertThat(actions(SmartId.parse("party@12"))).containsExactly(CREATED);
  }

  @Test
  void aWriteToAnotherOfAnEntitysTablesWaitsForTheApplicationsVersion() {
    save(new Firm(1, "Acme", "old"));
    SmartId basket = save(new Basket("b", "fill"));
    SmartId depot = save(new Shop.Depot());
    outside("insert into basket_notes (id, note) values ('b', 'old')");

    raceWith(ACME, Firm.class, firm -> firm.name = "a", "update party_labels set label = 'new'");
    raceWith(basket, Basket.class, b -> b.steps.add("a"), "update basket_notes set note = 'new'");
    raceWith(
        depot,
        Shop.Depot.class,
        d -> d.gates.add("B"),
        "update depot_gates set gate = 'new' where gate = 'A' and depot_code = 'north'");
  }

  /** The SQL runs after the application has locked the entity, and before it commits. */
  private <T> void raceWith(SmartId id, Class<T> type, Consumer<T> change, String sql) {
    int before = versions(id).size();
    get(em -> {
          change.accept(find(em, type, id));
          em.flush();
          CompletableFuture<Void> write = CompletableFuture.runAsync(() -> outside(sql));
          assertThat(write.copy()).failsWithin(Duration.ofMillis(150));
          return write;
        })
        .join();

    List<EntityVersion> added = versions(id).subList(before, before + 2);
    assertThat(added.get(0).json()).doesNotContain("new");
    assertThat(added.get(1).json()).contains("new");
    assertThat(added.get(1).actor()).isEqualToIgnoringCase(user());
  }

  @Test
  void theLockOnAnOwnerFailsNoStatement() {
    save(new Firm(1, "Acme", "old"));
    outside(
        "insert into party_labels (party_id, label) select id, name from Party",
        "alter table Party rename to Renamed",
        "delete from party_labels where label = 'old'",
        "alter table Renamed rename to Party");

    assertThat(documents(ACME)).hasSize(3).last().asString().contains("[\"Acme\"]");
  }

  @Test
  void aChangeToARowThatASavepointHasUnlockedIsNotTakenForTheTransactionsOwn() {
    assumeTrue(
        database == Database.H2 || database == Database.POSTGRESQL, "InnoDB keeps the locks");
    save(new Item(1, "pen", 3));
    failure(
        OptimisticLockException.class,
        em -> {
          Session session = em.unwrap(Session.class);
          Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
          em.find(Item.class, 1L).price = 4;
          em.flush();
          session.doWork(connection -> connection.rollback(savepoint));
          outside("update Item set price = 5");
        });

    assertThat(documents(PEN)).containsExactly(pen(3), pen(5));
    assertThat(versions(PEN).get(1).actor()).isEqualToIgnoringCase(user());
  }

  @Test
  void aTrashedRowThatSqlHasDeletedReturnsToTheTrashOrWithTheUndoOfItsSoftDeleteToLife() {
    save(new Item(1, "pen", 3), new Item(2, "ink", 7));
    remove(PEN);
    outside("delete from Item");

    undo(versions(INK).get(1).change());
    assertThat(query("select name from Item")).isEqualTo(List.of("ink"));
    assertThat(isTrashed(PEN)).isTrue();

    undo(versions(PEN).get(1).change());
    assertThat(query("select name from Item order by id")).isEqualTo(List.of("pen", "ink"));
    assertThat(actions(PEN)).containsExactly(CREATED, TRASHED, DELETED, CREATED, RESTORED);
  }

  @Test
  void clocksThatDisagreeKeepTheOrderAndThePastBetweenThemIsRefused() {
    save(new Item(1, "pen", 3));
    outside("update Item set price = 4");
    edit(Item.class, PEN, item -> item.price = 5);

    List<EntityVersion> versions = versions(PEN);
    assertThat(documents(PEN)).containsExactly(pen(3), pen(4), pen(5));
    assertThat(versions.get(2).at()).isBefore(versions.get(1).at());
    assertThat(
            failure(
                HistoryUnavailableException.class,
                em -> {
                  try (EntityManager past = smart(em).history().open(versions.get(2).at())) {
                    past.createQuery("select price from Item", Integer.class).getResultList();
                  }
                }))
        .hasMessageContaining("a clock was behind");
  }

  @Test
  void racingWritersAndReadersLoseNoChange() {
    save(new Item(1, "pen", 0), new Item(2, "ink", 0));
    List<Throwable> failures =
        race(
            4,
            (race, thread) -> {
              for (int i = 0; i < 15; i++) {
                switch (thread) {
                  case 0 -> outside("update Item set price = price + 1");
                  case 1 ->
                      tx(em -> em.find(Item.class, 1L, LockModeType.PESSIMISTIC_WRITE).price++);
                  case 2 -> tx(em -> sql(em, "update Item set price = price + 1 where id = 2"));
                  default -> versions(PEN);
                }
              }
            });

    assertThat(failures).isEmpty();
    assertThat(documents(PEN))
        .isEqualTo(IntStream.rangeClosed(0, 30).mapToObj(CaptureTest::pen).toList());
    assertThat(actions(INK)).hasSize(31).doesNotContain(FOUND);
  }

  private static String pen(int price) {
    return "{\"name\":\"pen\",\"price\":" + price + "}";
  }
}
