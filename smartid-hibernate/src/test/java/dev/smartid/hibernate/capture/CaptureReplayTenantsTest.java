package dev.smartid.hibernate.capture;

import static dev.smartid.hibernate.EntityVersion.Action.CREATED;
import static dev.smartid.hibernate.EntityVersion.Action.DELETED;
import static dev.smartid.hibernate.EntityVersion.Action.EDITED;
import static dev.smartid.hibernate.EntityVersion.Action.RESTORED;
import static dev.smartid.hibernate.EntityVersion.Action.REVERTED;
import static dev.smartid.hibernate.EntityVersion.Action.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.*;
import java.util.*;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Queued writes to a tenant's entity, whose collection a cascade deletes. */
class CaptureReplayTenantsTest extends OutsideWriterTest {
  private static final SmartId MEMO = SmartId.of("memo", 1);

  private volatile String tenant = "root";

  @Entity(name = "Memo")
  @SmartEntity("memo")
  static class Memo {
    @Id Long id = 1L;
    @TenantId String tenant;
    int pages;
    String note;

    @ElementCollection
    @CollectionTable(name = "words", joinColumns = @JoinColumn(name = "memo_id"))
    @Column(name = "word")
    @OnDelete(action = OnDeleteAction.CASCADE)
    Set<String> words = new HashSet<>();
  }

  @Override
  protected Map<String, Object> settings() {
    Map<String, Object> settings = new HashMap<>(super.settings());
    settings.put("hibernate.tenant_identifier_resolver", new TenantResolver(() -> tenant));
    return settings;
  }

  @BeforeEach
  void beNorth() {
    tenant = "north";
  }

  @AfterEach
  void beRoot() {
    tenant = "root";
  }

  @Test
  void aMovedEntityKeepsWhatItsDeleteTakesAlong() {
    Memo memo = new Memo();
    memo.words.add("kept");
    save(memo);
    outside("update Memo set tenant = 'south'", "delete from Memo");

    tenant = "south";
    assertThat(actions(MEMO)).containsExactly(CREATED, DELETED);
    assertThat(documents(MEMO)).allMatch(json -> json.contains("kept"));
  }

  @Test
  void aRowThatNativeSqlInsertsAndDeletesLeavesItsKeyToAPersist() {
    tx(
        em -> {
          sql(em, "insert into Memo (id, tenant, pages) values (1, 'south', 7)");
          sql(em, "delete from Memo");
          em.persist(new Memo());
        });

    assertThat(actions(MEMO)).containsExactly(CREATED);
    assertThat(unit.count("smartid_history")).isEqualTo(1);
  }

  @Test
  void aRowThatNativeSqlEditsAndDeletesLeavesItsKeyToAPersist() {
    outside("insert into Memo (id, tenant, pages) values (1, 'south', 7)");
    tx(
        em -> {
          sql(em, "update Memo set pages = 8");
          sql(em, "delete from Memo");
          em.persist(new Memo());
        });

    assertThat(actions(MEMO)).containsExactly(CREATED);
    tenant = "south";
    assertThat(actions(MEMO)).containsExactly(CREATED, DELETED);
    outside("delete from Memo"); // the closing check reads no history of two tenants
  }

  @Test
  void anUndoneDeleteLosesNoFieldThatWasEmpty() {
    save(new Memo());
    outside("delete from Memo");
    VersionQuery delete = VersionQuery.all().inChange(versions(MEMO).get(1).change());

    UndoReport report = get(em -> smart(em).history().undo(delete));
    assertThat(report.lost()).isEmpty();
  }

  @Test
  void aRevertBetweenNativeAndOutsideSqlMakesOneVersion() {
    save(new Memo());
    outside("update Memo set pages = 2");
    tx(
        em -> {
          sql(em, "update Memo set pages = 3");
          smart(em).history().revert(Memo.class, MEMO, 1);
          sql(em, "update Memo set note = 'x'");
        });

    assertThat(actions(MEMO)).containsExactly(CREATED, EDITED, REVERTED);
  }

  @Test
  void aRestoreAfterOutsideWritesToTheTrashMakesNoBaseline() {
    save(new Memo());
    remove(MEMO);
    outside("update Memo set pages = 2", "insert into words (memo_id, word) values (1, 'a')");
    restore(MEMO);

    assertThat(actions(MEMO)).containsExactly(CREATED, TRASHED, EDITED, EDITED, RESTORED);
  }
}
