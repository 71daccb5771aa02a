package dev.smartid.hibernate.relations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.Resolved;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Tags;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.annotations.TenantId;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tenants share neither tags nor derived keys. Their ids are numbers here. */
class TenantRelationsTest extends DatabaseTest {
  private static final long ROOT = 0;

  private volatile long tenant = ROOT;

  @Entity(name = "Payment")
  @SmartEntity
  static class Payment {
    @Id
    @IdempotentId({"account", "reference"})
    SmartId id;

    @TenantId Long tenant;
    String account = "acme";
    String reference = "R-1";
  }

  @Entity(name = "Country")
  @SmartEntity
  static class Country {
    @Id @GeneratedSmartId SmartId id;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.tags.enabled",
        true,
        "hibernate.tenant_identifier_resolver",
        new CurrentTenantIdentifierResolver<Long>() {
          @Override
          public Long resolveCurrentTenantIdentifier() {
            return tenant;
          }

          @Override
          public boolean validateExistingCurrentSessions() {
            return false;
          }

          @Override
          public boolean isRoot(Long id) {
            return id == ROOT;
          }
        });
  }

  @AfterEach
  void seeEverything() {
    tenant = ROOT;
  }

  private SmartId pay(long payer) {
    tenant = payer;
    return get(em -> smart(em).persistOnce(new Payment()).entity().id);
  }

  private List<SmartId> taggedFor(long viewer, String name) {
    tenant = viewer;
    return get(em -> smart(em).tags().taggedWith(name));
  }

  @Test
  void oneReferenceMakesAPaymentForEachTenant() {
    assertThat(pay(7).key())
        .isEqualTo("e00f1d72a28f33058c9a6e26d8c27581a192a066dc8682c684759f00febfbe92");
    assertThat(pay(8)).isNotEqualTo(pay(7));
    tenant = ROOT;
    Payment onBehalf = new Payment();
    onBehalf.tenant = 8L;
    tx(em -> assertThat(smart(em).persistOnce(onBehalf).created()).isFalse());
    assertThat(unit.count("Payment")).isEqualTo(2);
  }

  @Test
  void oneNameMakesATagForEachTenantThatNoOtherSees() {
    SmartId first = pay(7);
    TagLink link = get(em -> smart(em).tags().add(first, "Urgent"));
    assertThat(link.tag().id()).hasToString("tag@7.urgent");
    SmartId second = pay(8);
    tx(
        em -> {
          Tags tags = smart(em).tags();
          assertThat(tags.add(second, "URGENT").tag().name()).isEqualTo("URGENT");
          assertThat(tags.all()).hasSize(1);
          assertThat(tags.of(first)).isEmpty();
          assertThat(
                  smart(em)
                      .resolve(List.of(link.id(), link.tag().id(), first.child("entityTags")))
                      .values())
              .allMatch(found -> found.status() == Resolved.Status.UNKNOWN);
          assertThat(smart(em).history().versions(link.id())).isEmpty();
          causeOf(UnknownIdException.class, () -> tags.add(first, "mine"));
          tags.remove(first, "urgent");
        });
    for (Map.Entry<Long, SmartId> own : Map.of(7L, first, 8L, second).entrySet()) {
      assertThat(taggedFor(own.getKey(), "urgent")).containsExactly(own.getValue());
      assertThat(query("select p.id from Payment p where tagged_any(p, 'urgent')"))
          .isEqualTo(List.of(own.getValue()));
    }
  }

  @Test
  void aSharedEntityTakesEveryTenantsTagsToTheTrashAndBack() {
    SmartId country = save(new Country());
    for (long each : List.of(7L, 8L)) {
      tenant = each;
      tx(em -> smart(em).tags().set(country, List.of("market")));
    }
    remove(country);
    assertThat(taggedFor(7, "market")).isEmpty();
    tenant = 9;
    restore(country);
    assertThat(Stream.of(7L, 8L, 9L).map(viewer -> taggedFor(viewer, "market").size()))
        .containsExactly(1, 1, 0);
  }

  @Test
  void anImportWritesForTheTenantThatItIsGiven() {
    SmartId payment = pay(7);
    tenant = 8;
    Importer<Payment> importer = Importer.of(unit.factory(), Payment.class);
    assertThat(importer.run(Stream.of(payment), id -> id, (id, found) -> {}).failed()).isOne();
    assertThat(
            importer.forTenant(7L).run(Stream.of(payment), id -> id, (id, found) -> {}).unchanged())
        .isOne();
  }
}
