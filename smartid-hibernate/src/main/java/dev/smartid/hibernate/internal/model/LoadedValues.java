package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.orm.ManagedEntities;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Reads attributes of managed entities, which bytecode enhancement may have left unloaded. */
public final class LoadedValues {
  private LoadedValues() {}

  /** The value of an attribute in an embeddable. It is null if only another subclass has it. */
  public static @Nullable Object in(Object embeddable, AttributeMapping attribute) {
    return FieldAnnotations.ownerOf(attribute).isInstance(embeddable)
        ? attribute.getValue(embeddable)
        : null;
  }

  /** The value of an attribute, which may be inside an embeddable. */
  public static @Nullable Object of(AttributeMapping attribute, Object entity) {
    EntityPersister owner =
        attribute.getDeclaringType().findContainingEntityMapping().getEntityPersister();
    String path =
        attribute
            .getNavigableRole()
            .getFullPath()
            .substring(owner.getNavigableRole().getFullPath().length() + 1);
    ManagedEntities.initializeAttribute(owner, entity, path);
    return owner.getPropertyValue(entity, path);
  }
}
