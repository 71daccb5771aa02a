package dev.smartid.hibernate.visibility;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.BaselineReport;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TransactionSummary;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A tenant sees only its own history and trash. */
class TenantTest extends DatabaseTest {
  private static final String ROOT = "root";

  private volatile String tenant = ROOT;

  @Entity(name = "Ledger")
  @SmartEntity
  static class Ledger {
    @Id @GeneratedSmartId SmartId id;
    @TenantId String tenant;
    String title;

    @Column(unique = true)
    String code;

    @ManyToOne Ledger next;
  }

  @Entity(name = "Cover")
  @SmartEntity
  static class Cover {
    @Id
    @ComposedId(parent = "ledger")
    SmartId id;

    @TenantId String tenant;
  }

  @Entity(name = "Unit_")
  @SmartEntity("unit")
  static class Shared {
    @Id @GeneratedSmartId SmartId id;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("hibernate.tenant_identifier_resolver", new TenantResolver(() -> tenant));
  }

  @AfterEach
  void seeEverything() {
    tenant = ROOT;
  }

  @Test
  void anErrorOverAUniqueValueNamesNoEntityOfAnotherTenant() {
    tenant = "a";
    Ledger referrer = new Ledger();
    referrer.next = coded("kept");
    SmartId kept = save(referrer.next);
    save(referrer);
    SmartId freed = save(coded("freed"));
    remove(kept);
    remove(freed);

    tenant = "b";
    TrashedException refusal = failure(TrashedException.class, em -> em.persist(coded("kept")));
    assertThat(refusal)
        .hasMessageContaining("another tenant")
        .hasMessageNotContainingAny(kept.toString(), referrer.id.toString());
    assertThat(refusal.id()).isNotEqualTo(kept);
    SmartId taker = save(coded("freed"));

    tenant = "a";
    RestoreConflictException conflict =
        causeOf(RestoreConflictException.class, () -> restore(freed));
    assertThat(conflict)
        .hasMessageContaining("another tenant")
        .hasMessageNotContaining(taker.toString());
    assertThat(conflict.blocker()).isEqualTo(freed);
  }

  @Test
  void transactionsAndTheirAttributesAreTheTenantsOwn() {
    tenant = "a";
    Ledger ledger = coded("a");
    Shared shared = new Shared();
    tx(
        em -> {
          smart(em).attribute("ticket", "T-1");
          em.persist(ledger);
          em.persist(shared);
        });
    VersionQuery ticket = VersionQuery.all().withAttribute("ticket", "T-1");

    for (String reader : List.of("a", ROOT)) {
      tenant = reader;
      tx(
          em -> {
            assertThat(smart(em).history().stream(ticket)).hasSize(2);
            assertThat(smart(em).history().blame(ledger.id)).containsKey("code");
          });
    }
    tenant = "b";
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.stream(ticket)).isEmpty();
          assertThat(history.stream(VersionQuery.all().within(ledger.id))).isEmpty();
          assertThat(history.stream(VersionQuery.all().where("code", "a"))).isEmpty();
          assertThat(history.blame(ledger.id)).isEmpty();
          TransactionSummary seen =
              history.transactions(VersionQuery.all(), Paging.newest(1)).get(0);
          assertThat(seen.attributes()).isEmpty();
          assertThat(seen.touched())
              .extracting(TransactionSummary.Touched::id)
              .containsExactly(shared.id);
        });
  }

  private static Ledger coded(String code) {
    Ledger ledger = new Ledger();
    ledger.code = code;
    return ledger;
  }

  @Test
  void anotherTenantsEntityIsAsIfItNeverWas() {
    tenant = "a";
    SmartId live = save(new Ledger());
    SmartId trashed = save(new Ledger());
    SmartId shared = save(new Shared());
    remove(trashed);
    unit.sql("insert into Ledger (id, tenant) values ('ledger@old', 'a')");

    tenant = "b";
    SmartId own = save(new Ledger());
    for (SmartId id : List.of(live, trashed, SmartId.parse("ledger@old"))) {
      tx(
          em -> {
            SmartSession smart = smart(em);
            assertThat(smart.trash().include(() -> smart.find(id))).isEmpty();
            assertThat(smart.history().versions(id)).isEmpty();
            assertThat(smart.history().at(Ledger.class, id, 1)).isEmpty();
            assertThat(smart.history().asOf(Ledger.class, id, clock.instant())).isEmpty();
            assertThat(smart.trash().contains(id)).isFalse();
            causeOf(UnknownIdException.class, () -> smart.trash().restore(id));
            causeOf(UnknownIdException.class, () -> smart.history().revert(Ledger.class, id, 1));
            causeOf(HistoryUnavailableException.class, () -> smart.history().diff(id, 1, 1));
            causeOf(UnknownIdException.class, () -> smart.attach(id, new Cover()));
          });
    }
    tx(
        em -> {
          assertThat(smart(em).trash().list(Ledger.class)).isEmpty();
          assertThat(smart(em).history().find(VersionQuery.all(), Paging.oldest(10)))
              .extracting(EntityVersion::id)
              .containsExactly(shared, own);
          assertThat(em.createQuery("update Ledger set title = 'b'").executeUpdate()).isEqualTo(1);
          assertThat(em.createQuery("delete from Ledger").executeUpdate()).isEqualTo(1);
        });

    tenant = "a";
    restore(trashed);
    assertThat(statuses(trashed)).containsExactly(LIVE, TRASHED, LIVE);
    assertThat(versions(live)).hasSize(1);
  }

  @Test
  void whatTheRootTenantOrMaintenanceWritesBelongsToTheRowsTenant() {
    tenant = "a";
    SmartId id = save(new Ledger());
    unit.sql("insert into Ledger (id, tenant) values ('ledger@old', 'b')");
    assertThat(SmartMaintenance.of(unit.factory()).baseline()).isEqualTo(new BaselineReport(2, 1));
    tenant = ROOT;
    remove(id);

    tenant = "a";
    assertThat(statuses(id)).containsExactly(LIVE, TRASHED);
    tenant = "b";
    assertThat(versions(SmartId.parse("ledger@old"))).hasSize(1);
  }
}
