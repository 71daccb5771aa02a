package dev.smartid.hibernate.internal.orm;

import org.hibernate.engine.internal.Versioning;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Works with an entity's {@code @Version} attribute as Hibernate's own updates do. */
public final class VersionValues {
  private VersionValues() {}

  /** Whether an attribute is the entity's {@code @Version}. */
  public static boolean isVersion(EntityPersister persister, AttributeMapping attribute) {
    return persister.isVersioned()
        && attribute.equals(persister.getVersionMapping().getVersionAttribute());
  }

  /** The value that an insert would write. */
  public static Object first(EntityPersister persister, SharedSessionContractImplementor session) {
    return Versioning.seed(persister.getVersionMapping(), session);
  }

  /** The value that an update would write after the given one. */
  public static Object next(
      EntityPersister persister,
      @Nullable Object current,
      SharedSessionContractImplementor session) {
    return Versioning.increment(current, persister.getVersionMapping(), session);
  }

  /** Gives a managed entity and its entry the value that has been written to its row. */
  public static void afterUpdate(Object entity, EntityEntry entry, Object version) {
    if (entry.getLoadedState() != null) {
      Versioning.setVersion(entry.getLoadedState(), version, entry.getPersister());
    }
    entry.postUpdate(entity, entry.getLoadedState(), version);
  }

  /** The position of the {@code @Version} attribute in the state of an entity that has one. */
  public static int positionIn(EntityPersister persister) {
    return persister.getVersionMapping().getVersionAttribute().getStateArrayPosition();
  }
}
