package dev.smartid.hibernate.internal.db.h2;

import static dev.smartid.hibernate.internal.db.CaptureSql.literal;

import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import dev.smartid.hibernate.internal.support.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * H2's triggers are Java classes, and take no arguments. So each has a constant of its own name,
 * which tells {@code CaptureTrigger} what to keep.
 */
final class H2Capture implements CaptureSql {
  /** The member of an object that stands for bytes, as hex digits. */
  static final String BYTES = "bytes";

  private static final String IS_TABLE =
      "upper(%s) = upper(coalesce(?, current_schema)) and upper(%s) = upper(?)";

  @Override
  public List<String> replaceTrigger(String queue, CapturedTable table, CapturedTable.Event event) {
    String name = TableName.of(table.table()).prefix() + table.triggerName(event);
    Map<String, Object> definition = new TreeMap<>();
    definition.put("fingerprint", table.fingerprint());
    definition.put("queue", queue);
    definition.put("name", table.name());
    definition.put("type", table.type());
    definition.put("key", CapturedTable.labelsOf(table.key()));
    definition.put("columns", CapturedTable.labelsOf(table.columns()));
    definition.put("hasCounter", table.hasCounter());
    return List.of(
        "drop trigger if exists " + name,
        "drop constant if exists " + name,
        // It notes the schema, as a writer's connection may be in another.
        "create constant %s value concat('{\"schema\":\"', stringencode(current_schema), '\",', %s)"
            .formatted(name, literal(Json.write(definition).substring(1))),
        // By name, as only an application on H2 can load the class.
        "create trigger %s after %s on %s for each row call '%s.CaptureTrigger'"
            .formatted(
                name, SqlColumn.bare(event.name()), table.table(), getClass().getPackageName()));
  }

  @Override
  public boolean isTable(Connection connection, String table) throws SQLException {
    TableName name = TableName.of(table);
    List<String> found = new ArrayList<>();
    PlainJdbc.query(
        connection,
        "select TABLE_NAME from INFORMATION_SCHEMA.TABLES where TABLE_TYPE = 'BASE TABLE' and "
            + IS_TABLE.formatted("TABLE_SCHEMA", "TABLE_NAME"),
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
        "select TRIGGER_NAME, VALUE_DEFINITION from INFORMATION_SCHEMA.TRIGGERS left join INFORMATION_SCHEMA.CONSTANTS on CONSTANT_SCHEMA = TRIGGER_SCHEMA and CONSTANT_NAME = TRIGGER_NAME where "
            + IS_TABLE.formatted("EVENT_OBJECT_SCHEMA", "EVENT_OBJECT_TABLE"),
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
        "select COLUMN_NAME, data_type_sql(TABLE_SCHEMA, TABLE_NAME, 'TABLE', DTD_IDENTIFIER) from INFORMATION_SCHEMA.COLUMNS where "
            + IS_TABLE.formatted("TABLE_SCHEMA", "TABLE_NAME"),
        row -> {
          String cast = "cast(? as " + row.getString(2) + ")";
          casts.put(
              SqlColumn.bare(row.getString(1)),
              (value, image) -> new Sql("").add(cast, Sql.value(parameterOf(value))));
        },
        name.schema(),
        name.name());
    return casts;
  }

  private static @Nullable Object parameterOf(@Nullable Object kept) {
    if (kept instanceof Map<?, ?> binary) {
      return HexFormat.of().parseHex(String.valueOf(binary.get(BYTES)));
    }
    return kept instanceof List<?> elements
        ? elements.stream().map(H2Capture::parameterOf).toArray()
        : kept;
  }

  @Override
  public String keyText(List<CapturedTable.Column> key) {
    return keyText(key.size());
  }

  /** Trailing zero bytes are the padding of a binary column. */
  static String keyText(int columns) {
    return "left(concat_ws('/', null"
        + ", lower(regexp_replace(cast(? as varchar), '[ \\x00]+$', ''))".repeat(columns)
        + "), 255)";
  }

  @Override
  public Optional<String> nameTransaction(String name) {
    return Optional.of(
        "select set(@smartid_writer, " + literal(name) + "), set(@smartid_queued, 0)");
  }

  @Override
  public String lockFreeRows() {
    return " for update skip locked";
  }

  @Override
  public String hasQueued() {
    return "@smartid_queued = 1";
  }
}
