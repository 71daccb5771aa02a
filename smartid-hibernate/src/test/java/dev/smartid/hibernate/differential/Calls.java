package dev.smartid.hibernate.differential;

import dev.smartid.hibernate.differential.Library.Author;
import dev.smartid.hibernate.differential.Library.Award;
import dev.smartid.hibernate.differential.Library.Book;
import dev.smartid.hibernate.differential.Library.Chapter;
import dev.smartid.hibernate.differential.Library.Follow;
import dev.smartid.hibernate.differential.Library.FollowId;
import dev.smartid.hibernate.differential.Library.Genre;
import dev.smartid.hibernate.differential.Library.Profile;
import dev.smartid.hibernate.differential.Library.Rating;
import dev.smartid.hibernate.differential.Library.RatingId;
import dev.smartid.hibernate.differential.Library.Review;
import dev.smartid.hibernate.differential.Library.Topic;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.hibernate.Hibernate;
import org.hibernate.Session;

/**
 * The calls of an ordinary application, which knows nothing of the library. It keeps both sides of
 * an association in step, and clears its session after a bulk statement. It moves no child to
 * another owner, which plain Hibernate survives only in some orders of loading. Keys are few, so
 * that they are often used again.
 */
public final class Calls implements Program {
  private static final int KEYS = 3;

  private final List<Runnable> steps =
      List.of(
          this::createAuthor,
          this::createAuthor,
          this::createTopic,
          this::createTopic,
          this::addBook,
          this::addBook,
          this::addBook,
          this::follow,
          this::rate,
          this::review,
          this::editAuthor,
          this::editAuthor,
          this::editProfile,
          this::editChapters,
          this::editChapters,
          this::editTopics,
          this::rename,
          this::orphanBook,
          this::remove,
          this::remove,
          this::remove,
          this::removeAndPersist,
          this::removeAndCreate,
          this::removeReference,
          this::detachCopy,
          this::mergeCopy,
          this::mergeCopy,
          this::bulk,
          this::look,
          this::look,
          this::query,
          this::refresh,
          this::flush,
          this::editAwards,
          this::editAwards,
          this::lock,
          this::detach,
          this::byNaturalId,
          this::multiLoad);

  private final List<Object> copies = new ArrayList<>();
  private final List<Object> uncommittedCopies = new ArrayList<>();
  private final StringBuilder seen = new StringBuilder();
  private final boolean recreatesChildren;
  private boolean hasRemoved;
  private EntityManager em;
  private Random random;
  private Consumer<String> log;

  /** Takes whether it may merge a copy whose children have been deleted, which makes them anew. */
  public Calls(boolean recreatesChildren) {
    this.recreatesChildren = recreatesChildren;
  }

  @Override
  public String step(EntityManager manager, long seed, Consumer<String> to) {
    em = manager;
    random = new Random(seed);
    log = to;
    seen.setLength(0);
    pick(steps).run();
    return seen.toString();
  }

  @Override
  public List<String> everything(EntityManager manager) {
    List<String> lines = new ArrayList<>();
    for (long key = 0; key < KEYS; key++) {
      lines.add(Views.of(manager.find(Author.class, key)));
      lines.add(Views.of(manager.find(Book.class, key)));
      lines.add(Views.of(manager.find(Topic.class, "t" + key)));
    }
    Views.QUERIES.forEach(hql -> lines.add(hql + ": " + Views.query(manager, hql, true)));
    return lines;
  }

  @Override
  public void ended(boolean committed) {
    if (committed) {
      copies.addAll(uncommittedCopies);
    }
    uncommittedCopies.clear();
    hasRemoved = false;
  }

  private void createAuthor() {
    long key = key();
    if (isFree(Author.class, key)) {
      create(newAuthor(key));
    }
  }

  private Author newAuthor(long key) {
    Author author = new Author();
    author.id = key;
    author.name = name();
    author.email = email();
    author.aliases.add(name());
    if (random.nextBoolean()) {
      setProfile(author);
    }
    long book = key();
    if (random.nextBoolean() && isFree(Book.class, book)) {
      newBook(author, book);
    }
    return author;
  }

  private void createTopic() {
    String key = topicKey();
    if (isFree(Topic.class, key)) {
      create(newTopic(key));
    }
  }

  private Topic newTopic(String key) {
    Topic topic = random.nextBoolean() ? new Topic() : new Genre();
    topic.id = key;
    topic.name = name();
    return topic;
  }

  private void addBook() {
    long key = key();
    with(
        Author.class,
        key(),
        author -> {
          if (isFree(Book.class, key)) {
            Book book = newBook(author, key);
            log.accept("add book " + key);
            if (random.nextBoolean()) {
              log.accept("persist it");
              em.persist(book);
            }
          }
        });
  }

  private Book newBook(Author author, long key) {
    Book book = new Book();
    book.id = key;
    book.name = name();
    book.author = author;
    author.books.add(book);
    IntStream.range(0, random.nextInt(3)).forEach(i -> book.chapters.add(newChapter()));
    return book;
  }

  private Chapter newChapter() {
    Chapter chapter = new Chapter();
    chapter.name = name();
    return chapter;
  }

  private void follow() {
    FollowId key = new FollowId(key(), topicKey());
    if (isFree(Follow.class, key)) {
      follow(key);
    }
  }

  private void follow(FollowId key) {
    with(
        Author.class,
        key.author(),
        author ->
            with(
                Topic.class,
                key.topic(),
                topic -> {
                  Follow follow = new Follow();
                  follow.id = key;
                  follow.author = author;
                  follow.topic = topic;
                  follow.name = name();
                  create(follow);
                }));
  }

  private void rate() {
    RatingId key = new RatingId(key(), random.nextInt(2));
    with(
        Book.class,
        key.book(),
        book -> {
          if (isFree(Rating.class, key)) {
            Rating rating = new Rating();
            rating.book = book;
            rating.reader = key.reader();
            rating.name = name();
            create(rating);
          }
        });
  }

  /** Its book may not exist. */
  private void review() {
    Review review = new Review();
    review.name = name();
    long key = key();
    review.book =
        random.nextInt(5) == 0 ? em.getReference(Book.class, key) : em.find(Book.class, key);
    log.accept("review book " + key);
    em.persist(review);
  }

  private void editAuthor() {
    with(Author.class, key(), this::edit);
  }

  private void edit(Author author) {
    int choice = random.nextInt(4);
    log.accept("edit author, way " + choice);
    switch (choice) {
      case 0 -> author.email = email();
      case 1 -> author.aliases.add(name());
      case 2 -> author.aliases.clear();
      default -> author.aliases = new HashSet<>(Set.of(name()));
    }
  }

  private void editProfile() {
    with(
        Author.class,
        key(),
        author -> {
          log.accept(author.profile == null ? "set profile" : "drop profile");
          if (author.profile == null) {
            setProfile(author);
          } else {
            flush(); // Hibernate would delete an unsaved orphan before it inserts it
            author.profile = null;
          }
        });
  }

  private void setProfile(Author author) {
    author.profile = new Profile();
    author.profile.author = author;
    author.profile.name = name();
  }

  private void editChapters() {
    with(Book.class, key(), this::edit);
  }

  private void edit(Book book) {
    List<Chapter> chapters = book.chapters;
    int choice = chapters.isEmpty() ? 0 : random.nextInt(5);
    log.accept("edit chapters, way " + choice);
    switch (choice) {
      case 0, 1 -> chapters.add(random.nextInt(chapters.size() + 1), newChapter());
      case 2 -> chapters.remove(random.nextInt(chapters.size()));
      case 3 -> Collections.reverse(chapters);
      default -> chapters.clear();
    }
  }

  private void editTopics() {
    with(
        Author.class,
        key(),
        author ->
            with(
                Topic.class,
                topicKey(),
                topic -> {
                  log.accept("toggle topic");
                  if (!author.topics.removeIf(member -> Hibernate.unproxy(member) == topic)) {
                    author.topics.add(topic);
                  }
                }));
  }

  private void rename() {
    rename(any());
  }

  private void rename(Object entity) {
    String name = name();
    log.accept("rename to " + name);
    if (entity instanceof Author author) {
      author.name = name;
    } else if (entity instanceof Book book) {
      book.name = name;
    } else if (entity instanceof Topic topic) {
      topic.name = name;
    } else if (entity instanceof Follow follow) {
      follow.name = name;
    } else if (entity instanceof Rating rating) {
      rating.name = name;
    } else if (entity instanceof Review review) {
      review.name = name;
    }
  }

  private void orphanBook() {
    with(
        Book.class,
        key(),
        book -> {
          log.accept("orphan it");
          leaveAuthor(book);
        });
  }

  private void editAwards() {
    with(
        Author.class,
        key(),
        author -> {
          String year = "y" + random.nextInt(2);
          long key = key();
          if (author.awards.remove(year) == null && isFree(Award.class, key)) {
            Award award = new Award();
            award.id = key;
            award.code = "c" + random.nextInt(5);
            award.citation = random.nextBoolean() ? null : name();
            author.awards.put(year, award);
          }
          log.accept("awards become " + new TreeSet<>(author.awards.keySet()));
        });
  }

  private void lock() {
    with(
        Book.class,
        key(),
        book -> {
          LockModeType mode =
              pick(
                  List.of(
                      LockModeType.OPTIMISTIC,
                      LockModeType.OPTIMISTIC_FORCE_INCREMENT,
                      LockModeType.PESSIMISTIC_WRITE));
          flush();
          log.accept("lock " + mode);
          em.lock(book, mode);
        });
  }

  private void detach() {
    Object entity = first(pick(List.of("from Follow order by name", "from Review order by name")));
    if (entity != null) {
      rename(entity);

      log.accept("detach it");
      em.detach(entity);
    }
  }

  private void byNaturalId() {
    String code = "c" + random.nextInt(5);
    flush();
    log.accept("award " + code);
    see(Views.of(em.unwrap(Session.class).bySimpleNaturalId(Award.class).load(code)));
  }

  private void multiLoad() {
    log.accept("load all topics");
    see(
        em
            .unwrap(Session.class)
            .byMultipleIds(Topic.class)
            .enableSessionCheck(true)
            .multiLoad("t0", "t1", "t2")
            .stream()
            .map(Views::of)
            .toList());
  }

  private void leaveAuthor(Book book) {
    if (Hibernate.unproxy(book.author) instanceof Author author) {
      author.books.removeIf(member -> Hibernate.unproxy(member) == book);
    }
  }

  private void remove() {
    Object entity = any();
    if (entity != null) {
      remove(entity);
    }
  }

  /** It mostly lets go of what refers to the entity, so that the delete can succeed. */
  private void remove(Object entity) {
    boolean released = random.nextInt(5) > 0;
    if (released) {
      release(entity);
    }
    if (entity instanceof Book book) {
      leaveAuthor(book);
    }
    log.accept("remove it");
    hasRemoved = true;
    em.remove(entity);
    see(em.contains(entity));
    if (!released) {
      flush(); // a foreign key also refuses a delete whose referrers go later in the same flush
    }
  }

  private void release(Object entity) {
    log.accept("release it");
    if (entity instanceof Author author) {
      referring("from Follow where author = :it", author, Follow.class).forEach(em::remove);
      author.books.stream()
          .map(book -> (Book) Hibernate.unproxy(book))
          .sorted(Comparator.comparing(book -> book.id))
          .forEach(this::release);
    } else if (entity instanceof Book book) {
      referring("from Rating where book = :it", book, Rating.class).forEach(em::remove);
      referring("from Review where book = :it", book, Review.class)
          .forEach(review -> review.book = null);
    } else if (entity instanceof Topic topic) {
      referring("from Follow where topic = :it", topic, Follow.class).forEach(em::remove);
      referring("from Author where :it member of topics", topic, Author.class)
          .forEach(author -> author.topics.removeIf(member -> Hibernate.unproxy(member) == topic));
    }
  }

  private <T> List<T> referring(String hql, Object entity, Class<T> type) {
    List<T> found =
        em.createQuery(hql, type).setParameter("it", entity).getResultList().stream()
            .map(one -> Hibernate.unproxy(one, type))
            .toList();
    see(found.size());
    return found;
  }

  private void removeAndPersist() {
    Object entity = any();
    if (entity != null) {
      boolean flushing =
          random.nextInt(3) == 0 && !(entity instanceof Book || entity instanceof Author);
      log.accept(flushing ? "remove, flush and persist it" : "remove and persist it");
      em.remove(entity);
      if (flushing) {
        em.flush();
      }
      em.persist(entity);
      see(em.contains(entity));
      flushAndClear(); // or Hibernate would go on nulling references to it
    }
  }

  private void removeAndCreate() {
    Object entity = any();
    if (entity instanceof Author author) {
      remove(author);
      create(newAuthor(author.id));
    } else if (entity instanceof Topic topic) {
      remove(topic);
      create(newTopic(topic.id));
    } else if (entity instanceof Follow follow) {
      remove(follow);
      follow(follow.id);
    }
  }

  private void removeReference() {
    String key = topicKey();
    log.accept("remove a reference to " + key);
    hasRemoved = true;
    em.remove(em.getReference(Topic.class, key));
    flush();
  }

  private void detachCopy() {
    Object entity = any();
    see(Views.of(entity));
    flushAndClear();
    if (entity != null) {
      uncommittedCopies.add(entity);
    }
  }

  /** The copy may be of an entity that has been changed or deleted since. */
  private void mergeCopy() {
    if (copies.isEmpty()) {
      return;
    }
    Object copy = copies.remove(random.nextInt(copies.size()));
    log.accept("take the copy " + Views.of(copy));
    rename(copy);
    if (copy instanceof Author author) {
      if (!recreatesChildren && hasLostAChild(author)) {
        return;
      }
      edit(author);
      long key = key();
      if (random.nextBoolean()
          && !author.books.removeIf(book -> ((Book) Hibernate.unproxy(book)).id == key)
          && isFree(Book.class, key)) {
        newBook(author, key);
      }
    } else if (copy instanceof Book book) {
      edit(book);
    }
    evictRemoved();
    log.accept("merge " + Views.of(copy));
    see(Views.of(em.merge(copy)));
  }

  private boolean hasLostAChild(Author copy) {
    return (copy.profile != null && find(Profile.class, copy.id) == null)
        || copy.awards.values().stream()
            .map(award -> Hibernate.unproxy(award, Award.class).id)
            .sorted()
            .anyMatch(id -> find(Award.class, id) == null);
  }

  private void bulk() {
    String hql =
        pick(List.of(
                "update Author set name = 'bulk' where id <= #",
                "update versioned Book set name = 'bulk' where author.id = #",
                "update Genre set shelf = #, name = 'bulk'",
                "update Review set book = null where book.id = #",
                "delete from Author where id = #",
                "delete from Book b where id = # and b.chapters is empty",
                "delete from Topic where id <> 't#'",
                "delete from Genre",
                "delete from Profile where id >= #",
                "delete from Follow where author.id <= #",
                "delete from Rating",
                "delete from Award where id = #",
                "delete from Review where book is null",
                "insert into Author (id, name) values (#, 'inserted')",
                "insert into Book (id, name, author) select a.id, a.name, a from Author a where a.id >= # and a.id not in (select id from Book)"))
            .replace("#", Long.toString(key()));
    flush();
    log.accept(hql);
    see(em.createQuery(hql).executeUpdate());
    em.clear();
    if (hql.startsWith("insert into Book")) {
      em.unwrap(Session.class)
          .getSessionFactory()
          .getCache()
          .evictCollectionData(); // which an insert leaves to the application
    }
  }

  private void look() {
    Object entity = any();
    if (entity instanceof Author author) {
      see(Hibernate.size(author.topics));
    }
    see(Views.of(entity));
  }

  private void query() {
    String hql = pick(Views.QUERIES);
    log.accept(hql);
    see(Views.query(em, hql, random.nextBoolean()));
  }

  private void refresh() {
    flush();
    Object entity = any();
    if (entity != null) {
      log.accept("refresh it");
      em.refresh(entity);
      see(Views.of(entity));
    }
  }

  private void flush() {
    log.accept("flush");
    em.flush();
  }

  private void flushAndClear() {
    flush();
    log.accept("clear");
    em.clear();
  }

  private void create(Object entity) {
    evictRemoved();
    boolean merging = random.nextBoolean();
    log.accept((merging ? "merge new " : "persist ") + Views.of(entity));
    if (merging) {
      see(Views.of(em.merge(entity)));
    } else {
      em.persist(entity);
    }
  }

  /** Until the flush, Hibernate takes a new entity for a detached one if the cache has its key. */
  private void evictRemoved() {
    if (hasRemoved) {
      List.of(Author.class, Topic.class).forEach(em.getEntityManagerFactory().getCache()::evict);
    }
  }

  /** It mostly asks, by a query or by {@code find}, and sometimes takes a chance. */
  private boolean isFree(Class<?> type, Object key) {
    int choice = random.nextInt(8);
    if (choice == 0) {
      return true;
    } else if (choice < 4 || type == Rating.class) {
      return find(type, key) == null;
    }
    log.accept("count " + type.getSimpleName() + " " + key);
    String name = em.getMetamodel().entity(type).getName();
    long count =
        em.createQuery("select count(*) from " + name + " e where e.id = :key", Long.class)
            .setParameter("key", key)
            .getSingleResult();
    see(count);
    return count == 0;
  }

  /** An entity of any class, or null. */
  private Object any() {
    return switch (random.nextInt(8)) {
      case 0, 1 -> find(Author.class, key());
      case 2, 3 -> find(Book.class, key());
      case 4 -> find(Topic.class, topicKey());
      case 5 -> first("from Follow order by name");
      case 6 -> first("from Rating order by name");
      default -> first("from Review order by name");
    };
  }

  private Object first(String hql) {
    log.accept("first " + hql);
    List<Object> all = em.createQuery(hql, Object.class).getResultList();
    see(all.size());
    return all.isEmpty() ? null : Hibernate.unproxy(all.get(0));
  }

  private <T> void with(Class<T> type, Object key, Consumer<T> work) {
    Optional.ofNullable(find(type, key)).ifPresent(work);
  }

  private <T> T find(Class<T> type, Object key) {
    log.accept("find " + type.getSimpleName() + " " + key);
    T found = Hibernate.unproxy(em.find(type, key), type);
    see(found != null);
    return found;
  }

  private void see(Object result) {
    seen.append(result).append("; ");
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private long key() {
    return random.nextInt(KEYS);
  }

  private String topicKey() {
    return "t" + key();
  }

  private String name() {
    return "n" + random.nextInt(100_000, 1_000_000);
  }

  private String email() {
    return random.nextBoolean() ? null : "e" + random.nextInt(4);
  }
}
