package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.orm.ManagedEntities;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.jspecify.annotations.Nullable;

/**
 * The entities that have left a session because it has flushed their removal. Its other entities
 * may go on referring to them, and a restore gives them back to it.
 */
final class FlushedRemovals {
  private final WeakIdentityMap<RowRef> rows = new WeakIdentityMap<>();

  /** Each key is kept alive by the map above, and so by its entity. */
  private final Map<RowRef, WeakReference<Object>> entities = new WeakHashMap<>();

  /** Takes an entity out of the session as a delete does, which does not cascade. */
  void add(TrashAction removal) {
    Object entity = removal.getInstance();
    PersistenceContext context = removal.getSession().getPersistenceContextInternal();
    EntityEntry entry = context.getEntry(entity);
    if (entry != null) {
      ManagedEntities.evict(
          removal.getSession(),
          entity,
          entry,
          entry.getLoadedState() == null
              ? entry.getPersister().getValues(entity)
              : entry.getLoadedState());
      RowRef row = removal.row();
      rows.put(entity, row);
      entities.remove(row);
      entities.put(row, new WeakReference<>(entity));
    }
  }

  boolean contains(Object entity) {
    return rows.get(entity) != null;
  }

  void forgetRows() {
    entities.clear();
  }

  /** Forgets the entity of a row, and returns it if the application still has it. */
  @Nullable Object take(RowRef row) {
    WeakReference<Object> reference = entities.remove(row);
    Object entity = reference == null ? null : reference.get();
    if (entity != null) {
      rows.remove(entity);
    }
    return entity;
  }
}
