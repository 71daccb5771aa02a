package dev.smartid.hibernate.orm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The second-level and query caches give no stale answer, on the way to the trash or back. */
class CacheTest extends DatabaseTest {
  @Entity(name = "Author")
  @SmartEntity
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Author {
    @Id @GeneratedSmartId SmartId id;
    String name;

    @OneToMany(mappedBy = "author", cascade = CascadeType.PERSIST)
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    List<Book> books = new ArrayList<>();
  }

  @Entity(name = "Book")
  @SmartEntity
  @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE)
  static class Book {
    @Id @GeneratedSmartId SmartId id;
    @ManyToOne Author author;
    @Version int lockNumber;
  }

  private Author author;
  private Book book;

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "hibernate.cache.use_second_level_cache", "true",
        "hibernate.cache.use_query_cache", "true",
        "hibernate.cache.region.factory_class", "jcache",
        "hibernate.javax.cache.missing_cache_strategy", "create");
  }

  @BeforeEach
  void saveAndWarm() {
    author = new Author();
    book = new Book();
    book.author = author;
    author.books.add(book);
    save(author);
    assertThat(booksSeen()).containsOnly(1);
    assertThat(unit.log().during(this::booksSeen)).as("all from the caches").isEmpty();
  }

  /** How many books a find, the collection and a cached query show. */
  private List<Integer> booksSeen() {
    return List.of(
        get(em -> em.find(Book.class, book.id) == null ? 0 : 1),
        get(em -> em.find(Author.class, author.id).books.size()),
        get(
            em ->
                em.createQuery("select id from Book", SmartId.class)
                    .setHint("org.hibernate.cacheable", true)
                    .getResultList()
                    .size()));
  }

  @Test
  void trashAndRestoreShowAtOnce() {
    remove(book.id);
    assertThat(unit.factory().getCache().contains(Book.class, book.id)).isFalse();
    assertThat(booksSeen()).containsOnly(0);
    assertThat(booksSeen()).containsOnly(0);
    restore(book.id);
    assertThat(booksSeen()).containsOnly(1);
  }

  @Test
  void aReferenceDoesNotPutATrashedEntityBack() {
    remove(author.id);
    unit.factory().getCache().evictAll();
    tx(em -> assertThat(em.find(Book.class, book.id).author.id).isEqualTo(author.id));
    assertThat(unit.factory().getCache().contains(Author.class, author.id)).isFalse();
    tx(em -> assertThat(em.find(Author.class, author.id)).isNull());
  }

  @Test
  void includeNeitherReadsNorFillsTheCachesOfOthers() {
    remove(book.id);
    for (int round = 0; round < 2; round++) {
      tx(
          em ->
              assertThat(
                      smart(em)
                          .trash()
                          .include(
                              () ->
                                  em.find(Author.class, author.id).books.size()
                                      + em.createQuery("select id from Book", SmartId.class)
                                          .setHint("org.hibernate.cacheable", true)
                                          .getResultList()
                                          .size()))
                  .isEqualTo(2));
      assertThat(booksSeen()).containsOnly(0);
    }
  }

  @Test
  void aDeleteThatRollsBackLeavesTheCachesRight() {
    failure(
        IllegalStateException.class,
        em -> {
          em.remove(em.find(Book.class, book.id));
          em.flush();
          assertThat(em.find(Author.class, author.id).books).isEmpty();
          throw new IllegalStateException();
        });
    assertThat(booksSeen()).containsOnly(1);
  }

  @Test
  void anEntityFromTheCacheIsVersioned() {
    edit(Author.class, author.id, cached -> cached.name = "Ann");
    edit(Author.class, author.id, cached -> cached.name = "Anna");
    assertThat(versions(author)).hasSize(3);
  }
}
