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

  /**
   * What is known of an instance that may be trashed.
   *
   * @param trashed false if it was loaded without {@code smartid_trashed}, as by a native query
   * @param value that column, or 0 if the instance was not loaded from the trash
   */
  private record Mark(boolean trashed, long value) {
    static final Mark TRASHED = new Mark(true, 0);
    static final Mark UNKNOWN = new Mark(false, 0);
  }

  private InstanceMarks() {}

  /**
   * Records the value of {@code smartid_trashed} that an entity was loaded with, or null if it was
   * not selected.
   */
  public static void loaded(Object entity, @Nullable Long mark) {
    if (mark != null && mark != 0) {
      MARKS.get(entity.getClass()).put(entity, new Mark(true, mark));
    } else if (mark != null) {
      set(entity, false);
    } else if (markOf(entity) == null) {
      MARKS.get(entity.getClass()).put(entity, Mark.UNKNOWN);
    }
  }

  public static void set(Object entity, boolean trashed) {
    if (!trashed) {
      MARKS.get(entity.getClass()).remove(entity);
    } else if (!isKnownTrashed(entity)) {
      MARKS.get(entity.getClass()).put(entity, Mark.TRASHED);
    }
  }

  /** Whether an instance, not a proxy, is known to be live. */
  public static boolean isKnownLive(Object entity) {
    return markOf(entity) == null;
  }

  /** Whether an instance, or a proxy that is loaded, is known to be trashed. */
  public static boolean isKnownTrashed(@Nullable Object entity) {
    Mark mark = markBehind(entity);
    return mark != null && mark.trashed;
  }

  /** The mark of the delete that had taken an entity when it was loaded, or else 0. */
  public static long loadedMarkOf(@Nullable Object entity) {
    Mark mark = markBehind(entity);
    return mark == null ? 0 : mark.value;
  }

  /** Whether an entity was trashed when the session loaded it, or has been removed since. */
  public static boolean isTrashed(
      SmartModel model, SharedSessionContractImplementor session, Object entityOrProxy) {
    Object entity = Hibernate.unproxy(entityOrProxy);
    Mark mark = markOf(entity);
    if (!Mark.UNKNOWN.equals(mark)) {
      return mark != null;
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
      if (Mark.UNKNOWN.equals(markOf(managed.getKey()))) {
        unknown.put(model.rowOf(managed.getKey()), managed.getKey());
      }
    }
    List<RowState> states =
        RowState.read(session, model.database(), unknown.keySet(), RowLock.NONE);
    unknown.values().forEach(entity -> set(entity, false));
    for (RowState state : states) {
      Optional.ofNullable(unknown.get(state.row()))
          .ifPresent(entity -> loaded(entity, state.mark()));
    }
  }

  private static @Nullable Mark markBehind(@Nullable Object entityOrProxy) {
    return entityOrProxy != null && Hibernate.isInitialized(entityOrProxy)
        ? markOf(Hibernate.unproxy(entityOrProxy))
        : null;
  }

  private static @Nullable Mark markOf(Object entity) {
    return MARKS.get(entity.getClass()).get(entity);
  }
}
