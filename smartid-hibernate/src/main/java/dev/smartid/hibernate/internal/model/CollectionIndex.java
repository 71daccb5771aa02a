package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.db.KeyColumns;
import jakarta.persistence.MapKey;
import org.hibernate.metamodel.mapping.CollectionPart;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.jspecify.annotations.Nullable;

/** The position or key that a collection stores for each element. */
public final class CollectionIndex {
  private CollectionIndex() {}

  /**
   * The index, unless there is none or it is an attribute of the elements, as with {@code @MapKey}.
   */
  public static @Nullable CollectionPart storedBy(PluralAttributeMapping collection) {
    Class<?> owner = collection.getDeclaringType().getJavaType().getJavaTypeClass();
    return FieldAnnotations.has(owner, collection.getAttributeName(), MapKey.class)
        ? null
        : collection.getIndexDescriptor();
  }

  public static KeyColumns columnsOf(CollectionPart index) {
    return KeyColumns.of(
        index instanceof EntityAssociationMapping entity
            ? entity.getForeignKeyDescriptor().getKeyPart()
            : index);
  }

  /** The position of a list's first element. */
  public static int base(PluralAttributeMapping list) {
    return Math.max(0, list.getIndexMetadata().getListIndexBase());
  }
}
