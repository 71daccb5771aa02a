package dev.smartid.hibernate.internal.db.mariadb;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Cluster;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** A Galera cluster. */
final class Galera implements Cluster {
  private Galera() {}

  /**
   * Asks whether a session's server is a node. A build without Galera lacks the variable.
   *
   * @throws SmartIdException if it is, and the connection can commit half a transaction
   */
  static Optional<Cluster> of(SharedSessionContractImplementor session) {
    List<String> values = new ArrayList<>();
    Jdbc.lookUp(
        session, new Sql("show variables like 'wsrep_on'"), row -> values.add(row.getString(2)));
    if (!values.contains("ON")) {
      return Optional.empty();
    }
    checkProtocol(session.doReturningWork(connection -> connection.getMetaData().getURL()));
    return Optional.of(new Galera());
  }

  /**
   * The update, which changes nothing, makes those who wait on one node ask for an exclusive lock,
   * so that they do not deadlock.
   */
  @Override
  public void insertLocks(
      SharedSessionContractImplementor session,
      String into,
      String column,
      List<List<Sql.Parameter>> rows) {
    Jdbc.batch(
        session,
        "insert into %s values %s on duplicate key update %3$s = %3$s"
            .formatted(into, Sql.row(rows.get(0).size()), column),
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
