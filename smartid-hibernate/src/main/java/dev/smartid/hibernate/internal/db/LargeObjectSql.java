package dev.smartid.hibernate.internal.db;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * PostgreSQL's large objects. A {@code @Lob} column has only the number of one, and the object
 * outlives the row. Numbers are passed as text here.
 */
public final class LargeObjectSql {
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

  private final SharedSessionContractImplementor session;

  /**
   * A column that can hold the number of a large object, with its names as SQL has them.
   *
   * @param readable whether the connection can read it in every row
   * @param type what to compare its values as
   */
  public record LobColumn(String table, String name, boolean readable, String type) {}

  public LargeObjectSql(SharedSessionContractImplementor session) {
    this.session = session;
  }

  /** Whether a database keeps LOBs apart from their rows. */
  public static boolean appliesTo(Database database) {
    return database.name().equals("postgresql");
  }

  /**
   * An insert into the erasures table of the numbers that some columns have for one key. It takes
   * the subject, the kind and the key, and locks the rows as their update would.
   */
  public static String insertNumbers(String erasures, KeyColumns key, List<String> columns) {
    return """
        insert into %s (subject, tenant, change_id, changed_at, kind, field_names) \
        select distinct ?, '', number, now(), ?, '' \
        from (select array[%s] as numbers from %s where %s for no key update) r, unnest(numbers) number \
        where case when number ~ '^[1-9][0-9]{0,9}$' then cast(number as bigint) <= 4294967295 end \
        on conflict (subject, change_id) do update set kind = excluded.kind"""
        .formatted(
            erasures,
            columns.stream().map(column -> "cast(" + column + " as text)").collect(joining(", ")),
            key.table(),
            key.matches(""));
  }

  /** A condition that holds if the large object with a number exists. */
  public static String exists(String number) {
    // The case keeps the cast away from rows that other conditions rule out.
    return "exists (select 1 from pg_largeobject_metadata m where m.oid = case when %1$s ~ '^[0-9]{1,10}$' then cast(%1$s as oid) end)"
        .formatted(number);
  }

  /** Those of some large objects that exist. */
  public Set<String> existing(Collection<String> numbers) {
    return select(
        "select oid from pg_largeobject_metadata where oid = any(cast(? as oid[]))", numbers);
  }

  /** The roles that own any of some large objects, and whose rights the connection lacks. */
  public Set<String> otherOwners(Collection<String> numbers) {
    return select(
        "select pg_get_userbyid(lomowner) from pg_largeobject_metadata where oid = any(cast(? as oid[]))"
            + " and not pg_has_role(lomowner, 'usage') and current_setting('lo_compat_privileges') = 'off'",
        numbers);
  }

  /**
   * The database's columns of type {@code oid} or {@code lo}, and the mapped LOB columns of any
   * type, as Hibernate 5 created them as text.
   *
   * @param mapped the names of the LOB columns, by table
   */
  public List<LobColumn> columns(Map<String, List<String>> mapped) {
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

  /** Those of some large objects that a column refers to. */
  public Set<String> usedIn(LobColumn column, Collection<String> numbers) {
    return select(
        "select distinct %1$s from %2$s where cast(%1$s as %3$s) = any(cast(? as %3$s[]))"
            .formatted(column.name, column.table, column.type),
        numbers);
  }

  /** Waits for any other transaction that is deleting large objects, as both may name the same. */
  public void lock() {
    Jdbc.lookUp(session, new Sql("select pg_advisory_xact_lock(" + LOCK + ")"), row -> {});
  }

  /** Deletes those of some large objects that exist. Each takes a lock until the commit. */
  public void unlink(Collection<String> numbers) {
    select(
        "select lo_unlink(oid) from pg_largeobject_metadata where oid = any(cast(? as oid[]))",
        numbers);
  }

  private Set<String> select(String sql, Collection<String> numbers) {
    Set<String> found = new TreeSet<>();
    Jdbc.lookUp(
        session,
        new Sql("").add(sql, Sql.text("{" + String.join(",", numbers) + "}")),
        row -> found.add(row.getString(1).strip()));
    return found;
  }
}
