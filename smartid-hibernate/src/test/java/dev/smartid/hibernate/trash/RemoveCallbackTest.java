package dev.smartid.hibernate.trash;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityListeners;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.PostPersist;
import jakarta.persistence.PostRemove;
import jakarta.persistence.PostUpdate;
import jakarta.persistence.PreRemove;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What callbacks do and hear around the trash, and a removal that is taken back. */
class RemoveCallbackTest extends DatabaseTest {
  private static final List<String> HEARD = new ArrayList<>();

  static class Recorder {
    @PostPersist
    void inserted(Named entity) {
      HEARD.add("insert " + entity.name);
    }

    @PostUpdate
    void updated(Named entity) {
      HEARD.add("update " + entity.name);
    }

    @PostRemove
    void deleted(Named entity) {
      HEARD.add("delete " + entity.name);
    }
  }

  @MappedSuperclass
  @EntityListeners(Recorder.class)
  static class Named {
    @Id @GeneratedValue Long id;
    String name;
  }

  @Embeddable
  static class Removal {
    String removedBy;
  }

  @Entity(name = "Folder")
  @SmartEntity
  static class Folder extends Named {
    @OneToMany(mappedBy = "folder", cascade = CascadeType.ALL)
    List<Sheet> sheets = new ArrayList<>();

    @OneToOne(cascade = CascadeType.REMOVE)
    Cover cover;
  }

  @Entity(name = "Cover")
  @SmartEntity
  static class Cover extends Named {}

  @Entity(name = "Sheet")
  @SmartEntity
  @SecondaryTable(name = "sheet_notes")
  static class Sheet extends Named {
    @ManyToOne Folder folder;
    @Version int revision;
    @Embedded Removal removal;
    boolean closed;

    @Column(table = "sheet_notes", unique = true)
    String farewell;

    @Column(nullable = false)
    String status = "open";

    @PreRemove
    void close() {
      removal = new Removal();
      removal.removedBy = "ann";
      closed = true;
      farewell = "bye";
      status = name.equals("unflushed") ? null : "closed";
      folder = null;
    }
  }

  private final Folder folder = new Folder();
  private Sheet sheet;

  @BeforeEach
  void saveAFolder() {
    folder.id = null;
    folder.name = "folder";
    sheet = new Sheet();
    sheet.name = "sheet";
    sheet.folder = folder;
    folder.sheets = new ArrayList<>(List.of(sheet));
    save(folder);
    HEARD.clear();
  }

  @Test
  void basicFieldsThatTheCallbackSetsAreKept() {
    tx(
        em -> {
          Sheet managed = em.find(Sheet.class, sheet.id);
          managed.name = "unflushed";
          em.remove(managed);
        });

    tx(
        em -> {
          Sheet trashed = smart(em).history().at(Sheet.class, idOf(sheet), 2).orElseThrow();
          for (Sheet copy : List.of(trashed, smart(em).trash().list(Sheet.class).get(0).entity())) {
            assertThat(List.of(copy.removal.removedBy, copy.closed, copy.name, copy.status))
                .containsExactly("ann", true, "sheet", "open");
            assertThat(copy.folder).isNotNull();
          }
        });
    assertThat(statuses(sheet)).containsExactly(LIVE, TRASHED);
  }

  @Test
  void theyAreKeptIfAnEarlierRemovalWasTakenBack() {
    tx(
        em -> {
          Sheet managed = em.find(Sheet.class, sheet.id);
          em.remove(managed);
          em.persist(managed);
          em.remove(managed);
        });

    assertThat(unit.sql("select removedBy from Sheet")).containsExactly("ann");
  }

  @Test
  void theyAreKeptInASecondaryTableThatHadNoRow() {
    remove(idOf(sheet));

    assertThat(unit.sql("select farewell from sheet_notes where smartid_trashed <> 0"))
        .containsExactly("bye");
  }

  @Test
  void persistTakesARemovalBack() {
    tx(
        em -> {
          Folder managed = em.find(Folder.class, folder.id);
          em.remove(managed);
          em.persist(managed);
          assertThat(em.contains(managed)).isTrue();
          assertThat(em.contains(managed.sheets.get(0))).isTrue();
          assertThat(em.find(Folder.class, folder.id)).isSameAs(managed);
        });

    assertThat(statuses(folder)).containsExactly(LIVE);
    assertThat(isTrashed(sheet)).isFalse();
  }

  @Test
  void whatPersistDoesNotCascadeToStaysRemoved() {
    Cover cover = new Cover();
    tx(
        em -> {
          em.persist(cover);
          em.find(Folder.class, folder.id).cover = cover;
        });

    tx(
        em -> {
          Folder managed = em.find(Folder.class, folder.id);
          em.remove(managed);
          managed.cover = null;
          em.persist(managed);
        });

    tx(
        em ->
            assertThat(smart(em).trash().deletes(Paging.newest(9)))
                .extracting(TrashEntry::root)
                .containsExactly(idOf(cover)));
  }

  @Test
  void aStaleCopyWithAGeneratedIdIsRefused() {
    remove(idOf(folder));

    failure(TrashedException.class, em -> em.merge(folder));
    failure(TrashedException.class, em -> em.persist(folder));
  }

  @Test
  void aRestoreIsHeardAsAnInsert() {
    remove(idOf(folder));
    HEARD.clear();

    restore(idOf(folder));
    restore(idOf(folder));

    assertThat(HEARD).containsExactlyInAnyOrder("insert folder", "insert sheet");
  }

  @Test
  void aRedactionAndAnEraseAreHeard() {
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());

    maintenance.redact(idOf(sheet), "name");
    maintenance.dryRun().erase(idOf(sheet));
    maintenance.erase(idOf(sheet));

    assertThat(HEARD).containsExactly("update null", "delete null");
  }
}
