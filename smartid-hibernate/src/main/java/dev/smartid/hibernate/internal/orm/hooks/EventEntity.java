package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.SmartPersister;
import org.hibernate.Hibernate;
import org.hibernate.event.spi.EventSource;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The smart entity of an event, with any proxy unwrapped. */
record EventEntity(EntityPersister persister, Object entity) {
  /** Null for a plain entity, and for an uninitialised proxy, which no event changes. */
  static @Nullable EventEntity smart(EventSource session, @Nullable Object object) {
    if (object == null || !Hibernate.isInitialized(object)) {
      return null;
    }
    Object entity = Hibernate.unproxy(object);
    EntityPersister persister =
        session.getFactory().getMappingMetamodel().findEntityDescriptor(entity.getClass());
    return persister instanceof SmartPersister ? new EventEntity(persister, entity) : null;
  }
}
