package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.sql.AbsentRows;
import dev.smartid.hibernate.internal.sql.Galera;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Locks made of rows in the history table. Each is deleted as soon as it is inserted, which keeps
 * its lock and shows to nobody.
 */
public final class Placeholders {
  public static final String HISTORY_TABLE = "smartid_history";

  private static final String COLUMNS =
      " (entity_id, tenant, version_number, entity_type, change_id, changed_at, status, kind, state)";
  private static final int KEY_SIZE = 3;

  private Placeholders() {}

  /**
   * Takes the key of a row's version 1, and returns whether it was free. It waits for a transaction
   * that is taking it.
   */
  public static boolean claimFirstVersion(
      SharedSessionContractImplementor session, SqlFlavor flavor, RowRef row) {
    String tenant =
        row.type().tenant() == null
            ? Tenants.SHARED
            : session.getTenantIdentifierValue().toString();
    List<Sql.Parameter> values = values(flavor, row, tenant, 1);
    boolean free =
        AbsentRows.insert(session, flavor, table(session) + COLUMNS, row.toString(), values);
    if (free) {
      delete(session, List.of(values));
    }
    return free;
  }

  /**
   * Makes the locks on some rows count on every node of a Galera cluster, which compares only the
   * keys that transactions write. Of two that lock a row on different nodes, one then fails.
   */
  static void spreadLocks(
      SharedSessionContractImplementor session, SqlFlavor flavor, List<RowState> locked) {
    if (locked.isEmpty() || !Galera.isOn(session, flavor)) {
      return;
    }
    List<List<Sql.Parameter>> rows =
        locked.stream().map(state -> values(flavor, state.row(), Tenants.SHARED, 0)).toList();
    Galera.insertLocks(session, table(session) + COLUMNS, "kind", rows);
    delete(session, rows);
  }

  private static void delete(
      SharedSessionContractImplementor session, List<List<Sql.Parameter>> rows) {
    Jdbc.batch(
        session,
        "delete from "
            + table(session)
            + " where entity_id = ? and tenant = ? and version_number = ?",
        rows.stream().map(row -> row.subList(0, KEY_SIZE)).toList());
  }

  private static List<Sql.Parameter> values(
      SqlFlavor flavor, RowRef row, String tenant, long number) {
    return Stream.of(
            row.toString(),
            tenant,
            number,
            row.type().name(),
            "",
            flavor.timeValue(Instant.EPOCH),
            "",
            "",
            "")
        .map(Sql::value)
        .toList();
  }

  private static String table(SharedSessionContractImplementor session) {
    return MappedTables.ownName(session.getFactory(), HISTORY_TABLE);
  }
}
