package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.Test;

/** Maintenance finds what SQL has left of the entities, children and links that it has deleted. */
class CaptureRetentionTest extends OutsideWriterTest {
  private static final String SECRET = "SECRET";
  private static final SmartId ANN = SmartId.of("person", 1);
  private static final SmartId BOB = SmartId.of("person", 12);
  private static final SmartId MEMO = SmartId.of("memo", 1);

  @Entity(name = "Person")
  @SmartEntity("person")
  @Retain(trashed = "P1D")
  static class Person {
    @Id Long id;
  }

  @Entity(name = "Profile")
  @SmartEntity("profile")
  static class Profile {
    @Id
    @ComposedId(parent = "person")
    SmartId id;

    @ManyToOne Person person;
    String words;
  }

  @Entity(name = "Payment")
  @SmartEntity("payment")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Payment {
    @Id
    @IdempotentId("reference")
    SmartId id;

    String reference = "R-1";
    String payer = SECRET;
  }

  @Entity(name = "Refund")
  @SmartEntity("refund")
  static class Refund {
    @Id @GeneratedValue Long id;

    @IdempotencyKey("reference")
    String requestKey;

    String reference = "R-1";
    String payer = SECRET;
  }

  @Entity(name = "Memo")
  @SmartEntity(value = "memo", keep = Keep.TRASH)
  static class Memo {
    @Id Long id = 1L;
    @TenantId String tenant;
  }

  @Override
  protected Map<String, Object> settings() {
    Map<String, Object> settings = new HashMap<>(super.settings());
    settings.put("smartid.tags.enabled", true);
    settings.put("hibernate.tenant_identifier_resolver", new TenantResolver(() -> "north"));
    settings.put("hibernate.cache.use_second_level_cache", "true");
    settings.put("hibernate.cache.region_prefix", "captured");
    settings.put("hibernate.cache.region.factory_class", "jcache");
    settings.put("hibernate.javax.cache.missing_cache_strategy", "create");
    return settings;
  }

  @Test
  void eraseTakesTheVersionsOfDeletedChildrenAndTagLinks() {
    ChangeFeed behind = ChangeFeed.of(unit.factory(), "behind");
    create(ANN, SECRET);
    create(BOB, "stays");
    outside("delete from Profile", "delete from smartid_tag_link");

    assertThat(maintenance().erase(ANN).erased()).hasSize(4);

    List<String> fed = new ArrayList<>();
    while (behind.poll(changes -> changes.versions().forEach(each -> fed.add(each.json()))) > 0) {}
    assertThat(fed.toString()).contains("stays").doesNotContain(SECRET);
    assertThat(versioned()).hasSize(4).allMatch(id -> id.contains(BOB.toString()));
  }

  @Test
  void eraseOfASharedEntityTakesTheDeletedTagLinksOfEveryTenant() {
    create(ANN, SECRET);
    outside("delete from smartid_tag_link");

    maintenance().forTenant("south").erase(ANN);

    assertThat(versioned()).isEmpty();
  }

  @Test
  void eraseTakesTheTagsOfAnEntityThatHasLeftNoVersion() {
    save(new Memo());
    tx(em -> smart(em).tags().add(MEMO, "vip", Map.of("why", SECRET)));
    outside("delete from Memo");

    assertThat(maintenance().forTenant("south").erase(MEMO).erased()).isEmpty();
    assertThat(maintenance().forTenant("north").dryRun().erase(MEMO).erased()).hasSize(1);
    assertThat(maintenance().erase(MEMO).erased()).hasSize(1);

    assertThat(unit.count("smartid_tag_link")).isZero();
    assertThat(versioned()).isEmpty();
    assertThat(maintenance().forTenant("north").erasures(MEMO)).hasSize(1);
    assertThat(maintenance().forTenant("south").erasures(MEMO)).isEmpty();
  }

  @Test
  void eraseTakesTheCachedStateAndTheDigestsOfADeletedEntity() {
    SmartId id = deletedPayment();

    maintenance().erase(id);

    assertThat(isCached(id)).isFalse();
    assertThat(unit.count("smartid_once")).isZero();
  }

  @Test
  void eraseTakesTheDigestsOfADeletedRowsKeyUnlessANewRowHasIt() {
    SmartId first = get(em -> smart(em).idOf(smart(em).persistOnce(new Refund()).entity()));
    outside("delete from Refund");
    SmartId second = get(em -> smart(em).idOf(smart(em).persistOnce(new Refund()).entity()));

    maintenance().erase(first);
    assertThat(unit.count("smartid_once")).isOne();

    outside("delete from Refund");
    maintenance().erase(second);
    assertThat(unit.count("smartid_once")).isZero();
  }

  @Test
  void redactClearsTheCachedStateAndTheDigestOfADeletedEntity() {
    SmartId id = deletedPayment();

    maintenance().redact(id, "payer");

    assertThat(isCached(id)).isFalse();
    assertThat(unit.sql("select first_call from smartid_once").toString()).doesNotContain("payer");
    assertThat(documents(id)).hasSize(2).noneMatch(json -> json.contains(SECRET));
  }

  @Test
  void purgeTakesTheVersionsOfChildrenAndLinksDeletedBeforeOrAfterItsTrashing() {
    create(ANN, SECRET);
    remove(ANN);
    create(BOB, SECRET);
    outside("delete from Profile", "delete from smartid_tag_link");
    remove(BOB);
    clock.advance(Duration.ofDays(2));

    PurgeReport preview = maintenance().dryRun().purge();
    PurgeReport report = maintenance().purge();

    assertThat(report.held()).isEmpty();
    assertThat(report.purged()).hasSize(8).isEqualTo(preview.purged());
    assertThat(versioned()).isEmpty();
    assertThat(unit.count("smartid_trash")).isZero();
  }

  @Test
  void purgeTakesTheVersionsOfLinksThatAreDeletedWhileItRuns() {
    create(ANN, SECRET);
    remove(ANN);
    clock.advance(Duration.ofDays(2));

    maintenance().onProgress(progress -> outside("delete from smartid_tag_link")).purge();

    assertThat(versioned()).isEmpty();
  }

  @Test
  void purgeLeavesAnEntityWhoseDeletedLinksAnUndoBringsBackWhileItRuns() {
    create(ANN, SECRET);
    remove(ANN);
    outsideTransaction("delete from smartid_tag_link");
    clock.advance(Duration.ofDays(2));

    PurgeReport report =
        maintenance()
            .onProgress(
                progress -> tx(em -> smart(em).history().undo(VersionQuery.all().byActor("Zoë"))))
            .purge();

    assertThat(report.purged()).isEmpty();
    assertThat(unit.count("smartid_tag_link")).isEqualTo(2);
    assertThat(versioned()).hasSize(4);
  }

  @Test
  void verifyReportsADeletedEntityWhileItsChildrenOrTagLinksAreLive() {
    create(ANN, SECRET);
    create(BOB, SECRET);
    tx(em -> smart(em).tags().remove(BOB, "vip"));
    remove(BOB.child("profile"));
    save(new Memo());
    tx(em -> smart(em).tags().add(MEMO, "vip"));
    outsideTransaction("delete from Profile", "delete from Person", "delete from Memo");

    assertThat(maintenance().verify().withoutRow())
        .containsExactly(MEMO, ANN, ANN.child("profile"));

    maintenance().erase(MEMO);
    tx(em -> smart(em).history().undo(VersionQuery.all().byActor("Zoë")));
    assertThat(maintenance().verify().withoutRow()).isEmpty();
    List<TagLink> tags = get(em -> smart(em).tags().of(ANN));
    assertThat(tags).hasSize(1);
  }

  /** A person and a profile, with a tag each. */
  private void create(SmartId id, String text) {
    tx(
        em -> {
          Profile profile = new Profile();
          profile.words = text;
          profile.person = new Person();
          profile.person.id = Long.valueOf(id.key());
          em.persist(profile.person);
          em.persist(profile);
          smart(em).tags().add(id, "vip", Map.of("why", text));
          smart(em).tags().add(profile.id, "vip", Map.of("why", text));
        });
  }

  private SmartId deletedPayment() {
    SmartId id = get(em -> smart(em).persistOnce(new Payment()).entity().id);
    tx(em -> em.find(Payment.class, id));
    outside("delete from Payment");
    assertThat(isCached(id)).isTrue();
    assertThat(unit.sql("select first_call from smartid_once").toString()).contains("payer");
    return id;
  }

  /** Takes the id of a row that is gone. */
  private boolean isCached(SmartId id) {
    return get(em -> em.find(Payment.class, id) != null);
  }

  /** The ids that have versions, but for those of the tags, which entities share. */
  private List<String> versioned() {
    return unit
        .sql("select distinct entity_id from smartid_history where entity_type <> 'tag'")
        .stream()
        .map(Object::toString)
        .toList();
  }
}
