package dev.smartid.hibernate.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.*;
import dev.smartid.hibernate.*;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.*;
import java.time.Duration;
import java.util.*;
import org.hibernate.Session;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.*;

/** Tenants, filters and retention of rows that return to the trash. */
class UndoCapturedVisibilityTest extends UndoTestBase {
  private volatile String tenant = "root";

  @Entity(name = "Folder")
  @SmartEntity
  @Retain(trashed = "P30D")
  @FilterDef(name = "open", defaultCondition = "secret = 0", applyToLoadByKey = true)
  @Filter(name = "open")
  static class Folder {
    @Id Long id = 1L;
    @TenantId String org;
    int secret;
    @ElementCollection Set<String> labels = new HashSet<>(Set.of("x"));

    @OneToMany(mappedBy = "folder", cascade = CascadeType.ALL)
    Set<Sheet> sheets = new HashSet<>();
  }

  @Entity(name = "Sheet")
  @SmartEntity
  @Retain(trashed = "P30D")
  static class Sheet {
    @Id Long id = 1L;
    @TenantId String org;
    @ManyToOne Folder folder;
  }

  @Entity(name = "Memo")
  @SmartEntity
  @Retain(trashed = "P30D")
  static class Memo {
    @Id
    @ComposedId(parent = "folder")
    SmartId id;

    @TenantId String org;
    String text = "of the secret folder";
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.capture.enabled",
        true,
        "hibernate.tenant_identifier_resolver",
        new TenantResolver(() -> tenant));
  }

  @BeforeEach
  void forgetTheWipe() {
    unit.sql("delete from smartid_capture");
    tenant = "a";
  }

  @AfterEach
  void asRoot() {
    tenant = "root";
  }

  @Test
  void eachTenantGetsItsOwnTrashBack() {
    save(new Folder());
    remove(id("folder@1"));
    tenant = "b";
    Folder two = new Folder();
    two.id = 2L;
    save(two);
    remove(id("folder@2"));
    tenant = "root";
    VersionQuery delete = sql("delete from Folder_labels", "delete from Folder");

    tenant = "b";
    assertThat(undo(delete).changed()).containsExactly(id("folder@2"));
    SmartMaintenance.of(unit.factory()).withBatchSize(1).undo(delete);

    assertThat(get(em -> smart(em).trash().list(Folder.class)).size()).isOne();
    assertThat(unit.sql("select org from Folder where smartid_trashed > 0 order by id"))
        .containsExactly("a", "b");
  }

  @Test
  void theChildOfAHiddenLifeStaysHidden() {
    Folder secret = new Folder();
    secret.secret = 1;
    Memo memo = new Memo();
    tx(
        em -> {
          em.persist(secret);
          smart(em).attach(secret, memo);
        });
    remove(id("folder@1"));
    save(new Folder());
    assertThat(visibleMemos(memo.id)).as("before").isEmpty();

    undo(sql("delete from Memo"));

    assertThat(visibleMemos(memo.id)).as("after").isEmpty();
  }

  private List<Object> visibleMemos(SmartId id) {
    return get(
        em -> {
          em.unwrap(Session.class).enableFilter("open");
          List<Object> seen = new ArrayList<>();
          smart(em)
              .trash()
              .list(Memo.class)
              .forEach(each -> seen.add("trash " + each.entity().text));
          smart(em).history().versions(id).forEach(each -> seen.add(each.number() + each.json()));
          return seen;
        });
  }

  private void trashedAggregate() {
    Folder folder = new Folder();
    Sheet sheet = new Sheet();
    sheet.folder = folder;
    folder.sheets.add(sheet);
    save(folder);
    remove(id("folder@1"));
  }

  @Test
  void theRetentionPeriodGoesOnFromTheSoftDelete() {
    trashedAggregate();
    clock.advance(Duration.ofDays(25));
    undo(sql("delete from Sheet"));
    assertThat(unit.count("Sheet")).isOne();

    clock.advance(Duration.ofDays(10));
    SmartMaintenance.of(unit.factory()).purge();

    assertThat(unit.count("Sheet")).isZero();
  }
}
