package dev.smartid.hibernate.internal.db;

import dev.smartid.SmartIdException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.hibernate.engine.jdbc.connections.spi.JdbcConnectionAccess;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** What H2's compatibility modes mean for the library's SQL. */
public final class H2Modes {
  /** These have no {@code limit} clause. Oracle's also stores an empty text as null. */
  private static final Set<String> REFUSED = Set.of("oracle", "mssqlserver", "derby", "strict");

  private H2Modes() {}

  /**
   * Throws {@link SmartIdException} if the database is H2 in a mode that cannot work. It passes if
   * there is no connection to be had at start-up.
   */
  public static void check(Database database, JdbcConnectionAccess connections) {
    String mode = database.name().equals("h2") ? modeOf(connections) : null;
    if (mode != null && REFUSED.contains(mode.toLowerCase(Locale.ROOT))) {
      throw new SmartIdException(
          "H2 runs with MODE=%s, which does not take the library's SQL. Remove MODE from the JDBC URL, or use PostgreSQL, MariaDB, MySQL, DB2, HSQLDB or LEGACY."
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
   *
   * @param stored reads the column's expression from the catalog
   * @param right the expression that the column should have
   */
  public static boolean miscomputes(
      SharedSessionContractImplementor session,
      Database database,
      String table,
      String column,
      Supplier<String> stored,
      String right) {
    if (!database.name().equals("h2")
        || !stored.get().toLowerCase(Locale.ROOT).contains("regexp_replace")) {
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
