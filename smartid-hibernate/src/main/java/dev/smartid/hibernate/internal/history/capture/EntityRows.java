package dev.smartid.hibernate.internal.history.capture;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/** The rows that one entity has in all its tables, in which writes can be taken back. */
final class EntityRows {
  private static final System.Logger LOG = System.getLogger(EntityRows.class.getName());

  private final RowRef entity;
  private final RowReader reader;
  private final Map<CaptureSource, TableRow> rows = new HashMap<>();

  /** What stands in for a column that a trigger has not kept. */
  private final Map<SqlColumn, @Nullable Object> today = new HashMap<>();

  /** The elements of each collection, by their JSON text. A bag may have one many times. */
  private final Map<NavigableRole, Map<String, List<CollectionReader.Element>>> elements =
      new HashMap<>();

  private int unreadableElements;

  EntityRows(RowRef entity, RowReader reader, List<TableRow> current) {
    this.entity = entity;
    this.reader = reader;
    for (TableRow row : current) {
      set(row, true);
      if (row.values() != null && row.source().collections.isEmpty()) {
        today.putAll(row.values());
      }
    }
  }

  EntityRows copy() {
    EntityRows copy = new EntityRows(entity, reader, List.of());
    copy.rows.putAll(rows);
    copy.today.putAll(today);
    elements.forEach(
        (role, byText) -> {
          Map<String, List<CollectionReader.Element>> own = new HashMap<>();
          byText.forEach((text, same) -> own.put(text, new ArrayList<>(same)));
          copy.elements.put(role, own);
        });
    copy.unreadableElements = unreadableElements;
    return copy;
  }

  /**
   * Where a table has one row for the entity, its last queued write tells more surely what that was
   * than the table does, which may have changed since without a trigger's notice.
   */
  void confirm(TableRow row, boolean added) {
    if (row.source().collections.isEmpty()) {
      set(row, added);
    }
  }

  void undo(TableRow row, boolean added) {
    set(row, !added);
  }

  private void set(TableRow row, boolean present) {
    if (row.source().collections.isEmpty()) {
      rows.compute(row.source(), (source, old) -> present ? row : null);
    } else if (row.values() == null) {
      unreadableElements += present ? 1 : -1;
    }
    row.elements()
        .forEach(
            (role, element) -> {
              List<CollectionReader.Element> same =
                  elements
                      .computeIfAbsent(role, absent -> new HashMap<>())
                      .computeIfAbsent(
                          Json.write(Arrays.asList(element.index(), element.value())),
                          absent -> new ArrayList<>(1));
              if (present) {
                same.add(element);
              } else if (!same.isEmpty()) {
                same.remove(same.size() - 1);
              }
            });
  }

  /** Encodes the entity as it now stands. */
  QueuedEntity.State state(CaptureQueue.@Nullable Entry cause, boolean removesRoot) {
    TableRow root =
        rows.values().stream().filter(row -> row.source().isRoot).findAny().orElse(null);
    if (root == null) {
      return new QueuedEntity.State(null, true, cause, removesRoot);
    }
    RowReader.Row encoded = null;
    if (unreadableElements <= 0 && rows.values().stream().allMatch(row -> row.values() != null)) {
      try {
        encoded = reader.encode(entity, root.source().schema, root.mark(), source());
      } catch (RuntimeException unreadable) {
        LOG.log(System.Logger.Level.DEBUG, "Cannot encode a state of " + entity, unreadable);
      }
    }
    return new QueuedEntity.State(encoded, encoded != null, cause, false);
  }

  private FieldMapping.Source source() {
    Map<SqlColumn, @Nullable Object> values = new HashMap<>();
    for (TableRow row : rows.values()) {
      requireNonNull(row.values())
          .forEach(
              (column, value) ->
                  values.put(column, isMissing(column, row) ? today.get(column) : value));
    }
    return new FieldMapping.Source() {
      @Override
      public @Nullable Object column(SqlColumn column) {
        return values.get(column);
      }

      @Override
      public List<@Nullable Object> elements(FieldMapping.Many collection) {
        return CollectionReader.arrange(
            collection,
            elements.getOrDefault(collection.role(), Map.of()).values().stream()
                .flatMap(List::stream)
                .toList());
      }
    };
  }

  private static boolean isMissing(SqlColumn column, TableRow row) {
    return !row.missing().isEmpty()
        && SqlColumn.namesIn(column.sql(SqlColumn.ALIAS))
            .map(SqlColumn::bare)
            .anyMatch(row.missing()::contains);
  }
}
