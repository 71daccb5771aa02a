package dev.smartid.hibernate.internal.trash;

import java.util.Map;
import org.hibernate.engine.spi.EntityEntry;
import org.jspecify.annotations.Nullable;

/** Notes on a session's entry what loading has made of the attributes of a trashed entity. */
final class LoadNote extends EntryNote {
  private Map<Integer, @Nullable Object> attributes = Map.of();

  static void note(EntityEntry entry, Map<Integer, @Nullable Object> attributes) {
    LoadNote note = entry.getExtraState(LoadNote.class);
    if (note == null) {
      note = new LoadNote();
      entry.addExtraState(note);
    }
    note.attributes = attributes;
  }

  /** The attributes that differed from the row, by position. */
  static Map<Integer, @Nullable Object> of(EntityEntry entry) {
    LoadNote note = entry.getExtraState(LoadNote.class);
    return note == null ? Map.of() : note.attributes;
  }
}
