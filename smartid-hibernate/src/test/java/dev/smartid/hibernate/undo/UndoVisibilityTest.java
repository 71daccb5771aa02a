package dev.smartid.hibernate.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.UndoConflict;
import dev.smartid.UndoConflict.Kind;
import dev.smartid.UndoConflictException;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.TenantResolver;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.hibernate.Session;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.TenantId;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An undo changes and names only what its session may see. */
class UndoVisibilityTest extends UndoTestBase {
  private static final SmartId FIRST = id("folder@1");
  private String tenant = "north";

  @Entity(name = "Folder")
  @SmartEntity
  @FilterDef(name = "own")
  @Filter(name = "own", condition = "holder = 'bob'")
  static class Folder {
    @Id Long id;
    @TenantId String tenant;
    String holder;
    String title = "first";

    @Column(unique = true)
    String address;

    @ManyToOne Folder parent;

    @OneToMany(mappedBy = "parent", cascade = CascadeType.REMOVE)
    @Filter(name = "own", condition = "holder = 'bob'")
    Set<Folder> children = new HashSet<>();

    @ManyToMany
    @Filter(name = "own", condition = "holder = 'bob'")
    Set<Folder> related = new HashSet<>();

    static Folder of(long id, String holder) {
      Folder folder = new Folder();
      folder.id = id;
      folder.holder = holder;
      return folder;
    }
  }

  @Entity(name = "Sheet")
  @SmartEntity(keep = Keep.HISTORY)
  static class Sheet {
    @Id Long id = 1L;
    @TenantId String tenant;
  }

  @Entity(name = "Country")
  @SmartEntity
  static class Country {
    @Id String id = "no";
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.tags.enabled",
        "true",
        "hibernate.tenant_identifier_resolver",
        new TenantResolver(() -> tenant));
  }

  @BeforeEach
  void oneFolderOfBobsAndOneOfEves() {
    tenant = "north";
    save(Folder.of(1, "bob"), Folder.of(2, "eve"));
  }

  @Test
  void whatAFilterHidesIsNotUndone() {
    VersionQuery job = wrongTitles();

    assertThat(asBob(job).changed()).containsExactly(FIRST);

    assertThat(values("select title from Folder order by id")).containsExactly("first", "wrong");
  }

  @Test
  void whatRowLevelSecurityHidesIsNotUndone() {
    Assumptions.assumeTrue(database == Database.POSTGRESQL);
    VersionQuery job = wrongTitles();
    String role = "undo_" + UUID.randomUUID().toString().replace("-", "");
    unit.sql("create role " + role);
    try {
      unit.sql("grant all on all tables in schema public to " + role);
      unit.sql("alter table Folder enable row level security");
      unit.sql("create policy bobs on Folder to " + role + " using (holder = 'bob')");
      tx(
          em -> {
            em.createNativeQuery("set local role " + role).executeUpdate();
            assertThat(smart(em).history().undo(job).changed()).containsExactly(FIRST);
          });
    } finally {
      unit.sql("alter table Folder disable row level security");
      unit.sql("drop owned by " + role);
      unit.sql("drop role " + role);
    }
    assertThat(values("select title from Folder order by id")).containsExactly("first", "wrong");
  }

  @Test
  void aHiddenEntityInTheWayIsNotNamed() {
    tx(em -> folder(em, 1).address = "a");
    VersionQuery job =
        job(
            em -> {
              folder(em, 1).address = null;
              em.persist(Folder.of(3, "bob"));
            });
    ann(
        em -> {
          folder(em, 2).address = "a";
          folder(em, 2).parent = folder(em, 3);
        });

    List<UndoConflict> conflicts =
        causeOf(UndoConflictException.class, () -> asBob(job)).conflicts();

    assertThat(conflicts)
        .extracting(UndoConflict::kind)
        .containsExactly(Kind.TAKEN, Kind.REFERENCED);
    assertThat(conflicts)
        .allMatch(
            conflict ->
                conflict.blocker() == null
                    && conflict.later() == null
                    && !conflict.message().contains("folder@2"));
  }

  @Test
  void aHiddenMemberIsNotSaidToBeInTheTrash() {
    tx(em -> folder(em, 1).related.add(folder(em, 2)));
    VersionQuery job = job(em -> folder(em, 1).related.clear());
    ann(em -> em.remove(folder(em, 2)));

    assertThat(causeOf(UndoConflictException.class, () -> asBob(job)).conflicts().get(0))
        .extracting(UndoConflict::kind, UndoConflict::blocker)
        .containsExactly(Kind.TARGET_GONE, null);
  }

  @Test
  void hiddenMembersAndPartsReturnButStayHidden() {
    tx(
        em -> {
          folder(em, 1).related.add(folder(em, 2));
          em.persist(Folder.of(3, "bob"));
          em.persist(Folder.of(4, "eve"));
          folder(em, 4).parent = folder(em, 3);
        });
    VersionQuery job =
        job(
            em -> {
              folder(em, 1).related.clear();
              em.remove(folder(em, 3));
            });

    tx(
        em -> {
          em.unwrap(Session.class).enableFilter("own");
          assertThat(smart(em).history().undo(job).changed())
              .containsExactly(FIRST, id("folder@3"));
          assertThat(folder(em, 1).related).isEmpty();
          assertThat(folder(em, 3).children).isEmpty();
        });

    assertThat(values("select r.id from Folder f join f.related r")).containsExactly(2L);
    assertThat(unit.count("Folder where smartid_trashed = 0")).isEqualTo(4);
  }

  @Test
  void anIdThatAHiddenEntityHasTaken() {
    VersionQuery job = job(em -> em.remove(folder(em, 1)));
    ann(em -> em.persist(Folder.of(1, "eve")));

    UndoConflict conflict =
        causeOf(UndoConflictException.class, () -> asBob(job)).conflicts().get(0);

    assertThat(conflict)
        .extracting(UndoConflict::kind, UndoConflict::current, UndoConflict::later)
        .containsExactly(Kind.TAKEN, null, null);
  }

  @Test
  void aTenantUndoesOnlyItsOwnAndTheRootTenantAll() {
    save(new Sheet());
    job(
        em -> {
          folder(em, 1).title = "wrong";
          em.remove(em.find(Sheet.class, 1L));
        });
    tenant = "south";
    job(em -> em.persist(Folder.of(3, "bob")));
    VersionQuery all = VersionQuery.all().byActor("job");

    assertThat(undo(all).changed()).containsExactly(id("folder@3"));
    tenant = "root";
    assertThat(undo(all).changed()).containsExactly(FIRST, id("sheet@1"));
    assertThat(unit.sql("select tenant from Sheet")).containsExactly("north");
  }

  @Test
  void aKeyThatAnotherTenantHasTaken() {
    save(new Sheet());
    VersionQuery job = job(em -> em.remove(em.find(Sheet.class, 1L)));
    tenant = "south";
    save(new Sheet());
    tenant = "north";

    conflictOf(job, Kind.TAKEN);
  }

  @Test
  void aSharedEntityReturnsWithTheTagsOfEveryTenant() {
    SmartId id = id("country@no");
    VersionQuery create = job(em -> em.persist(new Country()));
    tenant = "south";
    tx(em -> smart(em).tags().add(id, "cold"));
    tenant = "north";
    assertThat(conflictOf(create, Kind.REFERENCED).message()).doesNotContain("cold");

    assertThat(undo(job(em -> em.remove(em.find(Country.class, "no")))).changed())
        .containsExactly(id);

    tenant = "south";
    tx(em -> assertThat(smart(em).tags().taggedWith("cold")).containsExactly(id));
  }

  private VersionQuery wrongTitles() {
    return job(em -> em.createQuery("update Folder set title = 'wrong'").executeUpdate());
  }

  private UndoReport asBob(VersionQuery query) {
    return get(
        em -> {
          em.unwrap(Session.class).enableFilter("own");
          return smart(em).history().undo(query);
        });
  }

  private static Folder folder(EntityManager em, long id) {
    return em.find(Folder.class, id);
  }
}
