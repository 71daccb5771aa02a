package dev.smartid.hibernate.internal.db.mariadb;

import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The setting {@code innodb_snapshot_isolation}, which is on by default since MariaDB 11.6. With
 * it, a statement that locks a row newer than the transaction's snapshot rolls the transaction
 * back.
 */
final class SnapshotIsolation {
  static final String VARIABLE = "innodb_snapshot_isolation";

  /** The code of the error "Record has changed since last read". */
  static final int ROW_HAS_CHANGED = 1020;

  /**
   * A select, or a write to one of the library's tables. A write to the application's rows takes
   * the place of one of Hibernate's, and must fail where that would.
   */
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "(/\\*.*?\\*/ ?)?(\\(*select |(insert (ignore )?into|update|delete from) \\S*smartid_[^\\s.]*\\s)",
          Pattern.CASE_INSENSITIVE);

  private static final WeakIdentityMap<Boolean> IS_ON = new WeakIdentityMap<>();

  private SnapshotIsolation() {}

  /** Asks once for each persistence unit. Older servers lack the variable. */
  static boolean isOn(SharedSessionContractImplementor session) {
    Boolean on = IS_ON.get(session.getFactory());
    if (on == null) {
      List<String> values = new ArrayList<>();
      session.doWork(
          connection ->
              PlainJdbc.query(
                  connection,
                  "show variables like '" + VARIABLE + "'",
                  row -> values.add(row.getString(2))));
      on = values.contains("ON");
      IS_ON.put(session.getFactory(), on);
    }
    return on;
  }

  /** Switches the setting off for one statement, if that is the library's bookkeeping. */
  static String exempt(SharedSessionContractImplementor session, String sql) {
    return isOn(session) && BOOKKEEPING.matcher(sql).lookingAt()
        ? "set statement " + VARIABLE + " = off for " + sql
        : sql;
  }
}
