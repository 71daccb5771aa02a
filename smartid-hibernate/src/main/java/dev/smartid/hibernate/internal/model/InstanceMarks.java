package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which entity instances are trashed, as their classes have no field for it. Live
 * instances, which are nearly all, take no memory here.
 */
public final class InstanceMarks {
  /**
   * One map for each class, as a look-up in an empty map is cheap, and that of a plain entity is
   * always empty.
   */
  private static final ClassValue<WeakIdentityMap<Mark>> MARKS =
      new ClassValue<>() {
        @Override
        protected WeakIdentityMap<Mark> computeValue(Class<?> type) {
          return new WeakIdentityMap<>();
        }
      };

  private enum Mark {
    TRASHED,
    /** The entity was loaded without {@code smartid_trashed}, as by a native query. */
    UNKNOWN
  }

  private InstanceMarks() {}

  /**
   * Records the value of {@code smartid_trashed} that an entity was loaded with, or null if it was
   * not selected.
   */
  public static void loaded(Object entity, @Nullable Long mark) {
    if (mark != null) {
      set(entity, mark != 0);
    } else if (markOf(entity) == null) {
      MARKS.get(entity.getClass()).put(entity, Mark.UNKNOWN);
    }
  }

  public static void set(Object entity, boolean trashed) {
    if (trashed) {
      MARKS.get(entity.getClass()).put(entity, Mark.TRASHED);
    } else {
      MARKS.get(entity.getClass()).remove(entity);
    }
  }

  /** Whether an instance, not a proxy, is known to be live. */
  public static boolean isKnownLive(Object entity) {
    return markOf(entity) == null;
  }

  /** Whether an instance, or a proxy that is loaded, is known to be trashed. */
  public static boolean isKnownTrashed(@Nullable Object entity) {
    return entity != null
        && Hibernate.isInitialized(entity)
        && markOf(Hibernate.unproxy(entity)) == Mark.TRASHED;
  }

  /** Whether an entity was trashed when the session loaded it, or has been removed since. */
  public static boolean isTrashed(
      SmartModel model, SharedSessionContractImplementor session, Object entityOrProxy) {
    Object entity = Hibernate.unproxy(entityOrProxy);
    Mark mark = markOf(entity);
    if (mark != Mark.UNKNOWN) {
      return mark == Mark.TRASHED;
    }
    boolean trashed = RowState.isTrashed(session, model.database(), model.rowOf(entity));
    set(entity, trashed);
    return trashed;
  }

  /** Reads {@code smartid_trashed} for all entities that a session has loaded without it. */
  public static void readUnknown(SmartModel model, SharedSessionContractImplementor session) {
    Map<RowRef, Object> unknown = new LinkedHashMap<>();
    for (Map.Entry<Object, EntityEntry> managed :
        session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
      if (markOf(managed.getKey()) == Mark.UNKNOWN) {
        unknown.put(model.rowOf(managed.getKey()), managed.getKey());
      }
    }
    List<RowState> states =
        RowState.read(session, model.database(), unknown.keySet(), RowLock.NONE);
    unknown.values().forEach(entity -> set(entity, false));
    for (RowState state : states) {
      Optional.ofNullable(unknown.get(state.row()))
          .ifPresent(entity -> set(entity, state.isTrashed()));
    }
  }

  private static @Nullable Mark markOf(Object entity) {
    return MARKS.get(entity.getClass()).get(entity);
  }
}
