package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.orm.ManagedEntities;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import dev.smartid.hibernate.internal.transactions.Flushes;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.event.spi.EventSource;
import org.jspecify.annotations.Nullable;

/**
 * The entities that have left a session because it has flushed their removal. Its other entities
 * may go on referring to them, and a restore gives them back to it.
 */
final class FlushedRemovals {
  private final WeakIdentityMap<RowRef> rows = new WeakIdentityMap<>();

  /** Each key is kept alive by the map above, and so by its entity. */
  private final Map<RowRef, WeakReference<Object>> entities = new WeakHashMap<>();

  /**
   * Evicted during a flush, which may be going through the session's entries. Theirs stay until it
   * ends.
   */
  private final List<Object> leaving = new ArrayList<>();

  void add(TrashAction removal) {
    RowRef row = removal.row();
    if (evict(removal.getSession(), row, removal.getInstance())) {
      entities.put(row, new WeakReference<>(removal.getInstance()));
    }
  }

  /**
   * Takes an entity out of the session as a delete does, which does not cascade. Returns whether it
   * was there.
   */
  boolean evict(EventSource session, RowRef row, Object entity) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    if (entry == null) {
      return false;
    }
    ManagedEntities.releaseKey(
        session,
        entity,
        entry,
        entry.getLoadedState() == null
            ? entry.getPersister().getValues(entity)
            : entry.getLoadedState());
    if (Flushes.depth(session) == 0) {
      session.getPersistenceContextInternal().removeEntry(entity);
    } else {
      leaving.add(entity);
    }
    rows.put(entity, row);
    entities.remove(row);
    return true;
  }

  /** The outermost flush is over. */
  void flushed(EventSource session) {
    leaving.forEach(session.getPersistenceContextInternal()::removeEntry);
    leaving.clear();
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
