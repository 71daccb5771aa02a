package dev.smartid.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The rows of some tables, without the version numbers that an undo raises. */
public record TableContents(List<String> rows) {
  private static final Set<String> LEFT_OUT = Set.of("revision", "smartid_version");
  private static final String MARK = "smartid_trashed";

  public static TableContents of(Scratch scratch, List<String> tables) {
    List<String> rows = new ArrayList<>();
    try (Connection connection = scratch.connect()) {
      for (String table : tables) {
        try {
          rows.addAll(select(connection, table, "t.*, t." + MARK)); // it may be invisible
        } catch (SQLException hasNoMark) {
          rows.addAll(select(connection, table, "t.*"));
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return new TableContents(rows);
  }

  /** The rows that are missing, and those that are surplus. */
  public List<String> differencesFrom(TableContents expected) {
    List<String> surplus = new ArrayList<>(rows);
    List<String> differences = new ArrayList<>();
    for (String row : expected.rows) {
      if (!surplus.remove(row)) {
        differences.add("lacks " + row);
      }
    }
    surplus.forEach(row -> differences.add("has " + row));
    return differences;
  }

  private static List<String> select(Connection connection, String table, String columns)
      throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select " + columns + " from " + table + " t")) {
      while (row.next()) {
        Map<String, String> values = new TreeMap<>();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
          values.put(row.getMetaData().getColumnName(i).toLowerCase(Locale.ROOT), row.getString(i));
        }
        values.keySet().removeAll(LEFT_OUT);
        rows.add(table + values);
      }
    }
    return rows;
  }
}
