package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.trash.MergedCopies;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.event.spi.MergeContext;
import org.hibernate.event.spi.MergeEvent;
import org.hibernate.event.spi.MergeEventListener;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to merge onto a trashed entity. If a cascade reaches a detached copy of one, the entity
 * is left unchanged.
 */
record MergeListener(MergeEventListener standard, LazyRuntime runtime)
    implements MergeEventListener {
  @Override
  public void onMerge(MergeEvent event) {
    Object trashed = trashedTarget(event);
    if (trashed != null) {
      throw Refusals.trashedId(runtime.get().model().rowOf(trashed));
    }
    merge(event, () -> standard.onMerge(event));
    merged(event);
  }

  @Override
  public void onMerge(MergeEvent event, MergeContext copies) {
    Object trashed = trashedTarget(event);
    if (trashed == null) {
      merge(event, () -> standard.onMerge(event, copies));
      merged(event);
      return;
    }
    Object original = Hibernate.unproxy(event.getOriginal());
    if (!copies.containsKey(original)) {
      if (!MergedCopies.isOne(event.getSession(), original, copies.keySet())) {
        throw Refusals.trashedId(runtime.get().model().rowOf(trashed));
      }
      copies.put(original, trashed, true);
    }
    event.setResult(trashed);
  }

  private void merge(MergeEvent event, Runnable next) {
    EventEntity smart = EventEntity.smart(event.getSession(), event.getOriginal());
    if (smart == null) {
      next.run();
    } else {
      runtime
          .get()
          .derivedKeys()
          .merge(
              event.getSession(),
              runtime.get().model().requireType(smart.persister()),
              smart.entity(),
              next);
    }
  }

  private void merged(MergeEvent event) {
    Object copy = event.getResult();
    EntityEntry entry = event.getSession().getPersistenceContextInternal().getEntry(copy);
    if (entry != null && !entry.isExistsInDatabase() && copy != event.getOriginal()) {
      runtime.get().trash().adding(event.getSession(), copy);
    }
  }

  private @Nullable Object trashedTarget(MergeEvent event) {
    EventEntity smart = EventEntity.smart(event.getSession(), event.getOriginal());
    return smart == null
        ? null
        : runtime
            .get()
            .guards()
            .trashedMergeTarget(event.getSession(), smart.persister(), smart.entity());
  }
}
