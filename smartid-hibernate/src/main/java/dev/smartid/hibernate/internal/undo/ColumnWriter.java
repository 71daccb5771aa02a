package dev.smartid.hibernate.internal.undo;

import static java.util.stream.Collectors.groupingBy;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Writes with SQL what Hibernate's updates cannot, or cannot yet. The history records it too. */
final class ColumnWriter {
  private final UndoSession undo;
  private final Set<RowRef> rows = new LinkedHashSet<>();
  private final Map<String, List<List<Sql.Parameter>>> statements = new LinkedHashMap<>();

  ColumnWriter(UndoSession undo) {
    this.undo = undo;
  }

  /** Adds the update of some fields of an entity. */
  void set(Target target, Map<Field, @Nullable Object> fields) {
    Map<SqlColumn, @Nullable Object> values =
        new TreeMap<>(
            Comparator.comparing(SqlColumn::table)
                .thenComparing(column -> SqlColumn.bare(column.name())));
    fields.forEach((field, json) -> values.putAll(Columns.valuesOf(field.mapping, json, undo)));
    setColumns(target, values);
  }

  /** Adds the changes of an entity that is not live afterwards, and takes members from it. */
  void setTrashed(Target target) {
    set(target, target.changes(field -> field.write != Field.Write.NEVER));
    for (Field field : target.changes(Field::isCollection).keySet()) {
      List<RowRef> leaving = List.copyOf(Mentions.leaving(undo, target, field));
      if (!leaving.isEmpty() && field.holdsEntities()) {
        undo.moves.unlink(target.row, (PluralAttributeMapping) field.attribute(), leaving);
        rows.add(target.row);
      }
    }
  }

  /** The same for columns. Those of the entity's key stay as they are. */
  void setColumns(Target target, Map<SqlColumn, @Nullable Object> values) {
    EntityPersister persister = target.fields.persister;
    values.keySet().stream()
        .filter(column -> !column.isExpression())
        .collect(
            groupingBy(
                column -> EntityTables.tableOf(persister, column),
                LinkedHashMap::new,
                Collectors.toList()))
        .forEach(
            (table, all) -> {
              KeyColumns key = EntityTables.keyIn(persister, table);
              List<SqlColumn> columns =
                  all.stream().filter(column -> !key.names().contains(column.name())).toList();
              if (!columns.isEmpty()) {
                add(
                    target.row,
                    update(key, new KeyColumns(columns).assign("?")),
                    key,
                    columns.stream().map(column -> column.parameter(values.get(column))).toList());
              }
            });
  }

  /**
   * Adds the delete of the rows in which SQL has set a collection's element to null. Hibernate
   * loads none of them, and would insert their positions or keys again.
   */
  void deleteNullElements(Target target, FieldMapping.Many many) {
    String table = many.key().table();
    StringBuilder delete = new StringBuilder("delete from " + table + " where ");
    many.attribute()
        .getElementDescriptor()
        .forEachSelectable(
            (index, column) -> {
              if (!column.isFormula()) {
                delete.append(column.getSelectionExpression()).append(" is null and ");
              }
            });
    if (many.restriction() != null) {
      delete.append("(").append(SqlColumn.qualify(many.restriction(), table)).append(") and ");
    }
    add(target.row, delete.toString(), many.key(), List.of());
  }

  /** Adds the update of the mark in one table alone, which frees or takes its unique values. */
  void setMark(RowRef row, KeyColumns table, long mark) {
    add(row, update(table, HiddenColumns.MARK + " = ?"), table, List.of(Sql.value(mark)));
  }

  /** Runs the updates that have been added, and returns their rows. */
  Set<RowRef> run() {
    Set<RowRef> written = new LinkedHashSet<>(rows);
    if (!written.isEmpty()) {
      undo.history.journal(undo.session).changing(written);
      undo.history.largeObjects().noteBeforeUpdate(undo.session, List.copyOf(written));
      undo.moves.lockCaches(written);
      statements.forEach((sql, parameters) -> Jdbc.batch(undo.session, sql, parameters));
    }
    rows.clear();
    statements.clear();
    return written;
  }

  private static String update(KeyColumns key, String assignments) {
    return "update " + key.table() + " set " + assignments + " where ";
  }

  /** Takes a statement that lacks only the condition on the entity's key. */
  private void add(RowRef row, String start, KeyColumns key, List<Sql.Parameter> values) {
    rows.add(row);
    statements
        .computeIfAbsent(start + key.matches(""), absent -> new ArrayList<>())
        .add(Stream.concat(values.stream(), key.parameters(row.key()).stream()).toList());
  }
}
