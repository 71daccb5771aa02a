package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The state of one entity after one transaction.
 *
 * @param id the entity
 * @param number counts from 1 for each entity, without gaps, and decides the order
 * @param change identifies the transaction; all its versions share this value, and their time
 * @param at the time of the transaction, to the microsecond
 * @param actor who made the change, if {@link SmartSession#actor} or an {@link ActorSource} said so
 * @param reason why, if {@link SmartSession#reason} said so
 * @param status whether the entity was live, trashed or deleted afterwards
 * @param kind what caused the version
 * @param json the state, as a JSON object with one member for each versioned field
 */
public record EntityVersion(
    SmartId id,
    long number,
    String change,
    Instant at,
    @Nullable String actor,
    @Nullable String reason,
    Status status,
    Kind kind,
    String json) {

  /** Whether an entity is live, in the trash or gone. */
  public enum Status {
    /** The entity exists, and is not in the trash. */
    LIVE,
    /** The entity is in the trash. */
    TRASHED,

    /** The row was deleted, as under {@code Keep.HISTORY}. The version holds its last state. */
    DELETED
  }

  /** What caused a version. */
  public enum Kind {
    /** The transaction inserted the row. */
    CREATED,
    /**
     * The row had no history, or had been changed without the library, and this is the state in
     * which it was found. The state is older than the version's time, and has no actor or reason.
     */
    BASELINE,
    /** The transaction changed, trashed, restored, replaced or deleted the entity. */
    CHANGED
  }
}
