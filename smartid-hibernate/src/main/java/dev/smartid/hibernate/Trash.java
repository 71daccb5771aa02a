package dev.smartid.hibernate;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The deleted entities. {@code EntityManager.remove} puts an entity here, together with its
 * cascades and its composed children.
 *
 * <p>An entity that the session's tenant, an enabled filter or row-level security hides is treated
 * as one that never existed. A call by id applies the filters that {@code EntityManager.find}
 * applies, and a listing those of a query.
 */
public interface Trash {
  /**
   * Whether the entity is in the trash. False for a live entity and for an unknown id. A removal
   * that is not flushed yet counts.
   */
  boolean contains(SmartId id);

  /**
   * Restores an entity, and exactly those that its delete trashed with it. Each gets a version.
   * Restoring a live entity changes nothing. Entities of that delete which a filter hides come back
   * too.
   *
   * <p>The call needs a transaction, and flushes it. It refreshes the restored entities that the
   * persistence context holds, and the loaded owners of the collections that they return to.
   *
   * <p>Hibernate's listeners and {@code @PostPersist} hear of each entity that returns, as of an
   * insert.
   *
   * @return the managed entity
   * @throws RestoreConflictException if the entity belongs to another that is in the trash, and
   *     must be restored first, or if a live row has one of their unique values, or if row-level
   *     security hides one of them; nothing is then restored, and the transaction can go on
   * @throws UnknownIdException if no entity has the id
   */
  Object restore(SmartId id);

  /**
   * Like {@link #restore(SmartId)}, for a caller who knows the class.
   *
   * @throws UnknownIdException if no entity of that class has the id; nothing is then restored
   */
  <T> T restore(Class<T> type, SmartId id);

  /**
   * Starts a trashed id afresh with the state of the given instance, as if that were persisted. The
   * version numbers continue. The entities that were trashed with it stay in the trash.
   *
   * <p>The call needs a transaction, and flushes it.
   *
   * @return the managed entity; as with {@code merge}, the instance passed does not become managed
   * @throws UnknownIdException if no entity has the id
   * @throws TrashedException if it is a composed child whose parent is in the trash
   * @throws SmartIdException if the entity with that id is live, of another class, or has a derived
   *     key
   * @throws RestoreConflictException if a live row has one of the new unique values; the
   *     transaction must then roll back
   */
  <T> T replace(T entity);

  /**
   * Lists the trashed entities of a class and its subclasses, the earliest delete first. It flushes
   * as a query would.
   *
   * @throws SmartIdException if the class is not a {@code @SmartEntity}
   */
  <T> List<TrashEntry<T>> list(Class<T> type);

  /** Returns one page of {@link #list(Class)}. */
  <T> List<TrashEntry<T>> list(Class<T> type, Paging paging);

  /**
   * Returns one page of the deletes of every type, by their time. Each is the entry of the entity
   * that was removed, as long as that is in the trash; the entities that were trashed with it are
   * in {@link TrashEntry#wentWith()} only.
   */
  List<TrashEntry<Object>> deletes(Paging paging);

  /**
   * Runs work in which this entity manager's finds and queries see trashed entities, as do the
   * collections that it loads meanwhile. Afterwards they are hidden again, in those collections
   * too. They cannot be changed, inside or outside, and the inverse side of a one-to-one never
   * shows them.
   */
  <R extends @Nullable Object> R include(Supplier<R> work);
}
