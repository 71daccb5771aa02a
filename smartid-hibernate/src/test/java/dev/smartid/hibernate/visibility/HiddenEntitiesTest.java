package dev.smartid.hibernate.visibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityTags;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Resolved;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.TransactionSummary;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.ParamDef;
import org.junit.jupiter.api.Test;

/**
 * What every call shows to Ann, from whom Bob's entities are hidden. A subclass says how they are.
 */
abstract class HiddenEntitiesTest extends DatabaseTest {
  static final SmartId ANNS = SmartId.parse("folder@1");
  static final SmartId BOBS = SmartId.parse("folder@2");
  static final SmartId NONE = SmartId.parse("folder@9");

  @MappedSuperclass
  @FilterDef(
      name = "mine",
      parameters = @ParamDef(name = "user", type = String.class),
      applyToLoadByKey = true)
  @FilterDef(
      name = "listed",
      defaultCondition = "owned_by in (:users)",
      parameters = @ParamDef(name = "users", type = String.class))
  @Filter(name = "mine", condition = "owned_by = :user")
  @Filter(name = "listed")
  abstract static class Owned {
    @Id Long id;

    @Column(name = "owned_by")
    String owner;

    String name;
  }

  @Entity(name = "Folder")
  @SmartEntity("folder")
  static class Folder extends Owned {
    @Column(unique = true)
    String code;

    @OneToMany(mappedBy = "folder", cascade = CascadeType.ALL)
    List<Paper> papers = new ArrayList<>();

    @ManyToMany Set<Paper> pinned = new HashSet<>();

    public String describe() {
      return name;
    }
  }

  @Entity(name = "Paper")
  @SmartEntity("paper")
  static class Paper extends Owned {
    @ManyToOne(fetch = FetchType.LAZY)
    Folder folder;
  }

  @Entity(name = "Cover")
  @SmartEntity("cover")
  static class Cover {
    @Id
    @ComposedId(parent = "folder")
    SmartId id;

    String text;
  }

  @Entity(name = "Related")
  @SmartEntity("related")
  static class Related {
    @Id
    @ComposedId(parent = "folder", target = "folder")
    SmartId id;
  }

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(HiddenEntitiesTest.class);
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", true);
  }

  /** Hides Bob's entities for the rest of a transaction. */
  abstract void signInAsAnn(EntityManager em);

  void asAnn(Consumer<SmartSession> work) {
    tx(
        em -> {
          signInAsAnn(em);
          work.accept(smart(em));
        });
  }

  static Folder folder(long id, String owner) {
    Folder folder = new Folder();
    folder.id = id;
    folder.owner = owner;
    folder.name = "first";
    return folder;
  }

  static Paper paper(long id, String owner, Folder folder) {
    Paper paper = new Paper();
    paper.id = id;
    paper.owner = owner;
    paper.folder = folder;
    folder.papers.add(paper);
    return paper;
  }

  static SmartId paperId(long key) {
    return SmartId.parse("paper@" + key);
  }

  void twoFolders() {
    save(folder(1, "ann"), folder(2, "bob"));
    edit(Folder.class, ANNS, folder -> folder.name = "second");
    edit(Folder.class, BOBS, folder -> folder.name = "second");
  }

  static List<SmartId> everySearched(SmartSession smart) {
    return smart.history().find(VersionQuery.all(), Paging.oldest(100)).stream()
        .map(EntityVersion::id)
        .distinct()
        .toList();
  }

  /** A call fails for Bob's folder exactly as it does for one that never existed. */
  static void assertFailsAsUnknown(Class<?> expected, Consumer<SmartId> call) {
    Throwable hidden = catchThrowable(() -> call.accept(BOBS));
    assertThat(hidden).isInstanceOf(expected);
    assertThatThrownBy(() -> call.accept(NONE))
        .isInstanceOf(expected)
        .hasMessage(hidden.getMessage().replace(BOBS.toString(), NONE.toString()));
  }

  @Test
  void theHistoryOfAHiddenEntityIsUnknownTrashedOrNot() {
    twoFolders();
    Instant then = versions(BOBS).get(1).at();
    Runnable check =
        () ->
            asAnn(
                smart -> {
                  History history = smart.history();
                  assertThat(history.versions(BOBS)).isEmpty();
                  assertThat(history.at(Folder.class, BOBS, 1)).isEmpty();
                  assertThat(history.asOf(Folder.class, BOBS, then)).isEmpty();
                  assertFailsAsUnknown(
                      HistoryUnavailableException.class, id -> history.diff(id, 1, 2));
                  assertThat(everySearched(smart)).containsExactly(ANNS);

                  assertThat(history.versions(ANNS)).isNotEmpty();
                  assertThat(history.at(Folder.class, ANNS, 1).orElseThrow().name)
                      .isEqualTo("first");
                  assertThat(history.asOf(Folder.class, ANNS, then)).isPresent();
                  assertThat(history.diff(ANNS, 1, 2)).hasSize(1);
                });
    check.run();
    clock.advance(Duration.ofDays(1));
    remove(ANNS);
    remove(BOBS);
    check.run();
  }

  @Test
  void questionsAboutChangesLeaveOutWhatIsHidden() {
    Folder bobs = folder(2, "bob");
    Folder anns = folder(1, "ann");
    paper(1, "ann", bobs);
    paper(2, "bob", anns);
    paper(3, "ann", anns);
    save(anns, bobs);
    tx(
        em -> {
          smart(em).attribute("ticket", "T-1");
          em.find(Folder.class, 2L).name = "second";
        });

    asAnn(
        smart -> {
          History history = smart.history();
          VersionQuery all = VersionQuery.all();
          assertThat(history.changes(BOBS, "name")).isEmpty();
          assertThat(history.blame(BOBS)).isEmpty();
          assertThat(history.blame(ANNS)).containsOnlyKeys("name", "owner");
          assertThat(history.details(Folder.class, BOBS, Paging.oldest(9))).isEmpty();
          assertThat(history.details(Folder.class, all.changed("name"), Paging.oldest(9)))
              .extracting(details -> details.entity().id)
              .containsExactly(1L);
          assertThat(history.stream(all.where("owner", "bob"))).isEmpty();
          assertThat(history.stream(all.within(BOBS))).isEmpty();
          assertThat(history.stream(all.within(ANNS)))
              .extracting(EntityVersion::id)
              .containsExactly(ANNS, paperId(3));
          assertThat(history.transactions(all.withAttribute("ticket", "T-1"), Paging.oldest(9)))
              .isEmpty();
          assertThat(history.transactions(all, Paging.newest(1)))
              .flatExtracting(TransactionSummary::touched)
              .extracting(TransactionSummary.Touched::id)
              .containsExactly(ANNS, paperId(1), paperId(3));
        });
  }

  @Test
  void anOpenPastShowsWhatTodaysRowsAllow() {
    save(folder(1, "ann"), folder(2, "bob"), folder(3, "ann"), folder(4, "bob"), folder(5, "bob"));
    Instant then = clock.instant();
    tx(em -> em.createQuery("update Folder set name = 'second' where id < 5").executeUpdate());
    tx(em -> em.createQuery("update Folder set owner = 'bob' where id = 3").executeUpdate());
    tx(em -> em.createQuery("update Folder set owner = 'ann' where id = 4").executeUpdate());
    asAnn(
        smart -> {
          try (EntityManager past = smart.history().open(then)) {
            assertThat(past.find(Folder.class, 3L)).isNull();
            assertThat(past.find(Folder.class, 4L).owner).isEqualTo("bob");
            assertThat(
                    past.createQuery("select str(id) || name from Folder order by id", String.class)
                        .getResultList())
                .containsExactly("1first", "4first");
            assertThat(smart(past).find(SmartId.of("folder", 4))).isPresent();
            assertThat(smart(past).history().versions(SmartId.of("folder", 3))).isEmpty();
          }
        });
  }

  @Test
  void anOpenPastDoesNotShowWhatItsCallerHasFlushed() {
    save(folder(1, "ann"));
    Instant then = clock.instant();
    tx(
        em -> {
          signInAsAnn(em);
          try (EntityManager past = smart(em).history().open(then)) {
            em.find(Folder.class, 1L).name = "second";
            em.flush();
            assertThat(past.find(Folder.class, 1L).name).isEqualTo("first");
          }
        });
  }

  @Test
  void aHiddenRowWithoutAHistoryIsUnknownToo() {
    unit.sql("insert into Folder (id, owned_by) values (1, 'ann'), (2, 'bob')");
    asAnn(
        smart -> {
          assertThat(smart.history().asOf(Folder.class, BOBS, clock.instant())).isEmpty();
          assertThatThrownBy(() -> smart.history().asOf(Folder.class, ANNS, clock.instant()))
              .isInstanceOf(HistoryUnavailableException.class);
        });
    unit.sql("delete from Folder");
  }

  @Test
  void todaysRowDecidesInThePastToo() {
    twoFolders();
    edit(Folder.class, ANNS, folder -> folder.owner = "bob");
    edit(Folder.class, BOBS, folder -> folder.owner = "ann");
    asAnn(
        smart -> {
          assertThat(smart.history().versions(ANNS)).isEmpty();
          assertThat(smart.history().at(Folder.class, BOBS, 1).orElseThrow().owner)
              .isEqualTo("bob");
        });
  }

  @Test
  void aRefusedRevertRestoreOrReplaceChangesNothingThoughItIsCaught() {
    twoFolders();
    asAnn(
        smart -> {
          assertFailsAsUnknown(
              UnknownIdException.class, id -> smart.history().revert(Folder.class, id, 1));
          assertFailsAsUnknown(UnknownIdException.class, smart.trash()::restore);
          assertThat(smart.history().revert(Folder.class, ANNS, 1).name).isEqualTo("first");
        });
    assertThat(versions(BOBS)).hasSize(2);
    remove(BOBS);
    remove(ANNS);
    asAnn(
        smart -> {
          assertFailsAsUnknown(
              UnknownIdException.class, id -> smart.history().revert(Folder.class, id, 1));
          assertFailsAsUnknown(UnknownIdException.class, smart.trash()::restore);
          assertFailsAsUnknown(
              UnknownIdException.class, id -> smart.trash().restore(Folder.class, id));
          assertFailsAsUnknown(
              UnknownIdException.class,
              id -> smart.trash().replace(folder(Long.parseLong(id.key()), "ann")));
          smart.trash().restore(ANNS);
        });
    assertThat(isTrashed(BOBS)).isTrue();
    assertThat(versions(BOBS)).hasSize(3);
    assertThat(isTrashed(ANNS)).isFalse();
  }

  @Test
  void theTrashListsOnlyWhatIsVisible() {
    Folder anns = folder(1, "ann");
    paper(1, "ann", anns);
    paper(2, "bob", anns);
    Folder bobs = folder(2, "bob");
    paper(3, "ann", bobs);
    save(anns, bobs);
    remove(ANNS);
    remove(BOBS);
    asAnn(
        smart -> {
          Trash trash = smart.trash();
          assertThat(trash.contains(ANNS)).isTrue();
          assertThat(trash.contains(BOBS)).isFalse();
          assertThat(trash.list(Folder.class)).extracting(TrashEntry::id).containsExactly(ANNS);
          assertThat(trash.deletes(Paging.newest(1)))
              .singleElement()
              .satisfies(entry -> assertThat(entry.wentWith()).containsExactly(paperId(1)));
          assertThat(trash.list(Paper.class))
              .extracting(TrashEntry::root)
              .containsExactly(ANNS, paperId(3));
          assertThat(smart.resolve(List.of(ANNS, BOBS)).values())
              .extracting(Resolved::status)
              .containsExactly(Resolved.Status.TRASHED, Resolved.Status.UNKNOWN);
          assertFailsAsUnknown(UnknownIdException.class, id -> smart.require(Folder.class, id));
          assertThatThrownBy(() -> trash.restore(paperId(3)))
              .isInstanceOfSatisfying(
                  RestoreConflictException.class,
                  e -> assertThat(e.blocker()).isEqualTo(paperId(3)))
              .hasMessageNotContaining(BOBS.toString());
        });
  }

  @Test
  void anOldCopyLeadsToNoHiddenEntity() {
    Folder anns = folder(1, "ann");
    anns.pinned.addAll(List.of(paper(1, "ann", anns), paper(2, "bob", anns)));
    Folder bobs = folder(2, "bob");
    paper(3, "ann", bobs);
    save(anns, bobs);
    asAnn(
        smart -> {
          Folder old = smart.history().at(Folder.class, ANNS, 1).orElseThrow();
          assertThat(old.papers).extracting(paper -> paper.id).containsExactly(1L);
          assertThat(old.pinned).extracting(paper -> paper.id).containsExactly(1L);
          Paper inBobs = smart.history().at(Paper.class, paperId(3), 1).orElseThrow();
          assertThatThrownBy(inBobs.folder::describe).isInstanceOf(UnknownIdException.class);
        });
  }

  @Test
  void theTagsOfAHiddenEntityAreHidden() {
    twoFolders();
    SmartId link = get(em -> smart(em).tags().add(BOBS, "red").id());
    tx(em -> smart(em).tags().add(ANNS, "red"));
    asAnn(
        smart -> {
          Tags tags = smart.tags();
          assertThat(tags.of(BOBS)).isEmpty();
          assertThat(tags.ofAll(List.of(ANNS, BOBS)).values())
              .extracting(List::size)
              .containsExactly(1, 0);
          assertThat(tags.taggedWith("red")).containsExactly(ANNS);
          assertThat(tags.taggedWith("red", Paging.newest(1))).containsExactly(ANNS);
          assertFailsAsUnknown(UnknownIdException.class, id -> tags.add(id, "blue"));
          assertFailsAsUnknown(UnknownIdException.class, id -> tags.set(id, List.of()));
          tags.remove(BOBS, "red");
          assertThat(smart.find(link)).isEmpty();
          assertThat(smart.find(BOBS.child(EntityTags.TYPE))).isEmpty();
          assertThat(smart.history().versions(link)).isEmpty();
          assertThat(everySearched(smart)).hasSize(3).doesNotContain(BOBS, link);
        });
    tx(em -> assertThat(smart(em).tags().of(BOBS)).extracting(TagLink::id).containsExactly(link));
  }

  @Test
  void aChildIsHiddenWithItsParent() {
    twoFolders();
    SmartId cover = get(em -> smart(em).attach(BOBS, new Cover()).id);
    asAnn(
        smart -> {
          assertThat(smart.child(BOBS, Cover.class)).isEmpty();
          assertThat(smart.resolve(List.of(cover)).get(cover).status())
              .isEqualTo(Resolved.Status.UNKNOWN);
          assertThat(smart.history().versions(cover)).isEmpty();
          assertThat(smart.history().find(VersionQuery.all().ofType("cover"), Paging.oldest(5)))
              .isEmpty();
          assertFailsAsUnknown(UnknownIdException.class, id -> smart.attach(id, new Cover()));
          assertFailsAsUnknown(
              UnknownIdException.class,
              id ->
                  smart.upsert(Cover.class, id.child("cover"), changed -> changed.text = "Ann's"));
          assertFailsAsUnknown(
              UnknownIdException.class,
              id -> smart.history().revert(Cover.class, id.child("cover"), 1));
          assertThat(smart.history().versions(smart.attach(ANNS, new Cover()).id)).hasSize(1);
        });
    assertThat(versions(cover)).hasSize(1);
    remove(cover);
    asAnn(
        smart -> {
          assertThat(smart.trash().contains(cover)).isFalse();
          assertThat(smart.trash().list(Cover.class)).isEmpty();
          assertThat(smart.trash().deletes(Paging.oldest(5))).isEmpty();
          assertThatThrownBy(() -> smart.trash().restore(cover))
              .isInstanceOf(UnknownIdException.class);
        });
  }

  @Test
  void aLinkIsHiddenWithEitherEnd() {
    twoFolders();
    List<SmartId> others =
        List.of(BOBS, save(folder(3, "ann")), save(folder(4, "bob")), save(folder(5, "ann")));
    tx(
        em ->
            others.forEach(
                other -> {
                  smart(em).link(ANNS, other, new Related());
                  smart(em).link(other, ANNS, new Related());
                }));
    asAnn(
        smart -> {
          assertThat(smart.linksFrom(ANNS, Related.class))
              .extracting(link -> link.id.asLink().target())
              .containsExactly(others.get(1), others.get(3));
          assertThat(smart.linksFrom(ANNS, Related.class, Paging.oldest(1).next()))
              .extracting(link -> link.id.asLink().target())
              .containsExactly(others.get(3));
          assertThat(smart.linksTo(ANNS, Related.class, Paging.newest(1).next()))
              .extracting(link -> link.id.asLink().source())
              .containsExactly(others.get(1));
          assertThat(smart.linksFrom(BOBS, Related.class)).isEmpty();
          assertThat(smart.linksTo(BOBS, Related.class)).isEmpty();
          assertThat(smart.findLink(ANNS, BOBS, Related.class)).isEmpty();
          assertThat(smart.history().versions(ANNS.link("related", BOBS))).isEmpty();
          assertThat(smart.history().versions(ANNS.link("related", others.get(1)))).hasSize(1);
          assertFailsAsUnknown(UnknownIdException.class, id -> smart.link(ANNS, id, new Related()));
        });
  }

  @Test
  void aConflictOverAUniqueValueDoesNotNameItsHiddenHolder() {
    Folder anns = folder(1, "ann");
    anns.code = "x";
    remove(save(anns));
    Folder bobs = folder(2, "bob");
    bobs.code = "x";
    save(bobs);
    assertThat(
            failure(
                RuntimeException.class,
                em -> {
                  signInAsAnn(em);
                  smart(em).trash().restore(ANNS);
                }))
        .hasMessageNotContaining(BOBS.toString());
    assertThat(isTrashed(ANNS)).isTrue();
  }

  @Test
  void pagesAreFullAndInOrder() {
    for (long batch = 0; batch < 3; batch++) {
      save(
          LongStream.range(batch * 250, batch * 250 + 250)
              .mapToObj(key -> folder(key, key % 90 == 7 ? "ann" : "bob"))
              .toArray());
    }
    tx(em -> em.createQuery("delete from Folder where id > 100").executeUpdate());
    Predicate<SmartId> isAnns = id -> Long.parseLong(id.key()) % 90 == 7;
    for (VersionQuery query : List.of(VersionQuery.all(), VersionQuery.all().ofType("folder"))) {
      assertPages(
          version -> isAnns.test(version.id()), (smart, page) -> smart.history().find(query, page));
    }
    assertPages(
        isAnns,
        (smart, page) ->
            smart.trash().list(Folder.class, page).stream().map(TrashEntry::id).toList());
    assertPages(
        isAnns, (smart, page) -> smart.trash().deletes(page).stream().map(TrashEntry::id).toList());
  }

  /** Ann's pages are those of the whole list, once Bob's items are taken out of it. */
  private <T> void assertPages(
      Predicate<T> isAnns, BiFunction<SmartSession, Paging, List<T>> list) {
    for (boolean newestFirst : List.of(true, false)) {
      List<T> all =
          get(em -> list.apply(smart(em), new Paging(newestFirst, 0, 5000))).stream()
              .filter(isAnns)
              .toList();
      assertThat(all).hasSizeGreaterThan(5);
      asAnn(
          smart -> {
            assertThat(list.apply(smart, new Paging(newestFirst, 2, 3)))
                .isEqualTo(all.subList(2, 5));
            assertThat(list.apply(smart, new Paging(newestFirst, 4, 100)))
                .isEqualTo(all.subList(4, all.size()));
          });
    }
  }

  @Test
  void theHistoryOfADroppedTypeIsHidden() {
    twoFolders();
    SmartId dropped = SmartId.parse("dropped@2");
    unit.sql(
        "update smartid_history set entity_id = 'dropped@2', entity_type = 'dropped' where entity_id = 'folder@2'");
    unit.sql("delete from Folder where id = 2");
    assertThat(versions(dropped)).hasSize(2);
    asAnn(
        smart -> {
          assertThat(smart.history().versions(dropped)).isEmpty();
          assertThat(smart.history().find(VersionQuery.all().ofType("dropped"), Paging.oldest(5)))
              .isEmpty();
          assertThat(everySearched(smart)).containsExactly(ANNS);
        });
    forget("dropped");
  }

  /** Deletes versions that have no row, which the check after each test would report. */
  void forget(String type) {
    unit.sql("delete from smartid_history where entity_type = '" + type + "'");
  }
}
