package dev.smartid.spring.internal.idempotency;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.smartid.hibernate.internal.session.Settings;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.relational.QualifiedTableName;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The stored responses, in one transaction.
 *
 * <p>A request claims its key by inserting the row in the handler's transaction. The lock on that
 * uncommitted row is all that says "in flight", so a crash leaves nothing to time out or clean up.
 */
final class RequestTable {
  /** A duplicate key, one that the snapshot does not show, and H2's lock timeouts. */
  private static final Set<String> TAKEN_STATES = Set.of("23505", "40001", "HYT00", "90131");

  private static final int MARIADB_LOCK_TIMEOUT = 1205;

  private final SessionImplementor session;
  private final SqlFlavor flavor;
  private final String name;

  /**
   * A committed row.
   *
   * @param answer null only if the handler committed on its own, as DDL may, and has yet to answer
   */
  record Row(String fingerprint, Instant expiry, @Nullable Answer answer) {}

  RequestTable(EntityManager entityManager) {
    session = entityManager.unwrap(SessionImplementor.class);
    flavor = new Settings(session.getFactory().getServiceRegistry()).flavor();
    name =
        session
            .getFactory()
            .getSqlStringGenerationContext()
            .format(
                new QualifiedTableName(null, null, Identifier.toIdentifier(RequestSchema.TABLE)));
  }

  @Nullable String tenant() {
    return Objects.toString(session.getTenantIdentifierValue(), null);
  }

  /** Takes no lock. */
  Optional<Row> find(String key) {
    List<Row> rows = new ArrayList<>();
    Jdbc.query(
        session,
        new Sql("select fingerprint, expires_at, status, headers, body from " + name)
            .add(" where request_key = ?", Sql.value(key)),
        row -> rows.add(new Row(row.getString(1), flavor.readTime(row, 2), answerIn(row))));
    return rows.stream().findFirst();
  }

  /**
   * False at once if another has the key, committed or not. The transaction must then roll back.
   */
  boolean claim(String key, String fingerprint, Instant expiry) {
    String into = "into " + name + " (request_key, fingerprint, expires_at) ";
    Object time = flavor.timeValue(expiry);
    return switch (flavor) {
      case H2 -> tryWrite("insert " + into + "values (?, ?, ?)", key, fingerprint, time);
      case MARIADB ->
          tryWrite("insert ignore " + into + "values (?, ?, ?)", key, fingerprint, time);
      // An insert there always waits for another, so a lock that can be tried comes first.
      case POSTGRESQL ->
          tryWrite(
              "insert "
                  + into
                  + "select ?, ?, ? where pg_try_advisory_xact_lock(?) on conflict do nothing",
              key,
              fingerprint,
              time,
              HexFormat.fromHexDigitsToLong(key, 0, 16));
    };
  }

  void store(String key, Answer answer) {
    int[] updated =
        Jdbc.batch(
            session,
            "update "
                + name
                + " set status = ?, headers = ?, body = ? where request_key = ? and status is null",
            List.of(
                List.of(
                    Sql.value(answer.status()),
                    Sql.value(toJson(answer.headers())),
                    (statement, position, options) -> statement.setBytes(position, answer.body()),
                    Sql.value(key))));
    if (updated[0] != 1) {
      throw new IllegalStateException(
          "The database rolled back the transaction while the handler ran, as after a deadlock, and the handler went on.");
    }
  }

  List<String> expiredKeys(Instant now, int limit) {
    List<String> keys = new ArrayList<>();
    Jdbc.query(
        session,
        new Sql("select request_key from " + name)
            .add(
                " where expires_at <= ? order by expires_at limit " + limit,
                Sql.value(flavor.timeValue(now))),
        row -> keys.add(row.getString(1)));
    return keys;
  }

  /** Deletes those of the rows that have expired. It must be the transaction's first work. */
  void discard(List<String> keys, Instant now) {
    if (flavor.readsLagBehindWrites()) {
      // Or looking for a row that is gone would lock its gap, and other keys would seem in flight.
      Jdbc.update(session, new Sql("set transaction isolation level read committed"));
    }
    for (String key : new TreeSet<>(keys)) {
      tryWrite(
          "delete from " + name + " where request_key = ? and expires_at <= ?",
          key,
          flavor.timeValue(now));
    }
  }

  /** Whether a row was written. H2 and MariaDB give up at once on a lock. */
  private boolean tryWrite(String sql, Object... values) {
    return session.doReturningWork(
        connection ->
            switch (flavor) {
              case POSTGRESQL -> tryWrite(connection, sql, values);
              case MARIADB ->
                  tryWrite(
                      connection, "set statement innodb_lock_wait_timeout = 0 for " + sql, values);
              case H2 -> tryWriteOnH2(connection, sql, values);
            });
  }

  private static boolean tryWriteOnH2(Connection connection, String sql, Object[] values)
      throws SQLException {
    try (Statement settings = connection.createStatement();
        ResultSet before = settings.executeQuery("select lock_timeout()")) {
      before.next();
      int timeout = before.getInt(1);
      settings.execute("set lock_timeout 1");
      try {
        return tryWrite(connection, sql, values);
      } finally {
        settings.execute("set lock_timeout " + timeout);
      }
    }
  }

  private static boolean tryWrite(Connection connection, String sql, Object[] values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return statement.executeUpdate() == 1;
    } catch (SQLException e) {
      if (e.getErrorCode() == MARIADB_LOCK_TIMEOUT
          || TAKEN_STATES.contains(String.valueOf(e.getSQLState()))) {
        return false;
      }
      throw e;
    }
  }

  private static @Nullable Answer answerIn(ResultSet row) throws SQLException {
    String json = row.getString(4);
    if (json == null) {
      return null;
    }
    try {
      Map<String, List<String>> headers = new LinkedHashMap<>();
      JSON.std
          .mapOfFrom(String[].class, json)
          .forEach((header, values) -> headers.put(header, List.of(values)));
      return new Answer(row.getInt(3), headers, row.getBytes(5));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String toJson(Map<String, List<String>> headers) {
    try {
      return JSON.std.asString(headers);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
