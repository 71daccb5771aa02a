package dev.smartid.hibernate;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Reads the versions of entities, trashed ones too.
 *
 * <p>Inside a transaction, each call flushes as a query would, and shows the transaction's own
 * version as it stands. That version can still change or vanish until the commit.
 */
public interface History {
  /** Returns all versions of an entity, oldest first. Empty if it has none. */
  List<EntityVersion> versions(SmartId id);

  /** Returns one page of an entity's versions. */
  List<EntityVersion> versions(SmartId id, Paging paging);

  /**
   * Returns a detached copy of an entity as one version holds it, even a trashed one.
   *
   * <p>Its associations lead to copies as of that version's time. They load when first used, which
   * needs the entity manager to be open. An association to a class without {@code @SmartEntity}
   * leads to the managed entity as it is now.
   *
   * @return empty if there is no such version, or the entity is not of the given class
   */
  <T> Optional<T> at(Class<T> type, SmartId id, long number);

  /**
   * Returns a detached copy, as {@link #at} does, of the highest version whose time is not later
   * than the given one.
   *
   * @return empty if the entity did not exist at that time, or was in the trash
   * @throws HistoryUnavailableException if the row is older than its history, and the history does
   *     not reach back to that time
   */
  <T> Optional<T> asOf(Class<T> type, SmartId id, Instant time);
}
