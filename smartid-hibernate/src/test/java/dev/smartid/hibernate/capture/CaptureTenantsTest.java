package dev.smartid.hibernate.capture;

import static dev.smartid.hibernate.EntityVersion.Action.CREATED;
import static dev.smartid.hibernate.EntityVersion.Action.DELETED;
import static dev.smartid.hibernate.EntityVersion.Action.EDITED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.Savepoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Native SQL knows no {@code @TenantId}, so a transaction can change the rows of any tenant. */
class CaptureTenantsTest extends OutsideWriterTest {
  private static final SmartId MEMO = SmartId.of("memo", 1);

  private volatile String tenant = "root";

  @Entity(name = "Memo")
  @SmartEntity("memo")
  static class Memo {
    @Id Long id;
    @TenantId String tenant;
    int pages;
  }

  @Override
  protected Map<String, Object> settings() {
    Map<String, Object> settings = new HashMap<>(super.settings());
    settings.put("hibernate.tenant_identifier_resolver", new TenantResolver(() -> tenant));
    return settings;
  }

  @BeforeEach
  void beRoot() {
    tenant = "root";
  }

  @Test
  void theSqlOfOneTenantsTransactionMakesVersionsForEachRowsOwnTenant() {
    outside(
        "insert into Memo (id, tenant, pages) values (1, 'north', 1), (2, 'south', 1), (3, 'south', 1)");
    tenant = "north";
    tx(
        em -> {
          smart(em).actor("ann");
          sql(em, "update Memo set pages = 2 where id < 3");
          sql(em, "delete from Memo where id = 3");
          sql(em, "insert into Memo (id, tenant, pages) values (4, 'south', 1)");
        });

    assertThat(annsChanges()).containsExactly("memo@1");
    tenant = "south";
    assertThat(annsChanges()).containsExactly("memo@2", "memo@3", "memo@4");
    assertThat(actions(SmartId.of("memo", 2))).containsExactly(CREATED, EDITED);
    assertThat(actions(SmartId.of("memo", 3))).containsExactly(CREATED, DELETED);
    assertThat(actions(SmartId.of("memo", 4))).containsExactly(CREATED);
    tenant = "root";
  }

  @Test
  void anEntityThatTheTransactionsSqlGivesToAnotherTenantEndsForTheFirst() {
    outside("insert into Memo (id, tenant, pages) values (1, 'north', 1)");
    tenant = "north";
    tx(em -> sql(em, moveTo("south")));
    assertThat(allActions()).containsExactlyInAnyOrder(CREATED, DELETED, CREATED);

    tenant = "south";
    edit(Memo.class, MEMO, memo -> memo.pages = 2);
    tx(
        em -> {
          em.find(Memo.class, 1L).pages = 3;
          em.flush();
          sql(em, moveTo("north"));
        });

    assertThat(actions(MEMO)).containsExactly(CREATED, EDITED, DELETED);
    tenant = "north";
    assertThat(actions(MEMO)).containsExactly(CREATED, DELETED, CREATED);
    assertThat(documents(MEMO).get(2)).contains("3");
  }

  @Test
  void aMoveThatTheTransactionTakesBackOrDeletesConcernsOnlyTheFirstTenant() {
    outside("insert into Memo (id, tenant, pages) values (1, 'north', 1)");
    tx(
        em -> {
          sql(em, moveTo("south"));
          sql(em, moveTo("north"));
        });
    tx(
        em -> {
          sql(em, moveTo("south"));
          sql(em, "delete from Memo");
        });

    assertThat(allActions()).containsExactlyInAnyOrder(CREATED, DELETED);
  }

  @Test
  void aMoveThatEndsOnlyAfterAFlushConcernsOnlyTheFirstTenant() {
    outside("insert into Memo (id, tenant, pages) values (1, 'north', 1)");
    tenant = "south";
    for (String last : List.of(moveTo("north"), "delete from Memo")) {
      tx(
          em -> {
            sql(em, moveTo("south"));
            em.find(Memo.class, 1L).pages++;
            em.flush();
            sql(em, last);
          });
    }

    assertThat(allActions()).containsExactlyInAnyOrder(CREATED, EDITED, DELETED);
  }

  @Test
  void aKeyThatSqlFreesForAnotherTenantEndsForTheFirst() {
    for (String owner : List.of("north", "south")) {
      tenant = owner;
      tx(
          em -> {
            sql(em, "delete from Memo");
            Memo memo = new Memo();
            memo.id = 1L;
            em.persist(memo);
          });
    }

    assertThat(actions(MEMO)).containsExactly(CREATED);
    tenant = "north";
    assertThat(actions(MEMO)).containsExactly(CREATED, DELETED);
  }

  @Test
  void aSavepointTakesBackAMoveThatHasBeenRead() {
    outside("insert into Memo (id, tenant, pages) values (1, 'north', 1)");
    tenant = "north";
    assertThat(actions(MEMO)).containsExactly(CREATED);
    tx(
        em -> {
          Session session = em.unwrap(Session.class);
          Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
          sql(em, moveTo("south"));
          assertThat(smart(em).history().versions(MEMO)).hasSize(2);
          session.doWork(connection -> connection.rollback(savepoint));
        });

    assertThat(allActions()).containsExactly(CREATED);
  }

  /** Otherwise a consumer that keeps a copy by id would end without the entity. */
  @Test
  void theFeedHasTheEndOfAMovedEntityBeforeItsNewStart() {
    outside(
        IntStream.rangeClosed(1, 120)
            .mapToObj(id -> "(" + id + ", 'south', 1)")
            .collect(joining(", ", "insert into Memo (id, tenant, pages) values ", "")));
    ChangeFeed feed = ChangeFeed.of(unit.factory(), "copy");
    unit.sql("delete from smartid_history");
    Map<SmartId, EntityVersion.Action> last = new HashMap<>();
    List<Runnable> moves =
        List.of(() -> outside(moveTo("north")), () -> tx(em -> sql(em, moveTo("east"))));

    for (Runnable move : moves) {
      last.clear();
      move.run();
      feed.poll(changes -> changes.versions().forEach(each -> last.put(each.id(), each.action())));
      assertThat(last.values()).hasSize(120).containsOnly(CREATED);
    }
    tenant = "east";
  }

  @Test
  void aMoveAfterTheTransactionsOwnVersionIsRefused() {
    outside("insert into Memo (id, tenant, pages) values (1, 'north', 1)");

    assertThat(
            failure(
                SmartIdException.class,
                em -> {
                  em.find(Memo.class, 1L).pages = 2;
                  assertThat(smart(em).history().versions(MEMO)).hasSize(2);
                  sql(em, moveTo("south"));
                }))
        .hasMessageContainingAll("memo@1", "another tenant");
    assertThat(allActions()).containsExactly(CREATED);
  }

  @Test
  void theRootTenantGetsNoMixOfTwoTenantsHistories() {
    outside(
        "insert into Memo (id, tenant, pages) values (1, 'north', 1), (2, 'north', 1)",
        moveTo("south") + " where id = 1",
        "update Memo set pages = 2");
    EntityVersion last = search(VersionQuery.all().ofEntity(MEMO)).get(3);
    List<Consumer<History>> reads =
        List.of(
            history -> history.versions(MEMO),
            history -> history.asOf(Memo.class, MEMO, last.at()),
            history -> history.changes(MEMO, "pages"));

    for (Consumer<History> read : reads) {
      assertThat(failure(SmartIdException.class, em -> read.accept(smart(em).history())))
          .hasMessageContainingAll("memo@1", "several tenants");
    }
    assertThat(actions(SmartId.of("memo", 2))).containsExactly(CREATED, EDITED);
    VersionQuery update = VersionQuery.all().inChange(last.change());
    assertThat(get(em -> smart(em).history().previewUndo(update)).conflicts())
        .singleElement()
        .asString()
        .contains("memo@1", "several tenants");

    maintenance().undo(update); // which works in each tenant's own session
    assertThat(query("select pages from Memo")).isEqualTo(List.of(1, 1));
    tenant = "south";
  }

  private static String moveTo(String newTenant) {
    return "update Memo set tenant = '" + newTenant + "'";
  }

  private List<EntityVersion.Action> allActions() {
    tenant = "root";
    return search(VersionQuery.all()).stream().map(EntityVersion::action).toList();
  }

  private List<String> annsChanges() {
    return search(VersionQuery.all().byActor("ann")).stream()
        .map(EntityVersion::id)
        .map(SmartId::toString)
        .sorted()
        .toList();
  }
}
