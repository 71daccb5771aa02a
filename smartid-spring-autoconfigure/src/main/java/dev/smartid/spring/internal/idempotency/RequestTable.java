package dev.smartid.spring.internal.idempotency;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.NoWait;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.MappedTables;
import dev.smartid.hibernate.internal.session.Settings;
import dev.smartid.hibernate.internal.support.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The stored responses, in one transaction.
 *
 * <p>A request claims its key by inserting the row in the handler's transaction. The lock on that
 * uncommitted row is all that says "in flight", so a crash leaves nothing to time out or clean up.
 */
final class RequestTable {
  /** The member of the stored headers that is no header, and is never sent. */
  private static final String AUTHORITIES = "SmartId-Authorities";

  private final SharedSessionContractImplementor session;
  private final Database database;
  private final String name;

  /**
   * A committed row.
   *
   * @param authorities digests of those that the caller had
   * @param answer null only if the handler committed on its own, as DDL may, and has yet to answer
   */
  record Row(
      String fingerprint, Instant expiry, List<String> authorities, @Nullable Answer answer) {}

  RequestTable(SharedSessionContractImplementor session) {
    this.session = session;
    database = new Settings(session.getFactory().getServiceRegistry()).database();
    name = MappedTables.ownName(session.getFactory(), RequestSchema.TABLE);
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
        row -> rows.add(read(row)));
    return rows.stream().findFirst();
  }

  /**
   * False at once if another has the key, committed or not. The transaction must then roll back.
   */
  boolean claim(String key, String fingerprint, Instant expiry) {
    return NoWait.insert(
        session,
        database,
        name + " (request_key, fingerprint, expires_at)",
        HexFormat.fromHexDigitsToLong(key, 0, 16),
        key,
        fingerprint,
        database.timeValue(expiry));
  }

  void store(String key, List<String> authorities, Answer answer) {
    Map<String, List<String>> headers = new LinkedHashMap<>(answer.headers());
    if (!authorities.isEmpty()) {
      headers.put(AUTHORITIES, authorities);
    }
    int[] updated =
        Jdbc.batch(
            session,
            "update "
                + name
                + " set status = ?, headers = ?, body = ? where request_key = ? and status is null",
            List.of(
                List.of(
                    Sql.value(answer.status()),
                    Sql.value(Json.write(headers)),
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
                Sql.value(database.timeValue(now))),
        row -> keys.add(row.getString(1)));
    return keys;
  }

  /**
   * Deletes those of the rows that have expired, and lists them. It must be the transaction's first
   * work.
   */
  List<String> discard(List<String> keys, Instant now) {
    // Or looking for a row that is gone would lock its gap, and other keys would seem in flight.
    database.beforeRemoving().forEach(sql -> Jdbc.update(session, new Sql(sql)));
    String delete = "delete from " + name + " where request_key = ? and expires_at <= ?";
    List<String> deleted = new ArrayList<>();
    for (String key : new TreeSet<>(keys)) {
      if (NoWait.write(session, database, delete, key, database.timeValue(now))) {
        deleted.add(key);
      }
    }
    return deleted;
  }

  private Row read(ResultSet row) throws SQLException {
    String json = row.getString(4);
    Map<String, List<String>> headers = Json.readLists(json == null ? "{}" : json);
    List<String> authorities = Objects.requireNonNullElse(headers.remove(AUTHORITIES), List.of());
    return new Row(
        row.getString(1),
        database.readTime(row, 2),
        authorities,
        json == null ? null : new Answer(row.getInt(3), headers, row.getBytes(5)));
  }
}
