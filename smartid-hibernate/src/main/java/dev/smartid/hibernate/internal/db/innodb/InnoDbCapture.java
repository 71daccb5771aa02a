package dev.smartid.hibernate.internal.db.innodb;

import static dev.smartid.hibernate.internal.db.CaptureSql.literal;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.CaptureCatalog;
import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.Probe;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/**
 * A trigger must name each column, and does so in a statement of its own, whose failure it passes
 * over. So a migration cannot break it. It keeps every value as the hex digits of its bytes or its
 * text, which takes no knowledge of the column's type.
 *
 * <p>A writer's snapshot may lack entries, and it takes a {@link QueueProbe} to find those. To
 * spare most writers that, an update that is queued clears the version's number in {@code
 * smartid_version}. So a row that is all of its entity, and has the number, has no such entries.
 */
public abstract class InnoDbCapture implements CaptureSql {
  /** The member of a queued row that has the time zone in which its timestamps are. */
  private static final String ZONE = "@zone";

  /** The old {@code smartid_version} without the number of the last version. */
  private static final String CLEARED =
      "old.smartid_version - cast(old.smartid_version & 4294967295 as signed)";

  private static final CaptureCatalog CATALOG =
      new CaptureCatalog(
          "select table_name from information_schema.tables where table_schema = coalesce(?, database()) and table_name = ? and table_type <> 'VIEW'",
          "select trigger_name, action_statement from information_schema.triggers where event_object_schema = coalesce(?, database()) and event_object_table = ?",
          "select column_name, data_type, numeric_precision, numeric_scale, datetime_precision, character_set_name, collation_name from information_schema.columns where table_schema = coalesce(?, database()) and table_name = ?",
          /* takesParts= */ true);

  /** The errors are a missing column or table, a missing right, and a value that does not fit. */
  private static final String BODY =
      """
      begin
        if %2$s then begin
          declare fingerprint char(8) default '%1$s';
          declare complete boolean default true;
          declare old_row, new_row, attempt longtext character set utf8mb4;
          declare old_key, new_key varchar(255) character set utf8mb4 default '';
          declare owners integer;
          declare continue handler for 1054, 1146, 1142, 1143, 1267, 1292, 1301 set complete = false;
      %3$s  end; end if;
      end""";

  private static final String INSERT =
      """
          if %1$s_key is not null and not (complete and old_row <=> cast(new_row as binary)) then
      %7$s      insert into %2$s (%3$s) values (%4$s, %5$s, %1$s_key, %6$d, concat(%1$s_row, '}'),
              concat(connection_id(), ' ', coalesce(hex(crc32(nullif(convert(@smartid_transaction using utf8mb4), ''))), utc_timestamp(6))),
              coalesce(@smartid_writer, ''),
              utc_timestamp(6) + interval timestampdiff(microsecond, now(6), sysdate(6)) microsecond,
              left(coalesce(nullif(convert(@smartid_actor using utf8mb4), ''), convert(regexp_replace(user(), '@[^@]*$', '') using utf8mb4)), 255),
              left(nullif(convert(@smartid_reason using utf8mb4), ''), 2000));
            set @smartid_queued = @smartid_writer;
          end if;
      """;

  /** A trigger's definition from its name on, to follow {@code create trigger}. */
  protected static String definition(String queue, CapturedTable table, CapturedTable.Event event) {
    List<String> rows =
        switch (event) {
          case INSERT -> List.of("new");
          case UPDATE, BEFORE_UPDATE -> List.of("old", "new");
          case DELETE -> List.of("old");
        };
    boolean before = event == CapturedTable.Event.BEFORE_UPDATE;
    StringBuilder steps = new StringBuilder();
    rows.forEach(row -> steps.append(reading(table, row)));
    if (before) {
      steps.append(
          "    if not old_row <=> cast(new_row as binary) then set new.smartid_version = %s; end if;\n"
              .formatted(CLEARED));
    } else {
      rows.forEach(row -> steps.append(queueing(queue, table, row)));
    }
    return "%s%s %s on %s for each row\n%s"
        .formatted(
            TableName.of(table.table()).prefix(),
            table.triggerName(event),
            before ? "before update" : "after " + SqlColumn.bare(event.name()),
            table.table(),
            BODY.formatted(table.fingerprint(), isNotLibrarys(table, event), steps));
  }

  private static String isNotLibrarys(CapturedTable table, CapturedTable.Event event) {
    String counterIn = "@smartid_writer is null or new.smartid_version in (%s)";
    return switch (table.hasCounter() ? event : CapturedTable.Event.DELETE) {
      case INSERT -> counterIn.formatted("0");
      case UPDATE -> counterIn.formatted("old.smartid_version, " + CLEARED);
      case BEFORE_UPDATE -> counterIn.formatted("old.smartid_version");
      case DELETE -> "true";
    };
  }

  /** A trigger may take no other than a shared lock on a table that its statement reads. */
  private static String queueing(String queue, CapturedTable table, String row) {
    String key =
        keyText(
            table.key(), table.key().stream().map(column -> row + "." + column.name()).toList());
    if (table.key().stream().anyMatch(CapturedTable.Column::isTimestamp)) {
      // In any other zone, a timestamp column has a text that the library cannot know.
      key = "left(" + key + ", if(@@time_zone = @@global.time_zone, 255, 0))";
    }
    return "    set %1$s_key = %2$s;\n    if not complete then set %1$s_key = coalesce(%1$s_key, ''); end if;\n"
            .formatted(row, key)
        + INSERT.formatted(
            row,
            queue,
            COLUMNS,
            literal(table.type()),
            literal(table.name()),
            row.equals("new") ? 1 : 0,
            table.owners().stream()
                .map(owner -> owner.replace(SqlColumn.ALIAS, row))
                .map(owner -> "      set owners = (" + owner + " limit 1 lock in share mode);\n")
                .collect(joining()));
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
      String value = row + "." + column.name() + (column.isFloat() ? " + 0e0" : "");
      steps.append(
          "    set attempt = concat(%1$s_row, %2$s, if(%3$s is null, 'null', concat('\"', if(charset(%3$s) = 'binary', hex(cast(%3$s as binary)), hex(convert(%3$s using utf8mb4))), '\"'))); %4$s"
              .formatted(row, literal(",\"" + column.label() + "\":"), value, keep));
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
    String cast =
        cast(
            type,
            column.getInt(3),
            column.getInt(4),
            column.getInt(5),
            column.getString(6),
            column.getString(7));
    return (value, image) ->
        type.equals("timestamp")
            ? new Sql("")
                .add(
                    "convert_tz(" + cast + ", ?, @@time_zone)",
                    Sql.text((String) value),
                    Sql.text((String) image.get(ZONE)))
            : new Sql("").add(cast, Sql.text((String) value));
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
  public List<String> keyTexts(List<CapturedTable.Column> key) {
    return CaptureSql.readings(
            key, List.of("?", "convert_tz(?, @@time_zone, @@global.time_zone)"), List.of("?"))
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
  public boolean seesCascades() {
    return false;
  }
}
