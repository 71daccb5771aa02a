package dev.smartid.hibernate.internal.undo;

import static java.util.stream.Collectors.toCollection;

import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.IdValues;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * An entity that a stored value names.
 *
 * @param reference the association that names it, or null for a {@code SmartId} in a basic value
 * @param row null for a plain entity
 * @param member whether it is itself an element of a collection
 */
record Mention(
    FieldMapping.@Nullable Reference reference, Object json, @Nullable RowRef row, boolean member) {
  /** All that a value of a field names, at any depth. */
  static Set<Mention> in(UndoSession undo, Field field, @Nullable Object json) {
    Set<Mention> found = new LinkedHashSet<>();
    collect(undo, field.mapping, json, false, found);
    return found;
  }

  /** The smart entities that a value names through associations. */
  static Set<RowRef> rowsIn(UndoSession undo, Field field, @Nullable Object json) {
    return in(undo, field, json).stream()
        .filter(mention -> mention.reference != null)
        .flatMap(mention -> Stream.ofNullable(mention.row))
        .collect(toCollection(LinkedHashSet::new));
  }

  /** All smart entities that some values name, by their ids too. */
  static Set<RowRef> allRowsIn(UndoSession undo, Map<Field, @Nullable Object> values) {
    Set<RowRef> rows = new LinkedHashSet<>();
    values.forEach(
        (field, json) ->
            in(undo, field, json)
                .forEach(mention -> Optional.ofNullable(mention.row).ifPresent(rows::add)));
    return rows;
  }

  /** Whether another names the same entity. Comparing whole mappings would be slow. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Mention mention
        && mention.json.equals(json)
        && Objects.equals(mention.target(), target());
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  private @Nullable EntityPersister target() {
    return reference == null ? null : reference.target();
  }

  private static void collect(
      UndoSession undo,
      @Nullable FieldMapping mapping,
      @Nullable Object json,
      boolean member,
      Set<Mention> found) {
    if (mapping == null || json == null) {
      return;
    }
    if (mapping.forValue(json) instanceof FieldMapping.Reference reference) {
      SmartType type = reference.type();
      found.add(
          new Mention(
              reference,
              json,
              type == null ? null : type.row(reference.decodeKey(json, undo.session)),
              member));
    } else if (mapping instanceof FieldMapping.Basic basic && IdValues.canBeIn(basic.mapping())) {
      IdValues.forEachIn(
          basic.decode(json, undo.session),
          id ->
              undo.model.rowOf(id).ifPresent(row -> found.add(new Mention(null, id, row, false))));
    } else if (mapping instanceof FieldMapping.Embedded embedded) {
      for (FieldMapping.Member inner : embedded.members()) {
        collect(undo, inner.field(), Documents.membersOf(json).get(inner.name()), false, found);
      }
    } else if (mapping instanceof FieldMapping.Many many) {
      for (Object entry : (List<?>) json) {
        collect(undo, many.index(), many.keyOf(entry), false, found);
        collect(undo, many.element(), many.elementOf(entry), true, found);
      }
    }
  }
}
