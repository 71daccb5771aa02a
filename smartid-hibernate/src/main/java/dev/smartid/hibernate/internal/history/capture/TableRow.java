package dev.smartid.hibernate.internal.history.capture;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.support.Json;
import java.util.Arrays;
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
 * @param missing the columns that the trigger has not kept, by bare name
 */
record TableRow(
    CaptureSource source,
    RowRef entity,
    long mark,
    @Nullable Map<SqlColumn, @Nullable Object> values,
    Map<NavigableRole, CollectionReader.Element> elements,
    Set<String> missing) {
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
