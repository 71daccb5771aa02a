package dev.smartid.hibernate.internal.db.postgresql;

import static dev.smartid.hibernate.internal.db.CaptureSql.literal;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All triggers share one function. It gets the names of the columns as text and looks them up as it
 * runs, so that no migration can break it.
 */
final class PostgreSqlCapture implements CaptureSql {
  private static final String BODY =
      """

      declare
        keys text[] := tg_argv[3];
        wanted text[] := tg_argv[4];
        names text[];
        reader text;
        images json[] := array[null, null];
        image json;
        named text := nullif(current_setting('smartid.transaction', true), '');
      begin
        select array_agg(lower(attname)),
            'select json_object($2, array[' || string_agg(format('($1).%%I::text', attname), ',') || '])'
          into names, reader
          from pg_attribute
          where attrelid = tg_relid and attnum > 0 and not attisdropped and lower(attname) = any (wanted);
        if reader is null then return null; end if;
        if tg_op <> 'INSERT' then execute reader into image using old, names; images[1] := image; end if;
        if tg_op <> 'DELETE' then execute reader into image using new, names; images[2] := image; end if;
        if images[1]::text = images[2]::text and cardinality(names) = cardinality(wanted) then return null; end if;
        insert into %s %s
          select tg_argv[1], tg_argv[0],
            coalesce((select left(string_agg(lower(rtrim(i.content ->> k.name)), '/' order by k.n), 255)
              from unnest(keys) with ordinality k (name, n)), ''),
            i.n - 1, i.content::text,
            coalesce(pg_backend_pid() || ' ' || md5(named), txid_current()::text), txid_current()::text, clock_timestamp(),
            left(coalesce(nullif(current_setting('smartid.actor', true), ''), session_user::text), 255),
            left(nullif(current_setting('smartid.reason', true), ''), 2000)
          from unnest(images) with ordinality i (content, n)
          where i.content is not null
            and not exists (select from unnest(keys) k (name) where json_typeof(i.content -> k.name) = 'null')
          order by i.n;
        if found then perform set_config('smartid.queued', 'on', true); end if;
        return null;
      end
      """;

  /**
   * The function runs as its owner, so that writers need no right to the queue. So nobody else may
   * put it on a table, or stand a temporary table in for the queue.
   */
  @Override
  public List<String> shared(String queue) {
    String function = function(queue) + "()";
    return List.of(
        "create or replace function %s returns trigger language plpgsql security definer set search_path from current set datestyle = 'ISO' set intervalstyle = 'postgres' set extra_float_digits = 3 set bytea_output = 'hex' as %s"
            .formatted(function, literal(BODY.formatted(queue, COLUMNS))),
        "do "
            + literal(
                "begin execute format(%s, current_schema()); end"
                    .formatted(
                        literal("alter function " + function + " set search_path = %I, pg_temp"))),
        "revoke all on function " + function + " from public");
  }

  @Override
  public List<String> replaceTrigger(String queue, CapturedTable table, CapturedTable.Event event) {
    String others = " or current_setting('smartid.library', true) is distinct from 'on')";
    String when =
        switch (event) {
          // An insert that copies whole rows has their numbers, but does not name the column.
          case INSERT ->
              " when (new.smartid_version = 0 or strpos(current_query(), 'smartid_version') = 0"
                  + others;
          case UPDATE -> " when (new.smartid_version = old.smartid_version" + others;
          case DELETE -> "";
        };
    return List.of(
        "create or replace trigger %s after %s on %s for each row%s execute function %s(%s, %s, %s, %s, %s)"
            .formatted(
                table.triggerName(event),
                SqlColumn.bare(event.name()),
                table.table(),
                table.hasCounter() ? when : "",
                function(queue),
                literal(table.name()),
                literal(table.type()),
                literal(table.fingerprint()),
                array(table.key()),
                array(table.columns())));
  }

  @Override
  public String dropTrigger(String table, String trigger) {
    return "drop trigger if exists " + trigger + " on " + table;
  }

  @Override
  public boolean isTable(Connection connection, String table) throws SQLException {
    List<String> kinds = new ArrayList<>();
    PlainJdbc.query(
        connection,
        "select relkind from pg_catalog.pg_class where oid = to_regclass(?) and relkind in ('r', 'p')",
        row -> kinds.add(row.getString(1)),
        table);
    return !kinds.isEmpty();
  }

  @Override
  public Map<String, String> triggers(Connection connection, String table) throws SQLException {
    Map<String, String> triggers = new HashMap<>();
    PlainJdbc.query(
        connection,
        "select tgname, pg_get_triggerdef(oid) from pg_catalog.pg_trigger where tgrelid = to_regclass(?) and tgenabled in ('O', 'A')",
        row -> triggers.put(row.getString(1), row.getString(2)),
        table);
    return triggers;
  }

  @Override
  public Map<String, ColumnCast> casts(Connection connection, String table) throws SQLException {
    Map<String, ColumnCast> casts = new HashMap<>();
    PlainJdbc.query(
        connection,
        "select attname, format_type(atttypid, atttypmod) from pg_catalog.pg_attribute where attrelid = to_regclass(?) and attnum > 0 and not attisdropped",
        row -> {
          String cast = "cast(cast(? as text) as " + row.getString(2) + ")";
          casts.put(
              SqlColumn.bare(row.getString(1)),
              (value, image) -> new Sql("").add(cast, Sql.text((String) value)));
        },
        table);
    return casts;
  }

  @Override
  public String keyText(List<CapturedTable.Column> key) {
    return "left(concat_ws('/'" + ", lower(rtrim(cast(? as text)))".repeat(key.size()) + "), 255)";
  }

  @Override
  public Optional<String> nameTransaction(String name) {
    return Optional.empty();
  }

  @Override
  public Sql writer(String name) {
    return new Sql("coalesce(txid_current_if_assigned()::text, '')");
  }

  @Override
  public Optional<String> claimConnection() {
    return Optional.of("select set_config('smartid.library', 'on', false)");
  }

  @Override
  public String lockFreeRows() {
    return " for update skip locked";
  }

  @Override
  public String hasQueued() {
    return "current_setting('smartid.queued', true) = 'on'";
  }

  private static String function(String queue) {
    return TableName.of(queue).prefix() + "smartid_capture_row";
  }

  private static String array(List<CapturedTable.Column> columns) {
    return literal(
        columns.stream().map(column -> '"' + column.label() + '"').collect(joining(",", "{", "}")));
  }
}
