package dev.smartid.hibernate.orm;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Unit;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.annotations.ColumnDefault;
import org.hibernate.annotations.CreationTimestamp;
import org.hibernate.annotations.Generated;
import org.hibernate.annotations.GeneratedColumn;
import org.hibernate.annotations.Immutable;
import org.hibernate.annotations.UpdateTimestamp;
import org.junit.jupiter.api.Test;

/** Generated values, immutable entities, and collections at the edges of what can be mapped. */
class MappingEdgeTest extends DatabaseTest {
  @Entity(name = "Ticket")
  @SmartEntity
  static class Ticket {
    @Id @GeneratedSmartId SmartId id;
    int price;

    @Generated
    @ColumnDefault("'open'")
    String stage;

    @GeneratedColumn("price * 2")
    Integer doubled;

    @CreationTimestamp Instant created;
    @UpdateTimestamp Instant touched;
  }

  @Entity(name = "Receipt")
  @SmartEntity
  @Immutable
  static class Receipt {
    @Id @GeneratedSmartId SmartId id;
    String note;
  }

  @Entity(name = "Course")
  @SmartEntity
  static class Course {
    @Id @GeneratedSmartId SmartId id;
    @ManyToMany Set<Pupil> pupils = new LinkedHashSet<>();
    @ElementCollection Set<String> topics = new LinkedHashSet<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "course_id", nullable = false)
    @OrderColumn(name = "place")
    List<Lesson> lessons = new ArrayList<>();
  }

  @Entity(name = "Pupil")
  @SmartEntity
  static class Pupil {
    @Id @GeneratedSmartId SmartId id;
    int fee;

    @ManyToMany(mappedBy = "pupils")
    Set<Course> courses = new HashSet<>();

    Pupil() {}

    Pupil(int fee) {
      this.fee = fee;
    }
  }

  @Entity(name = "Lesson")
  @SmartEntity
  static class Lesson {
    @Id @GeneratedSmartId SmartId id;
    int minutes;

    Lesson() {}

    Lesson(int minutes) {
      this.minutes = minutes;
    }
  }

  private static Course course(int... minutes) {
    Course course = new Course();
    Arrays.stream(minutes).forEach(length -> course.lessons.add(new Lesson(length)));
    return course;
  }

  private List<Integer> lessons(SmartId course) {
    return get(
        em ->
            em.find(Course.class, course).lessons.stream().map(lesson -> lesson.minutes).toList());
  }

  private <T> T at(Class<T> type, SmartId id, long number) {
    return get(em -> smart(em).history().at(type, id, number).orElseThrow());
  }

  @Test
  void generatedValuesAreVersionedAsTheRowHasThem() {
    Ticket ticket = new Ticket();
    ticket.price = 2;
    SmartId id = save(ticket);
    Ticket row = get(em -> em.find(Ticket.class, id));
    assertThat(row.stage).isEqualTo("open");
    assertThat(row.doubled).isEqualTo(4);
    assertThat(row.created).isNotNull();
    assertThat(at(Ticket.class, id, 1)).usingRecursiveComparison().isEqualTo(row);

    edit(Ticket.class, id, managed -> managed.price = 5);
    assertThat(at(Ticket.class, id, 2).doubled).isEqualTo(10);
    Ticket reverted = get(em -> smart(em).history().revert(Ticket.class, id, 1));
    assertThat(reverted.doubled).isEqualTo(4);
    remove(id);
    restore(id);
    assertThat(at(Ticket.class, id, 5))
        .usingRecursiveComparison()
        .isEqualTo(at(Ticket.class, id, 3));
    assertThat(at(Ticket.class, id, 5).created).isEqualTo(row.created);
  }

  @Test
  void aReplacementGetsItsGeneratedValues() {
    SmartId id = save(new Ticket());
    remove(id);
    Ticket fresh = new Ticket();
    fresh.id = id;
    fresh.price = 7;
    tx(em -> smart(em).trash().replace(fresh));
    Ticket last = at(Ticket.class, id, 3);
    assertThat(last.stage).isEqualTo("open");
    assertThat(last.doubled).isEqualTo(14);
    assertThat(last.created).isNotNull();
  }

  @Test
  void anImmutableEntityIgnoresChangesAndIsTrashedAndRestored() {
    Receipt receipt = new Receipt();
    receipt.note = "paid";
    SmartId id = save(receipt);
    edit(Receipt.class, id, managed -> managed.note = "ignored");
    remove(id);
    assertThat(query("from Receipt")).isEmpty();
    restore(id);
    assertThat(statuses(id)).containsExactly(LIVE, TRASHED, LIVE);
    assertThat(versions(id)).allMatch(version -> version.json().contains("paid"));
  }

  @Test
  void anImmutableEntityIsReplacedAsIfItWerePersisted() {
    Receipt receipt = new Receipt();
    receipt.note = "paid";
    remove(save(receipt));
    receipt.note = "fresh";
    tx(em -> smart(em).trash().replace(receipt));
    assertThat(query("select note from Receipt")).isEqualTo(List.of("fresh"));
  }

  @Test
  void refillingASetInAnotherOrderMakesNoVersion() {
    Pupil first = new Pupil(1);
    Pupil second = new Pupil(2);
    Course course = course();
    course.pupils.addAll(List.of(first, second));
    course.topics.addAll(List.of("a", "b", "c"));
    SmartId id = save(course, first, second);
    for (boolean newInstances : List.of(false, true)) {
      tx(
          em -> {
            Course managed = em.find(Course.class, id);
            if (newInstances) {
              managed.topics = new LinkedHashSet<>();
              managed.pupils = new LinkedHashSet<>();
            } else {
              managed.topics.clear();
              managed.pupils.clear();
            }
            em.flush();
            managed.topics.addAll(List.of("c", "b", "a"));
            managed.pupils.add(em.find(Pupil.class, second.id));
            managed.pupils.add(em.find(Pupil.class, first.id));
          });
      assertThat(versions(id)).hasSize(1);
    }
  }

  @Test
  void aSumLeavesATrashedMemberOut() {
    Pupil gone = new Pupil(1);
    Pupil other = new Pupil(2);
    Course course = course(10, 20);
    course.pupils.addAll(List.of(gone, other));
    save(course, gone, other);
    remove(gone.id);
    remove(course.lessons.get(0).id);
    Map.of(
            "select sum(p.fee) from Course c join c.pupils p", 2L,
            "select (select sum(p.fee) from c.pupils p) from Course c", 2L,
            "select sum(l.minutes) from Course c left join c.lessons l group by c.id", 20L,
            "select (select sum(l.minutes) from c.lessons l) from Course c", 20L)
        .forEach((hql, sum) -> assertThat(query(hql)).as(hql).isEqualTo(List.of(sum)));
  }

  @Test
  void aManyToManyLinkOutlivesEditsWhileEitherEndIsTrashed() {
    Pupil pupil = new Pupil(1);
    Pupil other = new Pupil(2);
    Course course = course();
    Course next = course();
    course.pupils.add(pupil);
    save(course, next, pupil, other);

    remove(pupil.id);
    tx(
        em ->
            em.find(Course.class, course.id).pupils =
                new HashSet<>(Set.of(em.find(Pupil.class, other.id))));
    edit(Course.class, course.id, managed -> managed.pupils.clear());
    restore(pupil.id);
    assertThat(query("select p.id from Course c join c.pupils p")).isEqualTo(List.of(pupil.id));

    remove(course.id);
    tx(
        em -> {
          Pupil managed = em.find(Pupil.class, pupil.id);
          assertThat(managed.courses).isEmpty();
          Course joined = em.find(Course.class, next.id);
          managed.courses = new HashSet<>(Set.of(joined));
          joined.pupils.add(managed);
        });
    restore(course.id);
    tx(
        em ->
            assertThat(em.find(Pupil.class, pupil.id).courses)
                .extracting(managed -> managed.id)
                .containsExactlyInAnyOrder(course.id, next.id));
  }

  @Test
  void aRequiredJoinColumnWithAnOrderSurvivesTheTrash() {
    Course course = course(1, 2, 3);
    SmartId id = save(course);
    SmartId middle = course.lessons.get(1).id;
    edit(Course.class, id, managed -> managed.lessons.remove(1));
    assertThat(isTrashed(middle)).isTrue();
    assertThat(lessons(id)).containsExactly(1, 3);
    edit(Course.class, id, managed -> managed.lessons.add(new Lesson(4)));
    remove(id);
    restore(id);
    assertThat(lessons(id)).containsExactly(1, 3, 4);
    restore(middle);
    assertThat(lessons(id)).containsExactly(1, 2, 3, 4);
  }

  @Test
  void reorderingOverARequiredJoinColumnVersionsOnlyTheOwner() {
    Course course = course(1, 2, 3);
    SmartId id = save(course);
    edit(Course.class, id, managed -> Collections.reverse(managed.lessons));
    assertThat(lessons(id)).containsExactly(3, 2, 1);
    tx(em -> smart(em).history().revert(Course.class, id, 1));
    assertThat(lessons(id)).containsExactly(1, 2, 3);
    assertThat(versions(id)).hasSize(3);
    assertThat(versions(course.lessons.get(0))).hasSize(1);
  }

  @Test
  void twoNodesWhoseClocksDifferWriteInTheOrderOfTheirCommits() {
    Clock behind = Clock.offset(clock, Duration.ofHours(-1));
    try (Unit late =
        new Unit(
            scratch,
            entities(),
            Map.of("hibernate.hbm2ddl.auto", "none", "smartid.clock", behind))) {
      SmartId id = save(new Pupil(1));
      for (int turn = 2; turn <= 6; turn++) {
        int fee = turn;
        (turn % 2 == 0 ? late : unit).run(em -> em.find(Pupil.class, id).fee = fee);
      }
      assertThat(versions(id))
          .hasSize(6)
          .allMatch(version -> version.json().equals("{\"fee\":" + version.number() + "}"));
      late.run(
          em -> {
            History history = smart(em).history();
            assertThat(history.versions(id, Paging.newest(2)))
                .extracting(EntityVersion::number)
                .containsExactly(6L, 5L);
            assertThat(history.asOf(Pupil.class, id, clock.instant()).orElseThrow().fee)
                .isEqualTo(6);
          });
    }
  }
}
