package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.capture.Shop.Firm;
import dev.smartid.hibernate.capture.Shop.Item;
import dev.smartid.testing.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Scripts that name their transaction, beside other writers. */
class CaptureScriptTest extends OutsideWriterTest {
  private static final SmartId PEN = SmartId.of("item", 1);

  private ChangeFeed feed;

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Shop.class);
  }

  @BeforeEach
  void follow() {
    assumeTrue(
        database == Database.MARIADB || database == Database.MYSQL,
        "elsewhere a trigger knows the transaction");
    save(new Item(1, "pen", 0), new Item(2, "ink", 0), new Item(3, "pad", 0));
    save(new Firm(1, "Acme", "old"), new Firm(2, "Bolt", "old"));
    feed = ChangeFeed.of(unit.factory(), "copy");
  }

  @Test
  void aNumberCanNameATransaction() {
    outside(
        "set @smartid_transaction = 0",
        "update Item set price = 4 where id = 1",
        "update Item set price = 5 where id < 3");

    assertThat(poll(feed)).containsExactly("item@1 2, item@2 2");
    assertThat(documents(PEN).get(1)).contains("5");
  }

  @Test
  void whatAnotherWriterHasOvertakenIsAChangeBeforeThatWriters() {
    outside("set @smartid_transaction = 'fix'", "update Item set price = 4");
    unit.sql("update Item set price = 5 where id < 3");
    outside("update Item set price = 6 where id = 1");

    assertThat(poll(feed))
        .containsExactly("item@1 2, item@2 2", "item@1 3, item@2 3", "item@1 4, item@3 2");
    assertThat(versions(PEN)).extracting(EntityVersion::at).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void transactionsThatWriteOneCollectionAtOnceStayWhole() throws SQLException {
    try (Connection second = scratch.connect()) {
      outside("set @smartid_transaction = 'first'", "begin", addLabel(1, "a"));
      execute(second, "set @smartid_transaction = 'second'", "begin");
      execute(second, addLabel(2, "b"), addLabel(1, "b"));
      outside(addLabel(2, "a"), addLabel(1, "c"), "commit");
      execute(second, "update Item set price = 1 where id = 1", "commit");
    }

    assertThat(poll(feed))
        .containsExactly("party@1 2, party@2 2", "item@1 2, party@1 3, party@2 3");
    assertThat(documents(SmartId.of("party", 1)).get(1)).contains("[\"a\",\"c\",\"old\"]");
  }

  @Test
  void aSnapshotFromBetweenAScriptsCommitsGetsTheVersionOfWhatItSees() {
    outside("set @smartid_transaction = 'fix'", "update Item set price = 4 where id = 1");

    tx(
        em -> {
          assertThat(em.find(Item.class, 1L).price).isEqualTo(4);
          outside("update Item set price = 5 where id = 2");
          assertThat(smart(em).history().versions(PEN)).hasSize(2);
        });
  }

  @Test
  void scriptsThatTakeTurnsAtRandomKeepEachEntitysOrder() throws SQLException {
    Random random = new Random(17);
    try (Connection second = scratch.connect();
        Connection unnamed = scratch.connect()) {
      List<Connection> writers = List.of(other, second, unnamed);
      execute(other, "set @smartid_transaction = 'first'");
      execute(second, "set @smartid_transaction = 'second'");
      for (int price = 1; price <= 60; price++) {
        execute(
            writers.get(random.nextInt(3)),
            "update Item set price = %d where id in (%d, %d)"
                .formatted(price, 1 + random.nextInt(3), 1 + random.nextInt(3)));
      }
    }

    Map<SmartId, List<EntityVersion>> fed = new HashMap<>();
    feed.poll(
        changes ->
            changes
                .versions()
                .forEach(
                    each -> fed.computeIfAbsent(each.id(), id -> new ArrayList<>()).add(each)));
    assertThat(fed).hasSize(3);
    fed.forEach(
        (id, arrived) -> {
          List<EntityVersion> all = versions(id);
          assertThat(arrived).hasSizeGreaterThan(10).isEqualTo(all.subList(1, all.size()));
        });
  }

  private static String addLabel(int party, String label) {
    return "insert into party_labels (party_id, label) values (%d, '%s')".formatted(party, label);
  }
}
