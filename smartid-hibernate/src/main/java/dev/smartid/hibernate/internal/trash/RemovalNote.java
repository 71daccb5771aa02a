package dev.smartid.hibernate.internal.trash;

import org.hibernate.engine.spi.EntityEntry;
import org.jspecify.annotations.Nullable;

/** Notes on a session's entry that the session has removed the entity, until the flush. */
public final class RemovalNote extends EntryNote {
  private TrashAction action;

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

  /** The last removal of an entry's entity, even if it has been taken back. */
  static @Nullable TrashAction last(EntityEntry entry) {
    RemovalNote removal = entry.getExtraState(RemovalNote.class);
    return removal == null ? null : removal.action;
  }

  /** The action that trashes an entry's entity, or has done so. */
  public static @Nullable TrashAction of(@Nullable EntityEntry entry) {
    RemovalNote removal = entry == null ? null : entry.getExtraState(RemovalNote.class);
    return removal == null || removal.action.isCancelled() ? null : removal.action;
  }
}
