package dev.smartid.hibernate.orm;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.hibernate.fixtures.EnhancingLoader;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Basic;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Version;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.LazyGroup;
import org.hibernate.engine.spi.PersistentAttributeInterceptable;
import org.hibernate.engine.spi.SelfDirtinessTracker;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Entities that Hibernate has enhanced load field by field, are their own proxies, and track their
 * own changes. Each test runs in a copy of this class that sees the enhanced entities, and so must
 * go through their methods.
 */
@ExtendWith(EnhancedTest.InEnhancedCopy.class)
class EnhancedTest extends DatabaseTest {
  @Entity(name = "Writer")
  @SmartEntity
  static class Writer {
    @Id Long id;
    String name;

    @Basic(fetch = FetchType.LAZY)
    String biography;

    @OneToOne(mappedBy = "writer", fetch = FetchType.LAZY, cascade = CascadeType.ALL)
    Desk desk;

    @OneToMany(mappedBy = "writer")
    List<Article> articles = new ArrayList<>();

    Writer() {}

    Writer(long id, String name) {
      this.id = id;
      this.name = name;
      this.biography = "Life of " + name;
    }

    String getName() {
      return name;
    }

    void setName(String name) {
      this.name = name;
    }

    String getBiography() {
      return biography;
    }

    void setBiography(String biography) {
      this.biography = biography;
    }

    Desk getDesk() {
      return desk;
    }

    void setDesk(Desk desk) {
      this.desk = desk;
    }

    List<Article> getArticles() {
      return articles;
    }
  }

  @Entity(name = "Desk")
  @SmartEntity
  static class Desk {
    @Id Long id;

    @OneToOne(fetch = FetchType.LAZY)
    Writer writer;

    Desk() {}

    Desk(long id, Writer writer) {
      this.id = id;
      this.writer = writer;
    }
  }

  @Embeddable
  static class Place {
    String city;

    String getCity() {
      return city;
    }

    void setCity(String city) {
      this.city = city;
    }
  }

  @Entity(name = "Article")
  @SmartEntity
  static class Article {
    @Id Long id;
    @Version int lockNumber;
    String title;

    @Basic(fetch = FetchType.LAZY)
    String body;

    @Basic(fetch = FetchType.LAZY)
    @LazyGroup("summary")
    String summary;

    @Embedded Place place = new Place();

    @ManyToOne(fetch = FetchType.LAZY)
    Writer writer;

    @ElementCollection Set<String> labels = new HashSet<>();
    @ManyToMany Set<Writer> reviewers = new HashSet<>();

    @OneToMany(mappedBy = "article", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Remark> remarks = new ArrayList<>();

    Article() {}

    Article(long id, String title) {
      this.id = id;
      this.title = title;
    }

    String getTitle() {
      return title;
    }

    void setTitle(String title) {
      this.title = title;
    }

    String getBody() {
      return body;
    }

    void setBody(String body) {
      this.body = body;
    }

    String getSummary() {
      return summary;
    }

    void setSummary(String summary) {
      this.summary = summary;
    }

    Place getPlace() {
      return place;
    }

    Writer getWriter() {
      return writer;
    }

    void setWriter(Writer writer) {
      this.writer = writer;
    }

    Set<String> getLabels() {
      return labels;
    }

    void setLabels(Set<String> labels) {
      this.labels = labels;
    }

    Set<Writer> getReviewers() {
      return reviewers;
    }

    List<Remark> getRemarks() {
      return remarks;
    }
  }

  @Entity(name = "Remark")
  @SmartEntity
  static class Remark {
    @Id Long id;

    @Basic(fetch = FetchType.LAZY)
    String words;

    @ManyToOne(fetch = FetchType.LAZY)
    Article article;

    Remark() {}

    Remark(long id, Article article) {
      this.id = id;
      this.words = "Well put";
      this.article = article;
    }

    String getWords() {
      return words;
    }
  }

  static class InEnhancedCopy implements InvocationInterceptor {
    @Override
    public void interceptTestMethod(
        Invocation<Void> invocation,
        ReflectiveInvocationContext<Method> call,
        ExtensionContext context)
        throws Throwable {
      invocation.skip();
      EnhancedTest test = (EnhancedTest) context.getRequiredTestInstance();
      Class<?> copy = LOADER.twinOf(EnhancedTest.class);
      Constructor<?> constructor = copy.getDeclaredConstructor();
      constructor.setAccessible(true);
      Object instance = constructor.newInstance();
      Method prepare = copy.getDeclaredMethod("prepare", Unit.class, Database.class);
      Method method = copy.getDeclaredMethod(call.getExecutable().getName());
      prepare.setAccessible(true);
      method.setAccessible(true);
      try {
        prepare.invoke(instance, test.unit, test.database);
        method.invoke(instance);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }

    private static final EnhancingLoader LOADER = new EnhancingLoader(EnhancedTest.class);
  }

  private static final SmartId ANN = SmartId.of("writer", 1);
  private static final SmartId BOB = SmartId.of("writer", 2);
  private static final SmartId DESK = SmartId.of("desk", 1);
  private static final SmartId ARTICLE = SmartId.of("article", 1);
  private static final SmartId REMARK = SmartId.of("remark", 1);

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(InEnhancedCopy.LOADER.twinOf(EnhancedTest.class));
  }

  /** Comes before the inherited check, which reads fields directly and so cannot load them. */
  @AfterEach
  void verifyAndWipe() {
    try {
      assertThat(SmartMaintenance.of(unit.factory()).verify()).matches(VerifyReport::isClean);
    } finally {
      unit.wipe(database);
    }
  }

  void prepare(Unit started, Database target) {
    unit = started;
    database = target;
    Writer ann = new Writer(1, "Ann");
    Writer bob = new Writer(2, "Bob");
    ann.setDesk(new Desk(1, ann));
    Article article = new Article(1, "Tides");
    article.setBody("Long");
    article.setSummary("Short");
    article.getPlace().setCity("Oslo");
    article.setWriter(ann);
    article.getLabels().add("sea");
    article.getReviewers().add(bob);
    article.getRemarks().add(new Remark(1, article));
    save(ann, bob, article);
  }

  private static Article article(EntityManager em) {
    return em.find(Article.class, 1L);
  }

  private List<String> changedPaths(SmartId id, long to) {
    return get(em -> smart(em).history().diff(id, to - 1, to)).stream().map(Change::path).toList();
  }

  @Test
  void theEntitiesAreEnhanced() {
    tx(
        em -> {
          Article article = article(em);
          assertThat(article)
              .isInstanceOf(SelfDirtinessTracker.class)
              .isInstanceOf(PersistentAttributeInterceptable.class);
          assertThat(Hibernate.isPropertyInitialized(article, "body")).isFalse();
          Writer writer = article.getWriter();
          assertThat(writer.getClass()).isEqualTo(Writer.class);
          assertThat(Hibernate.isInitialized(writer)).isFalse();
          assertThat(writer.getName()).isEqualTo("Ann");
          assertThat(Hibernate.isPropertyInitialized(writer, "desk")).isFalse();
        });
  }

  @Test
  void theHistoryIsThatOfPlainEntities() throws ReflectiveOperationException {
    Class<?> plain = getClass().getClassLoader().getParent().loadClass(getClass().getName());
    Constructor<?> constructor = plain.getDeclaredConstructor();
    Method prepare = plain.getDeclaredMethod("prepare", Unit.class, Database.class);
    Method story = plain.getDeclaredMethod("story");
    constructor.setAccessible(true);
    prepare.setAccessible(true);
    story.setAccessible(true);
    try (Scratch other = database.createScratch();
        Unit plainUnit = new Unit(other, entitiesIn(plain), Map.of())) {
      Object twin = constructor.newInstance();
      prepare.invoke(twin, plainUnit, database);
      assertThat(story()).hasSizeGreaterThan(15).isEqualTo(story.invoke(twin));
    }
  }

  List<String> story() {
    tx(em -> article(em).setTitle("Waves"));
    tx(em -> article(em).setBody("Longer"));
    tx(em -> article(em).getPlace().setCity("Bergen"));
    tx(em -> article(em).getLabels().add("moon"));
    tx(em -> article(em).setWriter(em.getReference(Writer.class, 2L)));
    tx(em -> article(em).getReviewers().add(em.getReference(Writer.class, 1L)));
    tx(em -> em.getReference(Writer.class, 2L).setName("Rob"));
    for (SmartId id : List.of(ANN, ARTICLE)) {
      remove(id);
      restore(id);
    }
    return List.of(ANN, BOB, DESK, ARTICLE, REMARK).stream()
        .flatMap(id -> versions(id).stream())
        .map(v -> v.id() + " " + v.number() + " " + v.status() + " " + v.json())
        .toList();
  }

  @Test
  void anUnloadedFieldIsRecordedAndStaysUnloaded() {
    Article edited =
        get(
            em -> {
              Article article = article(em);
              article.setTitle("Waves");
              return article;
            });
    assertThat(Hibernate.isPropertyInitialized(edited, "body")).isFalse();
    assertThat(Hibernate.isInitialized(edited.getWriter())).isFalse();
    assertThat(changedPaths(ARTICLE, 2)).containsExactly("title");
    assertThat(versions(ARTICLE).get(1).json())
        .contains("Long", "Short", "writer@1", "writer@2", "sea");
  }

  @Test
  void whatIsOverwrittenUnreadIsVersioned() {
    tx(em -> article(em).setSummary(null));
    tx(em -> article(em).setLabels(new HashSet<>(Set.of("moon"))));
    tx(em -> em.getReference(Writer.class, 2L).setBiography("None"));
    assertThat(changedPaths(ARTICLE, 2)).containsExactly("summary");
    assertThat(versions(ARTICLE).get(2).json()).contains("\"labels\":[\"moon\"]");
    assertThat(changedPaths(BOB, 2)).containsExactly("biography");
  }

  @Test
  void readingOrWritingTheSameValueMakesNoVersion() {
    tx(
        em -> {
          assertThat(article(em).getBody()).isEqualTo("Long");
          assertThat(article(em).getLabels()).containsExactly("sea");
          em.getReference(Writer.class, 2L).setBiography("Life of Bob");
        });
    assertThat(versions(ARTICLE)).hasSize(1);
    assertThat(versions(BOB)).hasSize(1);
  }

  @Test
  void anOlderRowsEarlierStateHasItsUnloadedFields() {
    unit.sql("insert into Writer (id, name, biography) values (3, 'Cy', 'Old')");
    tx(em -> em.getReference(Writer.class, 3L).setBiography("New"));
    assertThat(versions(SmartId.of("writer", 3)))
        .extracting(EntityVersion::json)
        .containsExactly(
            "{\"biography\":\"Old\",\"name\":\"Cy\"}", "{\"biography\":\"New\",\"name\":\"Cy\"}");
  }

  @Test
  void aTrashedEntityIsAbsentWhileReferencesLoadItsLazyFields() {
    remove(ANN);
    tx(em -> assertThat(em.find(Writer.class, 1L)).isNull());
    tx(
        em -> {
          Writer ann = article(em).getWriter();
          assertThat(ann.getName()).isEqualTo("Ann");
          assertThat(ann.getBiography()).isEqualTo("Life of Ann");
          assertThat(ann.getArticles()).hasSize(1);
          assertThat(em.find(Writer.class, 1L)).isNull();
        });
    tx(em -> assertThat(article(em).getWriter().getBiography()).isEqualTo("Life of Ann"));
    tx(em -> assertThat(em.getReference(Writer.class, 1L).getName()).isEqualTo("Ann"));
  }

  @Test
  void anUnloadedReferenceDoesNotLetFindSeeATrashedEntity() {
    remove(ANN);
    tx(
        em -> {
          Writer ann = article(em).getWriter();
          assertThat(em.find(Writer.class, 1L)).isNull();
          assertThat(smart(em).find(ANN)).isEmpty();
          assertThat(ann.getName()).isEqualTo("Ann");
        });
  }

  @Test
  void anUnloadedReferenceIsRemovedWithItsCascadesAndRestored() {
    tx(
        em -> {
          em.remove(em.getReference(Article.class, 1L));
          em.remove(em.getReference(Writer.class, 1L));
        });
    tx(
        em -> {
          Article article = smart(em).trash().restore(Article.class, ARTICLE);
          assertThat(article.getBody()).isEqualTo("Long");
          assertThat(article.getLabels()).containsExactly("sea");
          assertThat(article.getReviewers()).hasSize(1);
          assertThat(article.getRemarks()).extracting(Remark::getWords).containsExactly("Well put");
          assertThat(smart(em).trash().restore(Writer.class, ANN).getDesk()).isNotNull();
        });
    for (SmartId id : List.of(ANN, DESK, ARTICLE, REMARK)) {
      assertThat(statuses(id)).as("%s", id).containsExactly(LIVE, TRASHED, LIVE);
    }
    assertThat(changedPaths(ARTICLE, 3)).isEmpty();
  }

  @Test
  void aRemovedInstanceIsRestoredAndChangedInOneTransaction() {
    tx(
        em -> {
          em.remove(article(em));
          em.flush();
          Article article = smart(em).trash().restore(Article.class, ARTICLE);
          assertThat(article.getSummary()).isEqualTo("Short");
          article.setBody("Again");
        });
    assertThat(changedPaths(ARTICLE, 2)).containsExactly("body");
    assertThat(statuses(REMARK)).containsExactly(LIVE);
  }

  @Test
  void aLazyInverseSideDropsATrashedChildAndGetsItBack() {
    remove(DESK);
    tx(em -> assertThat(em.find(Writer.class, 1L).getDesk()).isNull());
    tx(em -> assertThat(article(em).getWriter().getDesk()).isNull());
    tx(
        em -> {
          Writer ann = em.find(Writer.class, 1L);
          assertThat(ann.getDesk()).isNull();
          Object desk = smart(em).trash().restore(DESK);
          assertThat(ann.getDesk()).isSameAs(desk);
        });
    assertThat(versions(ANN)).hasSize(1);
  }

  @Test
  void lazyCollectionsHideTrashedMembersAndKeepTheirLinks() {
    remove(BOB);
    tx(em -> article(em).getRemarks().clear());
    assertThat(isTrashed(REMARK)).isTrue();
    tx(
        em -> {
          Article article = article(em);
          assertThat(article.getRemarks()).isEmpty();
          assertThat(article.getReviewers()).isEmpty();
          article.getReviewers().add(article.getWriter());
        });
    tx(
        em -> {
          Article article = article(em);
          assertThat(article.getRemarks()).isEmpty();
          smart(em).trash().restore(BOB);
          smart(em).trash().restore(REMARK);
          assertThat(article.getRemarks()).hasSize(1);
          assertThat(article.getReviewers())
              .extracting(Writer::getName)
              .containsExactlyInAnyOrder("Ann", "Bob");
        });
  }

  @Test
  void changingATrashedEntityIsRefused() {
    remove(ANN);
    failure(TrashedException.class, em -> article(em).getWriter().setName("Anna"));
    failure(TrashedException.class, em -> article(em).getWriter().setBiography("None"));
    failure(
        TrashedException.class,
        em -> {
          Writer ann = article(em).getWriter();
          ann.setName(ann.getName() + "a");
        });
    assertThat(statuses(ANN)).containsExactly(LIVE, TRASHED);
  }

  @Test
  void aWriteToAnEntityTrashedMeanwhileFailsAsStale() {
    failure(
        OptimisticLockException.class,
        em -> {
          Writer bob = em.find(Writer.class, 2L);
          remove(BOB);
          bob.setName("Rob");
        });
    assertThat(statuses(BOB)).containsExactly(LIVE, TRASHED);
  }

  @Test
  void changingATrashedEntitysCollectionIsRefused() {
    remove(ARTICLE);
    failure(
        TrashedException.class, em -> em.getReference(Article.class, 1L).getLabels().add("moon"));
    failure(
        TrashedException.class,
        em -> em.getReference(Article.class, 1L).setLabels(new HashSet<>()));
    assertThat(unit.count("Article_labels")).isOne();
  }

  @Test
  void replaceOverwritesLazyFieldsToo() {
    remove(ARTICLE);
    tx(
        em -> {
          Article fresh = new Article(1, "Fresh");
          fresh.setBody("New");
          assertThat(smart(em).trash().replace(fresh).getBody()).isEqualTo("New");
        });
    tx(
        em -> {
          Article article = article(em);
          assertThat(article.getTitle()).isEqualTo("Fresh");
          assertThat(article.getBody()).isEqualTo("New");
          assertThat(article.getSummary()).isNull();
          assertThat(article.getWriter()).isNull();
          assertThat(article.getLabels()).isEmpty();
          assertThat(article.getRemarks()).isEmpty();
        });
    assertThat(statuses(ARTICLE)).containsExactly(LIVE, TRASHED, LIVE);
  }

  @Test
  void revertWritesFieldsThatAreNotLoaded() {
    tx(
        em -> {
          Article article = article(em);
          article.setTitle("Waves");
          article.setBody(null);
          article.setSummary("Shorter");
          article.getPlace().setCity("Bergen");
          article.setWriter(em.getReference(Writer.class, 2L));
          article.getLabels().add("moon");
          article.getReviewers().clear();
        });
    tx(em -> smart(em).history().revert(Article.class, ARTICLE, 1));
    tx(em -> assertThat(smart(em).history().diff(ARTICLE, 1, 3)).isEmpty());
    tx(em -> smart(em).history().revert(Article.class, ARTICLE, 2));
    tx(em -> assertThat(smart(em).history().diff(ARTICLE, 2, 4)).isEmpty());
  }

  @Test
  void mergeKeepsUnloadedFieldsAndRevivesNothing() {
    Article detached = get(EnhancedTest::article);
    detached.setTitle("Waves");
    tx(em -> em.merge(detached));
    assertThat(changedPaths(ARTICLE, 2)).containsExactly("title");
    Writer bob = get(em -> em.find(Writer.class, 2L));
    remove(BOB);
    failure(TrashedException.class, em -> em.merge(bob));
    failure(TrashedException.class, em -> em.persist(new Writer(2, "Rob")));
  }

  @Test
  void oldCopiesAreWholeAndWriteNothing() {
    tx(
        em -> {
          article(em).setBody("Longer");
          article(em).getWriter().setBiography("None");
          article(em).getRemarks().clear();
        });
    tx(
        em -> {
          Article old = smart(em).history().at(Article.class, ARTICLE, 1).orElseThrow();
          assertThat(old.getBody()).isEqualTo("Long");
          assertThat(old.getPlace().getCity()).isEqualTo("Oslo");
          assertThat(old.getLabels()).containsExactly("sea");
          assertThat(old.getWriter().getBiography()).isEqualTo("Life of Ann");
          assertThat(old.getWriter().getDesk()).isNotNull();
          assertThat(old.getReviewers()).extracting(Writer::getName).containsExactly("Bob");
          assertThat(old.getRemarks()).extracting(Remark::getWords).containsExactly("Well put");
          old.setBody("Never");
          old.getWriter().setName("Never");
          old.getRemarks().clear();
        });
    assertThat(versions(ARTICLE)).hasSize(2);
    assertThat(versions(ANN)).hasSize(2);
  }

  @Test
  void nativeQueriesReturnEntitiesThatAreVersioned() {
    for (String columns : List.of("*", "id, name, biography")) {
      tx(
          em -> {
            Writer bob =
                (Writer)
                    em.createNativeQuery(
                            "select " + columns + " from Writer where id = 2", Writer.class)
                        .getSingleResult();
            assertThat(bob.getBiography()).isEqualTo("Life of Bob");
            bob.setName(columns);
          });
    }
    assertThat(changedPaths(BOB, 3)).containsExactly("name");
    remove(BOB);
    failure(
        TrashedException.class,
        em ->
            ((Writer)
                    em.createNativeQuery("select * from Writer where id = 2", Writer.class)
                        .getSingleResult())
                .setName("Rob"));
  }

  @Test
  void bulkAndStatelessWritesKeepLazyFields() {
    tx(em -> em.createQuery("update Writer set name = 'Rob' where id = 2").executeUpdate());
    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(session -> session.delete(session.get(Writer.class, 2L)));
    assertThat(statuses(BOB)).containsExactly(LIVE, LIVE, TRASHED);
    assertThat(versions(BOB)).allMatch(version -> version.json().contains("Life of Bob"));
    tx(
        em ->
            assertThat(smart(em).trash().list(Writer.class).get(0).entity().getBiography())
                .isEqualTo("Life of Bob"));
  }

  @Test
  void anUpsertOfEqualValuesWritesNothing() {
    Runnable upsert =
        () ->
            tx(
                em ->
                    smart(em)
                        .upsert(
                            Article.class,
                            SmartId.of("article", 90),
                            article -> {
                              article.setTitle("Same");
                              article.setBody("Same");
                              article.setLabels(new HashSet<>(Set.of("same")));
                            }));
    upsert.run();
    assertThat(unit.tripsOfUpsert(upsert)).allMatch(sql -> sql.startsWith("select"));
  }
}
