package dev.smartid.envers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.hibernate.engine.jdbc.connections.spi.AbstractDataSourceBasedMultiTenantConnectionProviderImpl;
import org.hibernate.envers.Audited;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The import changes the past, which the consumers of the change feed would not hear of. */
class FeedConsumersTest extends DatabaseTest {
  @Entity(name = "Album")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Album {
    @Id Long id = 1L;
    String title;
  }

  @Entity(name = "Song")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Song {
    @Id Long id = 1L;
    String title;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.feed.enabled", "true");
  }

  @BeforeEach
  void writeWhatOnlyEnversKnows() {
    save(new Album(), new Song());
    unit.sql("delete from smartid_history");
    unit.sql("update REVINFO set REVTSTMP = " + clock.millis());
  }

  @Test
  void anImportIsRefusedWhileThereAreConsumersEvenOnANodeWithTheFeedOff() {
    try (Unit off = new Unit(scratch, entities(), Map.of("hibernate.hbm2ddl.auto", "none"))) {
      List<ChangeFeed> feeds = List.of(feed("mail"), feed("search"));
      EnversImport envers = EnversImport.of(unit.factory());

      for (EnversImport each : List.of(envers, envers.dryRun(), EnversImport.of(off.factory()))) {
        assertThatThrownBy(each::run)
            .isInstanceOf(SmartIdException.class)
            .hasMessageContainingAll("[mail, search]", "ChangeFeed.remove()");
      }
      assertThat(unit.count("smartid_history")).isZero();

      feeds.forEach(ChangeFeed::remove);
      assertThat(envers.run().versions()).isEqualTo(2);
      feed("mail");
      assertThat(envers.run().versions()).as("a run that has nothing to add").isZero();
    }
  }

  @Test
  void aConsumerThatRegistersMeanwhileStopsTheImport() {
    EnversImport envers = EnversImport.of(unit.factory());

    assertThatThrownBy(envers.onProgress(step -> feed("late"))::run).hasMessageContaining("[late]");

    assertThat(unit.sql("select entity_id from smartid_history")).containsExactly("album@1");
    feed("late").remove();
    envers.run();
    List<EntityVersion> got = new ArrayList<>();
    ChangeFeed.builder(unit.factory(), "late")
        .fromBeginning()
        .build()
        .poll(set -> set.versions().forEach(got::add));
    assertThat(got)
        .map(EntityVersion::id)
        .containsExactlyInAnyOrder(SmartId.of("album", 1), SmartId.of("song", 1));
  }

  @Test
  void onlyTheConsumersInTheTenantsOwnDatabaseCount() {
    try (Scratch other = database.createScratch()) {
      try (Unit second = new Unit(other, entities(), settings())) {
        ChangeFeed.of(second.factory(), "search");
        second.run(em -> em.persist(new Album()));
        second.sql("delete from smartid_history");
      }
      Map<String, Object> settings =
          Map.of(
              "hibernate.hbm2ddl.auto",
              "none",
              "hibernate.multi_tenant_connection_provider",
              new DatabasePerTenant(Map.of("acme", scratch, "bolt", other)));
      try (Unit tenants = new Unit(scratch, entities(), settings)) {
        EnversImport envers = EnversImport.of(tenants.factory());

        assertThatThrownBy(envers.forTenant("bolt")::run).hasMessageContaining("[search]");
        assertThat(envers.forTenant("acme").run().versions()).isEqualTo(2);
      }
    }
  }

  @SuppressWarnings("serial")
  private static final class DatabasePerTenant
      extends AbstractDataSourceBasedMultiTenantConnectionProviderImpl<String> {
    private final Map<String, Scratch> databases;

    DatabasePerTenant(Map<String, Scratch> databases) {
      this.databases = databases;
    }

    @Override
    public Connection getAnyConnection() throws SQLException {
      return getConnection("acme");
    }

    @Override
    public Connection getConnection(String tenant) throws SQLException {
      return databases.get(tenant).connect();
    }

    @Override
    protected DataSource selectAnyDataSource() {
      throw new UnsupportedOperationException();
    }

    @Override
    protected DataSource selectDataSource(String tenant) {
      throw new UnsupportedOperationException();
    }
  }

  private ChangeFeed feed(String name) {
    return ChangeFeed.of(unit.factory(), name);
  }
}
