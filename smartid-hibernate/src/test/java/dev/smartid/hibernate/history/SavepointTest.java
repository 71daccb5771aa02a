package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import java.sql.Connection;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A rollback to a JDBC savepoint, of which Hibernate does not hear, loses no version and keeps no
 * wrong one.
 */
class SavepointTest extends DatabaseTest {
  private static final SmartId FIRST = SmartId.of("card", 1);
  private static final SmartId SECOND = SmartId.of("card", 2);

  private final List<SmartEvent> events = new CopyOnWriteArrayList<>();

  @SmartEntity
  @Entity(name = "Card")
  static class Card {
    @Id Long id;
    String words = "old";
  }

  @SmartEntity
  @Entity(name = "Deck")
  static class Deck {
    @Id Long id = 1L;
    String name = "old";

    @OneToMany(cascade = CascadeType.ALL)
    @JoinColumn(name = "deck_id", nullable = false)
    List<Slot> slots = new ArrayList<>();
  }

  @SmartEntity
  @Entity(name = "Slot")
  static class Slot {
    @Id Long id = 1L;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.listeners", (SmartListener) events::add);
  }

  @BeforeEach
  void insertTwo() {
    save(card(1), card(2));
    events.clear();
  }

  @Test
  void anEditBeforeARolledBackBulkStatementHasItsVersion() {
    tx(
        em -> {
          smart(em).actor("ann");
          em.find(Card.class, 1L).words = "edited";
          em.persist(card(3));
          rolledBack(em, () -> em.createQuery("update Card set words = 'bulk'").executeUpdate());
        });
    assertThat(story(FIRST)).containsExactly("CREATED null old", "CHANGED ann edited");
    assertThat(story(SECOND)).containsExactly("CREATED null old");
    assertThat(story(SmartId.of("card", 3))).containsExactly("CREATED ann old");
  }

  @Test
  void itIsStillTheAuthorsWhenTheRowIsEditedAgain() {
    tx(
        em -> {
          smart(em).actor("ann");
          em.find(Card.class, 1L).words = "edited";
          rolledBack(em, () -> smart(em).history().versions(FIRST));
          em.find(Card.class, 1L).words = "again";
        });
    assertThat(story(FIRST)).containsExactly("CREATED null old", "CHANGED ann again");
  }

  @Test
  void aRewrittenVersionThatIsRolledBackIsWrittenAgain() {
    tx(
        em -> {
          em.find(Card.class, 1L).words = "first";
          smart(em).history().versions(FIRST);
          em.find(Card.class, 1L).words = "second";
          rolledBack(
              em,
              () -> {
                smart(em).history().versions(FIRST);
                smart(em).actor("ann");
              });
          em.persist(card(3));
        });
    assertThat(story(FIRST)).containsExactly("CREATED null old", "CHANGED ann second");
  }

  @Test
  void aBaselineThatIsRolledBackIsWrittenAgain() {
    unit.sql("update Card set words = 'outside'");
    tx(
        em -> {
          smart(em).actor("ann");
          rolledBack(
              em,
              () -> {
                em.find(Card.class, 1L).words = "undone";
                em.find(Card.class, 2L).words = "undone";
              });
          em.find(Card.class, 1L).words = "kept";
        });
    assertThat(story(FIRST))
        .containsExactly("CREATED null old", "BASELINE null outside", "CHANGED ann kept");
    assertThat(story(SECOND)).containsExactly("CREATED null old");
    SmartMaintenance.of(unit.factory()).baseline();
  }

  @Test
  void listenersHearOnlyOfTheDeletesThatStand() {
    tx(
        em -> {
          em.remove(em.find(Card.class, 1L));
          rolledBack(em, () -> em.createQuery("delete from Card").executeUpdate());
        });
    assertThat(events).extracting(SmartEvent::id).containsExactly(FIRST);
    assertThat(statuses(FIRST))
        .containsExactly(EntityVersion.Status.LIVE, EntityVersion.Status.TRASHED);
    assertThat(statuses(SECOND)).containsExactly(EntityVersion.Status.LIVE);
  }

  @Test
  void anEditHasItsVersionAfterRolledBackStatementsThatCancelEachOther() {
    tx(
        em -> {
          em.find(Card.class, 1L).words = "edited";
          rolledBack(
              em,
              () -> {
                em.createQuery("update Card set words = 'bulk' where id = 2").executeUpdate();
                em.createQuery("update Card set words = 'old' where id = 2").executeUpdate();
              });
        });

    assertThat(story(FIRST)).containsExactly("CREATED null old", "CHANGED null edited");
    assertThat(unit.count("smartid_history")).isEqualTo(3);
  }

  @Test
  void anEditHasItsVersionAfterItsReversalIsRolledBack() {
    tx(
        em -> {
          em.find(Card.class, 1L).words = "edited";
          rolledBack(
              em,
              () -> {
                em.find(Card.class, 1L).words = "old";
                assertThat(smart(em).history().find(VersionQuery.all(), Paging.newest(9)))
                    .hasSize(2);
              });
        });

    assertThat(story(FIRST)).containsExactly("CREATED null old", "CHANGED null edited");
  }

  @Test
  void aSecondRollbackTakesBackAnEarlierBaseline() {
    unit.sql("update Card set words = 'outside' where id = 1");

    tx(
        em -> {
          smart(em).actor("ann");
          rolledBack(
              em,
              () -> {
                em.find(Card.class, 1L).words = "undone";
                rolledBack(
                    em, () -> em.createQuery("delete from Card where id = 2").executeUpdate());
                em.find(Card.class, 2L).words = "undone";
              });
          em.find(Card.class, 1L).words = "kept";
        });

    assertThat(story(FIRST))
        .containsExactly("CREATED null old", "BASELINE null outside", "CHANGED ann kept");
  }

  @Test
  void aNewMemberIsNotPartOfABaselineThatIsWrittenAgain() {
    SmartId id = save(new Deck());
    unit.sql("update Deck set name = 'outside'");

    tx(
        em -> {
          rolledBack(em, () -> em.find(Deck.class, 1L).name = "undone");
          em.find(Deck.class, 1L).slots.add(new Slot());
        });

    assertThat(versions(id))
        .extracting(EntityVersion::json)
        .endsWith(
            "{\"name\":\"outside\",\"slots\":[]}", "{\"name\":\"outside\",\"slots\":[\"slot@1\"]}");
  }

  @Test
  void anotherTransactionMayRemoveARowWhoseEditWasRolledBack() {
    if (database.isInnoDb()) {
      return; // which keeps the row locked
    }
    tx(
        em -> {
          rolledBack(em, () -> em.find(Card.class, 1L).words = "undone");
          remove(FIRST);
        });

    assertThat(versions(FIRST)).hasSize(2);
  }

  @Test
  void aRestoreAndEditThatAreRolledBackFailNoCommit() {
    remove(FIRST);
    tx(em -> rolledBack(em, () -> smart(em).trash().restore(Card.class, FIRST).words = "undone"));
    assertThat(statuses(FIRST))
        .containsExactly(EntityVersion.Status.LIVE, EntityVersion.Status.TRASHED);
  }

  private static void rolledBack(EntityManager em, Runnable work) {
    Session session = em.unwrap(Session.class);
    em.flush();
    Savepoint before = session.doReturningWork(Connection::setSavepoint);
    work.run();
    em.flush();
    session.doWork(connection -> connection.rollback(before));
    em.clear();
  }

  private List<String> story(SmartId id) {
    return get(
        em ->
            smart(em).history().versions(id).stream()
                .map(
                    version ->
                        "%s %s %s"
                            .formatted(
                                version.kind(),
                                version.actor(),
                                smart(em)
                                    .history()
                                    .at(Card.class, id, version.number())
                                    .orElseThrow()
                                    .words))
                .toList());
  }

  private static Card card(long id) {
    Card card = new Card();
    card.id = id;
    return card;
  }
}
