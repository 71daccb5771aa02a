package dev.smartid.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.DocumentUpgrade;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.UpgradeReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The manual's examples of unique values, bulk statements, travel in time and maintenance. */
class ManualMembersTest extends DatabaseTest {
  private final SmartId id = SmartId.parse("member@1");
  private final List<SmartEvent> events = new ArrayList<>();

  @Override
  protected List<Class<?>> entities() {
    return List.of(Member.class);
  }

  @Override
  protected Map<String, Object> settings() {
    Map<String, Object> properties = new HashMap<>();

    SmartListener listener = event -> events.add(event);
    properties.put("smartid.listeners", listener);

    DocumentUpgrade goldIsPremium =
        (version, document) -> {
          if (version.id().type().equals("member")) {
            document.replace("plan", "gold", "premium");
          }
        };
    properties.put("smartid.upgrades", goldIsPremium);
    return properties;
  }

  private static Member member(long key, String email) {
    Member member = new Member();
    member.id = key;
    member.email = email;
    member.displayName = "Ann";
    member.plan = "free";
    return member;
  }

  @BeforeEach
  void saveAnn() {
    save(member(1, "ann@example.com"));
    events.clear();
  }

  @Test
  void uniqueValues() {
    tx(
        em -> {
          SmartSession smart = SmartSession.of(em);
          em.remove(em.find(Member.class, 1L));
          em.persist(member(2, "ann@example.com"));
          em.flush();
          assertThatThrownBy(() -> smart.trash().restore(SmartId.parse("member@1")))
              .isInstanceOf(RestoreConflictException.class);
        });
  }

  @Test
  void bulkDelete() {
    tx(
        em -> {
          SmartSession smart = SmartSession.of(em);
          em.createQuery("delete from Member where plan = 'free'").executeUpdate();
          Member member = smart.trash().restore(Member.class, SmartId.parse("member@1"));
          assertThat(member.email).isEqualTo("ann@example.com");
        });
  }

  @Test
  void diffRevertAndFind() {
    tx(
        em -> {
          SmartSession.of(em).actor("bob");
          em.find(Member.class, 1L).plan = "premium";
        });
    tx(
        em -> {
          History history = SmartSession.of(em).history();

          VersionQuery query = VersionQuery.all().ofType("member").byActor("bob");
          List<EntityVersion> latest = history.find(query, Paging.newest(20));
          assertThat(latest).extracting(EntityVersion::number).containsExactly(2L);

          List<Change> changes = history.diff(id, 1, 2);
          assertThat(changes).containsExactly(new Change("plan", "free", "premium"));

          Member member = history.revert(Member.class, id, 1);
          assertThat(member.plan).isEqualTo("free");
          assertThat(history.versions(id)).hasSize(3);
        });
    assertThat(events).extracting(SmartEvent::kind).containsExactly(SmartEvent.Kind.REVERTED);
  }

  @Test
  void anOlderDocumentIsUpgradedAndRenamed() {
    edit(Member.class, id, member -> member.displayName = "Anne");
    unit.sql(
        "update smartid_history set state = '{\"nick\":\"Ann\",\"plan\":\"gold\"}'"
            + " where version_number = 1");
    Member old = get(em -> smart(em).history().at(Member.class, id, 1).orElseThrow());
    assertThat(old.displayName).isEqualTo("Ann");
    assertThat(old.plan).isEqualTo("premium");
  }

  @Test
  void theActionIsStoredAsItsCode() {
    assertThat(unit.count("smartid_history where action = 2 and trash_mark is null")).isEqualTo(1);
  }

  @Test
  void upgrade() {
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
    List<Progress> steps = new ArrayList<>();

    maintenance.missingDdl().forEach(unit::sql);
    UpgradeReport report = maintenance.onProgress(steps::add).upgrade();
    assertThat(report.upgraded()).isZero();
    assertThat(steps).isEmpty();
  }

  @Test
  void maintenance() {
    EntityManagerFactory factory = unit.factory();

    SmartMaintenance maintenance = SmartMaintenance.of(factory);
    List<String> statements = maintenance.missingDdl();
    assertThat(statements).isEmpty();

    unit.sql("update members set plan = 'trial'");
    assertThat(maintenance.verify().differing()).containsExactly(SmartId.parse("member@1"));
    assertThat(maintenance.baseline().recorded()).isEqualTo(1);
    assertThat(maintenance.verify().isClean()).isTrue();
  }
}
