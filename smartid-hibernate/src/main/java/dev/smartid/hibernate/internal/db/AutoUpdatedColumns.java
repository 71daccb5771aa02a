package dev.smartid.hibernate.internal.db;

import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** The columns with {@code on update current_timestamp}, which any update of their row sets. */
public final class AutoUpdatedColumns {
  private AutoUpdatedColumns() {}

  /**
   * The assignments, each after a comma, that keep an update of a table from changing them. It asks
   * each time, as a migration may add or drop one while the application runs.
   */
  public static String keep(
      SharedSessionContractImplementor session, Database database, String table) {
    return switch (database) {
      case POSTGRESQL -> ""; // which has only triggers
      case MARIADB ->
          assignments(
              session,
              new Sql("show columns from " + table + " where Extra like '%on update%'"),
              "`");
      case H2 -> assignments(session, onH2(session, table), "\"");
    };
  }

  private static Sql onH2(SharedSessionContractImplementor session, String table) {
    Sql sql =
        new Sql(
            "select COLUMN_NAME from INFORMATION_SCHEMA.COLUMNS where COLUMN_ON_UPDATE is not null");
    Jdbc.describe(
        session,
        "select * from " + table + " t where 1 = 0",
        columns ->
            sql.add(
                " and TABLE_SCHEMA = ? and TABLE_NAME = ?",
                Sql.text(columns.getSchemaName(1)),
                Sql.text(columns.getTableName(1))));
    return sql;
  }

  private static String assignments(
      SharedSessionContractImplementor session, Sql names, String quote) {
    StringBuilder assignments = new StringBuilder();
    Jdbc.lookUp(
        session,
        names,
        row -> {
          String column = quote + row.getString(1).replace(quote, quote + quote) + quote;
          assignments.append(", ").append(column).append(" = ").append(column);
        });
    return assignments.toString();
  }
}
