package dev.smartid.hibernate.internal.orm;

import org.hibernate.event.internal.DefaultDeleteEventListener;
import org.hibernate.event.spi.DeleteContext;
import org.hibernate.event.spi.EventSource;
import org.hibernate.persister.entity.EntityPersister;

/**
 * Cascades a remove as Hibernate's delete listener does, without the rest of that listener's work.
 */
public final class RemoveCascade {
  private static final Steps STEPS = new Steps();

  private RemoveCascade() {}

  /**
   * Cascades to the entities that go before their owner, such as the members of its collections.
   */
  public static void before(
      EventSource session, EntityPersister persister, Object entity, DeleteContext context) {
    STEPS.before(session, persister, entity, context);
  }

  /** Cascades to the entities that go after their owner: those that its row refers to. */
  public static void after(
      EventSource session, EntityPersister persister, Object entity, DeleteContext context) {
    STEPS.after(session, persister, entity, context);
  }

  /** Gives access to the listener's protected methods, which use none of its state. */
  private static final class Steps extends DefaultDeleteEventListener {
    void before(
        EventSource session, EntityPersister persister, Object entity, DeleteContext context) {
      cascadeBeforeDelete(session, persister, entity, context);
    }

    void after(
        EventSource session, EntityPersister persister, Object entity, DeleteContext context) {
      cascadeAfterDelete(session, persister, entity, context);
    }
  }
}
