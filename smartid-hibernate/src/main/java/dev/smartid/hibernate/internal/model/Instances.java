package dev.smartid.hibernate.internal.model;

import java.util.Optional;
import org.hibernate.Hibernate;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Questions about the application's instances of entities. */
public final class Instances {
  private Instances() {}

  /**
   * An entity as a class, if it is one. A proxy of a hierarchy's root is no instance of the
   * subclass that it stands for.
   */
  public static <T> Optional<T> as(Class<T> type, Object entity) {
    return Optional.of(type.isInstance(entity) ? entity : Hibernate.unproxy(entity))
        .filter(type::isInstance)
        .map(type::cast);
  }

  /** Whether a write that was scheduled for an entity is still to come. Detaching it drops that. */
  public static boolean isStillIn(SharedSessionContractImplementor session, Object entity) {
    return session instanceof StatelessSession
        || session.getPersistenceContextInternal().isEntryFor(entity);
  }
}
