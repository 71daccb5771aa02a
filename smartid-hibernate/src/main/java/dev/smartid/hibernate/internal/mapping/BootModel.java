package dev.smartid.hibernate.internal.mapping;

import dev.smartid.hibernate.internal.model.Declaration;
import org.hibernate.mapping.Component;
import org.hibernate.mapping.OneToMany;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.ToOne;
import org.hibernate.mapping.Value;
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

  static boolean isSmart(@Nullable PersistentClass entity) {
    return Declaration.of(entity) != null;
  }

  static String nameOf(PersistentClass entity) {
    return entity.getMappedClass() == null
        ? entity.getEntityName()
        : entity.getMappedClass().getSimpleName();
  }

  static boolean hasCompositeKey(PersistentClass entity) {
    return entity.getIdentifier() instanceof Component;
  }
}
