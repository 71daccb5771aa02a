package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.trash.NaturalIds;
import dev.smartid.hibernate.internal.trash.Visibility;
import org.hibernate.Hibernate;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.LoadEvent;
import org.hibernate.event.spi.LoadEventListener;
import org.hibernate.event.spi.PostLoadEvent;
import org.hibernate.event.spi.PostLoadEventListener;
import org.hibernate.loader.ast.spi.CascadingFetchProfile;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.jspecify.annotations.Nullable;

/** Hides trashed entities from loads by id. */
record LoadListener(LazyRuntime runtime) implements LoadEventListener, PostLoadEventListener {
  /** Hides the result of {@code find} and similar calls. References load with other load types. */
  @Override
  public void onLoad(LoadEvent event, LoadType type) {
    if (type == GET
        && event.getSession().getLoadQueryInfluencers().getEnabledCascadingFetchProfile()
            == CascadingFetchProfile.MERGE) {
      makeRoomForMerge(event);
    }
    Object result = event.getResult();
    if (result == null
        || (HibernateProxy.extractLazyInitializer(result) == null
            && InstanceMarks.isKnownLive(result))) {
      return;
    }
    EventSource session = event.getSession();
    if (InstanceMarks.isKnownTrashed(result)) {
      // Hibernate caches the natural id once more, after the post-load event.
      Object entity = Hibernate.unproxy(result);
      NaturalIds.forget(session, session.getEntityPersister(null, entity), entity);
    }
    if (type == GET && Visibility.isHidden(runtime.get().model(), session, result)) {
      event.setResult(null);
    }
  }

  /** A merge that gets this far with a trashed entity's key goes on to make a new entity. */
  private void makeRoomForMerge(LoadEvent event) {
    EventSource session = event.getSession();
    EntityPersister persister =
        session.getFactory().getMappingMetamodel().getEntityDescriptor(event.getEntityClassName());
    // The result is null already if the trashed entity is of another class.
    Object holder =
        session
            .getPersistenceContextInternal()
            .getEntity(session.generateEntityKey(event.getEntityId(), persister));
    if (InstanceMarks.isKnownTrashed(holder)) {
      runtime.get().guards().makeRoom(session, holder);
      event.setResult(null);
    }
  }

  @Override
  public void onPostLoad(PostLoadEvent event) {
    EntityPersister persister = event.getPersister();
    if (persister.hasNaturalIdentifier() && !InstanceMarks.isKnownLive(event.getEntity())) {
      NaturalIds.forget(event.getSession(), persister, event.getEntity());
    }
    for (Association association : runtime.get().model().inverseOnesOf(persister)) {
      showLiveChild(event, association);
    }
  }

  /**
   * Replaces a trashed entity on the inverse side of a one-to-one. Hibernate may have taken it from
   * the session, without any SQL that could hide it.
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
