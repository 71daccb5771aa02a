package dev.smartid.hibernate.internal.orm.hooks;

import org.hibernate.Hibernate;
import org.hibernate.PersistentObjectException;
import org.hibernate.PropertyValueException;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.PersistContext;
import org.hibernate.event.spi.PersistEvent;
import org.hibernate.event.spi.PersistEventListener;

/** Lets {@link WriteGuards} decide on a {@code persist} that meets a removed or trashed entity. */
record PersistListener(PersistEventListener standard, LazyRuntime runtime)
    implements PersistEventListener {
  @Override
  public void onPersist(PersistEvent event) {
    persist(event, false, () -> standard.onPersist(event));
  }

  @Override
  public void onPersist(PersistEvent event, PersistContext context) {
    persist(event, true, () -> standard.onPersist(event, context));
  }

  private void persist(PersistEvent event, boolean cascaded, Runnable next) {
    EventSource session = event.getSession();
    Object entity = event.getObject();
    if (Hibernate.isInitialized(entity)
        && !session.getPersistenceContextInternal().isEntryFor(Hibernate.unproxy(entity))) {
      runtime.get().trash().adding(session, Hibernate.unproxy(entity));
    }
    EventEntity smart = EventEntity.smart(session, event.getObject());
    if (smart == null) {
      if (!(cascaded && runtime.get().guards().isOnlyLeftBehind(session, event.getObject()))) {
        next.run();
      }
    } else if (runtime
        .get()
        .guards()
        .admitPersist(session, smart.persister(), smart.entity(), cascaded)) {
      try {
        runtime
            .get()
            .derivedKeys()
            .persist(
                session,
                runtime.get().model().requireType(smart.persister()),
                smart.entity(),
                next);
      } catch (PersistentObjectException | PropertyValueException refusal) {
        runtime.get().guards().explainDetached(session, smart.persister(), smart.entity());
        throw refusal;
      }
    }
  }
}
