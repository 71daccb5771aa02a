package dev.smartid.hibernate.visibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.AlreadyExistsException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartSession;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.function.Consumer;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;

/** Entities that an enabled filter hides. */
class FilterTest extends HiddenEntitiesTest {
  @Override
  void signInAsAnn(EntityManager em) {
    em.unwrap(Session.class).enableFilter("mine").setParameter("user", "ann");
  }

  @Test
  void aFilterThatFindIgnoresHidesOnlyFromSearchesAndListings() {
    twoFolders();
    tx(
        em -> {
          smart(em).tags().add(BOBS, "red");
          smart(em).link(BOBS, ANNS, new Related());
          smart(em).link(ANNS, BOBS, new Related());
        });
    Consumer<EntityManager> listOnlyAnns =
        em ->
            em.unwrap(Session.class)
                .enableFilter("listed")
                .setParameterList("users", List.of("ann", "eve"));
    tx(
        listOnlyAnns.andThen(
            em -> {
              SmartSession smart = smart(em);
              assertThat(smart.history().versions(BOBS)).hasSize(2);
              assertThat(smart.tags().of(BOBS)).hasSize(1);
              assertThat(smart.linksFrom(BOBS, Related.class)).hasSize(1);
              assertThat(smart.linksFrom(ANNS, Related.class)).isEmpty();
              assertThat(smart.tags().taggedWith("red")).isEmpty();
              assertThat(everySearched(smart)).contains(ANNS).hasSize(2);
              assertThat(em.find(Folder.class, 2L)).isNotNull();
            }));
    remove(BOBS);
    tx(
        listOnlyAnns.andThen(
            em -> {
              assertThat(smart(em).trash().list(Folder.class)).isEmpty();
              assertThat(smart(em).trash().contains(BOBS)).isTrue();
              smart(em).trash().restore(BOBS);
            }));
    assertThat(isTrashed(BOBS)).isFalse();
  }

  @Test
  void restoreBringsBackHiddenMembersToo() {
    Folder anns = folder(1, "ann");
    paper(1, "ann", anns);
    paper(2, "bob", anns);
    remove(save(anns));
    asAnn(smart -> smart.trash().restore(ANNS));
    assertThat(query("select id from Paper")).hasSize(2);
  }

  @Test
  void restoreBringsBackHiddenMembersThatTheSessionItselfHasRemoved() {
    Folder anns = folder(1, "ann");
    paper(1, "ann", anns);
    paper(2, "bob", anns);
    save(anns);
    tx(
        em -> {
          signInAsAnn(em);
          em.remove(em.find(Folder.class, 1L));
          em.flush();
          smart(em).trash().restore(Folder.class, ANNS).name = "back";
        });
    assertThat(query("select id from Paper")).hasSize(2);
  }

  @Test
  void aDeleteTakesTheLinksToHiddenEntitiesAndRestoreBringsThemBack() {
    twoFolders();
    SmartId link = get(em -> smart(em).link(ANNS, BOBS, new Related()).id);
    tx(
        em -> {
          signInAsAnn(em);
          em.remove(em.find(Folder.class, 1L));
        });
    assertThat(isTrashed(link)).isTrue();
    asAnn(smart -> smart.trash().restore(ANNS));
    assertThat(isTrashed(link)).isFalse();
  }

  @Test
  void upsertNeitherChangesNorReplacesAHiddenEntity() {
    twoFolders();
    asAnn(
        smart ->
            assertThatThrownBy(
                    () -> smart.upsert(Folder.class, BOBS, folder -> folder.owner = "ann"))
                .isInstanceOf(AlreadyExistsException.class));
    assertThat(versions(BOBS)).hasSize(2);
  }

  @Test
  void anEntityThatTheSessionHasPersistedIsFoundAndTaggedAsFindWouldShowIt() {
    tx(
        em -> {
          signInAsAnn(em);
          em.persist(folder(2, "bob"));
          assertThat(smart(em).find(BOBS)).containsSame(em.find(Folder.class, 2L));
          smart(em).attach(BOBS, new Cover());
          smart(em).tags().add(BOBS, "red");
          assertThat(smart(em).tags().of(BOBS)).hasSize(1);
        });
  }

  @Test
  void theFilterJudgesTheLastVersionOfARowThatIsGone() {
    twoFolders();
    edit(Folder.class, ANNS, folder -> folder.owner = "bob");
    edit(Folder.class, BOBS, folder -> folder.owner = "ann");
    unit.sql("delete from Folder");
    assertThat(versions(ANNS)).hasSize(3);
    asAnn(
        smart -> {
          assertThat(smart.history().versions(ANNS)).isEmpty();
          assertThat(smart.history().versions(BOBS)).hasSize(3);
          assertThat(everySearched(smart)).containsExactly(BOBS);
        });
    forget("folder");
  }

  @Test
  void aSessionWithoutFiltersPaysNoFurtherStatement() {
    twoFolders();
    tx(
        em -> {
          smart(em).tags().add(ANNS, "red");
          smart(em).link(ANNS, BOBS, new Related());
        });
    List<Consumer<SmartSession>> reads =
        List.of(
            smart -> smart.history().versions(ANNS),
            smart -> smart.history().at(Folder.class, ANNS, 1),
            smart -> smart.find(ANNS),
            FilterTest::everySearched,
            smart -> smart.tags().of(ANNS),
            smart -> smart.tags().taggedWith("red"),
            smart -> smart.linksFrom(ANNS, Related.class));
    assertThat(reads)
        .allSatisfy(
            read ->
                assertThat(unit.log().during(() -> tx(em -> read.accept(smart(em))))).hasSize(1));
  }
}
