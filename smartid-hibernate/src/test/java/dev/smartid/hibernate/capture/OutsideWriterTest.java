package dev.smartid.hibernate.capture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.StreamSupport;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test with the capture on, and a second program that writes to the same tables. */
abstract class OutsideWriterTest extends DatabaseTest {
  /** A connection that the library never has. */
  Connection other;

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.capture.enabled", " True ", "smartid.feed.enabled", true);
  }

  /** Wiping the tables has filled the queue. */
  @BeforeEach
  void connect() throws SQLException {
    unit.sql("delete from smartid_capture");
    other = scratch.connect();
  }

  @AfterEach
  void nothingStaysQueued() throws SQLException {
    other.close();
    maintenance().verify();
    assertThat(unit.count("smartid_capture")).isZero();
  }

  SmartMaintenance maintenance() {
    return SmartMaintenance.of(unit.factory());
  }

  List<EntityVersion.Action> actions(SmartId id) {
    return versions(id).stream().map(EntityVersion::action).toList();
  }

  List<String> documents(SmartId id) {
    return versions(id).stream().map(EntityVersion::json).toList();
  }

  List<EntityVersion> search(VersionQuery query) {
    return get(em -> smart(em).history().find(query, Paging.oldest(100)));
  }

  void undo(String change) {
    tx(em -> smart(em).history().undo(VersionQuery.all().inChange(change)));
  }

  /** The ids and numbers of the versions in each change set. */
  static List<String> poll(ChangeFeed feed) {
    List<String> fed = new ArrayList<>();
    feed.poll(
        changes ->
            fed.add(
                StreamSupport.stream(changes.versions().spliterator(), false)
                    .map(version -> version.id() + " " + version.number())
                    .sorted()
                    .collect(joining(", "))));
    return fed;
  }

  String user() {
    return unit.sql("select current_user")
        .get(0)
        .toString()
        .replaceFirst("@.*", "")
        .toLowerCase(Locale.ROOT);
  }

  /** Runs SQL on the transaction's connection, as {@code JdbcTemplate} does. */
  static void sql(EntityManager em, String sql) {
    em.unwrap(Session.class).doWork(connection -> execute(connection, sql));
  }

  /** Runs each statement in a transaction of its own. */
  void outside(String... statements) {
    try {
      execute(other, statements);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void outsideTransaction(String... statements) {
    outsideTransactionBy("Zoë", statements);
  }

  void outsideTransactionBy(String actor, String... statements) {
    try {
      other.setAutoCommit(false);
      execute(other, naming("'" + actor + "'", "'it''s a fix'", "'" + UUID.randomUUID() + "'"));
      execute(other, statements);
      execute(other, naming("null", "null", "null"));
      other.commit();
      other.setAutoCommit(true);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private String naming(String actor, String reason, String transaction) {
    if (database == Database.POSTGRESQL) {
      return "select set_config('smartid.actor', %s, false), set_config('smartid.reason', %s, false)"
          .formatted(actor, reason);
    }
    return database == Database.H2
        ? "select set(@smartid_actor, %s), set(@smartid_reason, %s)".formatted(actor, reason)
        : "set @smartid_actor = %s, @smartid_reason = %s, @smartid_transaction = %s"
            .formatted(actor, reason, transaction);
  }

  static void execute(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
