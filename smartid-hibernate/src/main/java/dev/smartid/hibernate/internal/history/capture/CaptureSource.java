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
import org.hibernate.type.SqlTypes;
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
      @Nullable DocumentSchema schema) {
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
            key.lookup() != null
                ? List.of()
                : searchedParts(type).stream().map(i -> columnOf(key.columns().get(i))).toList(),
            keptColumns(),
            isRoot);
  }

  static List<CaptureSource> of(SmartType type, RowReader reader) {
    List<CaptureSource> sources = new ArrayList<>();
    for (RowReader.Table table : reader.tables()) {
      sources.add(new CaptureSource(type, table.key(), table.columns(), List.of(), table.schema()));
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
      sources.add(new CaptureSource(type, collections.get(0).key(), columns, collections, null));
    }
    return sources;
  }

  /** The positions of those parts of a type's key that have one text, as column or as parameter. */
  static List<Integer> searchedParts(SmartType type) {
    return IntStream.range(0, type.key().size())
        .filter(
            i -> {
              int code = columnOf(type.key().columns().get(i)).jdbcType();
              return SqlTypes.isIntegral(code)
                  || SqlTypes.isCharacterType(code)
                  || SqlTypes.isBinaryType(code)
                  || code == SqlTypes.UUID
                  || code == Types.DATE;
            })
        .boxed()
        .toList();
  }

  static boolean isTriggerOf(String type, String trigger) {
    return trigger.matches(prefixOf(type) + "[0-9a-f]{8}_(insert|update|delete)");
  }

  static CapturedTable.Column columnOf(SqlColumn column) {
    return new CapturedTable.Column(column.name(), column.mapping().getJdbcType().getDdlTypeCode());
  }

  private static String prefixOf(String type) {
    return "smartid_"
        + type.substring(0, Math.min(type.length(), 30)).replaceAll("[^a-z0-9]", "_")
        + "_";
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
