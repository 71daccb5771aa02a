package dev.smartid.hibernate.visibility;

import static dev.smartid.hibernate.visibility.HiddenEntitiesTest.folder;
import static dev.smartid.hibernate.visibility.HiddenEntitiesTest.paper;
import static dev.smartid.hibernate.visibility.HiddenEntitiesTest.paperId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.FieldChange;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.visibility.HiddenEntitiesTest.Cover;
import dev.smartid.hibernate.visibility.HiddenEntitiesTest.Folder;
import dev.smartid.hibernate.visibility.HiddenEntitiesTest.Paper;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;

/** SQL deletes Ann's row, and Bob persists an entity with the same key. */
class ReusedKeyTest extends DatabaseTest {
  private static final SmartId FOLDER = SmartId.parse("folder@1");
  private static final SmartId COVER = FOLDER.child("cover");
  private static final VersionQuery FOLDERS = VersionQuery.all().ofType("folder");

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(HiddenEntitiesTest.class);
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.retain.folder.versions", "2");
  }

  private void as(String user, Consumer<History> work) {
    tx(
        em -> {
          em.unwrap(Session.class).enableFilter("mine").setParameter("user", user);
          work.accept(smart(em).history());
        });
  }

  /** Gives the key to a new folder, which gets two versions. */
  private void newFolder(String owner) {
    unit.sql("delete from Folder");
    save(folder(1, owner));
    tx(em -> em.find(Folder.class, 1L).name = owner + "'s");
  }

  private void newCover(String text) {
    Cover cover = new Cover();
    cover.text = text;
    tx(em -> smart(em).attach(FOLDER, cover));
  }

  private Instant timeOf(int number) {
    return versions(FOLDER).get(number - 1).at();
  }

  private static List<Long> numbers(List<EntityVersion> versions) {
    return versions.stream().map(EntityVersion::number).toList();
  }

  @Test
  void eachOwnerListsOnlyTheirOwnLivesInFullPages() {
    List.of("ann", "bob", "ann", "bob").forEach(this::newFolder);
    assertThat(versions(FOLDER)).hasSize(8);
    as(
        "bob",
        history -> {
          assertThat(numbers(history.versions(FOLDER))).containsExactly(3L, 4L, 7L, 8L);
          assertThat(numbers(history.versions(FOLDER, Paging.oldest(1)))).containsExactly(3L);
          assertThat(numbers(history.versions(FOLDER, Paging.newest(3))))
              .containsExactly(8L, 7L, 4L);
          assertThat(numbers(history.versions(FOLDER, Paging.newest(3).next())))
              .containsExactly(3L);
          assertThat(numbers(history.find(FOLDERS, Paging.oldest(3)))).containsExactly(3L, 4L, 7L);
        });
    as(
        "ann",
        history -> {
          assertThat(numbers(history.versions(FOLDER))).containsExactly(1L, 2L, 5L, 6L);
          assertThat(numbers(history.find(VersionQuery.all(), Paging.newest(3))))
              .containsExactly(6L, 5L, 2L);
        });
    as("carol", history -> assertThat(history.versions(FOLDER)).isEmpty());
  }

  @Test
  void noChangeShowsAValueOfAHiddenLife() {
    List.of("ann", "bob").forEach(this::newFolder);
    as(
        "bob",
        history -> {
          assertThat(history.changes(FOLDER, "owner"))
              .containsExactly(new FieldChange(history.versions(FOLDER).get(0), null, "bob"));
          assertThat(history.blame(FOLDER).values())
              .extracting(EntityVersion::number)
              .containsExactly(4L, 3L);
          assertThat(history.details(Folder.class, FOLDERS, Paging.oldest(1)).get(0).changes())
              .isEqualTo(history.diff(FOLDER, 0, 3));
        });
  }

  @Test
  void theNewOwnerCanNeitherReadNorRevertToTheEarlierLife() {
    List.of("ann", "bob").forEach(this::newFolder);
    Instant annsTime = timeOf(2);
    as(
        "bob",
        history -> {
          assertThat(history.at(Folder.class, FOLDER, 2)).isEmpty();
          assertThat(history.asOf(Folder.class, FOLDER, annsTime)).isEmpty();
          assertThat(history.asOf(Folder.class, FOLDER, Instant.EPOCH)).isEmpty();
          assertThat(history.diff(FOLDER, 2, 3)).isNotEmpty().isEqualTo(history.diff(FOLDER, 0, 3));
          for (long[] pair : new long[][] {{1, 2}, {2, 4}, {3, 2}, {0, 2}, {2, 0}}) {
            assertThatThrownBy(() -> history.diff(FOLDER, pair[0], pair[1]))
                .isInstanceOf(HistoryUnavailableException.class)
                .hasMessageContaining("has no version");
          }
          assertThatThrownBy(() -> history.revert(Folder.class, FOLDER, 2))
              .isInstanceOf(HistoryUnavailableException.class)
              .hasMessageContaining("has no version 2");
          assertThat(history.revert(Folder.class, FOLDER, 3).name).isEqualTo("first");
        });
  }

  @Test
  void theEarlierOwnerReadsHerLifeAndNothingAfterIt() {
    unit.sql("insert into Folder (id, owned_by, name) values (1, 'ann', 'adopted')");
    tx(em -> em.find(Folder.class, 1L).name = "ann's");
    newFolder("bob");
    Instant annsTime = timeOf(2);
    Instant bobsTime = timeOf(4);
    as(
        "ann",
        history -> {
          assertThat(history.at(Folder.class, FOLDER, 1).orElseThrow().name).isEqualTo("adopted");
          assertThat(history.asOf(Folder.class, FOLDER, annsTime).orElseThrow().name)
              .isEqualTo("ann's");
          assertThat(history.diff(FOLDER, 1, 2)).hasSize(1);
          assertThat(history.at(Folder.class, FOLDER, 3)).isEmpty();
          assertThat(history.asOf(Folder.class, FOLDER, bobsTime)).isEmpty();
          assertThatThrownBy(() -> history.diff(FOLDER, 2, 3))
              .isInstanceOf(HistoryUnavailableException.class);
          assertThatThrownBy(() -> history.revert(Folder.class, FOLDER, 1))
              .isInstanceOf(UnknownIdException.class);
        });
  }

  @Test
  void aLifeBelongsToWhoeverOwnedItLast() {
    newFolder("ann");
    tx(em -> em.find(Folder.class, 1L).owner = "carol");
    newFolder("bob");
    as("ann", history -> assertThat(history.versions(FOLDER)).isEmpty());
    as(
        "carol",
        history -> assertThat(numbers(history.versions(FOLDER))).containsExactly(1L, 2L, 3L));
  }

  @Test
  void anOldCopyDoesNotLeadIntoAHiddenLife() {
    Folder anns = folder(1, "ann");
    paper(1, "bob", anns);
    paper(2, "ann", anns);
    save(anns);
    unit.sql("delete from Paper");
    newFolder("bob");
    tx(em -> em.persist(paper(2, "bob", em.find(Folder.class, 1L))));
    as(
        "bob",
        history -> {
          Paper old = history.at(Paper.class, paperId(1), 1).orElseThrow();
          assertThatThrownBy(() -> old.folder.describe()).isInstanceOf(UnknownIdException.class);
        });
    as(
        "ann",
        history ->
            assertThat(history.at(Folder.class, FOLDER, 1).orElseThrow().papers)
                .extracting(paper -> paper.id + " " + paper.owner)
                .containsExactly("2 ann"));
    unit.sql("delete from smartid_history where entity_id = 'paper@1'");
  }

  @Test
  void aChildThatHasEndedStaysWithTheParentThatItHad() {
    newFolder("ann");
    newCover("ann's");
    unit.sql("delete from Cover");
    newFolder("bob");
    VersionQuery covers = VersionQuery.all().ofType("cover");
    as("bob", history -> assertThat(history.versions(COVER)).isEmpty());
    as("bob", history -> assertThat(history.find(covers, Paging.oldest(9))).isEmpty());
    as("ann", history -> assertThat(numbers(history.versions(COVER))).containsExactly(1L));

    newCover("bob's");
    as("bob", history -> assertThat(numbers(history.versions(COVER))).containsExactly(2L));
    as("ann", history -> assertThat(numbers(history.versions(COVER))).containsExactly(1L));
  }

  @Test
  void aPruneOfTheParentsEarlierLifeDoesNotRevealItsChild() {
    newFolder("ann");
    newCover("ann's");
    unit.sql("delete from Cover");
    newFolder("bob");
    newCover("bob's");
    for (String name : List.of("bob's", "past the creation")) {
      tx(em -> em.find(Folder.class, 1L).name = name);
      pruning(SmartMaintenance.of(unit.factory())::prune);
      assertThat(versions(FOLDER)).hasSize(2);
      as("bob", history -> assertThat(history.versions(FOLDER)).hasSize(2));
      as("bob", history -> assertThat(numbers(history.versions(COVER))).containsExactly(2L));
    }
  }

  @Test
  void rowLevelSecurityHidesEveryEarlierLife() {
    assumeTrue(database == Database.POSTGRESQL);
    newFolder("ann");
    newCover("ann's");
    unit.sql("delete from Cover");
    newFolder("bob");
    newCover("bob's");
    String role = "smartid_" + UUID.randomUUID().toString().replace("-", "");
    unit.sql("create role " + role);
    try {
      unit.sql("grant all on all tables in schema public to " + role);
      unit.sql("alter table Folder enable row level security");
      unit.sql("create policy bobs on Folder to " + role + " using (owned_by = 'bob')");
      tx(
          em -> {
            em.createNativeQuery("set local role " + role).executeUpdate();
            History history = smart(em).history();
            assertThat(numbers(history.versions(FOLDER))).containsExactly(3L, 4L);
            assertThat(numbers(history.find(FOLDERS, Paging.oldest(9)))).containsExactly(3L, 4L);
            assertThat(history.at(Folder.class, FOLDER, 1)).isEmpty();
            assertThat(numbers(history.versions(COVER))).containsExactly(2L);
          });
    } finally {
      unit.sql("drop owned by " + role);
      unit.sql("drop role " + role);
    }
  }
}
