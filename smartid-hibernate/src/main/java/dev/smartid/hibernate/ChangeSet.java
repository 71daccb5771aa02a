package dev.smartid.hibernate;

import dev.smartid.SmartId;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One committed transaction, as a {@link ChangeFeed} hands it over. It is not thread-safe. */
public interface ChangeSet {
  /**
   * Returns the id of the transaction, as {@link EntityVersion#change()} has it. It is the same on
   * each delivery.
   */
  String id();

  /** Returns the time of the transaction. A later change set can have an earlier time. */
  Instant at();

  /** Returns who made the change, if that is known. */
  @Nullable String actor();

  /** Returns why it was made, if that is known. */
  @Nullable String reason();

  /**
   * Returns its versions, which are read from the database as the iteration goes. An entity has two
   * if a {@linkplain EntityVersion.Kind#BASELINE baseline} comes first. What has been erased,
   * purged or redacted since is missing, and a later change set has that removal.
   *
   * <p>An entity that this transaction has erased or purged comes last, as a version that is stored
   * nowhere: it has the status {@code DELETED}, the entity's next number, and the state <code>{}
   * </code>.
   */
  Iterable<EntityVersion> versions();

  /** Returns what maintenance has erased, purged or redacted in this transaction. */
  List<Removal> removals();

  /**
   * Returns an entity manager whose transaction commits together with the consumer's position. Do
   * not commit, roll back or close it. It shows the entities as they are now, which may be later
   * than this change set.
   *
   * <p>With a {@code @TenantId} column, it belongs to the tenant whose entities have changed, if
   * that is a single one.
   *
   * @throws IllegalStateException if the handler has returned
   */
  EntityManager entityManager();

  /**
   * Data that has left the database for good, and should leave its copies too. It has none of that
   * data.
   *
   * @param kind {@code ERASED} or {@code PURGED} for an entity that is gone with all its versions,
   *     or {@code REDACTED}
   * @param type the entity's type
   * @param id the entity, or null if a field was cleared from the history of the whole type
   * @param tenant the entity's {@code @TenantId} value as text, or null if it has none
   * @param fields the paths of the fields that were cleared; none for an erase or a purge
   */
  record Removal(
      SmartEvent.Kind kind,
      String type,
      @Nullable SmartId id,
      @Nullable String tenant,
      List<String> fields) {}
}
