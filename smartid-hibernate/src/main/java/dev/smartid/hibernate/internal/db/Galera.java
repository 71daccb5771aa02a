package dev.smartid.hibernate.internal.db;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Tells a node of a Galera cluster, whose locks the other nodes do not see, from a MariaDB alone.
 */
public final class Galera {
  private static final WeakIdentityMap<Boolean> KNOWN = new WeakIdentityMap<>();

  private Galera() {}

  /** Refuses a connection to a node as {@link #isOn} does. */
  public static void check(SharedSessionContractImplementor session, Database database) {
    isOn(session, database);
  }

  /**
   * Asks a MariaDB once for each persistence unit. A build without Galera lacks the variable.
   *
   * @throws SmartIdException if it is a node, and the connection can commit half a transaction
   */
  public static boolean isOn(SharedSessionContractImplementor session, Database database) {
    if (!database.name().equals("mariadb")) {
      return false;
    }
    Boolean on = KNOWN.get(session.getFactory());
    if (on == null) {
      List<String> values = new ArrayList<>();
      Jdbc.query(
          session, new Sql("show variables like 'wsrep_on'"), row -> values.add(row.getString(2)));
      on = values.contains("ON");
      if (on) {
        checkProtocol(session.doReturningWork(connection -> connection.getMetaData().getURL()));
      }
      KNOWN.put(session.getFactory(), on);
    }
    return on;
  }

  /**
   * Inserts rows whose keys stand for locks. The update, which changes nothing, makes those who
   * wait on one node ask for an exclusive lock, so that they do not deadlock.
   *
   * @param into the table, and its columns in parentheses
   * @param column any of them outside the key
   */
  public static void insertLocks(
      SharedSessionContractImplementor session,
      String into,
      String column,
      List<List<Sql.Parameter>> rows) {
    String marks = "?" + ",?".repeat(rows.get(0).size() - 1);
    Jdbc.batch(
        session,
        "insert into %s values (%s) on duplicate key update %3$s = %3$s"
            .formatted(into, marks, column),
        rows);
  }

  /**
   * When a write from another node aborts a transaction during a statement that the server has
   * prepared, the client may get no error. Its later statements then commit without the earlier
   * ones. MariaDB's driver has batched inserts prepared that way by default, and lists in the URL
   * each option that is not at its default.
   */
  private static void checkProtocol(String url) {
    if (url.contains("useServerPrepStmts=true")
        || url.contains("useBulkStmts=true")
        || (url.startsWith("jdbc:mariadb:") && !url.contains("useBulkStmtsForInserts=false"))) {
      throw new SmartIdException(
          "On a Galera cluster, a statement that the server prepares can roll its transaction back without an error. Add useBulkStmtsForInserts=false to the JDBC URL, and leave useBulkStmts and useServerPrepStmts off.");
    }
  }
}
