package dev.smartid.hibernate.internal.model;

import java.util.Optional;
import org.hibernate.Hibernate;

/** Hands entities to the application under the class that it asks for. */
public final class Instances {
  private Instances() {}

  /** A proxy of a hierarchy's root is no instance of the subclass that it stands for. */
  public static <T> Optional<T> as(Class<T> type, Object entity) {
    return Optional.of(type.isInstance(entity) ? entity : Hibernate.unproxy(entity))
        .filter(type::isInstance)
        .map(type::cast);
  }
}
