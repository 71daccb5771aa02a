package dev.smartid.hibernate.internal.db.h2;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import dev.smartid.hibernate.internal.support.Json;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.h2.api.Trigger;
import org.jspecify.annotations.Nullable;

/** Queues the rows that a write removes and adds. Databases store this class's name. */
public final class CaptureTrigger implements Trigger {
  /** A migration has renamed or retyped something, or the writer has no right to the table. */
  private static final Pattern CANNOT_FIND_OWNER = Pattern.compile("42...|22...|90110|90096");

  private String schema = "";
  private String name = "";
  private volatile @Nullable Definition definition;

  /**
   * What {@link H2Capture} has put into the trigger's constant.
   *
   * @param positions where the table has each column. H2 makes the trigger anew when that changes.
   */
  private record Definition(Map<String, @Nullable Object> json, Map<String, Integer> positions) {
    String text(String member) {
      return String.valueOf(json.get(member));
    }

    String queue() {
      String queue = text("queue");
      return TableName.of(queue).schema() != null
          ? queue
          : '"' + text("schema").replace("\"", "\"\"") + "\"." + queue;
    }

    List<String> list(String member) {
      return ((List<?>) requireNonNull(json.get(member))).stream().map(String::valueOf).toList();
    }

    @Nullable Object value(@Nullable Object[] row, String column) {
      Integer position = positions.get(column);
      return position == null ? null : row[position];
    }
  }

  /** While H2 alters a table, the trigger's name has a prefix. */
  @Override
  public void init(
      Connection connection, String schema, String name, String table, boolean before, int type) {
    this.schema = schema;
    this.name = name.replaceFirst("(?i).*(smartid_\\w+_[0-9a-f]{8}_[a-z]+)$", "$1");
  }

  @Override
  public void fire(
      Connection connection,
      @Nullable Object @Nullable [] removed,
      @Nullable Object @Nullable [] added)
      throws SQLException {
    Definition table = definition(connection);
    if (table == null || (added != null && isLibrarys(connection, table, removed, added))) {
      return;
    }
    String before = removed == null ? null : imageOf(connection, table, removed);
    String after = added == null ? null : imageOf(connection, table, added);
    if (Objects.equals(before, after)
        && table.positions.keySet().containsAll(table.list("columns"))) {
      return;
    }
    if (removed != null) {
      queue(connection, table, removed, 0, requireNonNull(before));
    }
    if (added != null) {
      queue(connection, table, added, 1, requireNonNull(after));
    }
  }

  private static boolean isLibrarys(
      Connection connection,
      Definition table,
      @Nullable Object @Nullable [] removed,
      @Nullable Object[] added)
      throws SQLException {
    Object before = removed == null ? Long.valueOf(0) : table.value(removed, "smartid_version");
    return Boolean.parseBoolean(table.text("hasCounter"))
        && !Objects.equals(before, table.value(added, "smartid_version"))
        && select(connection, "select @smartid_writer") != null;
  }

  private static String imageOf(Connection connection, Definition table, @Nullable Object[] row)
      throws SQLException {
    Map<String, @Nullable Object> image = new LinkedHashMap<>();
    for (String column : table.list("columns")) {
      if (table.positions.containsKey(column)) {
        image.put(column, keep(connection, table.value(row, column)));
      }
    }
    return Json.write(image);
  }

  private static @Nullable Object keep(Connection connection, @Nullable Object value)
      throws SQLException {
    if (value == null || value instanceof String) {
      return value;
    }
    if (value instanceof Blob blob) {
      return keep(connection, blob.getBytes(1, Math.toIntExact(blob.length())));
    }
    if (value instanceof byte[] bytes) {
      return Map.of(H2Capture.BYTES, HexFormat.of().formatHex(bytes));
    }
    if (value instanceof Array array) {
      return keep(connection, array.getArray());
    }
    if (value instanceof Object[] elements) {
      List<@Nullable Object> kept = new ArrayList<>();
      for (Object element : elements) {
        kept.add(keep(connection, element));
      }
      return kept;
    }
    return select(connection, "select cast(? as varchar)", value);
  }

  /**
   * H2 numbers transactions and sessions anew when it opens, so a session also gets a random text.
   */
  private static void queue(
      Connection connection, Definition table, @Nullable Object[] row, int added, String image)
      throws SQLException {
    List<String> key = table.list("key");
    List<Object> values = new ArrayList<>(List.of(table.text("type"), table.text("name")));
    for (String column : key) {
      Object value = table.value(row, column);
      if (value == null && table.positions.containsKey(column)) {
        return; // a member that no collection holds
      }
      values.add(
          value instanceof OffsetDateTime time
              ? time.withOffsetSameInstant(ZoneOffset.UTC)
              : Objects.requireNonNullElse(value, ""));
    }
    lockOwner(connection, table, row);
    values.addAll(List.of(added, image, OffsetDateTime.now(ZoneOffset.UTC)));
    String insert =
        "insert into %s (%s) values (?, ?, %s, ?, ?, concat(session_id(), ' ', transaction_id(), ' ', set(@smartid_session, coalesce(@smartid_session, random_uuid()))), coalesce(@smartid_writer, ''), ?, left(coalesce(nullif(cast(@smartid_actor as varchar), ''), current_user), 255), left(nullif(cast(@smartid_reason as varchar), ''), 2000))"
            .formatted(
                table.queue(),
                CaptureSql.COLUMNS,
                H2Capture.keyText(Collections.nCopies(key.size(), "?")));
    PlainJdbc.tryWrite(connection, insert, values, failure -> false);
    select(connection, "select set(@smartid_queued, @smartid_writer)");
  }

  /** A writer's connection may be in another schema than the one that the selects are for. */
  private static void lockOwner(Connection connection, Definition table, @Nullable Object[] row)
      throws SQLException {
    for (String owner : table.list("owners")) {
      String sql = owner;
      for (String column : SqlColumn.namesIn(owner).toList()) {
        sql = sql.replaceFirst(Pattern.quote(SqlColumn.ALIAS + "." + column), "?");
      }
      String writersSchema = connection.getSchema();
      connection.setSchema(table.text("schema"));
      try {
        select(
            connection,
            sql + " for update",
            SqlColumn.namesIn(owner).map(name -> table.value(row, SqlColumn.bare(name))).toArray());
      } catch (SQLException e) {
        if (!CANNOT_FIND_OWNER.matcher(e.getSQLState()).matches()) {
          throw e;
        }
      } finally {
        connection.setSchema(writersSchema);
      }
    }
  }

  /** Null if the constant has been dropped, which start-up reports. */
  private @Nullable Definition definition(Connection connection) throws SQLException {
    if (definition == null) {
      Map<String, Integer> positions = new HashMap<>();
      PlainJdbc.query(
          connection,
          "select COLUMN_NAME, ORDINAL_POSITION from INFORMATION_SCHEMA.TRIGGERS join INFORMATION_SCHEMA.COLUMNS on TABLE_SCHEMA = EVENT_OBJECT_SCHEMA and TABLE_NAME = EVENT_OBJECT_TABLE join INFORMATION_SCHEMA.CONSTANTS on CONSTANT_SCHEMA = TRIGGER_SCHEMA and CONSTANT_NAME = TRIGGER_NAME where TRIGGER_SCHEMA = ? and TRIGGER_NAME = ?",
          row -> positions.put(SqlColumn.bare(row.getString(1)), row.getInt(2) - 1),
          schema,
          name);
      if (!positions.isEmpty()) {
        String json = select(connection, "select \"%s\".\"%s\"".formatted(schema, name));
        definition = new Definition(Json.read(requireNonNull(json)), positions);
      }
    }
    return definition;
  }

  private static @Nullable String select(Connection connection, String sql, Object... values)
      throws SQLException {
    List<@Nullable String> result = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      Jdbc.forEach(statement.executeQuery(), row -> result.add(row.getString(1)));
    }
    return result.isEmpty() ? null : result.get(0);
  }
}
