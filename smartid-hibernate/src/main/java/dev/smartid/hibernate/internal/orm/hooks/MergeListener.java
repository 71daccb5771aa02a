package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.history.read.HistoricalEntities;
import dev.smartid.hibernate.internal.history.write.DetachedCopyGuard;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.trash.MergedCopies;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.event.spi.MergeContext;
import org.hibernate.event.spi.MergeEvent;
import org.hibernate.event.spi.MergeEventListener;
import org.jspecify.annotations.Nullable;

/**
 * A merge never changes a trashed entity. It makes a new one in its place, where plain Hibernate
 * would after a delete. Otherwise it fails, or leaves the entity alone if a cascade reaches a copy.
 */
record MergeListener(MergeEventListener standard, LazyRuntime runtime)
    implements MergeEventListener {
  @Override
  public void onMerge(MergeEvent event) {
    HistoricalEntities.refuseMerge(event.getOriginal());
    Object trashed = trashedTarget(event);
    TrashedException refusal = trashed == null ? null : refusal(event, trashed);
    if (refusal != null) {
      throw refusal;
    }
    merge(event, () -> standard.onMerge(event));
    merged(event);
  }

  @Override
  public void onMerge(MergeEvent event, MergeContext copies) {
    HistoricalEntities.refuseMerge(event.getOriginal());
    Object trashed = trashedTarget(event);
    Object original =
        Hibernate.unproxy(
            Hibernate.isInitialized(event.getOriginal()) ? event.getOriginal() : null);
    if (trashed != null && !InstanceMarks.isKnownLive(original)) {
      leaveAlone(event, copies, original, trashed); // it was reached as a trashed entity
      return;
    }
    TrashedException refusal = trashed == null ? null : refusal(event, trashed);
    if (trashed == null || refusal == null) {
      merge(event, () -> standard.onMerge(event, copies));
      merged(event);
    } else if (copies.containsKey(original)
        || MergedCopies.isOne(event.getSession(), original, copies.keySet())) {
      leaveAlone(event, copies, original, trashed);
    } else {
      throw refusal;
    }
  }

  private static void leaveAlone(
      MergeEvent event, MergeContext copies, Object original, Object trashed) {
    if (!copies.containsKey(original)) {
      copies.put(original, trashed, true);
    }
    event.setResult(trashed);
  }

  private @Nullable TrashedException refusal(MergeEvent event, Object trashed) {
    return runtime
        .get()
        .guards()
        .refusalToMerge(
            event.getSession(), Hibernate.unproxy(event.getOriginal()), Hibernate.unproxy(trashed));
  }

  private void merge(MergeEvent event, Runnable next) {
    EventEntity smart = EventEntity.smart(event.getSession(), event.getOriginal());
    if (smart == null) {
      next.run();
    } else {
      DetachedCopyGuard.beforeMerge(
          runtime.get().history(), event.getSession(), smart.persister(), smart.entity());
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
