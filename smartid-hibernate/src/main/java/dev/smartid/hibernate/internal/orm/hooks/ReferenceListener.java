package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.orm.EntityEvents;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import dev.smartid.hibernate.internal.retention.ReferenceGuard;
import org.hibernate.collection.spi.AbstractPersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.AbstractCollectionEvent;
import org.hibernate.event.spi.AbstractEvent;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.event.spi.PostInsertEventListener;
import org.hibernate.event.spi.PostUpdateEvent;
import org.hibernate.event.spi.PostUpdateEventListener;
import org.hibernate.event.spi.PostUpsertEvent;
import org.hibernate.event.spi.PostUpsertEventListener;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Reports the writes of smart and plain entities to the {@link ReferenceGuard}. */
final class ReferenceListener
    implements PostInsertEventListener,
        PostUpdateEventListener,
        PostUpsertEventListener,
        EntityEvents.OwnListener {
  private final LazyRuntime runtime;

  private ReferenceListener(LazyRuntime runtime) {
    this.runtime = runtime;
  }

  static void addTo(EventListenerRegistry listeners, LazyRuntime runtime) {
    ReferenceListener listener = new ReferenceListener(runtime);
    listeners.getEventListenerGroup(EventType.POST_INSERT).appendListener(listener);
    listeners.getEventListenerGroup(EventType.POST_UPDATE).appendListener(listener);
    listeners.getEventListenerGroup(EventType.POST_UPSERT).appendListener(listener);
    listeners
        .getEventListenerGroup(EventType.POST_COLLECTION_RECREATE)
        .appendListener(listener::wrote);
    listeners
        .getEventListenerGroup(EventType.POST_COLLECTION_UPDATE)
        .appendListener(listener::wrote);
  }

  @Override
  public void onPostInsert(PostInsertEvent event) {
    wrote(event, event.getPersister(), event.getId(), null);
  }

  @Override
  public void onPostUpdate(PostUpdateEvent event) {
    wrote(event, event.getPersister(), event.getId(), event.getDirtyProperties());
  }

  @Override
  public void onPostUpsert(PostUpsertEvent event) {
    wrote(event, event.getPersister(), event.getId(), null);
  }

  @Override
  public boolean requiresPostCommitHandling(EntityPersister persister) {
    return false;
  }

  private void wrote(
      AbstractEvent event, EntityPersister entity, @Nullable Object id, int @Nullable [] dirty) {
    SharedSessionContractImplementor session = HibernateVersions.writerOf(event);
    if (session != null && id != null) {
      runtime.get().store().guard().wrote(session, entity, id, dirty);
    }
  }

  /**
   * Reports a written collection. The events of a stateless session do not give their session, so
   * its collections are reported with their owner.
   */
  private void wrote(AbstractCollectionEvent event) {
    Object owner = event.getAffectedOwnerIdOrNull();
    if (owner != null
        && event.getCollection() instanceof AbstractPersistentCollection<?> collection
        && collection.getSession() instanceof EventSource session) {
      CollectionEntry entry =
          session.getPersistenceContextInternal().getCollectionEntry(collection);
      CollectionPersister persister = entry == null ? null : entry.getLoadedPersister();
      if (persister != null) {
        runtime.get().store().guard().wrote(session, persister, owner);
      }
    }
  }
}
