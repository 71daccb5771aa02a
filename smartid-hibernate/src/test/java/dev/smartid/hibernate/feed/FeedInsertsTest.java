package dev.smartid.hibernate.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The batching of a handler's inserts, beside statements that were prepared before them. */
class FeedInsertsTest extends DatabaseTest {
  private static final int BACKLOG = 25;

  @Entity(name = "Tally")
  @SmartEntity
  static class Tally {
    @Id Integer id;
  }

  @Entity(name = "Receipt")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Receipt {
    @Id String id;
  }

  @Entity(name = "Refund")
  static class Refund extends Receipt {}

  private ChangeFeed feed;

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.feed.enabled", "true", "hibernate.jdbc.batch_size", "20");
  }

  @BeforeEach
  void fallBehind() {
    feed = ChangeFeed.of(unit.factory(), "receipts");
    for (int i = 0; i < BACKLOG; i++) {
      Tally tally = new Tally();
      tally.id = i;
      save(tally);
    }
  }

  /** Hibernate prepares the inserts of both tables before it runs the first. */
  @Test
  void aSubclassRowFollowsTheRowOfItsSuperclass() {
    feed.poll(set -> store(new Refund(), set));

    assertThat(unit.count("Refund")).isEqualTo(BACKLOG);
  }

  @Test
  void aStatementThatTheHandlerKeepsSeesTheEarlierInserts() {
    IdentityHashMap<Session, PreparedStatement> kept = new IdentityHashMap<>();
    List<Integer> counts = new ArrayList<>();

    feed.poll(
        set -> {
          Session session = set.entityManager().unwrap(Session.class);
          session.doWork(
              connection -> {
                if (!kept.containsKey(session)) {
                  kept.put(session, connection.prepareStatement("select count(*) from Receipt"));
                }
                try (ResultSet row = kept.get(session).executeQuery()) {
                  row.next();
                  counts.add(row.getInt(1));
                }
              });
          store(new Receipt(), set);
        });

    assertThat(counts).isEqualTo(IntStream.range(0, BACKLOG).boxed().toList());
  }

  private static void store(Receipt receipt, ChangeSet set) {
    receipt.id = set.id();
    set.entityManager().persist(receipt);
  }
}
