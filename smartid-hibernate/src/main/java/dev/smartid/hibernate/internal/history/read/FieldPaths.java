package dev.smartid.hibernate.internal.history.read;

import static java.util.stream.Collectors.joining;

import dev.smartid.InvalidInputException;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.VersionFilter;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.support.Json;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.persister.entity.EntityPersister;

/** The field that one path names in each of the classes that a call covers. */
final class FieldPaths {
  /** How many characters of the path, and of the list of fields, a message has. */
  private static final int MAX_QUOTED = 100;

  private static final int MAX_LISTED = 2_000;

  private final Map<EntityPersister, FieldPath> byClass = new LinkedHashMap<>();

  /**
   * Finds the field in today's classes or, if none has it, in their stored versions.
   *
   * @throws InvalidInputException if they never had it, or keep it out of the history
   */
  FieldPaths(
      HistoryServices history,
      SessionImplementor session,
      List<DocumentSchema> schemas,
      String path) {
    schemas.forEach(
        schema ->
            FieldPath.in(schema, path).ifPresent(field -> byClass.put(schema.persister(), field)));
    if (byClass.isEmpty() && !schemas.isEmpty()) {
      FieldPath dropped = FieldPath.dropped(path);
      if (schemas.stream().anyMatch(schema -> isMapped(schema.persister(), dropped.names()))) {
        throw refusal(
            "The history does not record '%s' of %s. It leaves out a field that is @NotVersioned or computed, and an association that the other side maps. Versioned fields: %s.",
            path, schemas);
      }
      if (path.length() > SplitDocument.MAX_PATH || !isStored(history, session, schemas, dropped)) {
        throw refusal("Unknown field '%s' of %s. Versioned fields: %s.", path, schemas);
      }
      schemas.forEach(schema -> byClass.put(schema.persister(), dropped));
    }
  }

  /** The field in a class, if that has it. */
  Optional<FieldPath> in(DocumentSchema schema) {
    return Optional.ofNullable(byClass.get(schema.persister()));
  }

  /**
   * The names under which every class has the field, unless a stored document may have another
   * field under one of them.
   */
  Optional<List<String>> unambiguousNames(Collection<DocumentSchema> schemas) {
    Set<List<String>> names = new HashSet<>();
    for (DocumentSchema schema : schemas) {
      FieldPath field = in(schema).orElseThrow();
      if (field.members().isEmpty()
          || formerNamesIn(schema.members()).anyMatch(field.names()::contains)) {
        return Optional.empty();
      }
      names.add(field.names());
    }
    return names.stream().findAny().filter(only -> names.size() == 1);
  }

  private static Stream<String> formerNamesIn(List<FieldMapping.Member> members) {
    return members.stream()
        .flatMap(
            member ->
                Stream.concat(
                    member.formerNames().stream(),
                    member.field() instanceof FieldMapping.Embedded embedded
                        ? formerNamesIn(embedded.members())
                        : Stream.empty()));
  }

  /** Whether a large field of a stored document may be this one, or a part of it. */
  boolean mayInclude(String largeField) {
    return byClass.values().stream().anyMatch(field -> field.mayInclude(largeField));
  }

  private static boolean isMapped(ManagedMappingType type, List<String> names) {
    AttributeMapping attribute = type.findAttributeMapping(names.get(0));
    return attribute != null
        && (names.size() == 1
            || (attribute instanceof EmbeddableValuedModelPart embedded
                && isMapped(
                    embedded.getEmbeddableTypeDescriptor(), names.subList(1, names.size()))));
  }

  private static boolean isStored(
      HistoryServices history,
      SessionImplementor session,
      List<DocumentSchema> schemas,
      FieldPath field) {
    VersionFilter filter =
        new VersionFilter(history.model().database())
            .ofTypes(VersionSelection.typesOf(history.model(), schemas))
            .containingAny(List.of(Json.write(field.name()) + ":"));
    VersionSteps steps = new VersionSteps(history, session, Lookup.QUERY);
    return new VersionWalk(new VisibleHistory(history, session), filter, false, 1)
        .blocks()
        .map(VersionStep::alone)
        .flatMap(block -> VersionSteps.batches(block).stream())
        .flatMap(batch -> steps.withLargeFields(batch, field::mayInclude).stream())
        .anyMatch(step -> field.holderIn(steps.after(step)).containsKey(field.name()));
  }

  @SuppressWarnings("AnnotateFormatMethod") // the arguments are the same for each message
  private static InvalidInputException refusal(
      String message, String path, List<DocumentSchema> schemas) {
    String classes =
        schemas.stream()
            .map(schema -> schema.persister().getMappedClass().getSimpleName())
            .collect(joining(", "));
    String fields =
        schemas.stream()
            .flatMap(schema -> FieldPath.pathsOf(schema.members()))
            .distinct()
            .sorted()
            .collect(joining(", "));
    return new InvalidInputException(
        message.formatted(
            shortened(path, MAX_QUOTED),
            shortened(classes, MAX_QUOTED),
            shortened(fields, MAX_LISTED)));
  }

  static String shortened(String text, int limit) {
    return text.codePointCount(0, text.length()) > limit
        ? text.substring(0, text.offsetByCodePoints(0, limit)) + "..."
        : text;
  }
}
