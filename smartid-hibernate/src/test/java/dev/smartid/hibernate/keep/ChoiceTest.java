package dev.smartid.hibernate.keep;

import static dev.smartid.hibernate.EntityVersion.Status.DELETED;
import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.MappingRefusedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** What start-up says of a mix of choices, and what happens when an entity's choice changes. */
@OnEveryDatabase
class ChoiceTest {
  private static final SmartId FIRST = SmartId.of("memo", 1);
  private static final SmartId SECOND = SmartId.of("memo", 2);
  @Parameter Database database;

  @MappedSuperclass
  static class Fields {
    @Id Long id;

    @Column(unique = true)
    String title;
  }

  @Entity(name = "Memo")
  @SmartEntity
  static class WithAll extends Fields {}

  @Entity(name = "Memo")
  @SmartEntity(keep = Keep.HISTORY)
  static class WithHistory extends Fields {}

  @Entity(name = "Memo")
  @SmartEntity(keep = Keep.TRASH)
  static class WithTrash extends Fields {}

  @Entity(name = "Shelf")
  @SmartEntity(keep = Keep.TRASH)
  static class Shelf {
    @Id Long id;

    @ManyToOne(cascade = CascadeType.REMOVE)
    Book book;
  }

  @Entity(name = "Book")
  @SmartEntity(keep = Keep.HISTORY, whenReferenced = WhenReferenced.REFUSE)
  static class Book {
    @Id Long id;

    @ManyToOne(cascade = CascadeType.REMOVE)
    Shelf shelf;
  }

  @Entity(name = "Cover")
  @SmartEntity
  static class Cover {
    @Id
    @ComposedId(parent = "book")
    SmartId id;
  }

  private static Unit open(Scratch scratch, Class<?> entity, String schema) {
    return new Unit(scratch, List.of(entity), Map.of("hibernate.hbm2ddl.auto", schema));
  }

  private static void persist(Unit unit, Fields memo, long id, String title) {
    memo.id = id;
    memo.title = title;
    unit.run(em -> em.persist(memo));
  }

  private static void remove(Unit unit, SmartId id) {
    unit.run(em -> em.remove(SmartSession.of(em).find(id).orElseThrow()));
  }

  private static List<EntityVersion.Status> statuses(Unit unit, SmartId id) {
    return unit.call(em -> SmartSession.of(em).history().versions(id)).stream()
        .map(EntityVersion::status)
        .toList();
  }

  private static List<String> titles(Unit unit) {
    return unit.call(
        em -> em.createQuery("select title from Memo order by id", String.class).getResultList());
  }

  @Test
  void changingTheChoiceLosesNothingAndRevivesNothing() {
    try (Scratch scratch = database.createScratch()) {
      try (Unit unit = open(scratch, WithHistory.class, "create-only")) {
        persist(unit, new WithHistory(), 1, "deleted");
        persist(unit, new WithHistory(), 2, "kept");
        remove(unit, FIRST);
      }
      try (Unit unit = open(scratch, WithAll.class, "none")) {
        List<String> ddl = SmartMaintenance.of(unit.factory()).missingDdl();
        assertThat(ddl).isNotEmpty();
        ddl.forEach(unit::sql);
        remove(unit, SECOND);
        persist(unit, new WithAll(), 3, "kept");
        assertThat(statuses(unit, FIRST)).containsExactly(LIVE, DELETED);
      }
      try (Unit unit = open(scratch, WithHistory.class, "none")) {
        assertThat(titles(unit)).containsExactly("kept");
        assertThat(SmartMaintenance.of(unit.factory()).missingDdl()).isEmpty();
        unit.run(em -> em.createQuery("delete from Memo").executeUpdate());
        unit.run(em -> SmartSession.of(em).trash().restore(SECOND));
        assertThat(unit.count("Memo")).isEqualTo(1);
      }
      try (Unit unit = open(scratch, WithTrash.class, "none")) {
        unit.run(em -> em.find(WithTrash.class, 2L).title = "unrecorded");
        remove(unit, SECOND);
        assertThat(statuses(unit, SECOND)).containsExactly(LIVE, TRASHED, LIVE);
        assertThat(unit.count("smartid_types")).isZero();
        assertThat(SmartMaintenance.of(unit.factory()).verify().isClean()).isTrue();
      }
      try (Unit unit = open(scratch, WithAll.class, "none")) {
        assertThat(SmartMaintenance.of(unit.factory()).baseline().recorded()).isEqualTo(1);
        assertThat(titles(unit)).isEmpty();
        unit.run(em -> SmartSession.of(em).trash().restore(SECOND));
        assertThat(statuses(unit, SECOND)).containsExactly(LIVE, TRASHED, LIVE, TRASHED, LIVE);
        assertThat(titles(unit)).containsExactly("unrecorded");
        assertThat(SmartMaintenance.of(unit.factory()).verify().isClean()).isTrue();
      }
    }
  }

  @Test
  void aRemoveCannotCascadeBetweenAnEntityWithATrashAndOneWithout() {
    try (Scratch scratch = database.createScratch()) {
      assertThat(
              DatabaseTest.causeOf(
                  MappingRefusedException.class,
                  () ->
                      new Unit(scratch, List.of(Shelf.class, Book.class, Cover.class), Map.of())
                          .close()))
          .hasMessageContainingAll(
              "Shelf.book: cascades remove to Book",
              "Book.shelf: cascades remove to Shelf",
              "Cover.id: is removed with its parent type 'book'",
              "Book: has whenReferenced = REFUSE");
    }
  }
}
