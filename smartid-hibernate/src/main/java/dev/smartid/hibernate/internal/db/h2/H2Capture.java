package dev.smartid.hibernate.internal.db.h2;

import static dev.smartid.hibernate.internal.db.CaptureSql.literal;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.CaptureCatalog;
import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import dev.smartid.hibernate.internal.support.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

  /** Drops what only the type of a key's column decides: padding, a zone, and zeros at the end. */
  private static final String KEY_PART =
      "lower(regexp_replace(cast(%s as varchar), '[ \\x00]+$|[+]00$| 00:00:00|[.]0*$|(?<=[.][0-9]{1,100})0+$', ''))";

  /** The limit of a type whose values are the same without one. */
  private static final Pattern LIMIT =
      Pattern.compile("(?<=VARYING|OBJECT|IGNORECASE)\\(\\d+\\)|(?<=ARRAY)\\[\\d+]");

  /** A type that pads its values to a length, or to a scale. */
  private static final Pattern PADDED =
      Pattern.compile("(CHARACTER|BINARY|NUMERIC|DECIMAL)\\((\\d+)(?:, (\\d+))?\\)");

  private static final CaptureCatalog CATALOG =
      new CaptureCatalog(
          "select TABLE_NAME from INFORMATION_SCHEMA.TABLES where TABLE_TYPE = 'BASE TABLE' and "
              + IS_TABLE.formatted("TABLE_SCHEMA", "TABLE_NAME"),
          "select TRIGGER_NAME, VALUE_DEFINITION from INFORMATION_SCHEMA.TRIGGERS left join INFORMATION_SCHEMA.CONSTANTS on CONSTANT_SCHEMA = TRIGGER_SCHEMA and CONSTANT_NAME = TRIGGER_NAME where "
              + IS_TABLE.formatted("EVENT_OBJECT_SCHEMA", "EVENT_OBJECT_TABLE"),
          "select COLUMN_NAME, data_type_sql(TABLE_SCHEMA, TABLE_NAME, 'TABLE', DTD_IDENTIFIER) from INFORMATION_SCHEMA.COLUMNS where "
              + IS_TABLE.formatted("TABLE_SCHEMA", "TABLE_NAME"),
          /* takesParts= */ true);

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
    definition.put("owners", table.owners());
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
  public CaptureCatalog catalog() {
    return CATALOG;
  }

  @Override
  public ColumnCast castOf(ResultSet column) throws SQLException {
    String type =
        LIMIT
            .matcher(column.getString(2))
            .replaceAll("")
            .replaceFirst("^(TIMESTAMP|TIME)(\\(\\d\\))?", "$1(9)");
    return new ColumnCast() {
      @Override
      public Sql of(@Nullable Object value, Map<String, @Nullable Object> image) {
        Object parameter = parameterOf(value);
        return new Sql("").add("cast(? as " + widened(type, parameter) + ")", Sql.value(parameter));
      }

      /** A union drops the length of a {@code char}, and with it the padding. */
      @Override
      public String afterUnion(String name, Stream<@Nullable Object> values) {
        boolean pads =
            type.startsWith("CHARACTER(")
                && values.allMatch(value -> widened(type, value).equals(type));
        return pads ? "cast(%s as %s)".formatted(name, type) : name;
      }
    };
  }

  private static String widened(String type, @Nullable Object value) {
    Matcher padded = PADDED.matcher(type);
    if (value == null || !padded.matches()) {
      return type;
    }
    String name = padded.group(1);
    if (name.equals("NUMERIC") || name.equals("DECIMAL")) {
      int scale = padded.group(3) == null ? 0 : Integer.parseInt(padded.group(3));
      return "NUMERIC(1000, " + Math.max(scale, CaptureSql.scaleOf(value.toString())) + ")";
    }
    int length = value instanceof byte[] bytes ? bytes.length : value.toString().length();
    return length > Integer.parseInt(padded.group(2)) ? name + " VARYING" : type;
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
  public List<String> keyTexts(List<CapturedTable.Column> key) {
    return CaptureSql.readings(
            key,
            List.of(
                "cast(? as timestamp(9))",
                "cast(? as timestamp(9) with time zone) at time zone 'UTC'"),
            List.of("?", "cast(? as numeric(500, 100))"))
        .map(H2Capture::keyText)
        .toList();
  }

  /** The text of a key, from an expression for each column. */
  static String keyText(List<String> values) {
    return values.stream()
        .map(KEY_PART::formatted)
        .collect(joining(", ", "left(concat_ws('/', null, ", "), 255)"));
  }

  /** H2 searches a list only in the first column of an index. An outer join keeps its order. */
  @Override
  public Sql fromKeyTexts(String queue, String type, List<Sql> texts) {
    return new Sql(" from (values ")
        .list(texts.stream().map(text -> new Sql("(cast(").add(text).add(" as varchar))")).toList())
        .add(
            ") k (wanted) left join %s on entity_type = %s and row_key = wanted where id is not null"
                .formatted(queue, literal(type)));
  }

  @Override
  public Optional<String> nameTransaction(String name) {
    return Optional.of("select set(@smartid_writer, " + literal(name) + ")");
  }

  @Override
  public Optional<String> connectionId() {
    return Optional.of("session_id()");
  }
}
