package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Detects the writes that a database skips without an error, because a trigger, a rule or a
 * row-level security policy says so. A removal must not report them as done.
 */
final class SkippedWrites {
  private SkippedWrites() {}

  /** Takes what the database did not do, such as "delete the versions of person@7". */
  static SmartIdException failure(String write) {
    return new SmartIdException(
        "The database did not %s, so the transaction was rolled back. Look for a trigger or a row-level security policy that prevents it, or run maintenance as a role that it does not apply to."
            .formatted(write));
  }

  /**
   * Fails if a table still has a row for any of some entities.
   *
   * @param narrowing a further condition that begins with {@code and}, or nothing
   */
  static void requireDeleted(
      SharedSessionContractImplementor session,
      KeyColumns table,
      String narrowing,
      SmartType type,
      List<Object> keys) {
    for (List<Object> chunk : Sql.chunks(keys)) {
      Jdbc.lookUp(
          session,
          new Sql("select " + table.list("") + " from " + table.table() + " where ")
              .add(table.in("", chunk))
              .add(narrowing),
          row -> {
            throw failure(
                "delete the rows of %s from %s"
                    .formatted(
                        type.row(requireNonNull(table.read(row, 1, session))), table.table()));
          });
    }
  }
}
