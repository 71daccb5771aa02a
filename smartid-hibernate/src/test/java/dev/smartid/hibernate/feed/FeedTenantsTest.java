package dev.smartid.hibernate.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.TenantId;
import org.hibernate.query.MutationQuery;
import org.junit.jupiter.api.Test;

/** The feed of tenants that share their tables. */
class FeedTenantsTest extends DatabaseTest {
  private String currentTenant = "root";

  @Entity(name = "Contract")
  @SmartEntity
  static class Contract {
    @Id Long id;
    @TenantId String tenant;
  }

  @Entity(name = "Quote")
  @SmartEntity(keep = Keep.HISTORY)
  static class Quote {
    @Id Long id = 1L;
    @TenantId String tenant;
  }

  @Entity(name = "Tariff")
  @SmartEntity
  static class Tariff {
    @Id Long id = 1L;
  }

  @Entity(name = "Receipt")
  static class Receipt {
    @Id String id = UUID.randomUUID().toString();
    @TenantId String tenant;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.feed.enabled",
        "true",
        "hibernate.tenant_identifier_resolver",
        new TenantResolver(() -> currentTenant));
  }

  @Test
  void aConsumerFollowsAllTenantsOrOneAndWritesForTheOneThatChanged() {
    ChangeFeed all = ChangeFeed.builder(unit.factory(), "copy").batchSize(10).build();
    ChangeFeed acme = ChangeFeed.builder(unit.factory(), "copy").forTenant("acme").build();
    create("acme", 1);
    create("zeta", 2);
    save(new Tariff());
    create("zeta", 3);
    SmartMaintenance.of(unit.factory()).erase(SmartId.of("contract", 3));
    currentTenant = null;
    List<String> removedFrom = new ArrayList<>();
    try {
      int count =
          all.poll(
              set -> {
                set.removals().forEach(removal -> removedFrom.add(removal.tenant()));
                if (!set.entityManager()
                    .createQuery("from Contract", Contract.class)
                    .getResultList()
                    .isEmpty()) {
                  set.entityManager().persist(new Receipt());
                }
              });

      assertThat(count).isEqualTo(4);
      assertThat(FeedTest.read(acme)).containsExactly("contract@1 1 CREATED", "tariff@1 1 CREATED");
      assertThat(
              FeedTest.read(
                  ChangeFeed.builder(unit.factory(), "index")
                      .forTenant("zeta")
                      .fromBeginning()
                      .build()))
          .containsExactly("contract@2 1 CREATED", "tariff@1 1 CREATED");
    } finally {
      currentTenant = "root";
    }
    assertThat(removedFrom).containsExactly("zeta");
    assertThat(unit.sql("select tenant from Receipt"))
        .containsExactlyInAnyOrder("acme", "zeta", "zeta");
  }

  @Test
  void aHandlerCannotWriteForATenantThatNobodyHas() {
    ChangeFeed all = ChangeFeed.of(unit.factory(), "copy");
    save(new Tariff());
    List<Consumer<Session>> writes =
        List.of(
            session -> session.persist(new Receipt()),
            session -> session.merge(new Receipt()),
            session -> {
              try (Session child = session.sessionWithOptions().connection().openSession()) {
                child.persist(new Receipt());
                child.flush();
              }
            },
            sql(Session::createMutationQuery, "insert into Receipt (id, tenant) values ('a', ?1)"),
            sql(Session::createMutationQuery, "update Receipt set id = ?1"),
            sql(
                Session::createNativeMutationQuery,
                "INSERT /* it's native */ INTO Receipt(id, tenant) values ('a', ?1)"));

    for (Consumer<Session> write : writes) {
      assertThatThrownBy(
              () -> pollWithoutTenant(all, write.andThen(Session::flush).andThen(Session::clear)))
          .hasStackTraceContaining("Cannot store a Receipt");
    }
    assertThatThrownBy(() -> pollWithoutTenant(all, writes.get(0)))
        .hasStackTraceContaining("Cannot store a Receipt");
    assertThatThrownBy(() -> pollWithoutTenant(all, session -> session.persist(new Quote())))
        .hasStackTraceContaining("Cannot store a Quote");

    assertThat(unit.count("Receipt") + unit.count("Quote")).isZero();
    assertThat(FeedTest.read(all)).containsExactly("tariff@1 1 CREATED");
  }

  @Test
  void aHandlerWithoutATenantReadsAsNoneAndWritesWhatIsShared() {
    create("0", 1);
    ChangeFeed all = ChangeFeed.of(unit.factory(), "copy");
    save(new Tariff());

    pollWithoutTenant(
        all,
        session -> {
          String hql = "from Contract where tenant <> 'insert into Contract'";
          assertThat(session.createQuery(hql, Contract.class).getResultList()).isEmpty();
          assertThat(session.find(Contract.class, 1L)).isNull();
          session.disableFilter("_tenantId");
          assertThat(session.createQuery(hql, Contract.class).getResultList()).hasSize(1);
          session.enableFilter("_tenantId").setParameter("tenantId", session.getTenantIdentifier());
          smart(session).attribute("job", "copy");
          session.remove(session.find(Tariff.class, 1L));
        });

    assertThat(FeedTest.read(all)).containsExactly("tariff@1 2 TRASHED");
    assertThat(unit.sql("select tenant from smartid_change_attributes")).containsExactly("");
  }

  @Test
  void anEraseReachesEachTenantThatHasUsedTheKey() {
    currentTenant = "acme";
    save(new Quote());
    tx(em -> em.remove(em.find(Quote.class, 1L)));
    currentTenant = "zeta";
    save(new Quote());
    currentTenant = "root";
    List<ChangeFeed> feeds =
        Stream.of("acme", "zeta")
            .map(tenant -> ChangeFeed.builder(unit.factory(), "copy").forTenant(tenant).build())
            .toList();

    SmartMaintenance.of(unit.factory()).erase(SmartId.of("quote", 1));

    assertThat(unit.sql("select tenant from smartid_history where entity_id = 'quote@1'"))
        .isEmpty();
    assertThat(feeds)
        .flatMap(FeedTest::read)
        .containsExactly(
            "quote@1 3 DELETED, ERASED quote@1 []", "quote@1 2 DELETED, ERASED quote@1 []");
  }

  private static Consumer<Session> sql(
      BiFunction<Session, String, MutationQuery> create, String statement) {
    return session ->
        create
            .apply(session, statement)
            .setParameter(1, session.getTenantIdentifier())
            .executeUpdate();
  }

  private void pollWithoutTenant(ChangeFeed feed, Consumer<Session> handler) {
    currentTenant = null;
    try {
      feed.poll(set -> handler.accept(set.entityManager().unwrap(Session.class)));
    } finally {
      currentTenant = "root";
    }
  }

  private void create(String tenant, long id) {
    currentTenant = tenant;
    Contract contract = new Contract();
    contract.id = id;
    save(contract);
  }
}
