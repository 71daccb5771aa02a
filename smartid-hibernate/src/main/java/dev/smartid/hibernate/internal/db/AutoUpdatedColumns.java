package dev.smartid.hibernate.internal.db;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** The columns with {@code on update current_timestamp}, which any update of their row sets. */
public final class AutoUpdatedColumns {
  private static final WeakIdentityMap<Map<String, String>> BY_FACTORY = new WeakIdentityMap<>();

  private AutoUpdatedColumns() {}

  /**
   * The assignments, each after a comma, that keep an update of a table from changing them. It asks
   * once for each table and factory, as Hibernate too takes the schema to be fixed while it runs.
   */
  public static String keep(
      SharedSessionContractImplementor session, Database database, String table) {
    Map<String, String> byTable = BY_FACTORY.get(session.getFactory());
    if (byTable == null) {
      byTable = new ConcurrentHashMap<>();
      BY_FACTORY.put(session.getFactory(), byTable);
    }
    String assignments = byTable.get(table);
    if (assignments == null) {
      assignments =
          database.autoUpdatedColumns(session, table).stream()
              .map(column -> ", " + column + " = " + column)
              .collect(joining());
      byTable.put(table, assignments);
    }
    return assignments;
  }
}
