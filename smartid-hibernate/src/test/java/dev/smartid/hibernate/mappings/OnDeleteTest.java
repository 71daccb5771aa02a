package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.Change;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code @OnDelete} on the foreign keys of entities with a trash. */
class OnDeleteTest extends MappingTest {

  private static final SmartId FORUM = SmartId.of("forum", 1);
  private static final SmartId TOPIC = SmartId.of("topic", 1);
  private static final SmartId ANSWER = SmartId.of("topic", 2);
  private static final SmartId RULE = SmartId.of("rule", 1);

  @Entity(name = "Forum")
  @SmartEntity(whenReferenced = WhenReferenced.REFUSE)
  static class Forum extends Keyed {
    @OneToMany
    @JoinColumn(name = "forum_id")
    @OnDelete(action = OnDeleteAction.CASCADE)
    Set<Rule> rules = new HashSet<>();

    @ElementCollection
    @OnDelete(action = OnDeleteAction.CASCADE)
    Set<String> aliases = new HashSet<>();

    @ManyToMany
    @OnDelete(action = OnDeleteAction.CASCADE)
    Set<Host> hosts = new HashSet<>();
  }

  @Entity(name = "Rule")
  @SmartEntity
  static class Rule extends Keyed {}

  @Entity(name = "Topic")
  @SmartEntity
  static class Topic extends Keyed {
    @ManyToOne(fetch = FetchType.LAZY)
    @OnDelete(action = OnDeleteAction.CASCADE)
    Forum forum;

    @ManyToOne(fetch = FetchType.LAZY)
    @OnDelete(action = OnDeleteAction.CASCADE)
    Topic question;

    @OneToMany(mappedBy = "question", cascade = CascadeType.REMOVE)
    @OnDelete(action = OnDeleteAction.CASCADE)
    List<Topic> answers = new ArrayList<>();
  }

  @Entity(name = "Page")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Page extends Keyed {
    @OneToOne
    @MapsId
    @JoinColumn(name = "id")
    @OnDelete(action = OnDeleteAction.CASCADE)
    Topic topic;
  }

  @Entity(name = "Poll")
  @OnDelete(action = OnDeleteAction.CASCADE)
  static class Poll extends Page {}

  @Entity(name = "Host")
  static class Host extends Keyed {}

  @Entity(name = "Bookmark")
  @SmartEntity
  static class Bookmark extends Keyed {
    @ManyToOne
    @OnDelete(action = OnDeleteAction.SET_NULL)
    Forum forum;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.SET_NULL)
    Host host;
  }

  @BeforeEach
  void createForum() {
    Host host = with(1, new Host());
    Rule rule = with(1, new Rule());
    Forum forum =
        with(
            1,
            new Forum(),
            it -> {
              it.rules.add(rule);
              it.aliases.add("lobby");
              it.hosts.add(host);
            });
    Topic topic = with(1, new Topic(), it -> it.forum = forum);
    save(
        rule,
        host,
        forum,
        topic,
        with(2, new Topic(), it -> it.question = topic),
        with(3, new Topic()));
  }

  @Test
  void childrenGoToTheTrashAndReturnOnEveryPath() {
    List<Runnable> deletes =
        List.of(
            () -> remove(FORUM),
            () -> execute("delete from Forum"),
            () ->
                unit.factory()
                    .unwrap(SessionFactory.class)
                    .inStatelessTransaction(
                        session -> session.delete(session.get(Forum.class, 1L))));
    for (Runnable delete : deletes) {
      delete.run();
      assertThat(query("select id from Topic")).isEqualTo(List.of(3L));
      assertThat(
              this.<List<SmartId>>get(em -> smart(em).trash().list(Forum.class).get(0).wentWith()))
          .containsExactlyInAnyOrder(TOPIC, ANSWER, RULE);

      restore(FORUM);
      assertThat(query("select id from Topic")).hasSize(3);
      assertThat(
              listNow(
                  Forum.class,
                  FORUM,
                  forum -> List.of(forum.rules.size(), forum.aliases.size(), forum.hosts.size())))
          .containsOnly(1);
    }
    assertOwnVersions(ANSWER, 7);
  }

  @Test
  void aChildThatSharesItsParentsKeyGoesAlong() {
    tx(em -> em.persist(with(2, new Poll(), poll -> poll.topic = em.find(Topic.class, 2L))));

    remove(FORUM);
    assertThat(query("from Poll")).isEmpty();
    restore(FORUM);
    assertThat(query("from Poll")).hasSize(1);
    remove(FORUM);
    purge();
    assertThat(unit.count("Page")).isZero();
  }

  @Test
  void aLoadedChildIsGoneAfterTheFlush() {
    tx(
        em -> {
          assertThat(em.find(Topic.class, 2L)).isNotNull();
          em.remove(em.find(Forum.class, 1L));
          em.flush();
          assertThat(em.find(Topic.class, 2L)).isNull();
        });
  }

  @Test
  void aNewParentUnderTheSameKeyHasNoChildren() {
    tx(
        em -> {
          em.remove(em.find(Forum.class, 1L));
          em.persist(with(1, new Forum()));
        });

    assertThat(query("select id from Topic")).isEqualTo(List.of(3L));
    assertThat(now(Forum.class, FORUM, forum -> forum.rules.size())).isEqualTo(0);
  }

  @Test
  void aChildThatMovesInTheSameFlushStays() {
    tx(
        em -> {
          em.find(Topic.class, 1L).forum = null;
          em.remove(em.find(Forum.class, 1L));
        });
    assertThat(query("select id from Topic")).hasSize(3);
  }

  @Test
  void aChildReturnsOnlyUnderALiveParent() {
    remove(TOPIC);
    remove(FORUM);

    assertThat(failure(RestoreConflictException.class, em -> smart(em).trash().restore(TOPIC)))
        .hasMessageContaining("Restore forum@1 first");
    assertThat(failure(RestoreConflictException.class, em -> smart(em).trash().restore(RULE)))
        .hasMessageContaining("Restore forum@1");
    restore(FORUM);
    assertThat(isTrashed(TOPIC)).isTrue();
    restore(TOPIC);
    assertThat(isTrashed(ANSWER)).isFalse();
  }

  @Test
  void aPurgeTakesTheChildrenWithTheirHistory() {
    remove(FORUM);
    purge();

    assertThat(unit.sql("select entity_id from smartid_history")).containsExactly("topic@3");
    assertThat(unit.count("Topic")).isOne();
  }

  @Test
  void anEraseOfAChildTakesOnlyItsOwnChildren() {
    remove(FORUM);

    assertThat(maintenance().withCascade().erase(TOPIC).erased())
        .containsExactlyInAnyOrder(TOPIC, ANSWER);
  }

  @Test
  void setNullWaitsForARealDelete() {
    tx(
        em ->
            em.persist(
                with(
                    1,
                    new Bookmark(),
                    it -> {
                      it.forum = em.find(Forum.class, 1L);
                      it.host = em.find(Host.class, 1L);
                    })));
    SmartId id = SmartId.of("bookmark", 1);
    edit(Forum.class, FORUM, forum -> forum.hosts.clear());

    remove(FORUM);
    execute("delete from Host");
    purge();

    assertOwnVersions(id, 2);
    assertThat(diff(id, 1, 2)).containsExactly(new Change("host", 1L, null));
    assertThat(now(Bookmark.class, id, bookmark -> bookmark.forum.id)).isEqualTo(1L);
  }
}
