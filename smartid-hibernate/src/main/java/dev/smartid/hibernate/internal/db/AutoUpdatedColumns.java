package dev.smartid.hibernate.internal.db;

import static java.util.stream.Collectors.joining;

import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** The columns with {@code on update current_timestamp}, which any update of their row sets. */
public final class AutoUpdatedColumns {
  private AutoUpdatedColumns() {}

  /** The assignments, each after a comma, that keep an update of a table from changing them. */
  public static String keep(
      SharedSessionContractImplementor session, Database database, String table) {
    return database.autoUpdatedColumns(session, table).stream()
        .map(column -> ", " + column + " = " + column)
        .collect(joining());
  }
}
