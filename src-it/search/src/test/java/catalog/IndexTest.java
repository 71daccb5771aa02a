package catalog;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Persistence;
import java.util.List;
import org.hibernate.search.mapper.orm.Search;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The counts come from the index alone, which would still show what the database has lost. */
class IndexTest {
  private static final EntityManagerFactory FACTORY =
      Persistence.createEntityManagerFactory("catalog");
  private static final List<Long> ALL = List.of(1L, 1L, 1L);
  private static final List<Long> ONLY_THE_AUTHOR = List.of(1L, 0L, 0L);
  private static long key;

  @BeforeEach
  void saveAnAuthorWithABook() {
    key++;
    FACTORY.runInTransaction(em -> em.persist(author()));
    assertEquals(ALL, hits());
  }

  @AfterAll
  static void stop() {
    FACTORY.close();
  }

  @Test
  void aRestoreIndexesAllThatReturns() {
    removeTheAuthor();
    restore("author");
    assertEquals(ALL, hits());
  }

  @Test
  void aRestoredMemberIsIndexedWithItsOwner() {
    FACTORY.runInTransaction(em -> em.remove(em.find(Author.class, key).books.remove(0)));
    assertEquals(ONLY_THE_AUTHOR, hits());
    restore("book");
    assertEquals(ALL, hits());
  }

  @Test
  void aRemoveAndRestoreInOneTransactionLeaveOneDocument() {
    FACTORY.runInTransaction(
        em -> {
          em.remove(em.find(Author.class, key));
          SmartSession.of(em).trash().restore(SmartId.of("author", key));
        });
    assertEquals(ALL, hits());
  }

  @Test
  void aReplacementIsIndexedThoughNoFieldDiffers() {
    removeTheAuthor();
    Author same = author();
    same.books.clear();
    FACTORY.runInTransaction(em -> SmartSession.of(em).trash().replace(same));
    assertEquals(ONLY_THE_AUTHOR, hits());
  }

  @Test
  void aKeyThatIsUsedAgainIsIndexed() {
    removeTheAuthor();
    FACTORY.runInTransaction(em -> em.persist(author()));
    assertEquals(ALL, hits());
  }

  @Test
  void aRedactionLeavesNoDocumentWithTheValue() {
    SmartMaintenance.of(FACTORY).redact(SmartId.of("book", key), "title");
    assertEquals(ONLY_THE_AUTHOR, hits());
  }

  @Test
  void anEraseLeavesNoDocumentWithTheEntity() {
    SmartMaintenance.of(FACTORY).erase(SmartId.of("book", key));
    assertEquals(ONLY_THE_AUTHOR, hits());
  }

  private static Author author() {
    Author author = new Author();
    author.id = key;
    author.name = "Name " + key;
    Book book = new Book();
    book.id = key;
    book.title = "Title " + key;
    book.author = author;
    author.books.add(book);
    return author;
  }

  private static void removeTheAuthor() {
    FACTORY.runInTransaction(em -> em.remove(em.find(Author.class, key)));
    assertEquals(List.of(0L, 0L, 0L), hits());
  }

  private static void restore(String type) {
    FACTORY.runInTransaction(em -> SmartSession.of(em).trash().restore(SmartId.of(type, key)));
  }

  /** For the author by name, the author by the book's title, and the book. */
  private static List<Long> hits() {
    return List.of(
        hits(Author.class, "name", "Name " + key),
        hits(Author.class, "books.title", "Title " + key),
        hits(Book.class, "title", "Title " + key));
  }

  private static long hits(Class<?> type, String field, String value) {
    return FACTORY.callInTransaction(
        em ->
            Search.session(em)
                .search(type)
                .where(f -> f.match().field(field).matching(value))
                .fetchTotalHitCount());
  }
}
