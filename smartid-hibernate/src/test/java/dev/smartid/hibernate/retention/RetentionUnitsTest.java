package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Erasure;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.TenantResolver;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Maintenance across persistence units, and across the tenants of one. */
class RetentionUnitsTest extends RetentionTest {
  private volatile String tenant = "root";

  @Entity(name = "Ledger")
  @SmartEntity
  @Retain(versions = 1, trashed = "P1D")
  static class Ledger {
    @Id @GeneratedSmartId SmartId id;
    @TenantId String tenant;
    String title = "first";
    SmartId about;
  }

  @Entity(name = "Currency")
  @SmartEntity
  static class Currency {
    @Id Long id = 1L;
  }

  @Entity(name = "Shortcut")
  static class Shortcut {
    @Id Long id = 4711L;
    @TenantId String tenant;
    SmartId target;
  }

  /** The entities of the other units. */
  interface Elsewhere {
    @Entity(name = "Ticket")
    @SmartEntity
    @Retain(versions = 1, trashed = "P1D")
    class Ticket {
      @Id @GeneratedSmartId SmartId id;
      SmartId about;
    }

    @Entity(name = "Visit")
    class Visit {
      @Id Long id = 1L;
      SmartId page;
    }
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.tags.enabled",
        true,
        "hibernate.tenant_identifier_resolver",
        new TenantResolver(() -> tenant));
  }

  @AfterEach
  void seeEverything() {
    tenant = "root";
  }

  private SmartId ledgerOf(String owner, SmartId about) {
    tenant = owner;
    Ledger ledger = new Ledger();
    ledger.about = about;
    return save(ledger);
  }

  @Test
  void pruneAndPurgeCoverEveryTenantAndSeeEveryTenantsReferences() {
    SmartId held = ledgerOf("a", null);
    SmartId free = ledgerOf("a", null);
    remove(held);
    remove(free);
    SmartId holder = ledgerOf("b", held);
    edit(Ledger.class, holder, ledger -> ledger.title = "second");
    days(2);
    assertThat(pruning(maintenance()::prune).removed()).isEqualTo(3);
    PurgeReport report = maintenance().purge();
    assertThat(report.purged()).containsExactly(free);
    assertThat(holders(report.held().get(held))).containsExactly(holder);
  }

  @Test
  void oneTenantErasesAndRedactsOnlyItsOwn() {
    SmartId theirs = ledgerOf("a", null);
    edit(Ledger.class, theirs, ledger -> ledger.title = "second");
    SmartMaintenance other = maintenance().forTenant("b");
    List<String> before = dump();
    assertThat(other.erase(theirs).erased()).isEmpty();
    assertThatThrownBy(() -> other.redact(theirs, "title")).isInstanceOf(UnknownIdException.class);
    assertThat(other.redactHistory("ledger", "title")).isEqualTo(new RedactReport(0, 0));
    assertThatThrownBy(() -> maintenance().redact(theirs, "tenant"))
        .hasMessageContaining("the tenant");
    assertThat(dump()).isEqualTo(before);

    assertThat(maintenance().forTenant("a").erase(theirs).versions()).isEqualTo(2);
    assertThat(other.erasures(theirs)).isEmpty();
    assertThat(maintenance().erasures(theirs)).hasSize(1);
  }

  @Test
  void referencesCountInEveryRegisteredUnit() {
    try (Scratch second = database.createScratch();
        Scratch third = Database.H2.createScratch();
        Unit tickets =
            new Unit(second, List.of(Elsewhere.Ticket.class), Map.of("smartid.clock", clock));
        Unit visits = new Unit(third, List.of(Elsewhere.Visit.class), Map.of())) {
      SmartMaintenance all = maintenance().withUnit(tickets.factory()).withUnit(visits.factory());
      List<Elsewhere.Ticket> own = Stream.generate(Elsewhere.Ticket::new).limit(3).toList();
      own.forEach(ticket -> ticket.id = SmartId.random("ticket"));
      List<SmartId> ledgers =
          Stream.of(null, null, own.get(2).id, null).map(about -> ledgerOf("a", about)).toList();
      for (int i = 0; i < own.size(); i++) {
        own.get(i).about = ledgers.get(i);
      }
      tickets.run(em -> own.forEach(em::persist));
      tickets.run(em -> em.find(Elsewhere.Ticket.class, own.get(1).id).about = null);
      tickets.run(em -> em.remove(em.find(Elsewhere.Ticket.class, own.get(2).id)));
      Elsewhere.Visit visit = new Elsewhere.Visit();
      visit.page = ledgers.get(3);
      visits.run(em -> em.persist(visit));
      ledgers.forEach(this::remove);
      days(2);

      PurgeReport report = all.purge();
      assertThat(report.purged())
          .as("the cycle across units")
          .containsExactly(ledgers.get(2), own.get(2).id);
      assertThat(Stream.of(0, 1, 3).map(i -> report.held().get(ledgers.get(i)).get(0)))
          .extracting(Hold::kind, Hold::holder)
          .containsExactly(
              tuple(Hold.Kind.ROW, own.get(0).id),
              tuple(Hold.Kind.VERSION, own.get(1).id),
              tuple(Hold.Kind.ROW, null));
      assertThat(refusedErase(all, ledgers.get(3)))
          .singleElement()
          .asString()
          .contains("Visit.page");

      assertThat(all.erase(own.get(0).id).erased()).containsExactly(own.get(0).id);
      assertThat(all.erasures(Paging.oldest(5)))
          .extracting(Erasure::id)
          .containsExactly(own.get(0).id);
      assertThat(pruning(all::prune).removedByType()).isEqualTo(Map.of("ledger", 3L, "ticket", 1L));
      assertThat(all.purge().purged()).containsExactlyInAnyOrder(ledgers.get(0), ledgers.get(1));
      assertThat(all.verify()).isEqualTo(new VerifyReport(2, 0, List.of(), List.of(), Set.of()));
    }
  }

  @Test
  void oneTenantsEraseNeitherNamesNorTakesTheRowsOfAnother() {
    SmartId shared = save(new Currency());
    SmartId own = ledgerOf("b", shared);
    SmartId theirs = ledgerOf("a", shared);
    Shortcut shortcut = new Shortcut();
    shortcut.target = shared;
    tx(
        em -> {
          em.persist(shortcut);
          smart(em).tags().add(shared, "stable");
        });
    SmartMaintenance forB = maintenance().forTenant("b");
    String anonymous = "A row of another tenant refers to currency@1.";
    assertThat(refusedErase(forB, shared))
        .extracting(Hold::description)
        .containsExactlyInAnyOrder(anonymous, own + " refers to currency@1 through Ledger.about.");

    List.of(own, theirs).forEach(maintenance()::erase);
    unit.sql("delete from Shortcut");
    assertThat(refusedErase(forB, shared)).extracting(Hold::description).containsExactly(anonymous);
    assertThat(maintenance().forTenant("a").erase(shared).erased()).hasSize(2);
  }

  @Test
  void oneTenantCannotPruneOrPurgeTheOthers() {
    SmartId theirs = ledgerOf("a", null);
    remove(theirs);
    days(2);
    SmartMaintenance other = maintenance().forTenant("b");
    assertThatThrownBy(other::prune).hasMessageContaining("without forTenant");
    assertThatThrownBy(other::purge).hasMessageContaining("without forTenant");
    assertThat(numbers(theirs)).hasSize(2);
  }

  @Test
  void anIdThatMeansAnEntityInEachOfTwoUnitsIsNotErasedInBoth() {
    SmartId id = save(new Currency());
    try (Scratch second = Database.H2.createScratch();
        Unit other = new Unit(second, List.of(Currency.class), Map.of())) {
      other.run(em -> em.persist(new Currency()));
      SmartMaintenance both = maintenance().withUnit(other.factory());
      Stream.<Runnable>of(
              () -> both.erase(id),
              () -> both.redact(id, "name"),
              () -> both.redactHistory("currency", "name"))
          .forEach(
              call ->
                  assertThatThrownBy(call::run)
                      .hasMessageContaining("Several persistence units have the type 'currency'"));
      assertThat(unit.count("Currency") + other.count("Currency")).isEqualTo(2);
    }
  }
}
