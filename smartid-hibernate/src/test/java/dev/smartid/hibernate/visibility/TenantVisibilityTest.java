package dev.smartid.hibernate.visibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.Map;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * A child or a link that has no {@code @TenantId} is hidden with the entities that its id names.
 */
class TenantVisibilityTest extends DatabaseTest {
  private static final String ROOT = "root";
  private volatile String tenant = ROOT;

  @Entity(name = "Client")
  @SmartEntity("client")
  static class Client {
    @Id @GeneratedSmartId SmartId id;
    @TenantId String tenant;
  }

  @Entity(name = "Region")
  @SmartEntity("region")
  static class Region {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Residence")
  @SmartEntity("residence")
  static class Residence {
    @Id
    @ComposedId(parent = "client", target = "region")
    SmartId id;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("hibernate.tenant_identifier_resolver", new TenantResolver(() -> tenant));
  }

  @AfterEach
  void seeEverything() {
    tenant = ROOT;
  }

  private SmartId residenceOf(String owner, SmartId region) {
    tenant = owner;
    SmartId client = save(new Client());
    return get(em -> smart(em).link(client, region, new Residence()).id);
  }

  @Test
  void aSharedLinkDoesNotShowAnotherTenantsEntity() {
    SmartId region = save(new Region());
    SmartId others = residenceOf("b", region);
    SmartId own = residenceOf("a", region);
    tx(
        em -> {
          assertThat(smart(em).linksTo(region, Residence.class))
              .extracting(link -> link.id)
              .containsExactly(own);
          assertThat(smart(em).find(others)).isEmpty();
          assertThat(smart(em).history().versions(others)).isEmpty();
          assertThat(smart(em).history().find(VersionQuery.all(), Paging.oldest(10)))
              .extracting(EntityVersion::id)
              .containsExactly(region, own.asLink().source(), own);
        });
    remove(own);
    tenant = "b";
    assertThat(isTrashed(own)).isFalse();
    failure(UnknownIdException.class, em -> smart(em).trash().restore(own));
    tenant = ROOT;
    assertThat(isTrashed(own)).isTrue();
  }
}
