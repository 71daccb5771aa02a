package dev.smartid.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityManagerFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The examples of docs/feed.md. */
class ManualFeedTest extends DatabaseTest {
  private final Map<SmartId, String> index = new HashMap<>();
  private final Map<SmartId, String> archive = new HashMap<>();

  @Override
  protected List<Class<?>> entities() {
    return List.of(Customer.class);
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.feed.enabled", "true");
  }

  @Test
  void anIndexFollowsTheCustomers() {
    index.clear();
    EntityManagerFactory factory = unit.factory();
    SmartId early = save(customer(1));
    ChangeFeed feed = ChangeFeed.of(factory, "search");
    SmartId kept = save(customer(2));
    SmartId erased = save(customer(3));

    int count = feed.poll(this::updateIndex);

    assertThat(count).isEqualTo(2);
    archive.putAll(index);
    ChangeFeed archiver = ChangeFeed.of(factory, "archive");
    SmartMaintenance.of(factory).erase(erased);
    feed.poll(this::updateIndex);
    archiver.poll(this::cleanArchive);
    assertThat(archive).containsOnlyKeys(kept);
    assertThat(index).containsOnlyKeys(kept);

    ChangeFeed rebuild = ChangeFeed.builder(factory, "search-2").fromBeginning().build();
    ChangeFeed.of(factory, "search").remove();

    rebuild.poll(this::updateIndex);
    assertThat(index).containsOnlyKeys(early, kept);
  }

  void updateIndex(ChangeSet changes) {
    for (EntityVersion version : changes.versions()) {
      if (version.status() == EntityVersion.Status.LIVE) {
        index.put(version.id(), version.json());
      } else {
        index.remove(version.id());
      }
    }
  }

  void cleanArchive(ChangeSet changes) {
    for (ChangeSet.Removal removal : changes.removals()) {
      if (removal.kind() != SmartEvent.Kind.REDACTED) {
        archive.remove(removal.id());
      }
    }
  }

  private static Customer customer(long id) {
    Customer customer = new Customer();
    customer.id = id;
    return customer;
  }
}
