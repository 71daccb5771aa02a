package dev.smartid.hibernate;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.internal.session.DefaultSmartSession;
import jakarta.persistence.EntityManager;
import java.util.Optional;

/**
 * The library's view of one {@code EntityManager}. It works in that entity manager's persistence
 * context and transaction, holds no state of its own, and like it is not thread-safe.
 *
 * <p>Where an entity keeps a {@code UUID} key, every method that takes its id also takes the dashed
 * and upper-case spellings.
 */
public interface SmartSession {
  /**
   * Returns the view of an entity manager or Hibernate session. The call is cheap.
   *
   * @throws SmartIdException if its persistence unit has no {@code @SmartEntity}
   */
  static SmartSession of(EntityManager entityManager) {
    return new DefaultSmartSession(entityManager);
  }

  /**
   * Returns the id of a managed or detached entity, or of a lazy reference, which stays unloaded.
   *
   * @throws SmartIdException if it is no {@code @SmartEntity}, or has no key yet
   */
  SmartId idOf(Object entity);

  /** Loads the entity that an id names. Empty if it is trashed, or if no entity has the id. */
  Optional<Object> find(SmartId id);

  /** Like {@link #find(SmartId)}, and empty too if the entity is not of the given class. */
  <T> Optional<T> find(Class<T> type, SmartId id);

  /**
   * Derives the id of a {@code @ComposedId} child from its parent, and persists the child. If the
   * child has a to-one to its parent, that is set too. A trashed child under the same id is
   * {@linkplain Trash#replace replaced}.
   *
   * @param parent an entity, or its {@link SmartId}
   * @return the managed child; after a replacement it is another instance than the one passed
   * @throws TrashedException if the parent is in the trash
   * @throws UnknownIdException if the parent does not exist
   * @throws InvalidSmartIdException if the child does not declare the parent's type
   * @throws SmartIdException if the parent already has a live child of this type
   */
  <T> T attach(Object parent, T child);

  /**
   * Loads a parent's {@code @ComposedId} child. Empty if it has none, or a trashed one.
   *
   * @param parent an entity, or its {@link SmartId}
   * @throws InvalidSmartIdException if the class does not declare the parent's type
   */
  <T> Optional<T> child(Object parent, Class<T> type);

  /**
   * Names who makes this transaction's changes. It holds for all of the transaction's versions,
   * whenever it is called, and ends with the transaction. Called between transactions, it holds for
   * this entity manager's next one.
   *
   * @throws SmartIdException if the name is longer than 255 characters, or contains U+0000
   */
  void actor(String name);

  /**
   * Says why this transaction makes its changes. It holds as {@link #actor} does.
   *
   * @throws SmartIdException if the text is longer than 2,000 characters, or contains U+0000
   */
  void reason(String text);

  /** The versions of every entity. */
  History history();

  /** The deleted entities. */
  Trash trash();
}
