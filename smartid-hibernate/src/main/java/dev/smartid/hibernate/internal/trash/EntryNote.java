package dev.smartid.hibernate.internal.trash;

import org.hibernate.engine.spi.EntityEntryExtraState;
import org.jspecify.annotations.Nullable;

/** Something that is kept with a session's entry for an entity. Hibernate chains these. */
abstract class EntryNote implements EntityEntryExtraState {
  private @Nullable EntityEntryExtraState next;

  @Override
  public final void addExtraState(EntityEntryExtraState state) {
    if (next == null) {
      next = state;
    } else {
      next.addExtraState(state);
    }
  }

  @Override
  public final <T extends EntityEntryExtraState> @Nullable T getExtraState(Class<T> type) {
    if (type.isInstance(next)) {
      return type.cast(next);
    }
    return next == null ? null : next.getExtraState(type);
  }
}
