package dev.smartid.hibernate.internal.db.h2;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.hibernate.engine.jdbc.connections.spi.JdbcConnectionAccess;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** What H2's compatibility modes mean for the library's SQL. */
final class H2Modes {

  private H2Modes() {}

  static void check(JdbcConnectionAccess connections) {
    String mode = modeOf(connections);
    if ("oracle".equalsIgnoreCase(mode)) {
      throw new SmartIdException(
          "H2 runs with MODE=%s, which stores an empty text as null. Remove MODE from the JDBC URL, or use another mode."
              .formatted(mode));
    }
  }

  private static @Nullable String modeOf(JdbcConnectionAccess connections) {
    try {
      Connection connection = connections.obtainConnection();
      try (Statement statement = connection.createStatement();
          ResultSet row =
              statement.executeQuery(
                  "select SETTING_VALUE from INFORMATION_SCHEMA.SETTINGS where SETTING_NAME = 'MODE'")) {
        return row.next() ? row.getString(1) : null;
      } finally {
        connections.releaseConnection(connection);
      }
    } catch (SQLException | UnsupportedOperationException e) {
      return null;
    }
  }

  /**
   * Whether a link table's generated column for the first end holds wrong values, or is going to.
   * Release 0.1.0 defined it by {@code regexp_replace}, which in PostgreSQL mode replaces only the
   * first match.
   */
  static boolean miscomputes(
      SharedSessionContractImplementor session,
      String table,
      String column,
      Supplier<String> stored,
      String right) {
    if (!stored.get().toLowerCase(Locale.ROOT).contains("regexp_replace")) {
      return false;
    }
    List<Boolean> found = new ArrayList<>();
    Jdbc.lookUp(
        session,
        new Sql(
            "select regexp_replace('aa', 'a', '') <> '' or exists (select 1 from %s where %s <> %s)"
                .formatted(table, column, right)),
        row -> found.add(row.getBoolean(1)));
    return found.get(0);
  }
}
