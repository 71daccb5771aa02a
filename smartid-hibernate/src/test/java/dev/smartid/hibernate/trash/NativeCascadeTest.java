package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Without JPA's bootstrap, the flush of Hibernate 6.6 cascades "save or update". */
@OnEveryDatabase
class NativeCascadeTest {
  @Parameter Database database;
  private Scratch scratch;
  private SessionFactory factory;

  @SmartEntity
  @Entity(name = "Shelf")
  static class Shelf {
    @Id Long id = 1L;

    @OneToMany(mappedBy = "shelf", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Book> books = new ArrayList<>();

    void add(String title) {
      Book book = new Book();
      book.title = title;
      book.shelf = this;
      books.add(book);
    }
  }

  @SmartEntity
  @Entity(name = "Book")
  static class Book {
    @Id Long id = 1L;
    String title;
    @ManyToOne Shelf shelf;
  }

  @BeforeEach
  void start() {
    scratch = database.createScratch();
    factory =
        new Configuration()
            .addAnnotatedClass(Shelf.class)
            .addAnnotatedClass(Book.class)
            .setProperty("hibernate.connection.url", scratch.url())
            .setProperty("hibernate.connection.username", scratch.user())
            .setProperty("hibernate.connection.password", scratch.password())
            .setProperty("hibernate.cache.use_second_level_cache", "false")
            .setProperty("hibernate.hbm2ddl.auto", "create-only")
            .buildSessionFactory();
    Shelf shelf = new Shelf();
    shelf.add("old");
    factory.inTransaction(session -> session.persist(shelf));
  }

  @AfterEach
  void stop() {
    try (Scratch dropped = scratch;
        SessionFactory closed = factory) {
      assertThat(SmartMaintenance.of(closed).verify())
          .as(dropped.url())
          .matches(VerifyReport::isClean);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"old", "new"})
  void aNewChildTakesATrashedKey(String title) {
    factory.inTransaction(
        session -> {
          Shelf shelf = session.find(Shelf.class, 1L);
          shelf.books.clear();
          session.flush();
          shelf.add(title);
        });
    assertThat(titles()).containsExactly(title);
  }

  @Test
  void aRemovedChildThatItsOwnerStillHoldsStaysInTheTrash() {
    factory.inTransaction(
        session -> {
          session.remove(session.find(Shelf.class, 1L).books.get(0));
          session.flush();
          session.flush();
        });
    assertThat(titles()).isEmpty();
  }

  private List<String> titles() {
    return factory.fromTransaction(
        session -> session.createQuery("select title from Book", String.class).getResultList());
  }
}
