package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.ColumnKind;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.JsonSql;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Json;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.jspecify.annotations.Nullable;

/**
 * A row's document as an SQL expression on the alias {@code t}, which gives the very text that
 * {@link DocumentSchema#encode} would. It goes by the types that the columns really have. What it
 * cannot be sure to spell alike it leaves to Java: a whole class by giving no expression, a single
 * value by its {@link #guards}.
 */
final class SqlDocument {
  private static final Set<Class<?>> INTEGERS =
      Set.of(Byte.class, Short.class, Integer.class, Long.class);

  /** One in winter and one in summer, and one for each length of fraction. */
  private static final List<String> SAMPLE_TIMES =
      List.of("2024-01-02 03:04:00", "2024-07-08 23:00:05.12", "2024-07-08 13:14:15.0001");

  private final JsonSql sql;
  private final SharedSessionContractImplementor session;
  private final Map<SqlColumn, ColumnType> types = new HashMap<>();
  private final List<String> guards = new ArrayList<>();
  private final Map<FieldMapping.Basic, ColumnKind> times = new LinkedHashMap<>();

  /**
   * What the database says about a column.
   *
   * @param fewDecimals whether it holds at most six digits after the point
   */
  private record ColumnType(ColumnKind kind, boolean fewDecimals) {}

  /** Asks the database about the columns, which are all in one table. */
  SqlDocument(JsonSql sql, SharedSessionContractImplementor session, List<SqlColumn> columns) {
    this.sql = sql;
    this.session = session;
    KeyColumns all = new KeyColumns(columns);
    Jdbc.describe(
        session,
        "select " + all.list("t") + " from " + all.table() + " t where 1 = 0",
        result -> {
          for (int i = 1; i <= columns.size(); i++) {
            types.put(
                columns.get(i - 1),
                new ColumnType(
                    sql.kindOf(result, i), result.getPrecision(i) > 0 && result.getScale(i) <= 6));
          }
        });
  }

  /** The expression, if there is one for the class. */
  @Nullable String of(DocumentSchema shape) {
    Map<String, FieldMapping> members = new LinkedHashMap<>(shape.positions());
    members.putAll(byName(shape.members()));
    String document = object(members);
    return document != null && readsTimesAsStored() ? document : null;
  }

  /** The conditions under which the expression holds. */
  List<String> guards() {
    return guards;
  }

  /** The kind of a column whose value's text is the same in Java and in SQL, or else OTHER. */
  ColumnKind plainKindOf(SqlColumn column) {
    Class<?> type = javaTypeOf(column);
    ColumnKind wanted =
        type == String.class || type == SmartId.class
            ? ColumnKind.TEXT
            : INTEGERS.contains(type)
                ? ColumnKind.INTEGER
                : type == UUID.class ? ColumnKind.UUID : ColumnKind.OTHER;
    return kindOf(column) == wanted ? wanted : ColumnKind.OTHER;
  }

  private static Map<String, FieldMapping> byName(List<FieldMapping.Member> members) {
    Map<String, FieldMapping> parts = new LinkedHashMap<>();
    members.stream()
        .filter(member -> !(member.part() instanceof FieldMapping.Inverse))
        .forEach(member -> parts.put(member.name(), member.part()));
    return parts;
  }

  private @Nullable String object(Map<String, FieldMapping> members) {
    List<String> pieces = new ArrayList<>();
    for (Map.Entry<String, FieldMapping> member : members.entrySet()) {
      String value = value(member.getValue());
      if (value == null || !member.getKey().matches("[\\w$@.]+")) {
        return null;
      }
      pieces.add((pieces.isEmpty() ? "'{\"" : "',\"") + member.getKey() + "\":'");
      pieces.add("coalesce(" + value + ", 'null')");
    }
    pieces.add(pieces.isEmpty() ? "'{}'" : "'}'");
    return sql.concat(pieces);
  }

  private @Nullable String value(FieldMapping part) {
    if (part instanceof FieldMapping.Basic basic) {
      return basic(basic);
    }
    if (part instanceof FieldMapping.Reference reference) {
      return reference(reference);
    }
    if (!(part instanceof FieldMapping.Embedded embedded)) {
      return null;
    }
    String object = object(byName(embedded.members()));
    String present =
        embedded.columns().map(column -> column.sql("t") + " is not null").collect(joining(" or "));
    return object == null || present.isEmpty()
        ? null
        : "case when " + present + " then " + object + " end";
  }

  private @Nullable String reference(FieldMapping.Reference reference) {
    SqlColumn column = reference.read().get(0);
    ColumnKind kind = plainKindOf(column);
    if (reference.read().size() > 1 || kind == ColumnKind.OTHER) {
      return null;
    }
    String key = column.sql("t");
    SmartType target = reference.type();
    if (target == null) {
      return sql.concat(
          List.of("'{\"" + FieldMapping.Reference.KEY + "\":'", plain(key, kind), "'}'"));
    }
    if (kind == ColumnKind.TEXT) {
      return target.keyIsId() ? sql.string(key) : null; // any other text would need escaping
    }
    return sql.concat(
        List.of(
            "'\"" + target.name() + "@'",
            kind == ColumnKind.UUID ? "replace(" + sql.text(key) + ", '-', '')" : sql.text(key),
            "'\"'"));
  }

  private String plain(String value, ColumnKind kind) {
    return switch (kind) {
      case TEXT -> sql.string(value);
      case UUID -> sql.quoted(sql.text(value));
      default -> sql.text(value);
    };
  }

  private @Nullable String basic(FieldMapping.Basic basic) {
    SqlColumn column = basic.column();
    String value = column.sql("t");
    Class<?> type = javaTypeOf(column);
    ColumnKind kind = kindOf(column);
    if (plainKindOf(column) != ColumnKind.OTHER) {
      return plain(value, kind);
    }
    if (type.isEnum()) {
      return constant(column, type, kind);
    }
    if (type == Boolean.class && kind == ColumnKind.BOOLEAN) {
      return "case when %s then 'true' when not %1$s then 'false' end".formatted(value);
    }
    if (type == BigDecimal.class && kind == ColumnKind.DECIMAL) {
      if (!requireNonNull(types.get(column)).fewDecimals) { // Java writes the rest with an exponent
        guard("abs(%s) >= 0.000001 or length(%s) <= 8".formatted(value, sql.text(value)));
      }
      return sql.text(value);
    }
    if (type == Double.class && kind == ColumnKind.DOUBLE) {
      return floating(value);
    }
    String time = time(value, type, kind);
    if (time != null) {
      times.put(basic, kind);
      guardTime(value, type, kind);
    }
    return time;
  }

  private @Nullable String constant(SqlColumn column, Class<?> type, ColumnKind kind) {
    JdbcType stored = column.mapping().getJdbcType();
    String value = column.sql("t");
    List<String> names =
        Arrays.stream(type.getEnumConstants())
            .map(constant -> ((Enum<?>) constant).name())
            .toList();
    if (names.isEmpty() || !names.stream().allMatch(name -> name.matches("\\w+"))) {
      return null;
    }
    boolean ordinal = stored.isInteger();
    if (kind != (ordinal ? ColumnKind.INTEGER : ColumnKind.TEXT)) {
      return null;
    }
    String key = ordinal ? value : sql.exactText(value);
    List<String> keys =
        IntStream.range(0, names.size())
            .mapToObj(i -> ordinal ? String.valueOf(i) : "'" + names.get(i) + "'")
            .toList();
    guard(key + " in (" + String.join(", ", keys) + ")");
    // Of literals, so that the document takes on no column's collation.
    return IntStream.range(0, names.size())
        .mapToObj(i -> " when " + keys.get(i) + " then '\"" + names.get(i) + "\"'")
        .collect(joining("", "case " + key, " end"));
  }

  /** Only zero, and what Java writes with at most 15 digits and no exponent. */
  private String floating(String value) {
    String text = sql.text(value + " * cast(1 as " + sql.doubleType() + ")"); // drops a set scale
    guard(
        "%s in ('0', '0.0') or abs(%s) >= 0.001 and abs(%2$s) < 10000000 and length(%1$s) <= 16"
            .formatted(text, value));
    return "case when %s like '%%.%%' then %1$s else %s end"
        .formatted(text, sql.concat(List.of(text, "'.0'")));
  }

  /**
   * As {@code toString()} does, it drops zeros of the fraction by threes, and some zero seconds.
   */
  private @Nullable String time(String value, Class<?> type, ColumnKind kind) {
    if (kind == ColumnKind.DATE) {
      return type == LocalDate.class || Date.class.isAssignableFrom(type)
          ? sql.quoted(sql.isoDate(value))
          : null;
    }
    boolean instant = type == Instant.class || type == Date.class || type == Timestamp.class;
    boolean local = type == LocalDateTime.class;
    if ((kind != ColumnKind.TIMESTAMP && kind != ColumnKind.ZONED_TIMESTAMP)
        || !(instant || local || type == OffsetDateTime.class || type == ZonedDateTime.class)) {
      return null;
    }
    String end = local ? "\"" : "Z\"";
    String text = sql.concat(List.of("'\"'", sql.isoTime(value, kind), "'" + end + "'"));
    for (String zeros : instant ? List.of("000", ".000") : List.of("000", ".000", ":00")) {
      text = "replace(" + text + ", '" + zeros + end + "', '" + end + "')";
    }
    return text;
  }

  /** Drivers change calendars for old dates, and move a local time that the clocks have skipped. */
  private void guardTime(String value, Class<?> type, ColumnKind kind) {
    String first = kind == ColumnKind.DATE ? "1901-01-01" : "1970-01-03";
    sql.isStill(value, kind).ifPresent(this::guard);
    guard(value + " between '" + first + "' and '9999-01-01'");
    Set<Integer> skipped = type == LocalDateTime.class ? skippedHours() : Set.of();
    if (!skipped.isEmpty()) {
      guard(
          skipped.stream()
              .map(String::valueOf)
              .collect(joining(", ", "extract(hour from " + value + ") not in (", ")")));
    }
  }

  private static Set<Integer> skippedHours() {
    ZoneRules rules = ZoneId.systemDefault().getRules();
    Set<Integer> hours = new TreeSet<>();
    Stream.concat(
            rules.getTransitions().stream(),
            rules.getTransitionRules().stream().map(rule -> rule.createTransition(2040)))
        .filter(change -> change.isGap() && change.getInstant().isAfter(Instant.EPOCH))
        .forEach(
            gap ->
                Stream.iterate(
                        gap.getDateTimeBefore(),
                        gap.getDateTimeAfter()::isAfter,
                        time -> time.plusMinutes(1))
                    .forEach(time -> hours.add(time.getHour())));
    return hours;
  }

  /**
   * The zones of the JVM, the driver and Hibernate all bear on how a time is read. So sample times
   * are made into JSON both ways, and compared.
   */
  private boolean readsTimesAsStored() {
    List<String> selected = new ArrayList<>();
    List<FieldMapping.Basic> readers = new ArrayList<>();
    times.forEach(
        (basic, kind) -> {
          for (String sample : SAMPLE_TIMES) {
            String value =
                sql.timeLiteral(kind == ColumnKind.DATE ? sample.substring(0, 10) : sample, kind);
            selected.add(value + ", " + time(value, javaTypeOf(basic.column()), kind));
            readers.add(basic);
          }
        });
    List<Boolean> same = new ArrayList<>();
    if (!selected.isEmpty()) {
      Jdbc.query(
          session,
          new Sql("select " + String.join(", ", selected)),
          row -> {
            for (int i = 0; i < readers.size(); i++) {
              Object read = readers.get(i).column().read(row, 2 * i + 1, session);
              same.add(
                  Json.write(readers.get(i).encodeValue(read)).equals(row.getString(2 * i + 2)));
            }
          });
    }
    return !same.contains(false);
  }

  /** A null passes, though not by {@code is null}: on MariaDB that holds for a zero date too. */
  private void guard(String condition) {
    guards.add("(" + condition + ") is not false");
  }

  /**
   * A descriptor of the application's own may read anything out of a column, and a LOB's column may
   * hold only its handle.
   */
  private ColumnKind kindOf(SqlColumn column) {
    JdbcMapping mapping = column.mapping();
    ColumnType type = types.get(column);
    return type != null
            && !mapping.getJdbcType().isLob()
            && Stream.of(mapping, mapping.getJdbcType(), mapping.getJdbcJavaType())
                .map(descriptor -> descriptor.getClass().getName())
                .allMatch(
                    name ->
                        name.startsWith("org.hibernate.")
                            || name.startsWith("dev.smartid.hibernate.internal."))
        ? type.kind
        : ColumnKind.OTHER;
  }

  private static Class<?> javaTypeOf(SqlColumn column) {
    return column.mapping().getJdbcJavaType().getJavaTypeClass();
  }
}
