package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Collections of an old copy that are ordered or keyed by their members' ids. */
class OldOrderTest extends DatabaseTest {
  @Entity(name = "Shelf")
  @SmartEntity
  static class Shelf {
    @Id Long id = 1L;

    @OneToMany(mappedBy = "shelf")
    @jakarta.persistence.OrderBy("id desc")
    List<Book> newestFirst = new ArrayList<>();

    @OneToMany(mappedBy = "shelf")
    @jakarta.persistence.OrderBy("shelf.id, id")
    List<Book> oldestFirst = new ArrayList<>();

    @OneToMany(mappedBy = "shelf")
    @jakarta.persistence.MapKey(name = "id")
    Map<Long, Book> byId = new HashMap<>();
  }

  @Entity(name = "Book")
  @SmartEntity
  static class Book {
    @Id Long id;
    @ManyToOne Shelf shelf;
  }

  @Test
  void theIdServesByItsName() {
    Shelf shelf = new Shelf();
    SmartId id = save(shelf, book(10, shelf), book(9, shelf), book(11, shelf));

    tx(
        em -> {
          Shelf old = smart(em).history().at(Shelf.class, id, 1).orElseThrow();
          assertThat(old.newestFirst).extracting(book -> book.id).containsExactly(11L, 10L, 9L);
          assertThat(old.oldestFirst).extracting(book -> book.id).containsExactly(9L, 10L, 11L);
          assertThat(old.byId).containsOnlyKeys(9L, 10L, 11L);
        });
  }

  private static Book book(long id, Shelf shelf) {
    Book book = new Book();
    book.id = id;
    book.shelf = shelf;
    return book;
  }
}
