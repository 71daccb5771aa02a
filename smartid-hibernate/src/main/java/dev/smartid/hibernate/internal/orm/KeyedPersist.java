package dev.smartid.hibernate.internal.orm;

import org.hibernate.event.internal.DefaultPersistEventListener;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.PersistContext;
import org.hibernate.jpa.event.spi.CallbackRegistry;
import org.hibernate.persister.entity.EntityPersister;

/**
 * Persists an entity under the id that it has, even if its class generates ids. Nothing cascades.
 */
public final class KeyedPersist extends DefaultPersistEventListener {
  private KeyedPersist() {}

  /** Runs {@code @PrePersist}, and schedules the insert. */
  public static void persist(EventSource session, EntityPersister persister, Object entity) {
    Object id = persister.getIdentifier(entity, session);
    KeyedPersist listener = new KeyedPersist();
    listener.injectCallbackRegistry(
        Decorators.around(
            CallbackRegistry.class,
            session.getFactory().getEventEngine().getCallbackRegistry(),
            (method, arguments, call) -> {
              Object result = call.get();
              persister.setIdentifier(entity, id, session); // which the callback may have made anew
              return result;
            }));
    listener.saveWithRequestedId(
        entity, id, persister.getEntityName(), PersistContext.create(), session);
  }

  @Override
  protected void cascadeBeforeSave(
      EventSource source, EntityPersister persister, Object entity, PersistContext context) {}

  @Override
  protected void cascadeAfterSave(
      EventSource source, EntityPersister persister, Object entity, PersistContext context) {}
}
