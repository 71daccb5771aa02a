package dev.smartid.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.UndoConflict;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The manual's examples of repairing a mistake. */
class ManualUndoTest extends DatabaseTest {
  private Instant start;
  private Instant end;

  @Entity(name = "Contact")
  @SmartEntity
  static class Contact {
    @Id Long id = 1L;
    String phone = "555 0100";
    String city = "Oslo";
  }

  @BeforeEach
  void aJobSetsAWrongPhoneAndAnnChangesTheCity() {
    save(new Contact());
    start = clock.instant();
    tx(
        em -> {
          smart(em).actor("nightly-import");
          em.createQuery("update Contact set phone = '000'").executeUpdate();
        });
    end = clock.instant();
    byAnn(contact -> contact.city = "Rome");
  }

  @Test
  void aJobIsUndone() {
    tx(
        em -> {
          SmartSession smart = SmartSession.of(em);
          VersionQuery job = VersionQuery.all().byActor("nightly-import").between(start, end);
          smart.actor("bob");
          smart.reason("The import had the wrong file");
          UndoReport report = smart.history().undo(job);

          assertThat(report.changed()).containsExactly(SmartId.parse("contact@1"));
          Contact contact = em.find(Contact.class, 1L);
          assertThat(contact.phone).isEqualTo("555 0100"); // as before the job
          assertThat(contact.city).isEqualTo("Rome"); // as Ann has set it since
        });
  }

  @Test
  void aConflictIsPreviewedAndSkipped() {
    byAnn(contact -> contact.phone = "555 0199");
    tx(
        em -> {
          History history = smart(em).history();
          VersionQuery job = VersionQuery.all().byActor("nightly-import");
          UndoConflict conflict = history.previewUndo(job).conflicts().get(0);
          assertThat(conflict.path()).isEqualTo("phone");
          assertThat(conflict.before()).isEqualTo("555 0100");
          assertThat(conflict.after()).isEqualTo("000");
          assertThat(conflict.current()).isEqualTo("555 0199");
          assertThat(conflict.later().actor()).isEqualTo("ann");

          UndoReport report = history.undo(job, OnConflict.SKIP);
          assertThat(report.conflicts()).containsExactly(conflict);
          assertThat(report.changed()).isEmpty();
        });
  }

  private void byAnn(Consumer<Contact> change) {
    tx(
        em -> {
          smart(em).actor("ann");
          change.accept(em.find(Contact.class, 1L));
        });
  }
}
