package dev.smartid.envers.internal;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Runs selects on a session's connection. */
final class Selects {
  private Selects() {}

  interface Binder {
    void bind(PreparedStatement statement) throws SQLException;
  }

  interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  static <T> List<T> list(
      SharedSessionContractImplementor session, String sql, Binder binder, RowMapper<T> mapper) {
    session.getJdbcServices().getSqlStatementLogger().logStatement(sql);
    return session.doReturningWork(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            binder.bind(statement);
            List<T> found = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
              while (rows.next()) {
                found.add(mapper.map(rows));
              }
            }
            return found;
          }
        });
  }

  /** Some expressions as one value, to compare a key that may be composite. */
  static String tuple(List<String> parts) {
    return parts.size() == 1 ? parts.get(0) : "(" + String.join(", ", parts) + ")";
  }

  /** A {@link #tuple} of parameters. */
  static String parameters(int count) {
    return tuple(Collections.nCopies(count, "?"));
  }
}
