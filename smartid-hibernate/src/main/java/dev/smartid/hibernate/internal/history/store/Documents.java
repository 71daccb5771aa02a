package dev.smartid.hibernate.internal.history.store;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.DocumentUpgrade;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.support.Json;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/** Reads stored documents as today's model has them, and compares them with rows. */
public final class Documents {
  private final List<DocumentUpgrade> upgrades;
  private final Set<NavigableRole> encodedAnew = new HashSet<>();

  /**
   * A document with today's names.
   *
   * @param source where it comes from, for messages
   */
  public record Document(DocumentSchema schema, Map<String, @Nullable Object> json, String source) {
    /** The same class, with no field set. */
    public Document emptied() {
      return new Document(schema, Map.of(), source);
    }
  }

  public Documents(List<DocumentUpgrade> upgrades, Collection<RowReader> readers) {
    this.upgrades = upgrades;
    readers.stream()
        .flatMap(reader -> reader.schemas().stream())
        .forEach(
            schema ->
                schema.collections().stream()
                    .filter(collection -> mayBeStoredOtherwise(schema, collection))
                    .forEach(collection -> encodedAnew.add(collection.role())));
  }

  public static Document of(RowReader.Row row) {
    return new Document(row.schema(), Json.read(row.whole()), "the row of " + row.ref());
  }

  /** Takes a version whose document is whole. */
  public Document of(RowReader reader, EntityVersion version) {
    if (!SplitDocument.isWhole(version.json())) {
      throw new IllegalArgumentException(
          "The large fields of " + version.id() + " have not been read");
    }
    return read(reader, version);
  }

  /** Whether a document may read otherwise than its text and the renamed fields tell. */
  public boolean hasUpgrades() {
    return !upgrades.isEmpty();
  }

  /** Whether a new version may have a collection as an older one has stored it. */
  public boolean keepsAsStored(FieldMapping.Many collection) {
    return !encodedAnew.contains(collection.role());
  }

  /**
   * Whether an older version may have, under a collection's path, values that an upgrade rewrites,
   * a part that is {@code @NotVersioned} today, or another field that has been renamed since. A
   * restricted collection can change without being written.
   */
  private boolean mayBeStoredOtherwise(DocumentSchema schema, FieldMapping.Many collection) {
    FieldMapping element = collection.element();
    boolean onlyReferences = element instanceof FieldMapping.Reference && !collection.hasEntries();
    return collection.restriction() != null
        || (!upgrades.isEmpty() && !onlyReferences)
        || (element instanceof FieldMapping.Embedded embedded && !embedded.isWhole())
        || formerPaths("", schema.members())
            .anyMatch(former -> (collection.path() + ".").startsWith(former + "."));
  }

  private static Stream<String> formerPaths(String prefix, List<FieldMapping.Member> members) {
    return members.stream()
        .flatMap(
            member ->
                Stream.concat(
                    member.formerNames().stream().map(former -> prefix + former),
                    member.field() instanceof FieldMapping.Embedded embedded
                        ? formerPaths(prefix + member.name() + ".", embedded.members())
                        : Stream.empty()));
  }

  private Document read(RowReader reader, EntityVersion version) {
    String source = "version " + version.number() + " of " + version.id();
    Map<String, @Nullable Object> json = Json.read(version.json());
    upgrades.forEach(upgrade -> upgrade.upgrade(version, json));
    DocumentSchema schema = schemaOf(reader, json.get(DocumentSchema.ENTITY), source);
    return new Document(schema, rename(schema.members(), json), source);
  }

  /**
   * Whether a version holds what a row holds. A field that the version lacks counts as null or
   * empty. A change to a {@code @NotVersioned} field makes no version, so where there is such a
   * field, the {@code @Version} value and Hibernate's timestamps may differ.
   */
  public boolean matches(
      PartsReader parts, RowReader reader, StoredVersion stored, RowReader.Row row) {
    if (stored.mark() != row.mark() || stored.action() == VersionAction.DELETED) {
      return false;
    }
    if (stored.json().equals(row.document())) {
      return true;
    }
    List<String> changed = SplitDocument.changedPaths(stored.json(), row.document());
    // Equal digests compare as they are, unless an upgrade wants to see the fields.
    Predicate<String> compared = path -> !upgrades.isEmpty() || changed.contains(path);
    Optional<SplitDocument> old = parts.read(stored, compared);
    if (old.isEmpty()) {
      return false;
    }
    Map<String, String> texts = new HashMap<>(old.get().texts());
    texts.keySet().removeAll(changed);
    texts.putAll(row.texts());
    texts.keySet().removeIf(compared.negate());
    Map<String, @Nullable Object> now = Json.read(new SplitDocument(row.document(), texts).join());
    now.remove(DocumentSchema.ENTITY);
    if (!row.schema().unversioned().isEmpty()) {
      row.schema().bookkeeping().forEach(path -> remove(now, path));
    }
    try {
      Document then = read(reader, stored.withJson(old.get().join()).version());
      return then.schema().equals(row.schema()) && holds(then.json(), now);
    } catch (SmartIdException ofADroppedClass) {
      return false;
    }
  }

  private static void remove(Map<?, ?> json, String path) {
    int dot = path.indexOf('.');
    if (dot < 0) {
      json.remove(path);
    } else if (json.get(path.substring(0, dot)) instanceof Map<?, ?> inner) {
      remove(inner, path.substring(dot + 1));
    }
  }

  /** The members of an embeddable's value, which are none if it is null. */
  public static Map<?, ?> membersOf(@Nullable Object json) {
    return json instanceof Map<?, ?> members ? members : Map.of();
  }

  /** Whether two values are the same. A member that one of them lacks counts as null or empty. */
  public static boolean isSame(@Nullable Object first, @Nullable Object second) {
    return holds(first, second) && holds(second, first);
  }

  /** Whether an old value is the same as one of today, in the members that today's has. */
  public static boolean holds(@Nullable Object then, @Nullable Object now) {
    if (now instanceof Map<?, ?> members) {
      Map<?, ?> old = membersOf(then);
      return members.entrySet().stream()
          .allMatch(member -> holds(old.get(member.getKey()), member.getValue()));
    }
    if (now instanceof List<?> elements) {
      List<?> old = then instanceof List<?> list ? list : List.of();
      return old.size() == elements.size()
          && IntStream.range(0, old.size()).allMatch(i -> holds(old.get(i), elements.get(i)));
    }
    return (then instanceof Number && now instanceof Number)
        ? new BigDecimal(then.toString()).compareTo(new BigDecimal(now.toString())) == 0
        : Objects.equals(then, now);
  }

  private static DocumentSchema schemaOf(RowReader reader, @Nullable Object name, String source) {
    DocumentSchema root = reader.schemas().iterator().next();
    if (name == null || root.name() == null) {
      if (root.persister().isAbstract()
          || Modifier.isAbstract(root.persister().getMappedClass().getModifiers())) {
        throw new SmartIdException(
            "Cannot read %s: it does not say which subclass it is. Register a DocumentUpgrade that sets '%s'."
                .formatted(source, DocumentSchema.ENTITY));
      }
      return root;
    }
    return reader.schemas().stream()
        .filter(schema -> schema.answersTo(name))
        .findFirst()
        .orElseThrow(
            () ->
                new SmartIdException(
                    "Cannot read %s: no entity is named %s any more. Put @RenamedFrom(\"%2$s\") on its class."
                        .formatted(source, name)));
  }

  /**
   * A value moves to the field that was renamed from its name, even if a new field has that name
   * now.
   */
  private static Map<String, @Nullable Object> rename(
      List<FieldMapping.Member> members, Map<?, ?> stored) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    stored.forEach((name, value) -> json.put(String.valueOf(name), value));
    for (FieldMapping.Member member : members) {
      if (!stored.containsKey(member.name())) {
        member.formerNames().stream()
            .filter(stored::containsKey)
            .findFirst()
            .ifPresent(former -> json.put(member.name(), json.remove(former)));
      }
    }
    members.stream()
        .filter(member -> member.isIn(json))
        .forEach(
            member -> json.put(member.name(), rename(member.field(), json.get(member.name()))));
    return json;
  }

  private static @Nullable Object rename(FieldMapping field, @Nullable Object value) {
    if (field instanceof FieldMapping.Reference reference) {
      return reference.respell(value);
    }
    if (field instanceof FieldMapping.Any any) {
      return any.targets().respell(value);
    }
    if (field instanceof FieldMapping.Embedded embedded && value instanceof Map<?, ?> members) {
      return rename(embedded.members(), members);
    }
    if (!(field instanceof FieldMapping.Many many && value instanceof List<?> entries)) {
      return value;
    }
    List<@Nullable Object> renamed = new ArrayList<>();
    for (Object entry : entries) {
      renamed.add(
          many.hasEntries() && entry instanceof Map<?, ?> pair
              ? CollectionReader.entry(
                  rename(requireNonNull(many.index()), pair.get(FieldMapping.Many.KEY)),
                  rename(many.element(), pair.get(FieldMapping.Many.VALUE)))
              : rename(many.element(), entry));
    }
    return renamed;
  }
}
