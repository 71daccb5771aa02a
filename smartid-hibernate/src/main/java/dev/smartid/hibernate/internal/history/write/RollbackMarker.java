package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.Placeholders;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Detects a rollback to a JDBC savepoint. It is a row in the history table with a number that only
 * rises, so a rollback leaves a lower one, or no row. It is deleted before the commit.
 *
 * <p>The versions themselves cannot tell, as later writes may have put them back as they were.
 */
public final class RollbackMarker {
  /** Begins a marker's {@code entity_id} and {@code tenant}. No id begins so. */
  public static final String PREFIX = "@";

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private @Nullable String key;

  /** The row's {@code version_number} when it was last read or written, or 0 for no row. */
  private long number;

  RollbackMarker(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.session = session;
  }

  boolean isSet() {
    return number > 0;
  }

  /** Raises the number. The marker must have been checked since the application last ran. */
  void advance() {
    // A new key rather than a new value, or PostgreSQL would walk through all earlier ones.
    Jdbc.update(
        session,
        isSet()
            ? new Sql("update " + history.tableName())
                .add(" set version_number = ?", Sql.value(number + 1))
                .add(whereNumberIs(number))
            : new Sql("insert into " + history.tableName() + Placeholders.COLUMNS)
                .add(
                    " values (?, ?, 1, '', 0, ?, 0, 0, '')",
                    key(),
                    key(),
                    Sql.value(history.model().database().timeValue(Instant.EPOCH))));
    number++;
  }

  /** Whether the marker is as it was last seen. */
  boolean isInPlace() {
    if (!isSet()) {
      return true;
    }
    long expected = number;
    number = 0;
    Jdbc.lookUp(
        session,
        new Sql("select max(version_number) from " + history.tableName()).add(whereKeyIsOwn()),
        row -> number = row.getLong(1));
    return number == expected;
  }

  /** Deletes the marker, and returns whether it was as it was last seen. */
  boolean remove() {
    boolean inPlace = !isSet() || delete();
    if (!inPlace && !isInPlace() && isSet()) {
      delete();
    }
    number = 0;
    return inPlace;
  }

  private boolean delete() {
    Sql sql = new Sql("delete from " + history.tableName()).add(whereNumberIs(number));
    return Jdbc.execute(session, sql, List.of()).get(0) > 0;
  }

  private Sql whereNumberIs(long value) {
    return whereKeyIsOwn().add(" and version_number = ?", Sql.value(value));
  }

  private Sql whereKeyIsOwn() {
    return new Sql("").add(" where entity_id = ? and tenant = ?", key(), key());
  }

  private Sql.Parameter key() {
    if (key == null) {
      key = PREFIX + UUID.randomUUID();
    }
    return Sql.text(key);
  }
}
