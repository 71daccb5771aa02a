package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.SmartPersister;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.spi.FlushEntityEvent;
import org.hibernate.event.spi.FlushEntityEventListener;
import org.hibernate.persister.entity.EntityPersister;

/** Keeps a flush from updating trashed entities, and announces the other writes to the journal. */
record FlushEntityListener(FlushEntityEventListener standard, LazyRuntime runtime)
    implements FlushEntityEventListener {
  @Override
  public void onFlushEntity(FlushEntityEvent event) {
    EntityEntry entry = event.getEntityEntry();
    EntityPersister persister = entry.getPersister();
    if (!(persister instanceof SmartPersister)) {
      standard.onFlushEntity(event);
    } else if (runtime
        .get()
        .guards()
        .isTrashedInFlush(event.getSession(), event.getEntity(), entry)) {
      runtime.get().guards().flushTrashed(event.getSession(), event.getEntity(), entry);
    } else if (entry.getStatus() == Status.DELETED && entry.isExistsInDatabase()) {
      standard.onFlushEntity(event);
      runtime
          .get()
          .history()
          .journal(event.getSession())
          .announceDelete(runtime.get().model().requireType(persister).rowOf(entry.getId()));
    } else {
      int updates = event.getSession().getActionQueue().numberOfUpdates();
      standard.onFlushEntity(event);
      if (event.hasDirtyProperties() && entry.isExistsInDatabase()) {
        runtime
            .get()
            .trash()
            .uniqueWatch(event.getSession())
            .expect(event.getSession(), persister, event.getEntity(), event.getDirtyProperties());
      }
      if (entry.isExistsInDatabase()
          && event.getSession().getActionQueue().numberOfUpdates() > updates) {
        runtime
            .get()
            .history()
            .journal(event.getSession())
            .announce(runtime.get().model().requireType(persister).rowOf(entry.getId()));
      }
    }
  }
}
