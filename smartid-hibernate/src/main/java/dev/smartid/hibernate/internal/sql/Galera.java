package dev.smartid.hibernate.internal.sql;

import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Tells a node of a Galera cluster, whose locks the other nodes do not see, from a MariaDB alone.
 */
public final class Galera {
  private static final WeakIdentityMap<Boolean> KNOWN = new WeakIdentityMap<>();

  private Galera() {}

  /** Asks a MariaDB once for each persistence unit. A build without Galera lacks the variable. */
  public static boolean isOn(SharedSessionContractImplementor session, SqlFlavor flavor) {
    if (flavor != SqlFlavor.MARIADB) {
      return false;
    }
    Boolean on = KNOWN.get(session.getFactory());
    if (on == null) {
      List<String> values = new ArrayList<>();
      Jdbc.query(
          session, new Sql("show variables like 'wsrep_on'"), row -> values.add(row.getString(2)));
      on = values.contains("ON");
      KNOWN.put(session.getFactory(), on);
    }
    return on;
  }
}
