package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.UndoConflict;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.hibernate.internal.document.DefaultValues;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.read.Differ;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.generator.Generator;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Finds the values that a target needs, and that its history cannot give. */
final class ValueChecks {
  /** An attribute that is not taken from the history. */
  private record Lost(String path, boolean required) {}

  private ValueChecks() {}

  static @Nullable Object decode(UndoSession undo, Field field, @Nullable Object json) {
    return new Differ(undo.session).valueOf(field.mapping, json);
  }

  /** Turns each change whose stored value no longer fits its field into a conflict. */
  static void checkFit(UndoSession undo, Target target) {
    for (Field field : List.copyOf(target.changes.keySet())) {
      try {
        field.<@Nullable Object>decoding(
            "the history of " + target.row, () -> decode(undo, field, target.wanted(field)));
      } catch (SmartIdException unfit) {
        target.changes.remove(field);
        target.conflicts.add(
            new Conflict(
                target, UndoConflict.Kind.NOT_WRITABLE, field, String.valueOf(unfit.getMessage())));
      }
    }
    if (target.now != null && target.isLive()) {
      target.changes.forEach(
          (field, value) -> {
            if (value == null && field.write != Field.Write.NEVER && needsValue(field)) {
              target.conflicts.add(
                  new Conflict(
                      target,
                      UndoConflict.Kind.NOT_WRITABLE,
                      field,
                      "'%s' had no value then, and is required today. %s"
                          .formatted(field, Conflict.COPY_BY_HAND)));
            }
          });
    }
  }

  /** An attribute inside an embeddable may be required only as long as the embeddable is there. */
  private static boolean needsValue(Field field) {
    return !field.isPosition()
        && field.attribute().equals(field.topAttribute())
        && !(field.mapping instanceof FieldMapping.Embedded)
        && isNeeded(field.attribute());
  }

  /** The fields of an entity that is inserted again which the history does not give it. */
  static List<String> lostPaths(Target target) {
    return Stream.concat(
            lostIn(target).stream().map(Lost::path),
            target.fields.all.stream()
                .filter(field -> !field.isPosition() && !target.changes.containsKey(field))
                .map(field -> field.path))
        .sorted()
        .toList();
  }

  /** The required values that an insert would lack. */
  static List<Conflict> missingValues(UndoSession undo, Target target) {
    List<String> paths = new ArrayList<>();
    lostIn(target).stream().filter(Lost::required).forEach(lost -> paths.add(lost.path));
    for (Field field : target.fields.all) {
      // A field that is newer than the delete has what the constructor gives it.
      if (target.wanted(field) == null
          && needsValue(field)
          && (target.changes.containsKey(field)
              || field.attribute().getValue(target.fields.persister.instantiate(null, undo.session))
                  == null)) {
        paths.add(field.path);
      }
    }
    return paths.stream()
        .map(
            path ->
                new Conflict(
                        target,
                        UndoConflict.Kind.VALUE_LOST,
                        null,
                        "'%s' is required, and an undo cannot take it from the history. Persist the entity anew, with the fields of history().at(..)."
                            .formatted(path))
                    .at(path))
        .toList();
  }

  private static List<Lost> lostIn(Target target) {
    if (target.row.type().declaration().isTagLink()) {
      return List.of(); // its only such field follows from its id
    }
    List<Lost> lost = new ArrayList<>();
    Map<?, ?> state = requireNonNull(target.lastState).json();
    collect("", target.fields.persister, target.fields.schema.members(), List.of(state), lost);
    return lost;
  }

  /** Takes the stored values of the entity or embeddables that have the attributes. */
  private static void collect(
      String prefix,
      ManagedMappingType type,
      List<FieldMapping.Member> members,
      List<?> holders,
      List<Lost> lost) {
    type.forEachAttributeMapping(
        attribute -> {
          String name = attribute.getAttributeName();
          FieldMapping.Member member =
              members.stream().filter(own -> own.name().equals(name)).findAny().orElse(null);
          Class<?> owner =
              type instanceof EntityPersister entity
                  ? entity.getMappedClass()
                  : FieldAnnotations.ownerOf(attribute);
          if (member == null
              ? FieldAnnotations.has(owner, name, NotVersioned.class)
              : member.secret()) {
            lost.add(new Lost(prefix + name, !holders.isEmpty() && isNeeded(attribute)));
          } else if (member != null) {
            List<@Nullable Object> values = new ArrayList<>();
            holders.forEach(holder -> values.add(Documents.membersOf(holder).get(name)));
            FieldMapping inner = member.field();
            if (inner instanceof FieldMapping.Many many) {
              List<?> collections = new ArrayList<>(values);
              values.clear();
              collections.forEach(
                  entries ->
                      Field.entriesOf(entries).forEach(entry -> values.add(many.elementOf(entry))));
              inner = many.element();
            }
            if (inner instanceof FieldMapping.Embedded embedded) {
              collect(prefix + name + ".", embedded.type(), embedded.members(), values, lost);
            }
          }
        });
  }

  /** Whether a write fails without a value. A primitive has its zero, and a generator makes one. */
  private static boolean isNeeded(AttributeMapping attribute) {
    if (attribute instanceof EmbeddableValuedModelPart embedded) {
      boolean[] needed = {false};
      embedded
          .getEmbeddableTypeDescriptor()
          .forEachAttributeMapping(inner -> needed[0] |= isNeeded(inner));
      return needed[0];
    }
    Generator generator = attribute.getGenerator();
    return Fields.isRequired(attribute)
        && attribute.getAttributeMetadata().isInsertable()
        && DefaultValues.orDefault(attribute, null) == null
        && (generator == null || !generator.generatesOnInsert());
  }
}
