package dev.smartid.hibernate.internal.mapping;

import dev.smartid.hibernate.internal.db.KeyMapping;
import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import java.util.Arrays;
import java.util.stream.Stream;
import org.hibernate.annotations.TenantId;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.mapping.Any;
import org.hibernate.mapping.Collection;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.OneToMany;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.SimpleValue;
import org.hibernate.mapping.ToOne;
import org.hibernate.mapping.Value;
import org.hibernate.type.BasicType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.CustomCollectionType;
import org.hibernate.type.EntityType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** Questions about Hibernate's start-up model. */
public final class BootModel {
  private BootModel() {}

  /** The entity that a to-one, or the element of a collection, leads to. */
  public static @Nullable PersistentClass targetOf(@Nullable Value value) {
    if (value instanceof OneToMany oneToMany) {
      return oneToMany.getAssociatedClass();
    }
    return value instanceof ToOne toOne
        ? toOne.getMetadata().getEntityBinding(toOne.getReferencedEntityName())
        : null;
  }

  /** Whether a value is an {@code @Any} in a persistence unit that has a trash. */
  public static boolean isAnyBesideTrash(@Nullable Value value) {
    return value instanceof Any any
        && any.getMetadata().getEntityBindings().stream().anyMatch(BootModel::hasTrash);
  }

  static boolean isSmart(@Nullable PersistentClass entity) {
    return Declaration.of(entity) != null;
  }

  static boolean hasHistory(@Nullable PersistentClass entity) {
    Declaration declaration = Declaration.of(entity);
    return declaration != null && declaration.hasHistory();
  }

  static boolean hasTrash(@Nullable PersistentClass entity) {
    Declaration declaration = Declaration.of(entity);
    return declaration != null && declaration.hasTrash();
  }

  /** It asks a copy, as Hibernate would then keep a type that the library may yet replace. */
  public static boolean hasCustomType(Collection collection) {
    return collection.copy().getType() instanceof CustomCollectionType;
  }

  /**
   * The {@code read} of a column's {@code @ColumnTransformer}. Hibernate's own expressions, for the
   * parts of a JSON or struct column, do not count.
   */
  static @Nullable String readExpressionOf(Column column) {
    return column.getAssignmentExpression() == null ? column.getCustomReadExpression() : null;
  }

  static boolean hasTenant(PersistentClass root) {
    return root.getProperties().stream()
        .anyMatch(
            property ->
                FieldAnnotations.has(root.getMappedClass(), property.getName(), TenantId.class));
  }

  static String nameOf(PersistentClass entity) {
    return entity.getMappedClass() == null
        ? entity.getEntityName()
        : entity.getMappedClass().getSimpleName();
  }

  /** Whether an id can spell each column of an entity's key. */
  static boolean hasPlainKey(PersistentClass entity) {
    return columnTypes(
            ((SimpleValue) entity.getIdentifier()).getBuildingContext().getMetadataCollector(),
            entity.getIdentifier().getType())
        .allMatch(type -> type instanceof BasicType<?> basic && KeyMapping.supports(basic));
  }

  /** The basic types behind a type, one for each column. */
  static Stream<Type> columnTypes(InFlightMetadataCollector metadata, Type type) {
    if (type instanceof EntityType entity) {
      String key = entity.getRHSUniqueKeyPropertyName();
      return columnTypes(
          metadata,
          key == null || entity.isReferenceToPrimaryKey()
              ? metadata.getIdentifierType(entity.getAssociatedEntityName())
              : metadata.getReferencedPropertyType(entity.getAssociatedEntityName(), key));
    }
    return type instanceof CompositeType composite
        ? Arrays.stream(composite.getSubtypes()).flatMap(part -> columnTypes(metadata, part))
        : Stream.of(type);
  }
}
