package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.UndoConflict;
import dev.smartid.UndoConflictException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Version;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.Session;
import org.hibernate.annotations.DynamicInsert;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.SQLInsert;
import org.junit.jupiter.api.Test;

/** An undo puts rows back into the trash, whatever inserts their mapping has. */
class CaptureTrashMappingTest extends OutsideWriterTest {
  @Entity(name = "Pilot")
  @SmartEntity
  @DynamicInsert
  @SecondaryTable(name = "pilot_papers")
  static class Pilot {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @Version int revision;
    @NaturalId String name = "Ann";

    @Column(table = "pilot_papers", unique = true)
    String licence = "A (1)";

    @ManyToOne Pilot partner;
  }

  @Entity(name = "Craft")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Craft {
    @Id Long id = 1L;
  }

  @Entity(name = "Glider")
  static class Glider extends Craft {
    int span = 15;
  }

  @Entity(name = "Tower")
  @SmartEntity
  static class Tower {
    @Id Long id;

    @ElementCollection
    @Column(unique = true)
    Set<Integer> channels = new HashSet<>(Set.of(118));

    static Tower of(long id) {
      Tower tower = new Tower();
      tower.id = id;
      return tower;
    }
  }

  @Entity(name = "Hangar")
  @SmartEntity
  @SQLInsert(sql = "insert into Hangar (id) values (?)")
  static class Hangar {
    @Id Long id = 1L;
  }

  @Test
  @SuppressWarnings("deprecation") // Hibernate 6.6 lacks the successor
  void aGeneratedKeyASecondaryTableAndANaturalId() {
    SmartId former = save(new Pilot());
    remove(former);
    SmartId present = save(new Pilot());
    outsideTransaction("delete from pilot_papers", "delete from Pilot");

    tx(
        em -> {
          smart(em).history().undo(lastChange());
          Pilot ann = em.unwrap(Session.class).bySimpleNaturalId(Pilot.class).load("Ann");
          assertThat(smart(em).idOf(ann)).isEqualTo(present);
        });

    remove(present);
    restore(former);
    assertThat(query("select licence from Pilot")).isEqualTo(List.of("A (1)"));
  }

  @Test
  void rowsThatReferToEachOther() {
    Pilot ann = new Pilot();
    Pilot bob = new Pilot();
    bob.name = "Bob";
    bob.licence = "B";
    tx(
        em -> {
          em.persist(ann);
          em.persist(bob);
          ann.partner = bob;
          bob.partner = ann;
        });
    remove(idOf(ann));
    remove(idOf(bob));
    outsideTransaction(
        "update Pilot set partner_id = null", "delete from pilot_papers", "delete from Pilot");

    undo(versions(ann).get(2).change());

    assertThat(query("from Pilot")).isEmpty();
    restore(idOf(ann));
    restore(idOf(bob));
    assertThat(query("select partner.name from Pilot order by name"))
        .isEqualTo(List.of("Bob", "Ann"));
  }

  @Test
  void aTrashedEntityGetsItsSecondaryRowBack() {
    SmartId id = save(new Pilot());
    remove(id);
    outside("delete from pilot_papers");

    undo(versions(id).get(2).change());

    restore(id);
    assertThat(query("select licence from Pilot")).isEqualTo(List.of("A (1)"));
  }

  @Test
  void aUniqueElementIsFreeAgainAndAConflictOnceItIsTaken() {
    SmartId id = save(Tower.of(1));
    remove(id);
    outside("delete from Tower_channels");
    undo(versions(id).get(2).change());

    save(Tower.of(2));

    outside("delete from Tower_channels where Tower_id = 1");
    assertThat(
            causeOf(UndoConflictException.class, () -> undo(versions(id).get(4).change()))
                .conflicts())
        .extracting(UndoConflict::kind)
        .containsExactly(UndoConflict.Kind.TAKEN);
  }

  @Test
  void aTableForEachClass() {
    SmartId id = save(new Glider());
    remove(id);
    outside("delete from Glider");

    undo(versions(id).get(2).change());

    assertThat(isTrashed(id)).isTrue();
    restore(id);
    assertThat(query("select span from Glider")).isEqualTo(List.of(15));
  }

  @Test
  void aCustomInsertIsAConflictUnlessTheSoftDeleteIsUndoneToo() {
    SmartId id = save(new Hangar());
    remove(id);
    outside("delete from Hangar");

    assertThat(
            causeOf(UndoConflictException.class, () -> undo(versions(id).get(2).change()))
                .conflicts())
        .extracting(UndoConflict::kind)
        .containsExactly(UndoConflict.Kind.NOT_WRITABLE);

    tx(em -> smart(em).history().undo(VersionQuery.all().after(versions(id).get(0).change())));
    assertThat(query("from Hangar")).hasSize(1);
  }

  private VersionQuery lastChange() {
    return VersionQuery.all()
        .inChange(
            get(em -> smart(em).history().find(VersionQuery.all(), Paging.newest(1)))
                .get(0)
                .change());
  }
}
