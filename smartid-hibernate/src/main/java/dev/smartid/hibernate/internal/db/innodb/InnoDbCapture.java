package dev.smartid.hibernate.internal.db.innodb;

import static dev.smartid.hibernate.internal.db.CaptureSql.literal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.CaptureCatalog;
import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.Probe;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/**
 * A trigger must name each column, and does so in a statement of its own, whose failure it passes
 * over. So a migration cannot break it. It keeps every value as the hex digits of its bytes or its
 * text, which takes no knowledge of the column's type.
 *
 * <p>A writer's snapshot may lack entries, and it takes a {@link QueueProbe} to find those. To
 * spare most writers that, an insert or update that is queued clears the version's number in {@code
 * smartid_version}. So a row that is all of its entity, and has the number, has no such entries.
 *
 * <p>The server sets up all of a trigger's variables for each row, even for the library's own
 * writes, which use none. So the triggers have few.
 */
public abstract class InnoDbCapture implements CaptureSql {
  /** The member of a queued row that has the time zone in which its timestamps are. */
  private static final String ZONE = "@zone";

  /**
   * Ends the name of the member that has a timestamp as seconds since 1970. Its text would not do
   * for the hour that the zone repeats when the clocks go back.
   */
  private static final String EPOCH = "@epoch";

  private static final CaptureCatalog CATALOG =
      new CaptureCatalog(
          "select table_name from information_schema.tables where table_schema = coalesce(?, database()) and table_name = ? and table_type <> 'VIEW'",
          "select trigger_name, action_statement from information_schema.triggers where event_object_schema = coalesce(?, database()) and event_object_table = ?",
          "select column_name, data_type, numeric_precision, numeric_scale, character_set_name, collation_name from information_schema.columns where table_schema = coalesce(?, database()) and table_name = ?",
          /* takesParts= */ true);

  /** A missing column or table, a missing right, and a value that does not fit. */
  private static final String ERRORS = "1054, 1146, 1142, 1143, 1267, 1292, 1301";

  private static final String BODY =
      """
      begin
        if %2$s then smartid_%1$s: begin
      %3$s  end; end if;
      end""";

  private static final String DECLARATIONS =
      """
          declare complete boolean default true;
          declare old_row, new_row, key_text, attempt longtext character set utf8mb4;
          declare continue handler for %s set complete = false;
      """
          .formatted(ERRORS);

  private static final String INSERT =
      """
          if key_text is not null and not (complete and old_row <=> cast(new_row as binary)) then
      %7$s      insert into %2$s (%3$s) values (%4$s, %5$s, key_text, %6$d, concat(%1$s_row, '}'),
              concat(connection_id(), ' ', coalesce(hex(crc32(nullif(convert(@smartid_transaction using utf8mb4), ''))), utc_timestamp(6))),
              coalesce(@smartid_writer, ''),
              utc_timestamp(6) + interval timestampdiff(microsecond, now(6), sysdate(6)) microsecond,
              left(coalesce(nullif(convert(@smartid_actor using utf8mb4), ''), convert(regexp_replace(user(), '@[^@]*$', '') using utf8mb4)), 255),
              left(nullif(convert(@smartid_reason using utf8mb4), ''), 2000));
            set @smartid_queued = @smartid_writer;
          end if;
      """;

  /** A trigger's definition from its name on, to follow {@code create trigger}. */
  protected String definition(String queue, CapturedTable table, CapturedTable.Event event) {
    String steps =
        switch (event) {
          case INSERT -> queueing(queue, table, List.of("new"));
          case UPDATE -> queueing(queue, table, List.of("old", "new"));
          case DELETE -> queueing(queue, table, List.of("old"));
          case BEFORE_INSERT -> "    set new.smartid_version = " + cleared("new") + ";\n";
          case BEFORE_UPDATE -> clearingIfChanged(table);
        };
    String write = SqlColumn.bare(event.name()).replace('_', ' ');
    return "%s%s %s on %s for each row\n%s"
        .formatted(
            TableName.of(table.table()).prefix(),
            table.triggerName(event),
            write.startsWith("before") ? write : "after " + write,
            table.table(),
            BODY.formatted(table.fingerprint(), isNotLibrarys(table, event), steps));
  }

  /**
   * The statement that sets a variable to a column's value: in UTC if the column is a {@code
   * timestamp}, which each session shows in its own zone, and as it is if it is a {@code datetime}.
   */
  protected abstract String setInUtc(String variable, String column);

  private static String isNotLibrarys(CapturedTable table, CapturedTable.Event event) {
    String unnamed = "@smartid_writer is null";
    String counterIn = unnamed + " or new.smartid_version in (%s)";
    return switch (table.hasCounter() ? event : CapturedTable.Event.DELETE) {
      case INSERT -> counterIn.formatted("0");
      case UPDATE -> counterIn.formatted("old.smartid_version, " + cleared("old"));
      case BEFORE_INSERT -> unnamed;
      case BEFORE_UPDATE -> counterIn.formatted("old.smartid_version");
      case DELETE -> "true";
    };
  }

  /** A row's {@code smartid_version} without the number of the last version. */
  private static String cleared(String row) {
    return "%1$s.smartid_version - cast(%1$s.smartid_version & 4294967295 as signed)"
        .formatted(row);
  }

  /** An update that changes nothing must stay one, or it would set off {@code on update}. */
  private static String clearingIfChanged(CapturedTable table) {
    StringBuilder steps =
        new StringBuilder("    declare continue handler for " + ERRORS + " begin end;\n");
    Map<String, String> before = members(table, "old");
    members(table, "new")
        .forEach(
            (name, value) ->
                steps.append(
                    "    if not (%s <=> %s) then set new.smartid_version = %s; end if;\n"
                        .formatted(before.get(name), value, cleared("old"))));
    return steps.toString();
  }

  private String queueing(String queue, CapturedTable table, List<String> rows) {
    StringBuilder steps = new StringBuilder(DECLARATIONS);
    rows.forEach(row -> steps.append(reading(table, row)));
    for (String row : rows) {
      steps.append(readingKey(table, row));
      steps.append(
          INSERT.formatted(
              row,
              queue,
              COLUMNS,
              literal(table.type()),
              literal(table.name()),
              row.equals("new") ? 1 : rows.contains("new") ? 0 : -1,
              lockingOwners(table, row)));
    }
    return steps.toString();
  }

  /** A trigger may take no other than a shared lock on a table that its statement reads. */
  private static String lockingOwners(CapturedTable table, String row) {
    return table.owners().stream()
        .map(owner -> owner.replace(SqlColumn.ALIAS, row))
        .map(owner -> "      set attempt = (" + owner + " limit 1 lock in share mode);\n")
        .collect(joining());
  }

  /** The text stays null for a member that no collection holds. A key has one timestamp at most. */
  private String readingKey(CapturedTable table, String row) {
    StringBuilder steps = new StringBuilder("    set key_text = null, attempt = null;\n");
    List<String> values = new ArrayList<>();
    for (CapturedTable.Column column : table.key()) {
      String value = row + "." + column.name();
      if (column.isTimestamp()) {
        steps.append("    " + setInUtc("attempt", value) + ";\n");
      }
      values.add(column.isTimestamp() ? "attempt" : value);
    }
    return steps
        + "    set key_text = %s;\n".formatted(keyText(table.key(), values))
        + "    if not complete then set key_text = coalesce(key_text, ''); end if;\n";
  }

  /** MariaDB sets the variable of a failed assignment to null, so each goes through another. */
  private static String reading(CapturedTable table, String row) {
    String keep = "set %s_row = coalesce(attempt, %1$s_row);\n".formatted(row);
    StringBuilder steps =
        new StringBuilder(
            "    set attempt = concat('{\"%s\":', json_quote(@@time_zone)); %s"
                .formatted(ZONE, keep));
    members(table, row)
        .forEach(
            (name, value) ->
                steps.append(
                    "    set attempt = concat(%s_row, %s, %s); %s"
                        .formatted(row, literal(",\"" + name + "\":"), value, keep)));
    return steps.toString();
  }

  /** An expression for the JSON of each member of a queued row, by its name. */
  private static Map<String, String> members(CapturedTable table, String row) {
    Map<String, String> members = new LinkedHashMap<>();
    for (CapturedTable.Column column : table.columns()) {
      // The text of a float has only six digits.
      String value = row + "." + column.name() + (column.isFloat() ? " + 0e0" : "");
      members.put(
          column.label(),
          "if(%1$s is null, 'null', concat('\"', if(charset(%1$s) = 'binary', hex(cast(%1$s as binary)), hex(convert(%1$s using utf8mb4))), '\"'))"
              .formatted(value));
      if (column.isTimestamp()) {
        members.put(
            column.label() + EPOCH,
            "coalesce(concat('\"', nullif(unix_timestamp(%s), 0), '\"'), 'null')".formatted(value));
      }
    }
    return members;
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
  public List<CapturedTable.Event> events(CapturedTable table) {
    return table.isOnlyTable()
        ? List.of(CapturedTable.Event.values())
        : CaptureSql.super.events(table);
  }

  @Override
  public CaptureCatalog catalog() {
    return CATALOG;
  }

  @Override
  public ColumnCast castOf(ResultSet column) throws SQLException {
    String type = SqlColumn.bare(column.getString(2));
    if (type.equals("decimal")) {
      int scale = column.getInt(4);
      return (value, image) -> decimal(textOf((String) value), scale);
    }
    if (type.equals("time") || type.equals("datetime")) {
      return (value, image) -> time(type, textOf((String) value));
    }
    String cast = cast(type, column.getInt(3), column.getString(5), column.getString(6));
    if (!type.equals("timestamp")) {
      return (value, image) -> new Sql("").add(cast, Sql.text((String) value));
    }
    String epoch = SqlColumn.bare(column.getString(1)) + EPOCH;
    return (value, image) ->
        new Sql("")
            .add(
                "coalesce(from_unixtime(cast(? as decimal(18, 6))), convert_tz(%s, ?, @@time_zone))"
                    .formatted(cast),
                Sql.text(value == null ? null : (String) image.get(epoch)),
                Sql.text((String) value),
                Sql.text((String) image.get(ZONE)));
  }

  private static @Nullable String textOf(@Nullable String hex) {
    return hex == null ? null : new String(HexFormat.of().parseHex(hex), UTF_8);
  }

  /** It keeps the digits that it had, as a field may read it as text. */
  private static Sql time(String type, @Nullable String text) {
    int digits = text == null ? 0 : CaptureSql.scaleOf(text.substring(text.lastIndexOf(':') + 1));
    return new Sql("")
        .add("cast(? as %s(%d))".formatted(type, Math.min(digits, 6)), Sql.text(text));
  }

  private static Sql decimal(@Nullable String text, int scale) {
    int digits = text == null ? scale : Math.max(scale, Math.min(CaptureSql.scaleOf(text), 30));
    return new Sql("").add("cast(? as decimal(65, " + digits + "))", Sql.text(text));
  }

  private static String cast(
      String type, int precision, @Nullable String charset, @Nullable String collation) {
    String text = "convert(unhex(?) using utf8mb4)";
    return switch (type) {
      case "tinyint", "smallint", "mediumint", "int", "bigint", "year" ->
          "cast(" + text + (precision > 19 ? " as unsigned)" : " as signed)");
      case "bit" -> "cast(conv(?, 16, 10) as unsigned)";
      case "float", "double", "date", "json", "uuid", "inet4", "inet6" ->
          "cast(%s as %s)".formatted(text, type);
      case "timestamp" -> "cast(%s as datetime(6))".formatted(text);
      default ->
          charset == null
              ? "unhex(?)"
              : "convert(%s using %s) collate %s".formatted(text, charset, collation);
    };
  }

  @Override
  public List<String> keyTexts(List<CapturedTable.Column> key) {
    return CaptureSql.readings(
            key, List.of("?", "convert_tz(?, @@time_zone, '+00:00')"), List.of("?"))
        .map(values -> keyText(key, values))
        .toList();
  }

  /**
   * A digest, which is the same for all spellings that the usual collations let a foreign key have.
   */
  private static String keyText(List<CapturedTable.Column> key, List<String> values) {
    return IntStream.range(0, key.size())
        .mapToObj(i -> keyPart(key.get(i)).formatted(values.get(i)))
        .collect(
            joining(
                ", '/', ",
                "sha2(weight_string(concat(",
                ") collate utf8mb4_unicode_520_ci), 256)"));
  }

  /** Drops what only the type of a key's column decides, such as the zeros around a number. */
  private static String keyPart(CapturedTable.Column column) {
    int type = column.jdbcType();
    if (SqlTypes.isBinaryType(type)) {
      return "convert(trim(trailing '0' from hex(%s)) using utf8mb4)";
    }
    if (SqlTypes.hasDatePart(type)) {
      return "convert(cast(%s as datetime(6)) using utf8mb4)";
    }
    if (column.isFloat() || type == SqlTypes.BOOLEAN || type == SqlTypes.BIT) {
      return "convert(%s + 0e0 using utf8mb4)";
    }
    return SqlTypes.isNumericType(type)
        ? "trim(both '0' from substring_index(concat(convert(%s using utf8mb4), '.'), '.', 2))"
        : "rtrim(convert(%s using utf8mb4))";
  }

  /** A select, as MySQL's driver lets nothing else through a read-only connection. */
  @Override
  public Optional<String> nameTransaction(String name) {
    return Optional.of("select @smartid_writer := " + literal(name));
  }

  @Override
  public Optional<String> connectionId() {
    return Optional.of("connection_id()");
  }

  /** A list of keys may be answered by a scan, which would wait for others' uncommitted entries. */
  @Override
  public Sql entries(String queue, List<Long> ids) {
    return new Sql("(select ? as id" + " union all select ?".repeat(ids.size() - 1))
        .bind(ids.stream().map(Sql::value).toList())
        .add(
            ") k straight_join "
                + queue
                + " smartid_q force index (primary) on smartid_q.id = k.id");
  }

  @Override
  public String deleteFrom() {
    return "delete from smartid_q using ";
  }

  @Override
  public Optional<Probe> probe(String queue, String type, List<Sql> keyTexts) {
    return Optional.of(QueueProbe.of(this, queue, type, keyTexts));
  }

  /** A trigger looks for unqualified names in the database of its table. */
  @Override
  public boolean findsQueue(String queue, String table) {
    return TableName.of(queue).schema() != null || TableName.of(table).schema() == null;
  }

  @Override
  public Set<String> unseenCascades(Connection connection, String table) throws SQLException {
    Set<String> tables = new HashSet<>();
    CATALOG.query(
        connection,
        "select referenced_table_name from information_schema.referential_constraints where constraint_schema = coalesce(?, database()) and table_name = ? and delete_rule in ('CASCADE', 'SET NULL')",
        table,
        row -> tables.add(SqlColumn.bare(row.getString(1))));
    return tables;
  }
}
