package dev.smartid.hibernate.internal.db;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Asks whether PostgreSQL's row-level security applies to a connection. The answer is never kept,
 * as a policy can be switched on, or the role changed, at any time.
 */
public final class RowSecurity {
  private RowSecurity() {}

  /** Whether a database has row-level security at all. */
  public static boolean isSupported(Database database) {
    return database.name().equals("postgresql");
  }

  /** A condition that holds if row-level security applies to a table. */
  public static String appliesTo(String table) {
    return "coalesce(row_security_active(" + oid(table) + "), false)";
  }

  /** A condition that holds if it applies to any table in the same schema as this one. */
  public static String appliesInSchemaOf(String table) {
    return "exists (select 1 from pg_catalog.pg_class c where c.relrowsecurity and row_security_active(c.oid)"
        + " and c.relnamespace = (select relnamespace from pg_catalog.pg_class where oid = "
        + oid(table)
        + "))";
  }

  /** Such a condition, for a query in HQL. */
  public static String inHql(String condition) {
    return "cast(sql('(" + condition.replace("'", "''") + ")') as Boolean) = true";
  }

  /** Returns those of the conditions that hold now. It takes one statement. */
  public static Set<String> holding(
      SharedSessionContractImplementor session, Collection<String> conditions) {
    List<String> all = List.copyOf(conditions);
    Set<String> holding = new HashSet<>();
    if (!all.isEmpty()) {
      Jdbc.lookUp(
          session,
          new Sql("select array[" + String.join(", ", all) + "]"),
          row -> {
            Object[] results = (Object[]) row.getArray(1).getArray();
            for (int i = 0; i < results.length; i++) {
              if (Boolean.TRUE.equals(results[i])) {
                holding.add(all.get(i));
              }
            }
          });
    }
    return holding;
  }

  private static String oid(String table) {
    return "to_regclass('" + table.replace("'", "''") + "')";
  }
}
