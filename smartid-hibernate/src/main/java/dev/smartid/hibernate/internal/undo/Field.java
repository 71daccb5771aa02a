package dev.smartid.hibernate.internal.undo;

import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/**
 * The smallest part of an entity that is undone on its own: a value, a reference or a collection,
 * at any depth of embeddables. Its values are JSON, as documents have them.
 */
final class Field {
  /** How a new value gets into an existing row. */
  enum Write {
    /** It is set on the entity, and Hibernate writes it. */
    ENTITY,
    /** Hibernate's update leaves it out, but a bulk statement or a collection can change it. */
    COLUMN,
    /** It follows from other fields, or the database computes it. */
    NEVER
  }

  final DocumentSchema schema;
  final String path;
  final FieldMapping mapping;
  final Write write;

  /** Whether every update sets it anew, so that a later value is nobody's work. */
  final boolean stamp;

  private final List<String> names;

  /** The attributes from the entity down to the field. None for a position in another's list. */
  private final List<FieldMapping.Member> members;

  Field(
      DocumentSchema schema,
      List<String> names,
      List<FieldMapping.Member> members,
      FieldMapping mapping,
      Write write,
      boolean stamp) {
    this.path = String.join(".", names);
    this.schema = schema;
    this.names = names;
    this.members = members;
    this.mapping = mapping;
    this.write = write;
    this.stamp = stamp;
  }

  /** Some values by the entity's own attributes. An embeddable has only the fields given. */
  static IdentityHashMap<FieldMapping.Member, @Nullable Object> byAttribute(
      Map<Field, @Nullable Object> values) {
    IdentityHashMap<FieldMapping.Member, @Nullable Object> attributes = new IdentityHashMap<>();
    Map<List<String>, Map<String, @Nullable Object>> embeddables = new HashMap<>();
    values.forEach(
        (field, value) -> {
          Object json = value;
          for (int depth = field.names.size() - 1; depth > 0; depth--) {
            Map<String, @Nullable Object> outer =
                embeddables.computeIfAbsent(
                    field.names.subList(0, depth), absent -> new HashMap<>());
            outer.put(field.names.get(depth), json);
            json = outer;
          }
          attributes.put(field.members.get(0), json);
        });
    return attributes;
  }

  /** Copies the field's value out of a document, unless that is older than the field. */
  void read(Documents.Document document, Map<Field, @Nullable Object> into) {
    Object json = document.json();
    for (String name : names) {
      if (json instanceof Map<?, ?> outer && !outer.containsKey(name)) {
        return;
      }
      json = Documents.membersOf(json).get(name);
    }
    Object stored = json;
    into.put(
        this,
        stored == null
            ? empty()
            : this.<@Nullable Object>decoding(document.source(), () -> mapping.select(stored)));
  }

  /** Runs work on a stored value, and names the field if the value no longer fits it. */
  <T extends @Nullable Object> T decoding(String source, Supplier<T> work) {
    return isPosition() ? work.get() : members.get(0).decoding(source, work);
  }

  /** What it holds when it has no value. */
  @Nullable Object empty() {
    return isCollection() ? List.of() : null;
  }

  boolean holdsEntities() {
    return mapping instanceof FieldMapping.Many many
        && (many.element() instanceof FieldMapping.Reference
            || many.element() instanceof FieldMapping.Any);
  }

  boolean isCollection() {
    return mapping instanceof FieldMapping.Many;
  }

  /** Whether it is the entity's position or key in a collection of its owner. */
  boolean isPosition() {
    return members.isEmpty();
  }

  /** Whether a difference in it is a change that somebody has made. */
  boolean isWork() {
    return write != Write.NEVER && !stamp;
  }

  /** Whether its columns take no null. */
  boolean isRequired() {
    return isPosition() || Fields.isRequired(attribute());
  }

  /** Not for a position. */
  AttributeMapping attribute() {
    return members.get(members.size() - 1).attribute();
  }

  /** The entity's own attribute that is the field, or has it inside. Not for a position. */
  AttributeMapping topAttribute() {
    return members.get(0).attribute();
  }

  boolean overlaps(String other) {
    return overlap(path, other);
  }

  /** Whether one of two paths leads to the other, in any letter case. */
  static boolean overlap(String path, String other) {
    String own = (path + ".").toLowerCase(Locale.ROOT);
    String given = (other + ".").toLowerCase(Locale.ROOT);
    return own.startsWith(given) || given.startsWith(own);
  }

  /** Whether two values are the same. The elements of a set or map may come in any order. */
  boolean same(@Nullable Object first, @Nullable Object second) {
    return Objects.equals(first, second)
        || (mapping instanceof FieldMapping.Many many
            && !many.isOrdered()
            && Merge.counts(entriesOf(first)).equals(Merge.counts(entriesOf(second))));
  }

  static List<?> entriesOf(@Nullable Object collection) {
    return collection instanceof List<?> entries ? entries : List.of();
  }

  @Override
  public String toString() {
    return path;
  }
}
