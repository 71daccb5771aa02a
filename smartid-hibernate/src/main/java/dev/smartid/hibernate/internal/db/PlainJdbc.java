package dev.smartid.hibernate.internal.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs SQL on a bare connection, where Hibernate has no session or must not see a failure. */
public final class PlainJdbc {
  private PlainJdbc() {}

  /** Runs a select, and hands over each row. */
  public static void query(
      Connection connection, String sql, Jdbc.RowHandler handler, @Nullable String... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setString(i + 1, values[i]);
      }
      Jdbc.forEach(statement.executeQuery(), handler);
    }
  }

  /**
   * Runs a write, and returns whether it wrote one row. An expected failure means that it did not.
   */
  public static boolean tryWrite(
      Connection connection, String sql, List<Object> values, Predicate<SQLException> expected)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.size(); i++) {
        statement.setObject(i + 1, values.get(i));
      }
      return statement.executeUpdate() == 1;
    } catch (SQLException e) {
      if (expected.test(e)) {
        return false;
      }
      throw e;
    }
  }
}
