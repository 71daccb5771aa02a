package dev.smartid.hibernate.internal.model;

import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Objects;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Property;
import org.jspecify.annotations.Nullable;

/**
 * What the annotations on an entity hierarchy say, checked or not.
 *
 * @param type the first segment of its ids
 * @param generated whether the id has {@code @GeneratedSmartId}
 */
public record Declaration(
    String type, WhenReferenced whenReferenced, boolean generated, @Nullable ComposedId composed) {

  /** The declaration of the hierarchy that an entity belongs to, if it is a smart one. */
  public static @Nullable Declaration of(@Nullable PersistentClass entity) {
    Class<?> root = entity == null ? null : entity.getRootClass().getMappedClass();
    SmartEntity annotation = root == null ? null : root.getAnnotation(SmartEntity.class);
    if (entity == null || annotation == null) {
      return null;
    }
    return new Declaration(
        annotation.value().isEmpty() ? defaultType(entity.getRootClass()) : annotation.value(),
        annotation.whenReferenced(),
        onId(entity, GeneratedSmartId.class) != null,
        onId(entity, ComposedId.class));
  }

  /** The types that a parent may have. Empty unless the id is composed. */
  public List<String> parents() {
    return composed == null ? List.of() : List.of(composed.parent());
  }

  /** Whether a to-one with this name and target type holds the parent. */
  public boolean holdsParent(String field, String targetType) {
    List<String> via = composed == null ? List.of() : List.of(composed.via());
    return parents().contains(targetType)
        && (via.contains(ComposedId.ANY_FIELD) || via.contains(field));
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
    String simple =
        name.substring(name.lastIndexOf('$') + 1); // Hibernate calls a nested class Outer$Inner
    return Character.toLowerCase(simple.charAt(0)) + simple.substring(1);
  }
}
