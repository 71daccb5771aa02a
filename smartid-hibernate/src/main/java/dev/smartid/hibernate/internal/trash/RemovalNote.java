package dev.smartid.hibernate.internal.trash;

import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.EntityEntryExtraState;
import org.jspecify.annotations.Nullable;

/** Notes on a session's entry that the session has removed the entity, until the flush. */
final class RemovalNote implements EntityEntryExtraState {
  private TrashAction action;
  private @Nullable EntityEntryExtraState next;

  private RemovalNote(TrashAction action) {
    this.action = action;
  }

  static void note(EntityEntry entry, TrashAction action) {
    RemovalNote earlier = entry.getExtraState(RemovalNote.class);
    if (earlier == null) {
      entry.addExtraState(new RemovalNote(action));
    } else {
      earlier.action = action;
    }
  }

  /** The action that trashes an entry's entity, or has done so. */
  static @Nullable TrashAction of(@Nullable EntityEntry entry) {
    RemovalNote removal = entry == null ? null : entry.getExtraState(RemovalNote.class);
    return removal == null || removal.action.isCancelled() ? null : removal.action;
  }

  @Override
  public void addExtraState(EntityEntryExtraState state) {
    if (next == null) {
      next = state;
    } else {
      next.addExtraState(state);
    }
  }

  @Override
  public <T extends EntityEntryExtraState> @Nullable T getExtraState(Class<T> type) {
    if (type.isInstance(next)) {
      return type.cast(next);
    }
    return next == null ? null : next.getExtraState(type);
  }
}
