package dev.smartid.hibernate.internal.hooks;

import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.trash.Visibility;
import org.hibernate.Hibernate;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.LoadEvent;
import org.hibernate.event.spi.LoadEventListener;
import org.hibernate.event.spi.PostLoadEvent;
import org.hibernate.event.spi.PostLoadEventListener;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/** Hides trashed entities from what loads by key, without a statement of its own. */
record LoadListener(LazyRuntime runtime) implements LoadEventListener, PostLoadEventListener {
  /** {@code find} and its relatives. References load under other load types. */
  @Override
  public void onLoad(LoadEvent event, LoadType type) {
    if (type == GET
        && event.getResult() != null
        && Visibility.isHidden(runtime.get().model(), event.getSession(), event.getResult())) {
      event.setResult(null);
    }
  }

  /** The inverse side of a one-to-one, where no join has hidden it already. */
  @Override
  public void onPostLoad(PostLoadEvent event) {
    EventSource session = event.getSession();
    for (AttributeMapping attribute : runtime.get().model().inverseOnesOf(event.getPersister())) {
      Object entity = event.getEntity();
      if (Hibernate.isPropertyInitialized(entity, attribute.getAttributeName())
          && InstanceMarks.isKnownTrashed(attribute.getValue(entity))
          && !Visibility.includesTrashed(session)) {
        attribute.setValue(entity, null);
        @Nullable Object[] loaded =
            session.getPersistenceContextInternal().getEntry(entity).getLoadedState();
        if (loaded != null) {
          loaded[attribute.getStateArrayPosition()] = null;
        }
      }
    }
  }
}
