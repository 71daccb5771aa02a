package dev.smartid.hibernate.internal.model;

import java.util.Optional;
import org.hibernate.Hibernate;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Checks on the application's entity instances. */
public final class Instances {
  private Instances() {}

  /**
   * Casts an entity to a class, if it is an instance of it. It unwraps a proxy of a hierarchy's
   * root, which is not an instance of the subclass.
   */
  public static <T> Optional<T> as(Class<T> type, Object entity) {
    return Optional.of(type.isInstance(entity) ? entity : Hibernate.unproxy(entity))
        .filter(type::isInstance)
        .map(type::cast);
  }

  /** Whether an entity is still managed, so that the write that was scheduled for it will run. */
  public static boolean isStillIn(SharedSessionContractImplementor session, Object entity) {
    return session instanceof StatelessSession
        || session.getPersistenceContextInternal().isEntryFor(entity);
  }
}
