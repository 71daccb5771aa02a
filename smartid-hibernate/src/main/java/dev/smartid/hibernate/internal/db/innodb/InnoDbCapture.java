package dev.smartid.hibernate.internal.db.innodb;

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
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/**
 * A trigger must name each column, and does so in a statement of its own, whose failure it passes
 * over. So a migration cannot break it. It keeps every value as the hex digits of its bytes or its
 * text, which takes no knowledge of the column's type.
 */
public abstract class InnoDbCapture implements CaptureSql {
  /** The member of a queued row that has the time zone in which its timestamps are. */
  private static final String ZONE = "@zone";

  private static final String BODY =
      """
      begin
        if %2$s then begin
          declare fingerprint char(8) default '%1$s';
          declare complete boolean default true;
          declare old_row, new_row, attempt longtext character set utf8mb4;
          declare old_key, new_key varchar(255) character set utf8mb4 default '';
          declare continue handler for 1054, 1301 set complete = false;
      %3$s  end; end if;
      end""";

  private static final String INSERT =
      """
          if %1$s_key is not null and not (complete and old_row <=> cast(new_row as binary)) then
            insert into %2$s %3$s values (%4$s, %5$s, %1$s_key, %6$d, concat(%1$s_row, '}'),
              concat(connection_id(), ' ', coalesce(hex(crc32(nullif(convert(@smartid_transaction using utf8mb4), ''))), utc_timestamp(6))),
              coalesce(@smartid_writer, ''),
              utc_timestamp(6) + interval timestampdiff(microsecond, now(6), sysdate(6)) microsecond,
              left(coalesce(nullif(convert(@smartid_actor using utf8mb4), ''), convert(regexp_replace(user(), '@[^@]*$', '') using utf8mb4)), 255),
              left(nullif(convert(@smartid_reason using utf8mb4), ''), 2000));
            set @smartid_queued = 1;
          end if;
      """;

  /** A trigger's definition from its name on, to follow {@code create trigger}. */
  protected static String definition(String queue, CapturedTable table, CapturedTable.Event event) {
    List<String> rows =
        switch (event) {
          case INSERT -> List.of("new");
          case UPDATE -> List.of("old", "new");
          case DELETE -> List.of("old");
        };
    StringBuilder steps = new StringBuilder();
    rows.forEach(row -> steps.append(reading(table, row)));
    for (String row : rows) {
      steps.append(
          INSERT.formatted(
              row,
              queue,
              COLUMNS,
              literal(table.type()),
              literal(table.name()),
              row.equals("new") ? 1 : 0));
    }
    String condition =
        !table.hasCounter() || event == CapturedTable.Event.DELETE
            ? "true"
            : "@smartid_writer is null or new.smartid_version = "
                + (event == CapturedTable.Event.INSERT ? "0" : "old.smartid_version");
    return "%s%s after %s on %s for each row\n%s"
        .formatted(
            TableName.of(table.table()).prefix(),
            table.triggerName(event),
            SqlColumn.bare(event.name()),
            table.table(),
            BODY.formatted(table.fingerprint(), condition, steps));
  }

  /** MariaDB sets the variable of a failed assignment to null, so each goes through another. */
  private static String reading(CapturedTable table, String row) {
    String keep = "set %s_row = coalesce(attempt, %1$s_row);\n".formatted(row);
    StringBuilder steps =
        new StringBuilder(
            "    set attempt = concat('{\"%s\":', json_quote(@@time_zone)); %s"
                .formatted(ZONE, keep));
    for (CapturedTable.Column column : table.columns()) {
      // The text of a float has only six digits.
      String value =
          row
              + "."
              + column.name()
              + (SqlTypes.isFloatOrRealOrDouble(column.jdbcType()) ? " + 0e0" : "");
      steps.append(
          "    set attempt = concat(%1$s_row, %2$s, if(%3$s is null, 'null', concat('\"', if(charset(%3$s) = 'binary', hex(cast(%3$s as binary)), hex(convert(%3$s using utf8mb4))), '\"'))); %4$s"
              .formatted(row, literal(",\"" + column.label() + "\":"), value, keep));
    }
    if (!table.key().isEmpty()) {
      steps.append(
          "    set %1$s_key = %2$s;\n    if not complete then set %1$s_key = coalesce(%1$s_key, ''); end if;\n"
              .formatted(row, keyText(table.key(), column -> row + "." + column.name())));
    }
    return steps.toString();
  }

  /** The statements that a client gets as a script must not end at a semicolon in a trigger. */
  public static String script(List<String> statements) {
    return statements.stream()
        .map(
            statement ->
                statement.endsWith("\nend")
                    ? "delimiter //\n" + statement + "//\ndelimiter ;\n"
                    : statement + ";\n")
        .collect(joining());
  }

  @Override
  public String identityType() {
    return "bigint auto_increment";
  }

  @Override
  public boolean isTable(Connection connection, String table) throws SQLException {
    TableName name = TableName.of(table);
    List<String> found = new ArrayList<>();
    PlainJdbc.query(
        connection,
        "select table_name from information_schema.tables where table_schema = coalesce(?, database()) and table_name = ? and table_type <> 'VIEW'",
        row -> found.add(row.getString(1)),
        name.schema(),
        name.name());
    return !found.isEmpty();
  }

  @Override
  public Map<String, String> triggers(Connection connection, String table) throws SQLException {
    TableName name = TableName.of(table);
    Map<String, String> triggers = new HashMap<>();
    PlainJdbc.query(
        connection,
        "select trigger_name, action_statement from information_schema.triggers where event_object_schema = coalesce(?, database()) and event_object_table = ?",
        row -> triggers.put(SqlColumn.bare(row.getString(1)), Objects.toString(row.getString(2))),
        name.schema(),
        name.name());
    return triggers;
  }

  @Override
  public Map<String, ColumnCast> casts(Connection connection, String table) throws SQLException {
    TableName name = TableName.of(table);
    Map<String, ColumnCast> casts = new HashMap<>();
    PlainJdbc.query(
        connection,
        "select column_name, data_type, numeric_precision, numeric_scale, datetime_precision, character_set_name, collation_name from information_schema.columns where table_schema = coalesce(?, database()) and table_name = ?",
        row -> {
          String type = SqlColumn.bare(row.getString(2));
          String cast =
              cast(
                  type,
                  row.getInt(3),
                  row.getInt(4),
                  row.getInt(5),
                  row.getString(6),
                  row.getString(7));
          casts.put(
              SqlColumn.bare(row.getString(1)),
              (value, image) ->
                  type.equals("timestamp")
                      ? new Sql("")
                          .add(
                              "convert_tz(" + cast + ", ?, @@time_zone)",
                              Sql.text((String) value),
                              Sql.text((String) image.get(ZONE)))
                      : new Sql("").add(cast, Sql.text((String) value)));
        },
        name.schema(),
        name.name());
    return casts;
  }

  private static String cast(
      String type,
      int precision,
      int scale,
      int digits,
      @Nullable String charset,
      @Nullable String collation) {
    String text = "convert(unhex(?) using utf8mb4)";
    return switch (type) {
      case "tinyint", "smallint", "mediumint", "int", "bigint", "year" ->
          "cast(" + text + (precision > 19 ? " as unsigned)" : " as signed)");
      case "bit" -> "cast(conv(?, 16, 10) as unsigned)";
      case "decimal" -> "cast(%s as decimal(%d, %d))".formatted(text, precision, scale);
      case "float", "double", "date", "json", "uuid", "inet4", "inet6" ->
          "cast(%s as %s)".formatted(text, type);
      case "datetime", "timestamp" -> "cast(%s as datetime(%d))".formatted(text, digits);
      case "time" -> "cast(%s as time(%d))".formatted(text, digits);
      default ->
          charset == null
              ? "unhex(?)"
              : "convert(%s using %s) collate %s".formatted(text, charset, collation);
    };
  }

  @Override
  public String keyText(List<CapturedTable.Column> key) {
    return keyText(key, column -> "?");
  }

  private static String keyText(
      List<CapturedTable.Column> key, Function<CapturedTable.Column, String> value) {
    return key.stream()
        .map(
            column ->
                (SqlTypes.isBinaryType(column.jdbcType())
                        ? "convert(trim(trailing '0' from hex(%s)) using utf8mb4)"
                        : "lower(rtrim(convert(%s using utf8mb4)))")
                    .formatted(value.apply(column)))
        .collect(joining(", '/', ", "left(concat(", "), 255) collate utf8mb4_bin"));
  }

  /** A select, as MySQL's driver lets nothing else through a read-only connection. */
  @Override
  public Optional<String> nameTransaction(String name) {
    return Optional.of("select @smartid_writer := " + literal(name) + ", @smartid_queued := 0");
  }

  @Override
  public String lockFreeRows() {
    return " for update skip locked";
  }

  @Override
  public String hasQueued() {
    return "@smartid_queued = 1";
  }

  /** A list of keys may be answered by a scan, which would wait for others' uncommitted entries. */
  @Override
  public Sql fromEntries(String queue, List<Long> ids) {
    return new Sql(" from (select ? as id" + " union all select ?".repeat(ids.size() - 1))
        .bind(ids.stream().map(Sql::value).toList())
        .add(") k straight_join " + queue + " q force index (primary) on q.id = k.id");
  }

  @Override
  public String delete() {
    return "delete q";
  }

  /** A trigger looks for unqualified names in the database of its table. */
  @Override
  public boolean findsQueue(String queue, String table) {
    return TableName.of(queue).schema() != null || TableName.of(table).schema() == null;
  }

  @Override
  public boolean seesCascades() {
    return false;
  }
}
