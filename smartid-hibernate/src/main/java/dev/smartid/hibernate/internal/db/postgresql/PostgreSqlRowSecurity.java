package dev.smartid.hibernate.internal.db.postgresql;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.jdbc.Work;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's row-level security. */
final class PostgreSqlRowSecurity implements RowSecurity {
  /**
   * Follows a view to the tables that it reads, through other views too. A table's policies apply
   * to the owner of the view that names it, unless that view has {@code security_invoker}.
   */
  private static final String UNDER_VIEW =
      """
      exists (with recursive smartid_reads (reader, source) as (
        select cast(0 as oid), cast(%s as oid)
        union
        select w.ev_class, d.refobjid from smartid_reads r
        join pg_catalog.pg_class k on k.oid = r.source and k.relkind = 'v'
        join pg_catalog.pg_rewrite w on w.ev_class = k.oid and w.ev_type = '1'
        join pg_catalog.pg_depend d on d.objid = w.oid
          and d.classid = cast('pg_catalog.pg_rewrite' as regclass)
          and d.refclassid = cast('pg_catalog.pg_class' as regclass))
      select 1 from smartid_reads r
      join pg_catalog.pg_class t on t.oid = r.source and t.relrowsecurity
      join pg_catalog.pg_class v on v.oid = r.reader
      join pg_catalog.pg_roles o on o.oid = v.relowner
      where case
        when (select cast(option_value as boolean) from pg_options_to_table(v.reloptions)
          where option_name = 'security_invoker') then row_security_active(t.oid)
        else not (o.rolsuper or o.rolbypassrls)
          and (t.relforcerowsecurity or not pg_has_role(o.oid, t.relowner, 'usage')) end)
      """
          .replaceAll("\\s+", " ");

  /**
   * The names of the views in all schemas, as each tenant may have its own. Null if start-up could
   * not ask. The search under a view takes too long to plan for every table.
   */
  private volatile @Nullable Set<String> views;

  @Override
  public List<Work> questions() {
    return List.of(connection -> views = viewsIn(connection));
  }

  @Override
  public Optional<String> appliesTo(String table) {
    String own = "coalesce(row_security_active(" + oid(table) + "), false)";
    Set<String> known = views;
    return Optional.of(
        known == null || known.contains(SqlColumn.bare(table.substring(table.lastIndexOf('.') + 1)))
            ? "(" + own + " or " + UNDER_VIEW.formatted(oid(table)) + ")"
            : own);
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

  private static Set<String> viewsIn(Connection connection) throws SQLException {
    Set<String> names = new HashSet<>();
    try (Statement select = connection.createStatement();
        ResultSet rows =
            select.executeQuery(
                "select distinct viewname from pg_catalog.pg_views where schemaname not in ('pg_catalog', 'information_schema')")) {
      while (rows.next()) {
        names.add(SqlColumn.bare(rows.getString(1)));
      }
    }
    return names;
  }

  private static String oid(String table) {
    return "to_regclass('" + table.replace("'", "''") + "')";
  }
}
