package dev.smartid.hibernate;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Reads the versions of entities, trashed ones too.
 *
 * <p>Inside a transaction, each call flushes as a query would, and shows the transaction's own
 * version as it stands. That version can still change or vanish until the commit.
 *
 * <p>An entity that the session's tenant, an enabled filter or row-level security hides is treated
 * as one that never existed. The current row decides this for all its versions. A call by id
 * applies the filters that {@code EntityManager.find} applies, and {@link #find} those of a query.
 */
public interface History {
  /** Returns all versions of an entity, oldest first. Empty if it has none. */
  List<EntityVersion> versions(SmartId id);

  /** Returns one page of an entity's versions. */
  List<EntityVersion> versions(SmartId id, Paging paging);

  /**
   * Returns one page of the versions of many entities, ordered by time. An index serves each part
   * of the query.
   */
  List<EntityVersion> find(VersionQuery query, Paging paging);

  /**
   * Returns a historical entity: a detached instance with the state of one version, even a trashed
   * one.
   *
   * <p>Its associations lead to historical entities as of that version's time. They load when first
   * used, which needs the entity manager to be open. An association to a class without
   * {@code @SmartEntity} leads to the managed entity as it is now.
   *
   * @return empty if there has been no such version, or the entity is not of the given class
   * @throws HistoryUnavailableException if the version has been pruned. An association whose
   *     target's version of that time has been pruned throws it too: on use, or here if no proxy
   *     can stand in.
   */
  <T> Optional<T> at(Class<T> type, SmartId id, long number);

  /**
   * Returns a historical entity, as {@link #at} does, for the highest version whose time is not
   * later than the given one.
   *
   * @return empty if the entity did not exist at that time, or was in the trash
   * @throws HistoryUnavailableException if the version of that time has been pruned, or the row is
   *     older than its history
   */
  <T> Optional<T> asOf(Class<T> type, SmartId id, Instant time);

  /**
   * Lists the fields in which two versions differ, by path. Either may be the older. The
   * {@code @Version} value and the timestamps that Hibernate sets on every update are left out.
   *
   * <p>Version 0 stands for no entity, so {@code diff(id, 0, n)} lists every field that has a value
   * in version {@code n}, and {@code diff(id, n - 1, n)} works for the first version too.
   *
   * @throws HistoryUnavailableException if the entity lacks either version
   */
  List<Change> diff(SmartId id, long from, long to);

  /**
   * Gives a live entity the state of an earlier version, as an ordinary change that appends a
   * version. It needs a transaction, and flushes it.
   *
   * <p>It leaves alone {@code @NotVersioned} fields, fields that look like secrets, fields added
   * since, inverse collections and read-only columns. It brings nothing out of the trash, so a
   * collection gets back only those of its members that are live.
   *
   * @return the managed entity
   * @throws TrashedException if the entity is in the trash or, outside {@link Trash#include}, that
   *     version refers to one that is
   * @throws RestoreConflictException if another entity has one of that version's unique values;
   *     nothing is then reverted
   * @throws UnknownIdException if no entity of the class has the id
   * @throws HistoryUnavailableException if it lacks that version
   * @throws SmartIdException if that version refers to an entity that is gone for good, even if
   *     another has taken its id, or has a value that no longer fits its field; nothing is then
   *     reverted
   */
  <T> T revert(Class<T> type, SmartId id, long number);
}
