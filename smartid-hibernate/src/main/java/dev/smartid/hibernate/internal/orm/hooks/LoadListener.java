package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.SmartPersister;
import dev.smartid.hibernate.internal.trash.NaturalIds;
import dev.smartid.hibernate.internal.trash.Visibility;
import org.hibernate.Hibernate;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.LoadEvent;
import org.hibernate.event.spi.LoadEventListener;
import org.hibernate.event.spi.PostLoadEvent;
import org.hibernate.event.spi.PostLoadEventListener;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/** Hides trashed entities from what loads by key. */
record LoadListener(LazyRuntime runtime) implements LoadEventListener, PostLoadEventListener {
  /** {@code find} and its relatives. References load under other load types. */
  @Override
  public void onLoad(LoadEvent event, LoadType type) {
    if (InstanceMarks.isKnownTrashed(event.getResult())) {
      // Hibernate notes the natural id once more, after the post-load event.
      Object entity = Hibernate.unproxy(event.getResult());
      NaturalIds.forget(
          event.getSession(), event.getSession().getEntityPersister(null, entity), entity);
    }
    if (type == GET
        && event.getResult() != null
        && Visibility.isHidden(runtime.get().model(), event.getSession(), event.getResult())) {
      event.setResult(null);
    }
  }

  @Override
  public void onPostLoad(PostLoadEvent event) {
    if (event.getPersister() instanceof SmartPersister
        && !InstanceMarks.isKnownLive(event.getEntity())) {
      NaturalIds.forget(event.getSession(), event.getPersister(), event.getEntity());
    }
    for (Association association : runtime.get().model().inverseOnesOf(event.getPersister())) {
      showLiveChild(event, association);
    }
  }

  /**
   * The inverse side of a one-to-one may have been taken from the session, where no SQL could hide
   * it.
   */
  private static void showLiveChild(PostLoadEvent event, Association association) {
    EventSource session = event.getSession();
    Object entity = event.getEntity();
    AttributeMapping attribute = association.attribute();
    if (Hibernate.isPropertyInitialized(entity, attribute.getAttributeName())
        && InstanceMarks.isKnownTrashed(attribute.getValue(entity))) {
      Object key =
          requireNonNull(Keys.keyOf(event.getPersister().getIdentifierMapping(), event.getId()));
      Object live =
          association.targetsOf(session, key).entrySet().stream()
              .filter(target -> !target.getValue())
              .map(target -> target.getKey().load(session))
              .filter(child -> child != null && !InstanceMarks.isKnownTrashed(child))
              .findFirst()
              .orElse(null);
      attribute.setValue(entity, live);
      @Nullable Object[] loaded =
          session.getPersistenceContextInternal().getEntry(entity).getLoadedState();
      if (loaded != null) {
        loaded[attribute.getStateArrayPosition()] = live;
      }
    }
  }
}
