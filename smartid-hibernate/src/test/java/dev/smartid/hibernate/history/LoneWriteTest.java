package dev.smartid.hibernate.history;

import static dev.smartid.hibernate.EntityVersion.Kind.CHANGED;
import static dev.smartid.hibernate.EntityVersion.Kind.CREATED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FlushModeType;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.PostPersist;
import jakarta.persistence.PostUpdate;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import jakarta.transaction.Synchronization;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.EnumSet;
import org.hibernate.Session;
import org.hibernate.annotations.ValueGenerationType;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.junit.jupiter.api.Test;

/** The only write of a commit, amid the application's own code and other writers. */
class LoneWriteTest extends DatabaseTest {
  private static final SmartId NOTE = SmartId.of("note", 1);

  @SmartEntity
  @Entity(name = "Note")
  @Table(name = "p") // a likely alias
  static class Note {
    @Id Long id = 1L;
    String words = "first";
    String author = "ann";
    @Version int revision;
  }

  @SmartEntity
  @Entity(name = "Page")
  static class Page {
    @Id Long id = 1L;
    String words = "first";
    @Counted Integer edits = 0;
  }

  @SmartEntity
  @Entity(name = "Folder")
  static class Folder {
    @Id Long id = 1L;
    String name = "first";
    String path;
    transient Runnable afterWrite;

    @PostPersist
    @PostUpdate
    void written() {
      afterWrite.run();
    }
  }

  /** No version of it is predicted. */
  @SmartEntity
  @Entity(name = "Gauge")
  static class Gauge {
    @Id Long id = 1L;
    float reading = 1;
  }

  @ValueGenerationType(generatedBy = Counting.class)
  @Retention(RetentionPolicy.RUNTIME)
  @interface Counted {}

  public static class Counting implements BeforeExecutionGenerator {
    private static final long serialVersionUID = 1;

    @Override
    public Object generate(
        SharedSessionContractImplementor session, Object owner, Object value, EventType event) {
      return value == null ? 1 : (Integer) value + 1;
    }

    @Override
    public EnumSet<EventType> getEventTypes() {
      return EnumSet.of(EventType.UPDATE);
    }
  }

  @Test
  void aGeneratorRunsOnceThoughTheRowHasChangedSinceItsLoad() {
    save(new Page());

    tx(
        em -> {
          Page page = em.find(Page.class, 1L);
          em.getTransaction().commit(); // so that no snapshot check fails the edit
          unit.sql("update Page set words = 'theirs'");
          em.getTransaction().begin();
          page.words = "mine";
        });

    assertThat(query("select edits from Page")).singleElement().isEqualTo(1);
  }

  @Test
  void writesThatFollowInTheCommitShareItsVersion() {
    tx(
        em -> {
          Note note = new Note();
          em.persist(note);
          beforeCompletion(
              em,
              () -> {
                note.words = "second";
                em.flush();
              });
        });
    tx(
        em -> {
          em.find(Note.class, 1L).words = "third";
          beforeCompletion(
              em,
              () -> {
                em.createQuery("update Note set author = 'bob'").executeUpdate();
                smart(em).actor("carol");
              });
        });
    tx(em -> em.find(Note.class, 1L, LockModeType.OPTIMISTIC_FORCE_INCREMENT).words = "fourth");

    assertThat(versions(NOTE))
        .extracting(EntityVersion::json)
        .containsExactly(
            "{\"author\":\"ann\",\"revision\":1,\"words\":\"second\"}",
            "{\"author\":\"bob\",\"revision\":2,\"words\":\"third\"}",
            "{\"author\":\"bob\",\"revision\":4,\"words\":\"fourth\"}");
    assertThat(versions(NOTE).get(1).actor()).isEqualTo("carol");
  }

  @Test
  void whatACallbackWritesBySqlIsInTheVersion() {
    tx(em -> em.persist(keepingItsPath(em, new Folder())));
    tx(em -> keepingItsPath(em, em.find(Folder.class, 1L)).name = "second");

    assertThat(versions(SmartId.of("folder", 1)))
        .extracting(EntityVersion::json)
        .containsExactly(
            "{\"name\":\"first\",\"path\":\"/first\"}",
            "{\"name\":\"second\",\"path\":\"/second\"}");
  }

  /** MariaDB, from 11.6 on, would roll back a transaction that locks a rewritten version. */
  @Test
  void maintenanceOfTheHistorySinceTheLoadFailsNoWrite() {
    save(new Note());

    tx(
        em -> {
          em.find(Note.class, 1L).words = "second";
          unit.sql("update smartid_history set reason = 'rewritten'");
        });

    assertThat(versions(NOTE)).extracting(EntityVersion::kind).containsExactly(CREATED, CHANGED);
  }

  /** InnoDB does not write such a row, so the transaction's snapshot keeps the one it loaded. */
  @Test
  @OverwritesNewerRows
  void anUpdateToWhatTheRowHoldsAgainMakesNoVersion() {

    Gauge gauge = new Gauge();
    save(gauge);
    unit.sql("update Gauge set reading = 2");

    tx(
        em -> {
          em.find(Gauge.class, 1L).reading = 1;
          unit.sql("update Gauge set reading = 1");
        });

    assertThat(versions(gauge)).hasSize(1);
  }

  @Test
  void halfOfASurrogatePairIsRecordedAsTheRowHasIt() {
    save(new Note());

    edit(Note.class, NOTE, note -> note.words = "cut \uD83D");

    assertThat(SmartMaintenance.of(unit.factory()).verify().isClean()).isTrue();
  }

  private static Folder keepingItsPath(EntityManager em, Folder folder) {
    em.unwrap(Session.class).setJdbcBatchSize(1); // or the callback may come before the write
    folder.afterWrite =
        () ->
            em.createNativeQuery("update Folder set path = concat('/', name)")
                .setFlushMode(FlushModeType.COMMIT)
                .executeUpdate();
    return folder;
  }

  private static void beforeCompletion(EntityManager em, Runnable work) {
    em.unwrap(Session.class)
        .getTransaction()
        .registerSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {
                work.run();
              }

              @Override
              public void afterCompletion(int status) {}
            });
  }
}
