package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which entity instances are trashed, as their classes have no field for it. Live
 * instances, which are nearly all, take no memory here.
 */
public final class InstanceMarks {
  /** By class, as looking in an empty map is free, and a plain entity's always is. */
  private static final ClassValue<WeakIdentityMap<Mark>> MARKS =
      new ClassValue<>() {
        @Override
        protected WeakIdentityMap<Mark> computeValue(Class<?> type) {
          return new WeakIdentityMap<>();
        }
      };

  private enum Mark {
    TRASHED,
    /** It was loaded without its mark, as by a native query. */
    UNKNOWN
  }

  private InstanceMarks() {}

  /** Takes the value of the hidden column, or null if that was not read. */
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
    boolean trashed = RowState.isTrashed(session, model.flavor(), model.rowOf(entity));
    set(entity, trashed);
    return trashed;
  }

  private static @Nullable Mark markOf(Object entity) {
    return MARKS.get(entity.getClass()).get(entity);
  }
}
