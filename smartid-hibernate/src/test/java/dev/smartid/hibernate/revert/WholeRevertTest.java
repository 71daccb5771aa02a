package dev.smartid.hibernate.revert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.Versioned;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Access;
import jakarta.persistence.AccessType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.PostLoad;
import jakarta.persistence.PrePersist;
import jakarta.persistence.PreUpdate;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Transient;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.SQLRestriction;
import org.junit.jupiter.api.Test;

/** A revert sets every field but secrets, whatever hides or overwrites it. */
class WholeRevertTest extends DatabaseTest {
  @Entity(name = "Post")
  @SmartEntity
  @SQLRestriction("phase <> 'hidden'")
  @SecondaryTable(name = "PostText")
  static class Post {
    @Id Long id = 1L;
    @Version int revision;
    String phase = "open";

    @Column(table = "PostText")
    String title = "first";

    @NotVersioned int views;
    @ElementCollection Set<String> topics = new HashSet<>();
  }

  @Entity(name = "Shelf")
  @SmartEntity
  @FilterDef(name = "common")
  static class Shelf {
    @Id Long id = 1L;

    @ManyToMany
    @Filter(name = "common", condition = "rare = false")
    Set<Book> books = new HashSet<>();

    @ElementCollection(fetch = FetchType.EAGER)
    @Column(name = "mark")
    @Filter(name = "common", condition = "mark <> 'rare'")
    List<String> marks = new ArrayList<>();

    @ManyToMany Set<Post> posts = new HashSet<>();
  }

  @Entity(name = "Book")
  @SmartEntity
  static class Book {
    @Id Long id;
    boolean rare;

    static Book of(long id, boolean rare) {
      Book book = new Book();
      book.id = id;
      book.rare = rare;
      return book;
    }
  }

  @Entity(name = "Task")
  @SmartEntity
  static class Task {
    @Id Long id = 1L;
    int scaled;
    String name = "first";
    @Transient int priority = 1;
    @Transient String nameWhenLoaded;
    @Transient List<String> renames = new ArrayList<>();

    @PostLoad
    void loaded() {
      priority = scaled / 10;
      nameWhenLoaded = name;
    }

    @PrePersist
    @PreUpdate
    void saving() {
      scaled = priority * 10;
      if (nameWhenLoaded != null && !nameWhenLoaded.equals(name)) {
        renames.add(nameWhenLoaded + " to " + name);
      }
    }
  }

  @Embeddable
  static class Server {
    String host;
    @Versioned String apiKey;

    static Server of(String host, String apiKey) {
      Server server = new Server();
      server.host = host;
      server.apiKey = apiKey;
      return server;
    }
  }

  @Entity(name = "Login")
  @SmartEntity
  static class Login {
    @Id Long id = 1L;
    String name = "first";
    @Versioned String resetKey = "spent";
    @Embedded Server main = Server.of("a", "old");
    @ElementCollection @OrderColumn List<Server> others = new ArrayList<>();
  }

  @Entity(name = "Gauge")
  @SmartEntity
  @Access(AccessType.FIELD)
  static class Gauge {
    @Id Long id = 1L;
    String caption = "first";
    int reading;
    @Transient boolean sealed;

    @Access(AccessType.PROPERTY)
    int getReading() {
      return reading;
    }

    void setReading(int value) {
      if (sealed && value != reading) {
        throw new IllegalStateException("sealed");
      }
      reading = value;
    }
  }

  @Test
  void aRowThatItsRestrictionHides() {
    Post post = new Post();
    post.topics.add("news");
    post.views = 7;
    SmartId id = save(post);
    edit(
        Post.class,
        id,
        managed -> {
          managed.phase = "hidden";
          managed.title = "second";
          managed.topics.clear();
        });

    tx(em -> assertThat(smart(em).history().revert(Post.class, id, 1).title).isEqualTo("first"));
    tx(
        em ->
            assertThat(em.find(Post.class, 1L))
                .extracting(
                    found -> found.title, found -> Set.copyOf(found.topics), found -> found.views)
                .containsExactly("first", Set.of("news"), 7));
  }

  @Test
  void anInstanceThatTheSessionHasHiddenItself() {
    SmartId id = save(new Post());
    tx(
        em -> {
          Post post = em.find(Post.class, 1L);
          post.phase = "hidden";
          assertThat(smart(em).history().revert(Post.class, id, 1)).isSameAs(post);
          assertThat(post.phase).isEqualTo("open");
          post.title = "second";
        });
    assertThat(query("select title from Post")).singleElement().isEqualTo("second");
  }

  @Test
  void fromOneHiddenStateToAnother() {
    Post post = new Post();
    post.phase = "hidden";
    SmartId id = save(post);
    tx(em -> smart(em).history().revert(Post.class, id, 1).title = "second");
    tx(em -> smart(em).history().revert(Post.class, id, 1));
    assertThat(unit.sql("select title from PostText")).containsExactly("first");
    assertThat(versions(id)).hasSize(3);
  }

  @Test
  void collectionsThatAFilterNarrows() {
    Shelf shelf = new Shelf();
    List<Book> books = List.of(Book.of(1, true), Book.of(2, false), Book.of(3, true));
    shelf.books.addAll(books.subList(0, 2));
    shelf.marks.addAll(List.of("rare", "old"));
    save(books.toArray());
    SmartId id = save(shelf);
    tx(
        em -> {
          Shelf managed = em.find(Shelf.class, 1L);
          managed.books.remove(em.find(Book.class, 2L));
          managed.books.add(em.find(Book.class, 3L));
          managed.marks.remove("old");
        });

    tx(
        em -> {
          em.unwrap(Session.class).enableFilter("common");
          Shelf managed = em.find(Shelf.class, 1L);
          assertThat(managed.books).isEmpty();
          assertThat(smart(em).history().revert(Shelf.class, id, 1)).isSameAs(managed);
          assertThat(managed.books).extracting(book -> book.id).containsExactly(2L);
          assertThat(managed.marks).containsExactly("old");
          assertThat(em.unwrap(Session.class).getEnabledFilter("common")).isNotNull();
        });
    assertThat(versions(id).get(2).json()).isEqualTo(versions(id).get(0).json());
  }

  @Test
  void aLinkToAMemberOutsideItsRestrictionStopsIt() {
    SmartId post = save(new Post());
    SmartId id = save(new Shelf());
    tx(em -> em.find(Shelf.class, 1L).posts.add(em.find(Post.class, 1L)));
    edit(Post.class, post, managed -> managed.phase = "hidden");

    tx(
        em ->
            assertThatThrownBy(() -> smart(em).history().revert(Shelf.class, id, 1))
                .hasMessageContainingAll("'posts'", "post@1", "@SQLRestriction"));
    assertThat(versions(id)).hasSize(2);
  }

  @Test
  void aFieldThatCallbacksMirror() {
    SmartId id = save(new Task());
    edit(
        Task.class,
        id,
        task -> {
          task.priority = 2;
          task.name = "second";
        });

    Task task = get(em -> smart(em).history().revert(Task.class, id, 1));
    assertThat(task.priority).isEqualTo(1);
    assertThat(task.renames).containsExactly("second to first");
    assertThat(versions(id)).hasSize(3);
    assertThat(versions(id).get(2).json()).isEqualTo("{\"name\":\"first\",\"scaled\":10}");
  }

  @Test
  void noSecretComesBack() {
    Login login = new Login();
    login.others.add(Server.of("b", "old"));
    login.others.add(Server.of("c", "old"));
    SmartId id = save(login);
    edit(
        Login.class,
        id,
        managed -> {
          managed.name = "second";
          managed.resetKey = null;
          managed.main = Server.of("z", "new");
          managed.others.get(0).apiKey = "new";
          managed.others.remove(1);
        });

    tx(em -> smart(em).history().revert(Login.class, id, 1));
    tx(
        em -> {
          Login reverted = em.find(Login.class, 1L);
          assertThat(reverted.name).isEqualTo("first");
          assertThat(reverted.resetKey).isNull();
          assertThat(Stream.concat(Stream.of(reverted.main), reverted.others.stream()))
              .extracting(server -> server.host + " " + server.apiKey)
              .containsExactly("a new", "b new", "c null");
        });
  }

  @Test
  void aRevertThatFailsHalfWayCannotCommit() {
    SmartId id = save(new Gauge());
    edit(
        Gauge.class,
        id,
        gauge -> {
          gauge.caption = "second";
          gauge.reading = 2;
        });

    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      em.find(Gauge.class, 1L).sealed = true;
      causeOf(IllegalStateException.class, () -> smart(em).history().revert(Gauge.class, id, 1));
      assertThat(em.getTransaction().getRollbackOnly()).isTrue();
      em.getTransaction().rollback();
    }
  }
}
