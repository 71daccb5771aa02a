package dev.smartid.hibernate;

import dev.smartid.MissingSchemaException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.session.DefaultSmartUnit;
import jakarta.persistence.EntityManagerFactory;
import java.util.Map;
import java.util.Optional;

/**
 * What the library knows of one persistence unit, for code that integrates it with a framework.
 * Every Hibernate persistence unit has one, even without a {@code @SmartEntity}. It is thread-safe.
 */
public interface SmartUnit {
  /** Returns the view of a persistence unit. The call is cheap. */
  static SmartUnit of(EntityManagerFactory factory) {
    return new DefaultSmartUnit(factory);
  }

  /**
   * Returns the persistence unit's types in alphabetical order, each with the root of its
   * hierarchy.
   */
  Map<String, Class<?>> types();

  /**
   * Returns the id that an entity would have, without asking the database.
   *
   * @param key a value of the class's {@code @Id}
   * @return empty if no entity of the class can have that key, as with an id of another type
   * @throws SmartIdException if the class is not a {@code @SmartEntity} of this persistence unit
   */
  Optional<SmartId> idOf(Class<?> type, Object key);

  /**
   * Checks that the database has the library's tables and columns. If it lacks only indexes, or has
   * unique constraints that still cover trashed rows, this logs their DDL as a warning.
   *
   * @throws MissingSchemaException if a table or column is missing
   * @throws dev.smartid.UpgradeRequiredException if {@link SmartMaintenance#upgrade} has yet to
   *     finish
   */
  void checkSchema();
}
