package dev.smartid.hibernate.internal.model;

import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.TagLink;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Objects;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Property;
import org.jspecify.annotations.Nullable;

/**
 * The settings in the annotations of an entity hierarchy. They may not have been validated yet.
 *
 * @param type the first segment of its ids
 * @param generated whether the id has {@code @GeneratedSmartId}
 */
public record Declaration(
    Class<?> mappedClass,
    String type,
    Keep keep,
    WhenReferenced whenReferenced,
    boolean generated,
    @Nullable ComposedId composed,
    @Nullable Derivation derivation) {

  /** The declaration of the hierarchy that an entity belongs to, if it is a smart one. */
  public static @Nullable Declaration of(@Nullable PersistentClass entity) {
    Class<?> root = entity == null ? null : entity.getRootClass().getMappedClass();
    SmartEntity annotation = root == null ? null : root.getAnnotation(SmartEntity.class);
    if (entity == null || annotation == null) {
      return null;
    }
    return new Declaration(
        entity.getRootClass().getMappedClass(),
        annotation.value().isEmpty() ? defaultType(entity.getRootClass()) : annotation.value(),
        annotation.keep(),
        annotation.whenReferenced(),
        onId(entity, GeneratedSmartId.class) != null,
        onId(entity, ComposedId.class),
        Derivation.of(entity.getRootClass(), onId(entity, IdempotentId.class)));
  }

  /** Whether changes append versions. */
  public boolean hasHistory() {
    return keep != Keep.TRASH;
  }

  /** Whether a delete marks the row instead of deleting it. */
  public boolean hasTrash() {
    return keep != Keep.HISTORY;
  }

  /** Whether the id has {@code @IdempotentId}. */
  public boolean hasDerivedId() {
    return derivation != null && derivation.keyField() == null;
  }

  /** Whether the id joins two entities. */
  public boolean isLink() {
    return !types(ComposedIdPart.TARGET).isEmpty();
  }

  /** Whether these are the library's own links from an entity to a tag. */
  public boolean isTagLink() {
    return mappedClass == TagLink.class;
  }

  /** The parts of a composed id. Empty for any other id. */
  public List<ComposedIdPart> ends() {
    return composed == null
        ? List.of()
        : isLink() ? List.of(ComposedIdPart.values()) : List.of(ComposedIdPart.PARENT);
  }

  /** The types that {@code @ComposedId} allows for a part of the id. */
  public List<String> types(ComposedIdPart end) {
    return composed == null
        ? List.of()
        : List.of(end == ComposedIdPart.PARENT ? composed.parent() : composed.target());
  }

  /** The fields that {@code @ComposedId} names for a part of the id. */
  public List<String> via(ComposedIdPart end) {
    return composed == null
        ? List.of()
        : List.of(end == ComposedIdPart.PARENT ? composed.via() : composed.targetVia());
  }

  /** Whether an entity of a type can be this part of the id. */
  public boolean takes(ComposedIdPart end, String other) {
    List<String> types = types(end);
    return types.contains(other) || (types.contains(ComposedId.ANY_TYPE) && !other.equals(type));
  }

  /** Lists the types that are allowed for a part of the id, for an error message. */
  public String describe(ComposedIdPart end) {
    return types(end).contains(ComposedId.ANY_TYPE)
        ? "an entity of another type"
        : "a " + String.join(" or ", types(end));
  }

  /** Whether a to-one with this name and target type refers to a part of the id. */
  public boolean holds(ComposedIdPart end, String field, String targetType) {
    return via(end).contains(field)
        ? takes(end, targetType)
        : via(end).contains(ComposedId.ANY_FIELD)
            && types(end).contains(targetType)
            && ends().stream().noneMatch(other -> via(other).contains(field));
  }

  private static <A extends Annotation> @Nullable A onId(
      PersistentClass entity, Class<A> annotation) {
    Property id = entity.getIdentifierProperty();
    return id == null
        ? null
        : FieldAnnotations.find(entity.getRootClass().getMappedClass(), id.getName(), annotation);
  }

  private static String defaultType(PersistentClass root) {
    String name =
        Objects.requireNonNullElse(root.getJpaEntityName(), root.getMappedClass().getSimpleName());
    // Hibernate calls a nested class Outer$Inner.
    String simple = name.substring(name.lastIndexOf('$') + 1);
    return Character.toLowerCase(simple.charAt(0)) + simple.substring(1);
  }
}
