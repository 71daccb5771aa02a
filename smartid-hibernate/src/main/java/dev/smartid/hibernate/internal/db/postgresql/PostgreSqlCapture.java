package dev.smartid.hibernate.internal.db.postgresql;

import static dev.smartid.hibernate.internal.db.CaptureSql.literal;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.CaptureCatalog;
import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All triggers share one function. It gets the names of the columns as text and looks them up as it
 * runs, so that no migration can break it.
 *
 * <p>It does without {@code nextval}, which would change the writer's {@code lastval()}. It sets
 * the queue's sequence under a lock instead, which the rollback of a block frees at once.
 */
final class PostgreSqlCapture implements CaptureSql {
  /** Drops what only the type of a key's column decides: padding, a zone, and zeros at the end. */
  private static final String KEY_PART =
      "lower(regexp_replace(%s, ' +$|[+]00$| 00:00:00|[.]0*([+]00)?$|(?<=[.][0-9]+)0+$', '', 'g'))";

  /**
   * On the library's connections, the pattern of a statement that names the counter. Elsewhere it
   * is null or empty. One setting says both, as the server reads a trigger's condition anew for
   * each statement, in a time that grows with its length.
   */
  private static final String CLAIM = "current_setting('smartid.library', true)";

  private static final String UNLESS = " when ((%s) is not true)";

  private static final CaptureCatalog CATALOG =
      new CaptureCatalog(
          "select relkind from pg_catalog.pg_class where oid = to_regclass(?) and relkind in ('r', 'p')",
          "select tgname, pg_get_triggerdef(oid) from pg_catalog.pg_trigger where tgrelid = to_regclass(?) and tgenabled in ('O', 'A')",
          "select attname, format_type(atttypid, -1), atttypmod from pg_catalog.pg_attribute where attrelid = to_regclass(?) and attnum > 0 and not attisdropped",
          /* takesParts= */ false);

  private static final String BODY =
      """

      declare
        keys text[] := tg_argv[3];
        wanted text[] := tg_argv[4];
        names text[];
        reader text;
        images json[] := array[null, null];
        image json;
        finder text;
        ids regclass;
        last_id bigint;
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
        foreach finder in array tg_argv[5:] loop
          begin
            execute finder || ' limit 0' using coalesce(new, old);
          exception when syntax_error_or_access_rule_violation then continue;
          end;
          if tg_op <> 'INSERT' then execute finder || ' for no key update' using old; end if;
          if tg_op <> 'DELETE' then execute finder || ' for no key update' using new; end if;
        end loop;
        ids := pg_get_serial_sequence(%4$s, 'id');
        begin
          perform pg_advisory_xact_lock('pg_class'::regclass::integer, ids::integer);
          last_id := setval(ids, coalesce(pg_sequence_last_value(ids), 0) + 2);
          raise exception 'done';
        exception when raise_exception then null;
        end;
        insert into %1$s (id, %2$s)
          select last_id - 2 + i.n, tg_argv[1], tg_argv[0],
            coalesce((select left(string_agg(%3$s, '/' order by k.n), 255)
              from unnest(keys) with ordinality k (name, n)), ''),
            i.n - 1, i.content::text,
            txid_current()::text, txid_current()::text, clock_timestamp(),
            left(coalesce(nullif(current_setting('smartid.actor', true), ''), session_user::text), 255),
            left(nullif(current_setting('smartid.reason', true), ''), 2000)
          from unnest(images) with ordinality i (content, n)
          where i.content is not null
            and not exists (select from unnest(keys) k (name) where json_typeof(i.content -> k.name) = 'null');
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
        "create or replace function %s returns trigger language plpgsql security definer set search_path from current set timezone = 'UTC' set datestyle = 'ISO' set intervalstyle = 'postgres' set extra_float_digits = 3 set bytea_output = 'hex' as %s"
            .formatted(
                function,
                literal(
                    BODY.formatted(
                        queue,
                        COLUMNS,
                        KEY_PART.formatted("i.content ->> k.name"),
                        literal(queue)))),
        "do "
            + literal(
                "begin execute format(%s, current_schema()); end"
                    .formatted(
                        literal("alter function " + function + " set search_path = %I, pg_temp"))),
        "revoke all on function " + function + " from public");
  }

  @Override
  public List<String> replaceTrigger(String queue, CapturedTable table, CapturedTable.Event event) {
    String when =
        switch (event) {
          // An insert that copies whole rows has their numbers, but does not name the column.
          case INSERT ->
              UNLESS.formatted("new.smartid_version <> 0 and current_query() like " + CLAIM);
          case UPDATE ->
              UNLESS.formatted(
                  "new.smartid_version <> old.smartid_version and " + CLAIM + " <> ''");
          case DELETE, BEFORE_INSERT, BEFORE_UPDATE -> "";
        };
    return List.of(
        "create or replace trigger %s after %s on %s for each row%s execute function %s(%s, %s, %s, %s, %s%s)"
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
                array(table.columns()),
                table.owners().stream()
                    .map(owner -> ", " + literal(owner.replace(SqlColumn.ALIAS, "($1)")))
                    .collect(joining())));
  }

  @Override
  public String dropTrigger(String table, String trigger) {
    return "drop trigger if exists " + trigger + " on " + table;
  }

  @Override
  public CaptureCatalog catalog() {
    return CATALOG;
  }

  @Override
  public ColumnCast castOf(ResultSet column) throws SQLException {
    String type = column.getString(2);
    // The text of a char(n) has lost its padding. The modifier is 4 more than that length.
    int length = type.equals("bpchar") ? column.getInt(3) - 4 : 0;
    String cast = "cast(cast(? as text) as " + type + ")";
    return (value, image) -> new Sql("").add(cast, Sql.text(padded((String) value, length)));
  }

  private static @Nullable String padded(@Nullable String text, int length) {
    return text == null || length <= 0
        ? text
        : text + " ".repeat(Math.max(0, length - text.codePointCount(0, text.length())));
  }

  @Override
  public List<String> keyTexts(List<CapturedTable.Column> key) {
    return CaptureSql.readings(
            key,
            List.of("cast(? as timestamp)", "cast(? as timestamptz) at time zone 'UTC'"),
            List.of("?", "cast(? as numeric)"))
        .map(PostgreSqlCapture::keyText)
        .toList();
  }

  private static String keyText(List<String> values) {
    return values.stream()
        .map(value -> KEY_PART.formatted("cast(" + value + " as text)"))
        .collect(joining(", ", "left(concat_ws('/', ", "), 255)"));
  }

  /**
   * One lookup for each text, which the offset keeps from becoming a join. The statistics are
   * usually those of a nearly empty queue, so for a list the planner would scan it all.
   */
  @Override
  public Sql fromKeyTexts(String queue, String type, List<Sql> texts) {
    return new Sql(" from (select distinct unnest(array[")
        .list(texts)
        .add(
            "])) k (wanted) cross join lateral (select * from %s where entity_type = %s and row_key = wanted offset 0) q"
                .formatted(queue, literal(type)));
  }

  @Override
  public Optional<String> nameTransaction(String name) {
    return Optional.empty();
  }

  @Override
  public Optional<String> connectionId() {
    return Optional.empty();
  }

  @Override
  public Sql writer(String name) {
    return new Sql("coalesce(txid_current_if_assigned()::text, '')");
  }

  @Override
  public Optional<String> claimConnection() {
    return Optional.of("select set_config('smartid.library', '%smartid_version%', false)");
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
