package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The state of one entity after one transaction.
 *
 * @param id the entity
 * @param number counts from 1 for each entity, without gaps, and decides the order
 * @param change names the transaction; all its versions share this value, and their time
 * @param at the time of the transaction, to the microsecond
 * @param actor who made the change, if {@link SmartSession#actor} or an {@link ActorSource} said so
 * @param reason why, if {@link SmartSession#reason} said so
 * @param status whether the entity was live or trashed afterwards
 * @param kind how the version came to be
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

  /** Whether an entity is in the trash. */
  public enum Status {
    /** It is not. */
    LIVE,
    /** It is. */
    TRASHED
  }

  /** How a version came to be. */
  public enum Kind {
    /** The transaction inserted the row. */
    CREATED,
    /**
     * The row had no history or had been changed past it, and this is how it was found. The state
     * is older than the version's time, and has no actor or reason.
     */
    BASELINE,
    /** The transaction changed, trashed, restored or replaced the entity. */
    CHANGED
  }
}
