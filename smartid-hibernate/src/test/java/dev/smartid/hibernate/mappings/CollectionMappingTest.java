package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import jakarta.persistence.CascadeType;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.hibernate.annotations.CollectionId;
import org.hibernate.annotations.CollectionIdJavaType;
import org.hibernate.annotations.CollectionIdJdbcTypeCode;
import org.hibernate.annotations.CollectionType;
import org.hibernate.annotations.SQLDelete;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.collection.spi.PersistentBag;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.CollectionClassification;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.java.LongJavaType;
import org.hibernate.usertype.UserCollectionType;
import org.junit.jupiter.api.Test;

/** Collections with restrictions, other join columns, plain members or unusual types. */
class CollectionMappingTest extends MappingTest {

  @Entity(name = "Person")
  @SmartEntity
  static class Person extends Keyed {
    @ElementCollection
    @CollectionTable(name = "Contact")
    @Column(name = "address")
    @SQLRestriction("address like '%@%'")
    Set<String> emails = new HashSet<>();

    @ElementCollection
    @CollectionTable(name = "Contact")
    @Column(name = "address")
    @SQLRestriction("address not like '%@%'")
    Set<String> phones = new HashSet<>();

    @OneToMany
    @JoinColumn(name = "person_id")
    @SQLRestriction("done = 0")
    Set<Task> open = new HashSet<>();
  }

  @Entity(name = "Task")
  @SmartEntity
  static class Task extends Keyed {
    int done;
  }

  @Entity(name = "Depot")
  @SmartEntity
  static class Depot extends Keyed {
    @Column(unique = true)
    String code;

    @ElementCollection
    @CollectionTable(joinColumns = @JoinColumn(name = "depot_code", referencedColumnName = "code"))
    Set<String> gates = new HashSet<>();

    @ManyToMany
    @OrderColumn(name = "place")
    @JoinTable(
        name = "Depot_route",
        joinColumns = @JoinColumn(name = "depot_code", referencedColumnName = "code"),
        inverseJoinColumns = @JoinColumn(name = "plate", referencedColumnName = "plate"))
    List<Van> route = new ArrayList<>();

    @OneToMany
    @JoinColumn(name = "parked_at", referencedColumnName = "code")
    Set<Van> parked = new HashSet<>();

    @OneToMany
    @JoinColumn(name = "home", referencedColumnName = "code", insertable = false, updatable = false)
    Set<Van> based = new HashSet<>();
  }

  @Entity(name = "Van")
  @SmartEntity
  static class Van extends Keyed {
    @Column(unique = true)
    String plate;

    String home;
  }

  @Entity(name = "Album")
  @SmartEntity
  static class Album extends Keyed {
    @OneToMany
    @JoinColumn(name = "album_id")
    Set<Photo> photos = new HashSet<>();

    @OneToMany(cascade = CascadeType.PERSIST)
    @JoinColumn(name = "album_id", nullable = false)
    List<Caption> captions = new ArrayList<>();
  }

  @Entity(name = "Photo")
  @SQLRestriction("hidden = 0")
  @SQLDelete(sql = "update Photo set hidden = 1 where id = ?")
  static class Photo extends Keyed {
    int hidden;
  }

  @Entity(name = "Caption")
  static class Caption extends Keyed {}

  @Entity(name = "Student")
  @SmartEntity
  static class Student extends Keyed {
    @ManyToMany
    @JoinTable(
        name = "Enrolment",
        joinColumns = @JoinColumn(name = "student"),
        inverseJoinColumns = @JoinColumn(name = "course"))
    Set<Course> courses = new HashSet<>();
  }

  @Entity(name = "Course")
  @SmartEntity
  static class Course extends Keyed {
    @ManyToMany
    @JoinTable(
        name = "Enrolment",
        joinColumns = @JoinColumn(name = "course"),
        inverseJoinColumns = @JoinColumn(name = "student"))
    Set<Student> students = new HashSet<>();
  }

  @Entity(name = "Club")
  @SmartEntity
  static class Club extends Keyed {
    @ManyToMany
    @JoinTable(
        name = "Membership",
        joinColumns = @JoinColumn(name = "club"),
        inverseJoinColumns = @JoinColumn(name = "student"))
    Set<Student> members = new HashSet<>();
  }

  @Entity(name = "Membership")
  static class Membership {
    @Id Long club;
    @Id Long student;
    String role;
  }

  public interface Pile<E> extends List<E> {
    default E top() {
      return get(size() - 1);
    }
  }

  static class ArrayPile<E> extends ArrayList<E> implements Pile<E> {
    private static final long serialVersionUID = 1;
  }

  static class PersistentPile<E> extends PersistentBag<E> implements Pile<E> {
    private static final long serialVersionUID = 1;

    PersistentPile(SharedSessionContractImplementor session) {
      super(session);
    }

    PersistentPile(SharedSessionContractImplementor session, Collection<E> elements) {
      super(session, elements);
    }
  }

  public static class PileType implements UserCollectionType {
    @Override
    public CollectionClassification getClassification() {
      return CollectionClassification.BAG;
    }

    @Override
    public Class<?> getCollectionClass() {
      return Pile.class;
    }

    @Override
    public PersistentCollection<?> instantiate(
        SharedSessionContractImplementor session, CollectionPersister persister) {
      return new PersistentPile<>(session);
    }

    @Override
    public Object instantiate(int size) {
      return new ArrayPile<>();
    }

    @Override
    public PersistentCollection<?> wrap(SharedSessionContractImplementor session, Object pile) {
      return new PersistentPile<>(session, (Pile<?>) pile);
    }

    @Override
    public Iterator<?> getElementsIterator(Object pile) {
      return ((Pile<?>) pile).iterator();
    }

    @Override
    public boolean contains(Object pile, Object element) {
      return ((Pile<?>) pile).contains(element);
    }

    @Override
    public Object indexOf(Object pile, Object element) {
      return null;
    }

    @Override
    @SuppressWarnings({"rawtypes", "unchecked"}) // Hibernate declares the map raw
    public Object replaceElements(
        Object original,
        Object target,
        CollectionPersister persister,
        Object owner,
        Map copies,
        SharedSessionContractImplementor session) {
      ((Pile<Object>) target).clear();
      ((Pile<Object>) target).addAll((Pile<?>) original);
      return target;
    }
  }

  @Entity(name = "Shelf")
  @SmartEntity
  static class Shelf extends Keyed {
    @ElementCollection
    @OrderColumn(name = "place")
    String[] signs = {};

    @ElementCollection
    @CollectionType(type = PileType.class)
    Pile<String> papers = new ArrayPile<>();

    @ManyToMany
    @CollectionId(column = @Column(name = "row_id"), generator = "increment")
    @CollectionIdJdbcTypeCode(SqlTypes.BIGINT)
    @CollectionIdJavaType(LongJavaType.class)
    Collection<Task> tasks = new ArrayList<>();

    @OneToMany
    @JoinColumn(name = "shelf_id")
    @OrderColumn(name = "place")
    Book[] books = {};
  }

  @Entity(name = "Reader")
  @SmartEntity(keep = Keep.HISTORY)
  static class Reader extends Keyed {
    @OneToOne
    @JoinTable(name = "Loan")
    Book book;
  }

  @Entity(name = "Book")
  @SmartEntity(keep = Keep.HISTORY)
  static class Book extends Keyed {
    @OneToOne(mappedBy = "book")
    Reader reader;
  }

  @Test
  void restrictedCollectionsShareATable() {
    SmartId id =
        save(
            with(
                1,
                new Person(),
                person -> {
                  person.emails.add("a@b");
                  person.phones.add("123");
                }));
    edit(Person.class, id, person -> person.emails.clear());

    assertThat(diff(id, 1, 2)).containsExactly(new Change("emails", List.of("a@b"), List.of()));
    revert(id, 1);
    maintenance().redact(id, "phones");
    assertThat(unit.sql("select address from Contact")).containsExactly("a@b");
  }

  @Test
  void aMemberThatLeavesARestrictionChangesItsOwner() {
    List<Task> tasks = LongStream.rangeClosed(1, 4).mapToObj(key -> with(key, new Task())).toList();
    save(tasks.toArray());
    SmartId id = save(with(1, new Person(), person -> person.open.addAll(tasks)));

    edit(Task.class, SmartId.of("task", 1), task -> task.done = 1);
    execute("update Task set done = 1 where id = 2");
    assertOwnVersions(id, 3);
    assertThat(at(Person.class, id, 2, person -> Set.copyOf(idsOf(person.open))))
        .isEqualTo(Set.of(2L, 3L, 4L));

    remove(SmartId.of("task", 3));
    edit(Person.class, id, person -> person.open = new HashSet<>());
    restore(SmartId.of("task", 3));
    execute("update Task set done = 0");
    assertThat(listNow(Person.class, id, person -> idsOf(person.open)))
        .containsExactlyInAnyOrder(1L, 2L, 3L);

    revert(id, 3);
    assertThat(listNow(Person.class, id, person -> idsOf(person.open)))
        .containsExactlyInAnyOrder(3L, 4L);
    assertOwnVersions(id, 6);
  }

  @Test
  void collectionsJoinOnOtherColumnsThanIds() {
    List<Van> vans =
        LongStream.rangeClosed(1, 3)
            .mapToObj(key -> with(key, new Van(), van -> van.plate = "P" + key))
            .toList();
    save(vans.toArray());
    SmartId id =
        save(
            with(
                1,
                new Depot(),
                depot -> {
                  depot.code = "OSL";
                  depot.gates.add("north");
                  depot.route.addAll(vans);
                  depot.parked.addAll(vans);
                }));
    SmartId other = save(with(2, new Depot(), depot -> depot.code = "BGO"));
    Function<Depot, List<?>> state =
        depot -> List.of(List.copyOf(depot.gates), idsOf(depot.route), depot.parked.size());
    Object first = now(Depot.class, id, state);

    remove(SmartId.of("van", 2));
    edit(
        Depot.class,
        id,
        depot -> {
          depot.gates.clear();
          Collections.reverse(depot.route);
        });
    restore(SmartId.of("van", 2));
    tx(em -> find(em, Depot.class, other).parked.add(em.find(Van.class, 1L)));

    assertOwnVersions(id, 3);
    assertThat(now(Depot.class, id, state)).isEqualTo(List.of(List.of(), List.of(3L, 2L, 1L), 2));
    revert(id, 1);
    remove(id);
    restore(id);
    assertThat(now(Depot.class, id, state)).isEqualTo(first);

    maintenance().redact(id, "gates");
    remove(SmartId.of("van", 3));
    maintenance().erase(SmartId.of("van", 3));
    assertThat(unit.sql("select plate from Depot_route")).containsExactlyInAnyOrder("P1", "P2");
    remove(id);
    save(
        with(
            1,
            new Depot(),
            depot -> {
              depot.code = "SVG";
              depot.gates.add("east");
            }));
    assertThat(now(Depot.class, id, state)).isEqualTo(List.of(List.of("east"), List.of(), 0));
    remove(id);
    purge();
    assertThat(unit.count("Depot_gates")).isZero();
  }

  @Test
  void aReadOnlyCollectionOnAnotherColumnHasItsMembersOfThatTime() {
    SmartId id = save(with(1, new Depot(), depot -> depot.code = "OSL"), with(2, new Depot()));
    SmartId van = save(with(1, new Van(), it -> it.home = "OSL"));
    Instant then = clock.instant();
    clock.advance(Duration.ofSeconds(1));
    edit(Van.class, van, it -> it.home = null);
    edit(Depot.class, SmartId.of("depot", 2), depot -> depot.code = "BGO");
    edit(Depot.class, SmartId.of("depot", 2), depot -> depot.code = "TRD");

    assertThat(
            this.<List<Long>>get(
                em -> idsOf(smart(em).history().asOf(Depot.class, id, then).orElseThrow().based)))
        .containsExactly(1L);
    assertThat(
            this.<List<Long>>get(
                em ->
                    idsOf(
                        smart(em)
                            .history()
                            .asOf(Depot.class, id, clock.instant())
                            .orElseThrow()
                            .based)))
        .isEmpty();
  }

  @Test
  void everyWayInWhichAPlainMemberComesOrGoesIsVersioned() {
    List<Photo> photos =
        LongStream.rangeClosed(1, 6).mapToObj(key -> with(key, new Photo())).toList();
    tx(em -> photos.forEach(em::persist));
    SmartId id = save(with(1, new Album(), album -> album.photos.addAll(photos)));
    SmartId other = save(with(2, new Album()));

    tx(em -> find(em, Album.class, other).photos.add(em.find(Photo.class, 1L)));
    tx(em -> em.find(Photo.class, 2L).hidden = 1);
    tx(em -> em.remove(em.find(Photo.class, 3L)));
    execute("update Photo set hidden = 1 where id = 4");
    execute("delete from Photo where id = 5");
    edit(Album.class, id, album -> album.captions.add(with(1, new Caption())));
    tx(em -> em.remove(em.find(Caption.class, 1L)));

    assertOwnVersions(id, 8);
    assertThat(diff(id, 1, 7))
        .containsExactly(
            new Change("captions", List.of(), List.of(1L)),
            new Change("photos", List.of(1L, 2L, 3L, 4L, 5L, 6L), List.of(6L)));

    edit(Album.class, id, album -> album.photos.clear());
    revert(id, 8);
    remove(id);
    restore(id);
    assertThat(listNow(Album.class, id, album -> idsOf(album.photos))).containsExactly(6L);

    remove(id);
    assertThatThrownBy(() -> maintenance().erase(id))
        .hasMessageContaining("The Photo 6 refers to album@1");
  }

  @Test
  void aJoinTableThatBothSidesOwnIsVersionedOnBoth() {
    SmartId student = save(with(1, new Student()));
    SmartId course = save(with(1, new Course()));

    tx(em -> em.find(Student.class, 1L).courses.add(em.find(Course.class, 1L)));
    edit(Course.class, course, it -> it.students.clear());

    assertOwnVersions(student, 3);
    assertOwnVersions(course, 3);
    assertThat(diff(course, 1, 2))
        .containsExactly(new Change("students", List.of(), List.of(student)));
  }

  @Test
  void aPlainEntityOnAJoinTableVersionsTheCollectionsOwner() {
    SmartId club = save(with(1, new Club()), with(1, new Student()), with(2, new Student()));
    for (long student : List.of(1L, 2L)) {
      Membership membership = new Membership();
      membership.club = 1L;
      membership.student = student;
      tx(em -> em.persist(membership));
    }
    execute("update Membership set role = 'guest'");
    tx(
        em ->
            em.remove(
                em.createQuery("from Membership where student = 1", Membership.class)
                    .getSingleResult()));
    execute("delete from Membership");

    assertOwnVersions(club, 5);
    assertThat(at(Club.class, club, 4, it -> idsOf(it.members))).isEqualTo(List.of(2L));
    assertThatThrownBy(() -> execute("insert into Membership (club, student) values (1, 1)"))
        .hasMessageContaining("Use persist");
  }

  @Test
  void arraysAndCustomCollectionsKeepTheirTypes() {
    Book[] books = {with(1, new Book()), with(2, new Book())};
    save((Object[]) books);
    SmartId id =
        save(
            with(
                1,
                new Shelf(),
                shelf -> {
                  shelf.signs = new String[] {"b", "a"};
                  shelf.papers.add("x");
                  shelf.books = books;
                }));
    edit(
        Shelf.class,
        id,
        shelf -> {
          shelf.signs[0] = "c";
          shelf.papers.clear();
          shelf.books = new Book[] {shelf.books[1]};
        });
    Function<Shelf, List<?>> state =
        shelf -> List.of(List.of(shelf.signs), shelf.papers.top(), idsOf(List.of(shelf.books)));
    List<?> first = List.of(List.of("b", "a"), "x", List.of(1L, 2L));

    assertThat(diff(id, 1, 2))
        .hasSize(3)
        .contains(new Change("signs", List.of("b", "a"), List.of("c", "a")));
    assertThat(at(Shelf.class, id, 1, state)).isEqualTo(first);
    revert(id, 1);
    remove(id);
    restore(id);
    assertThat(now(Shelf.class, id, state)).isEqualTo(first);
  }

  @Test
  void aOneToOneOverAJoinTableIsVersionedOnItsOwningSide() {
    Book lent = with(1, new Book());
    SmartId book = save(lent);
    SmartId reader = save(with(1, new Reader(), it -> it.book = lent));
    clock.advance(Duration.ofSeconds(1));
    edit(Reader.class, reader, it -> it.book = null);

    assertOwnVersions(book, 1);
    assertThat(at(Reader.class, reader, 1, it -> it.book.reader == it)).isEqualTo(true);
    revert(reader, 1);
    tx(
        em -> {
          Reader leaving = find(em, Reader.class, reader);
          leaving.book.reader = null;
          em.remove(leaving);
        });
    remove(book);
    assertOwnVersions(reader, 4);
    assertOwnVersions(book, 2);
  }

  @Test
  void anIdBagKeepsTheLinksOfTrashedMembers() {
    List<Task> tasks = LongStream.rangeClosed(1, 3).mapToObj(key -> with(key, new Task())).toList();
    save(tasks.toArray());
    SmartId id = save(with(1, new Shelf(), shelf -> shelf.tasks.addAll(tasks)));

    remove(SmartId.of("task", 1));
    tx(
        em -> {
          Shelf shelf = find(em, Shelf.class, id);
          assertThat(smart(em).trash().include(() -> idsOf(shelf.tasks))).hasSize(3);
          shelf.tasks.remove(em.find(Task.class, 2L));
        });
    restore(SmartId.of("task", 1));
    assertThat(listNow(Shelf.class, id, shelf -> idsOf(shelf.tasks)))
        .containsExactlyInAnyOrder(1L, 3L);

    revert(id, 1);
    assertThat(listNow(Shelf.class, id, shelf -> idsOf(shelf.tasks)))
        .containsExactlyInAnyOrder(1L, 2L, 3L);
  }
}
