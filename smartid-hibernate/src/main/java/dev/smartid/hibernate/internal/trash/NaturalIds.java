package dev.smartid.hibernate.internal.trash;

import org.hibernate.engine.spi.NaturalIdResolutions;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.NaturalIdMapping;
import org.hibernate.persister.entity.EntityPersister;

/**
 * Hibernate remembers which entity a natural id led to. A trashed one may have given its own away.
 */
public final class NaturalIds {
  private NaturalIds() {}

  /** Drops what the session, and the shared cache, know of a trashed entity's natural id. */
  public static void forget(
      SharedSessionContractImplementor session, EntityPersister persister, Object entity) {
    NaturalIdMapping mapping = persister.getNaturalIdMapping();
    if (mapping != null) {
      NaturalIdResolutions resolutions =
          session.getPersistenceContextInternal().getNaturalIdResolutions();
      Object identifier = persister.getIdentifier(entity, session);
      Object naturalId = mapping.extractNaturalIdFromEntity(entity);
      resolutions.removeLocalResolution(identifier, naturalId, persister);
      resolutions.removeSharedResolution(identifier, naturalId, persister, false);
      // Hibernate caches that of an inserted entity only at the commit.
      resolutions.removeSharedResolution(identifier, naturalId, persister, true);
    }
  }
}
