package dev.smartid.hibernate.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.*;
import dev.smartid.hibernate.*;
import jakarta.persistence.*;
import java.util.*;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What caches and listeners make of the rows that an undo writes in the trash. */
@SuppressWarnings("deprecation") // Hibernate 6.6 lacks the successor of bySimpleNaturalId
class UndoCapturedCacheTest extends UndoTestBase {
  private static final List<String> CALLS = new ArrayList<>();

  @Entity(name = "Shelf")
  @SmartEntity
  @Cacheable
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Shelf {
    @Id Long id = 1L;

    @OneToMany(mappedBy = "shelf")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Jar> jars = new HashSet<>();

    @ManyToMany
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Jar> best = new HashSet<>();
  }

  @Entity(name = "Jar")
  @SmartEntity
  @Cacheable
  @NaturalIdCache
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Jar {
    @Id Long id = 1L;
    @Version int revision;
    @NaturalId String code = "a";
    @ManyToOne Shelf shelf;

    @ElementCollection
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<String> labels = new HashSet<>();

    @PostPersist
    void added() {
      CALLS.add("persist");
    }

    @PostUpdate
    void updated() {
      CALLS.add("update");
    }

    @PostRemove
    void removed() {
      CALLS.add("remove");
    }
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.capture.enabled",
        true,
        "hibernate.use_sql_comments",
        true,
        "hibernate.order_inserts",
        true,
        "hibernate.cache.use_second_level_cache",
        "true",
        "hibernate.cache.use_query_cache",
        "true",
        "hibernate.cache.region.factory_class",
        "jcache",
        "hibernate.cache.region_prefix",
        "trashedRows" + database,
        "hibernate.javax.cache.missing_cache_strategy",
        "create");
  }

  @BeforeEach
  void forgetTheWipe() {
    unit.sql("delete from smartid_capture");
    CALLS.clear();
  }

  @Test
  void listenersLastHearOfADeleteAfterAnInsertIntoTheTrash() {
    save(new Jar());
    remove(id("jar@1"));
    undo(sql("delete from Jar"));

    assertThat(CALLS).last().isEqualTo("remove");
  }

  @Test
  void listenersLastHearOfADeleteAfterAnUpdateInTheTrash() {
    Jar jar = new Jar();
    jar.labels.add("x");
    save(jar);
    remove(id("jar@1"));
    undo(sql("delete from Jar_labels"));

    assertThat(CALLS).last().isEqualTo("remove");
  }

  @Test
  void theCachesShowNoInsertedTrashedEntity() {
    Shelf shelf = new Shelf();
    Jar jar = new Jar();
    jar.shelf = shelf;
    shelf.best.add(jar);
    save(shelf, jar);
    remove(id("jar@1"));

    undo(sql("delete from Shelf_Jar", "delete from Jar"));

    for (int i = 0; i < 2; i++) {
      tx(
          em -> {
            assertThat(em.find(Jar.class, 1L)).isNull();
            assertThat(em.unwrap(Session.class).bySimpleNaturalId(Jar.class).load("a")).isNull();
            assertThat(em.find(Shelf.class, 1L).jars).isEmpty();
            assertThat(em.find(Shelf.class, 1L).best).isEmpty();
          });
    }
    restore(id("jar@1"));
    tx(em -> assertThat(em.find(Shelf.class, 1L).best).hasSize(1));
  }

  @Test
  void theNaturalIdStillFindsTheLiveEntity() {
    save(new Jar());
    remove(id("jar@1"));
    Jar live = new Jar();
    live.id = 2L;
    save(live);
    VersionQuery delete = sql("delete from Jar where id = 1");

    tx(
        em -> {
          Session session = em.unwrap(Session.class);
          assertThat(session.bySimpleNaturalId(Jar.class).load("a").id).isEqualTo(2);
          smart(em).history().undo(delete);
          assertThat(session.bySimpleNaturalId(Jar.class).load("a")).as("same").isNotNull();
        });

    tx(
        em ->
            assertThat(em.unwrap(Session.class).bySimpleNaturalId(Jar.class).load("a"))
                .isNotNull());
  }

  @Test
  void theCachesShowNoTrashedOwner() {
    Jar jar = new Jar();
    jar.labels.add("x");
    save(jar);
    remove(id("jar@1"));

    undo(sql("delete from Jar_labels"));

    tx(em -> assertThat(em.find(Jar.class, 1L)).isNull());
    tx(em -> assertThat(em.unwrap(Session.class).bySimpleNaturalId(Jar.class).load("a")).isNull());
    restore(id("jar@1"));
    tx(em -> assertThat(em.find(Jar.class, 1L).labels).containsExactly("x"));
  }
}
