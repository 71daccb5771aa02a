package dev.smartid.hibernate.visibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.RestoreConflictException;
import dev.smartid.hibernate.History;
import dev.smartid.testing.Database;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Entities that PostgreSQL's row-level security hides. It is switched on after start-up. */
class RowSecurityTest extends HiddenEntitiesTest {
  private final String role = "smartid_" + UUID.randomUUID().toString().replace("-", "");

  @BeforeEach
  void createRole() {
    assumeTrue(database == Database.POSTGRESQL);
    unit.sql("create role " + role);
    unit.sql("grant all on all tables in schema public to " + role);
    for (String table : List.of("Folder", "Paper")) {
      unit.sql("alter table " + table + " enable row level security");
      unit.sql("create policy anns on " + table + " to " + role + " using (owned_by = 'ann')");
    }
  }

  @AfterEach
  void dropRole() {
    if (database == Database.POSTGRESQL) {
      unit.sql("drop owned by " + role);
      unit.sql("drop role " + role);
    }
  }

  @Override
  void signInAsAnn(EntityManager em) {
    em.createNativeQuery("set local role " + role).executeUpdate();
  }

  @Test
  void aPolicyOrARoleCountsOnceItIsSwitchedOn() {
    twoFolders();
    unit.sql("alter table Folder disable row level security");
    asAnn(smart -> assertThat(smart.history().versions(BOBS)).hasSize(2));
    unit.sql("alter table Folder enable row level security");
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.versions(BOBS)).hasSize(2);
          signInAsAnn(em);
          assertThat(history.versions(BOBS)).isEmpty();
        });
  }

  @Test
  void aRowThatIsGoneIsHiddenAsNoPolicyCanJudgeIt() {
    twoFolders();
    unit.sql("delete from Folder");
    assertThat(versions(ANNS)).hasSize(2);
    asAnn(smart -> assertThat(smart.history().versions(ANNS)).isEmpty());
    forget("folder");
  }

  @Test
  void restoreRefusesToLeaveHiddenMembersBehind() {
    Folder anns = folder(1, "ann");
    paper(1, "ann", anns);
    paper(2, "bob", anns);
    remove(save(anns));
    asAnn(
        smart ->
            assertThatThrownBy(() -> smart.trash().restore(ANNS))
                .isInstanceOf(RestoreConflictException.class)
                .hasMessageContaining("row-level security")
                .hasMessageNotContaining("paper@2"));
    assertThat(isTrashed(ANNS)).isTrue();
    assertThat(isTrashed(paperId(1))).isTrue();
  }
}
