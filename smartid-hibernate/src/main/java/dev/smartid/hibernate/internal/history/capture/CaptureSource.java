package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.SmartType;
import java.sql.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that holds a part of a type's documents: a row of each entity, or some collections. */
final class CaptureSource {
  final SmartType type;

  /** The entity's key in this table. */
  final KeyColumns key;

  /** What the documents take from a row. */
  final List<SqlColumn> columns;

  /** The collections whose elements its rows are. None if they are the entities' own. */
  final List<FieldMapping.Many> collections;

  /** The class of all its rows, with a table per class. */
  final @Nullable DocumentSchema schema;

  /** Whether an entity exists while it has a row here. */
  final boolean isRoot;

  final CapturedTable table;

  private CaptureSource(
      SmartType type,
      KeyColumns key,
      List<SqlColumn> columns,
      List<FieldMapping.Many> collections,
      @Nullable DocumentSchema schema,
      boolean isOnlyTable) {
    this.type = type;
    this.key = key;
    this.columns = columns;
    this.collections = collections;
    this.schema = schema;
    this.isRoot = collections.isEmpty() && type.tables().stream().anyMatch(key::isSameAs);
    String identity = type.name() + " " + TableName.of(key.table()).name() + " " + key.names();
    this.table =
        new CapturedTable(
            prefixOf(type.name()) + CapturedTable.digest(SqlColumn.bare(identity)),
            type.name(),
            key.table(),
            searchedParts(key.stored()).stream()
                .map(i -> columnOf(key.stored().columns().get(i)))
                .toList(),
            keptColumns(),
            isRoot,
            isOnlyTable,
            isRoot ? List.of() : type.tables().stream().map(this::ownerIn).toList());
  }

  static List<CaptureSource> of(SmartType type, RowReader reader) {
    List<CaptureSource> sources = new ArrayList<>();
    boolean isOnly = reader.tables().size() == 1 && reader.collections().isEmpty();
    for (RowReader.Table table : reader.tables()) {
      sources.add(
          new CaptureSource(type, table.key(), table.columns(), List.of(), table.schema(), isOnly));
    }
    Map<List<Object>, Map<Object, FieldMapping.Many>> byTable = new LinkedHashMap<>();
    for (FieldMapping.Many many : reader.collections()) {
      byTable
          .computeIfAbsent(
              List.of(many.key().table(), many.key().names()), absent -> new LinkedHashMap<>())
          .putIfAbsent(many.role(), many);
    }
    for (Map<Object, FieldMapping.Many> byRole : byTable.values()) {
      List<FieldMapping.Many> collections = List.copyOf(byRole.values());
      List<SqlColumn> columns =
          collections.stream()
              .flatMap(many -> Stream.of(many.element(), many.index()))
              .filter(Objects::nonNull)
              .flatMap(FieldMapping::columns)
              .distinct()
              .toList();
      sources.add(
          new CaptureSource(type, collections.get(0).key(), columns, collections, null, false));
    }
    return sources;
  }

  /**
   * The positions of the columns by which a key is searched for. The search tries two types for a
   * timestamp, so it leaves out any after the first.
   */
  static List<Integer> searchedParts(KeyColumns key) {
    List<Boolean> isTime =
        key.columns().stream().map(column -> columnOf(column).isTimestamp()).toList();
    return IntStream.range(0, key.size())
        .filter(i -> !isTime.get(i) || i == isTime.indexOf(true))
        .boxed()
        .toList();
  }

  static boolean isTriggerOf(String type, String trigger) {
    return trigger.matches(prefixOf(type) + "[0-9a-f]{8}_(before_)?(insert|update|delete)");
  }

  static CapturedTable.Column columnOf(SqlColumn column) {
    return new CapturedTable.Column(column.name(), column.mapping().getJdbcType().getDdlTypeCode());
  }

  private static String prefixOf(String type) {
    return "smartid_"
        + type.substring(0, Math.min(type.length(), 30)).replaceAll("[^a-z0-9]", "_")
        + "_";
  }

  private String ownerIn(KeyColumns root) {
    return "select 1 from %s smartid_o where %s"
        .formatted(root.table(), root.joins("smartid_o", key, SqlColumn.ALIAS));
  }

  /** The columns that its key, its values and its collections' restrictions read, by name. */
  private List<CapturedTable.Column> keptColumns() {
    Map<String, CapturedTable.Column> kept = new TreeMap<>();
    List<String> expressions = new ArrayList<>();
    for (SqlColumn column : Stream.concat(key.columns().stream(), columns.stream()).toList()) {
      if (column.isExpression()) {
        expressions.add(column.name());
      } else {
        kept.putIfAbsent(SqlColumn.bare(column.name()), columnOf(column));
      }
    }
    collections.stream()
        .map(FieldMapping.Many::restriction)
        .filter(Objects::nonNull)
        .forEach(expressions::add);
    Stream.concat(
            expressions.stream().flatMap(SqlColumn::namesIn),
            isRoot ? Stream.of(HiddenColumns.MARK) : Stream.empty())
        .forEach(
            name ->
                kept.putIfAbsent(
                    SqlColumn.bare(name), new CapturedTable.Column(name, Types.OTHER)));
    return List.copyOf(kept.values());
  }
}
