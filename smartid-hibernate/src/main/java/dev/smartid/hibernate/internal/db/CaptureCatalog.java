package dev.smartid.hibernate.internal.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the capture asks a database's catalog about a table.
 *
 * @param tableQuery has a row if the table exists, and is no view
 * @param triggerQuery selects the name and the definition of each trigger that fires on it
 * @param columnQuery selects the name of each column, and then what its cast depends on
 * @param takesParts whether the queries take the table's schema and its name, or else both in one
 */
public record CaptureCatalog(
    String tableQuery, String triggerQuery, String columnQuery, boolean takesParts) {

  /** Whether a table exists, and is no view. */
  public boolean isTable(Connection connection, String table) throws SQLException {
    List<String> found = new ArrayList<>();
    query(connection, tableQuery, table, row -> found.add(row.getString(1)));
    return !found.isEmpty();
  }

  /** The definition of each trigger that fires on a table, by its name in lower case. */
  public Map<String, String> triggers(Connection connection, String table) throws SQLException {
    Map<String, String> triggers = new HashMap<>();
    query(
        connection,
        triggerQuery,
        table,
        row -> triggers.put(SqlColumn.bare(row.getString(1)), Objects.toString(row.getString(2))));
    return triggers;
  }

  /** Runs a query about a table that takes its name as the others do. */
  public void query(Connection connection, String sql, String table, Jdbc.RowHandler handler)
      throws SQLException {
    TableName name = TableName.of(table);
    @Nullable String[] parts = {name.schema(), name.name()};
    PlainJdbc.query(connection, sql, handler, takesParts ? parts : new String[] {table});
  }
}
