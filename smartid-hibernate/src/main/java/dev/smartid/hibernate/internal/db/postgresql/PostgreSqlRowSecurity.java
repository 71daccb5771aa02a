package dev.smartid.hibernate.internal.db.postgresql;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** PostgreSQL's row-level security. */
final class PostgreSqlRowSecurity implements RowSecurity {
  @Override
  public Optional<String> appliesTo(String table) {
    return Optional.of("coalesce(row_security_active(" + oid(table) + "), false)");
  }

  @Override
  public Optional<String> appliesInSchemaOf(String table) {
    return Optional.of(
        "exists (select 1 from pg_catalog.pg_class c where c.relrowsecurity and row_security_active(c.oid)"
            + " and c.relnamespace = (select relnamespace from pg_catalog.pg_class where oid = "
            + oid(table)
            + "))");
  }

  @Override
  public Set<String> holding(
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
