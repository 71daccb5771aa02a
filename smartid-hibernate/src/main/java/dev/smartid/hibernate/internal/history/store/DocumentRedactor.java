package dev.smartid.hibernate.internal.history.store;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/**
 * Takes fields out of the stored documents of one type, under whichever name each has them. A field
 * is named by a path such as {@code address.city}, and need not exist any more.
 */
public final class DocumentRedactor {
  private final HistoryServices history;
  private final RowReader reader;

  public DocumentRedactor(HistoryServices history, SmartType type) {
    this.history = history;
    this.reader = history.readerOf(type);
  }

  /** A version's state without a field, if it has that. */
  public Optional<String> without(EntityVersion version, String path) {
    List<FieldMapping.Member> members = membersOf(version);
    Map<String, @Nullable Object> json = Json.read(version.json());
    if (!edit(members, json, steps(path), Map::remove)) {
      return Optional.empty();
    }
    // Without it, a field that has taken one of its former names would be read in its place.
    return edit(members, json, steps(path), (object, key) -> {})
        ? edited(version, path, (object, key) -> object.put(key, null))
        : Optional.of(Json.write(json));
  }

  /**
   * Checks a version from which a field has been taken.
   *
   * @throws SmartIdException if a {@code DocumentUpgrade} fills the field again from another
   */
  public void requireNotUpgradedBack(EntityVersion version, String path) {
    List<@Nullable Object> read = valuesAsRead(version, path);
    if (read.isEmpty() || read.equals(valuesIn(version, Json.read(version.json()), path))) {
      return;
    }
    List<String> sources =
        pathsIn(Json.read(version.json()))
            .filter(
                other ->
                    !other.equals(DocumentSchema.ENTITY) && !(other + ".").startsWith(path + "."))
            .filter(other -> differsWithout(version, other, path, read))
            .toList();
    if (!sources.isEmpty()) {
      throw new SmartIdException(
          "Cannot redact '%s' of %s: a DocumentUpgrade computes it for version %d from '%s'. Redact that first, or in the same call."
              .formatted(path, version.id(), version.number(), String.join("', '", sources)));
    }
  }

  private boolean differsWithout(
      EntityVersion version, String other, String path, List<@Nullable Object> read) {
    Map<String, @Nullable Object> json = Json.read(version.json());
    edit(List.of(), json, steps(other), (object, key) -> object.put(key, null));
    try {
      return !read.equals(valuesAsRead(version.withJson(Json.write(json)), path));
    } catch (RuntimeException needsIt) {
      return true;
    }
  }

  /** The paths of the stored values that are not null. */
  private static Stream<String> pathsIn(Map<?, ?> json) {
    return json.entrySet().stream()
        .filter(member -> member.getValue() != null)
        .flatMap(
            member ->
                member.getValue() instanceof Map<?, ?> inner
                    ? pathsIn(inner).map(path -> member.getKey() + "." + path)
                    : Stream.of(String.valueOf(member.getKey())));
  }

  private List<@Nullable Object> valuesAsRead(EntityVersion version, String path) {
    return valuesIn(version, history.documents().of(reader, version).json(), path);
  }

  /** A version's state without some members of a collection, if it lists any of them. */
  public Optional<String> withoutMembers(
      EntityVersion version, PluralAttributeMapping collection, Set<String> ids) {
    CollectionPersister persister = collection.getCollectionDescriptor();
    return edited(
        version,
        persister
            .getRole()
            .substring(persister.getOwnerEntityPersister().getEntityName().length() + 1),
        (object, key) -> {
          if (object.get(key) instanceof List<?> entries) {
            object.put(
                key,
                entries.stream()
                    .filter(
                        entry ->
                            !ids.contains(
                                String.valueOf(
                                    entry instanceof Map<?, ?> pair
                                        ? pair.get(FieldMapping.Many.VALUE)
                                        : entry)))
                    .toList());
          }
        });
  }

  private Optional<String> edited(
      EntityVersion version,
      String path,
      BiConsumer<Map<String, @Nullable Object>, String> change) {
    Map<String, @Nullable Object> json = Json.read(version.json());
    String before = Json.write(json);
    edit(membersOf(version), json, steps(path), change);
    return Optional.of(Json.write(json)).filter(after -> !after.equals(before));
  }

  /**
   * A version's state in which fields are as a row has them, or else null, if that changes it.
   *
   * @param row null if the entity has been deleted. Its collections then become empty.
   */
  public Optional<String> cleared(
      EntityVersion version, Collection<String> paths, @Nullable RowDocument row) {
    Map<String, @Nullable Object> json = Json.read(version.json());
    String before = Json.write(json);
    Map<String, @Nullable Object> blank = row == null ? null : Json.read(row.json());
    List<FieldMapping.Member> members = membersOf(version);
    for (String path : paths) {
      if (!isTakenOver(members, path)) {
        edit(
            members,
            json,
            steps(path),
            (object, key) ->
                object.put(key, blank == null ? emptied(object.get(key)) : valueAt(blank, path)));
      }
    }
    return Optional.of(Json.write(json)).filter(after -> !after.equals(before));
  }

  private static @Nullable Object emptied(@Nullable Object value) {
    return value instanceof List<?> ? List.of() : null;
  }

  /** Whether a version has a value for a field. */
  public boolean hasValue(EntityVersion version, String path) {
    return !valuesIn(version, Json.read(version.json()), path).isEmpty();
  }

  /** What a document of a version has for a field, but for nulls and empty collections. */
  private List<@Nullable Object> valuesIn(
      EntityVersion version, Map<String, @Nullable Object> json, String path) {
    List<@Nullable Object> values = new ArrayList<>();
    edit(membersOf(version), json, steps(path), (object, key) -> values.add(object.get(key)));
    values.removeIf(value -> value == null || List.of().equals(value));
    return values;
  }

  /** Whether new versions of the same class get the field. */
  public boolean isVersioned(EntityVersion version, String path) {
    return has(membersOf(version), path);
  }

  /** Whether any class of the type versions a field, under this name or a later one. */
  public boolean isVersioned(String path) {
    return reader.schemas().stream().anyMatch(schema -> has(schema.members(), path));
  }

  private static boolean has(List<FieldMapping.Member> top, String path) {
    List<FieldMapping.Member> members = top;
    for (String step : steps(path)) {
      FieldMapping.Member member = named(members, step);
      if (member == null) {
        return false;
      }
      members = membersOf(member.field());
    }
    return true;
  }

  /**
   * Whether versions have under a name only the values of another field, which was renamed from it.
   */
  private static boolean isTakenOver(List<FieldMapping.Member> top, String path) {
    List<FieldMapping.Member> members = top;
    for (String step : steps(path)) {
      FieldMapping.Member member = named(members, step);
      if (member == null || !member.name().equalsIgnoreCase(step)) {
        return member != null;
      }
      members = membersOf(member.field());
    }
    return false;
  }

  private List<FieldMapping.Member> membersOf(EntityVersion version) {
    return history.documents().of(reader, version).schema().members();
  }

  private static List<FieldMapping.Member> membersOf(@Nullable FieldMapping field) {
    if (field instanceof FieldMapping.Many many) {
      return membersOf(many.element());
    }
    return field instanceof FieldMapping.Embedded embedded ? embedded.members() : List.of();
  }

  /** Edits the field wherever an object has it, and says whether it has. */
  private static boolean edit(
      List<FieldMapping.Member> members,
      Map<String, @Nullable Object> json,
      List<String> path,
      BiConsumer<Map<String, @Nullable Object>, String> change) {
    FieldMapping.Member member = named(members, path.get(0));
    FieldMapping field = member == null ? null : member.field();
    boolean found = false;
    for (String key : List.copyOf(json.keySet())) {
      if (!(member == null
          ? key.equalsIgnoreCase(path.get(0))
          : member.equals(ownerOf(members, json, key)))) {
        continue;
      }
      if (path.size() == 1) {
        change.accept(json, key);
        found = true;
        continue;
      }
      Object value = json.get(key);
      for (Object element :
          value instanceof List<?> elements ? elements : Collections.singletonList(value)) {
        Object inner = field instanceof FieldMapping.Many many ? many.elementOf(element) : element;
        found |=
            inner instanceof Map<?, ?> object
                && edit(membersOf(field), editable(object), path.subList(1, path.size()), change);
      }
      if (value instanceof Map<?, ?> object && object.values().stream().allMatch(Objects::isNull)) {
        json.put(key, null); // as an embeddable without values is written
      }
    }
    return found;
  }

  /** The field that reading gives a stored value to. */
  private static FieldMapping.@Nullable Member ownerOf(
      List<FieldMapping.Member> members, Map<?, ?> json, String key) {
    return Stream.concat(
            members.stream()
                .filter(
                    member ->
                        !json.containsKey(member.name()) && member.formerNames().contains(key)),
            members.stream().filter(member -> member.name().equals(key)))
        .findFirst()
        .orElse(null);
  }

  private static FieldMapping.@Nullable Member named(
      List<FieldMapping.Member> members, String name) {
    return Stream.<Predicate<FieldMapping.Member>>of(
            member -> member.name().equals(name),
            member -> member.name().equalsIgnoreCase(name),
            member -> member.formerNames().stream().anyMatch(name::equalsIgnoreCase))
        .flatMap(test -> members.stream().filter(test))
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Object valueAt(Map<?, ?> json, String path) {
    Object value = json;
    for (String step : steps(path)) {
      value = Documents.membersOf(value).get(step);
    }
    return value;
  }

  private static List<String> steps(String path) {
    return List.of(path.split("\\.", -1));
  }

  @SuppressWarnings("unchecked") // the parser makes such maps
  private static Map<String, @Nullable Object> editable(Map<?, ?> object) {
    return (Map<String, @Nullable Object>) object;
  }
}
