package dev.smartid.hibernate.internal.history.capture;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.history.store.Documents.Document;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.support.Json;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/**
 * A row of one of an entity's tables, as the table has it or as a trigger has kept it.
 *
 * @param values null if the mapping cannot read one of them, such as an unknown constant of an enum
 * @param elements what the row is in each collection that has it
 */
record TableRow(
    CaptureSource source,
    RowRef entity,
    long mark,
    @Nullable Map<SqlColumn, @Nullable Object> values,
    Map<NavigableRole, CollectionReader.Element> elements,
    Missing missing) {

  /**
   * What no trigger has kept of a row.
   *
   * @param columns by bare name
   * @param guessed whether the only one has the value of the only column that is no longer mapped
   * @param standIn the document from which their fields are taken. Without one, they are left out.
   */
  record Missing(Set<String> columns, boolean guessed, @Nullable Document standIn) {
    static final Missing NOTHING = new Missing(Set.of(), false, null);

    static Missing allOf(CaptureSource source, @Nullable Document standIn) {
      return new Missing(
          Set.copyOf(CapturedTable.labelsOf(source.table.columns())), false, standIn);
    }
  }

  boolean isComplete() {
    return missing.columns.isEmpty();
  }

  boolean lacks(SqlColumn column) {
    return !isComplete()
        && source.columns.contains(column)
        && SqlColumn.namesIn(column.sql(SqlColumn.ALIAS))
            .map(SqlColumn::bare)
            .anyMatch(missing.columns::contains);
  }

  TableRow with(Missing other) {
    return new TableRow(source, entity, mark, values, elements, other);
  }

  TableRow withElements(Map<NavigableRole, CollectionReader.Element> other) {
    return new TableRow(source, entity, mark, values, other, missing);
  }

  /** The row with what another of its table has in the columns that it lacks. */
  TableRow filledFrom(TableRow other) {
    Map<SqlColumn, @Nullable Object> known = other.values;
    if (isComplete() || values == null || known == null) {
      return this;
    }
    Map<SqlColumn, @Nullable Object> filled = new HashMap<>(values);
    filled.replaceAll((column, value) -> lacks(column) ? known.get(column) : value);
    Missing left =
        new Missing(
            missing.columns.stream().filter(other.missing.columns::contains).collect(toSet()),
            false,
            other.missing.standIn != null ? other.missing.standIn : missing.standIn);
    return new TableRow(source, entity, mark, filled, elements, left);
  }

  /** What tells it from its entity's other rows: its table, and its index or else its element. */
  Object identity() {
    return List.of(
        source,
        elements.values().stream()
            .map(
                each ->
                    Json.write(Arrays.asList(each.index() != null ? each.index() : each.value())))
            .collect(toSet()));
  }
}
