package dev.smartid.hibernate.internal.db.postgresql;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.LargeObjectSql;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** PostgreSQL's large objects. */
final class PostgreSqlLargeObjects implements LargeObjectSql {
  private static final String NOTED = "lob";
  private static final String RELEASED = "lob_released";

  /** The key of an advisory lock: "smartid" in ASCII. */
  private static final long LOCK = 0x736d6172746964L;

  private static final String COLUMNS =
      """
      select cast(cast(c.oid as regclass) as text), quote_ident(a.attname), \
      has_schema_privilege(n.oid, 'usage') and has_column_privilege(c.oid, a.attnum, 'select') \
      and not row_security_active(c.oid), \
      case when cast('oid' as regtype) in (t.oid, t.typbasetype) then 'oid' else 'text' end \
      from pg_attribute a \
      join pg_class c on c.oid = a.attrelid \
      join pg_namespace n on n.oid = c.relnamespace \
      join pg_type t on t.oid = a.atttypid \
      where a.attnum > 0 and not a.attisdropped \
      and c.relkind in ('r', 'p', 'm') and not c.relispartition and c.relispopulated \
      and n.nspname !~ '^pg_' and n.nspname <> 'information_schema' \
      and (cast('oid' as regtype) in (t.oid, t.typbasetype)""";

  @Override
  public String insertNotes(String notes, KeyColumns key, List<String> columns) {
    return """
        insert into %s (subject, tenant, change_id, changed_at, kind, field_names) \
        select distinct ?, '', number, now(), '%s', '' \
        from (select array[%s] as numbers from %s where %s for no key update) r, unnest(numbers) number \
        where case when number ~ '^[1-9][0-9]{0,9}$' then cast(number as bigint) <= 4294967295 end \
        on conflict (subject, change_id) do update set kind = excluded.kind"""
        .formatted(
            notes,
            NOTED,
            columns.stream().map(column -> "cast(" + column + " as text)").collect(joining(", ")),
            key.table(),
            key.matches(""));
  }

  @Override
  public List<String> releaseNotes(
      SharedSessionContractImplementor session, String notes, List<SmartId> ids) {
    return numbers(
        session,
        new Sql("update " + notes)
            .add(" set kind = ? where kind = ? and ", Sql.text(RELEASED), Sql.text(NOTED))
            .in("subject", ids, Sql::id)
            .add(" returning change_id"));
  }

  @Override
  public List<String> takeReleasedNotes(
      SharedSessionContractImplementor session, String notes, int limit) {
    Jdbc.lookUp(session, new Sql("select pg_advisory_xact_lock(" + LOCK + ")"), row -> {});
    return numbers(
        session,
        new Sql("delete from " + notes + " where (subject, change_id) in")
            .add(
                " (select subject, change_id from " + notes + " where kind = ?", Sql.text(RELEASED))
            .add(" limit " + limit + " for update) returning change_id"));
  }

  @Override
  public void deleteStaleNotes(SharedSessionContractImplementor session, String notes) {
    // The case keeps the cast away from rows that other conditions rule out.
    Jdbc.update(
        session,
        new Sql("delete from " + notes)
            .add(
                " where kind = ? and not exists (select 1 from pg_largeobject_metadata m where m.oid =",
                Sql.text(NOTED))
            .add(" case when change_id ~ '^[0-9]{1,10}$' then cast(change_id as oid) end)"));
  }

  @Override
  public Set<String> existing(
      SharedSessionContractImplementor session, Collection<String> numbers) {
    return select(
        session,
        "select oid from pg_largeobject_metadata where oid = any(cast(? as oid[]))",
        numbers);
  }

  @Override
  public Set<String> otherOwners(
      SharedSessionContractImplementor session, Collection<String> numbers) {
    return select(
        session,
        "select pg_get_userbyid(lomowner) from pg_largeobject_metadata where oid = any(cast(? as oid[]))"
            + " and not pg_has_role(lomowner, 'usage') and current_setting('lo_compat_privileges') = 'off'",
        numbers);
  }

  @Override
  public List<LobColumn> columns(
      SharedSessionContractImplementor session, Map<String, List<String>> mapped) {
    Sql sql = new Sql(COLUMNS);
    mapped.forEach(
        (table, names) ->
            names.forEach(
                name ->
                    sql.add(
                        " or c.oid = to_regclass(?) and a.attname = (parse_ident(?))[1]",
                        Sql.text(table),
                        Sql.text(name))));
    List<LobColumn> columns = new ArrayList<>();
    Jdbc.lookUp(
        session,
        sql.add(")"),
        row ->
            columns.add(
                new LobColumn(
                    row.getString(1), row.getString(2), row.getBoolean(3), row.getString(4))));
    return columns;
  }

  @Override
  public Set<String> usedIn(
      SharedSessionContractImplementor session, LobColumn column, Collection<String> numbers) {
    return select(
        session,
        "select distinct %1$s from %2$s where cast(%1$s as %3$s) = any(cast(? as %3$s[]))"
            .formatted(column.name(), column.table(), column.type()),
        numbers);
  }

  @Override
  public void unlink(SharedSessionContractImplementor session, Collection<String> numbers) {
    select(
        session,
        "select lo_unlink(oid) from pg_largeobject_metadata where oid = any(cast(? as oid[]))",
        numbers);
  }

  private static Set<String> select(
      SharedSessionContractImplementor session, String sql, Collection<String> numbers) {
    return new TreeSet<>(
        numbers(session, new Sql("").add(sql, Sql.text("{" + String.join(",", numbers) + "}"))));
  }

  private static List<String> numbers(SharedSessionContractImplementor session, Sql sql) {
    List<String> found = new ArrayList<>();
    Jdbc.lookUp(session, sql, row -> found.add(row.getString(1).strip()));
    return found;
  }
}
