package dev.smartid.hibernate;

import dev.smartid.SmartId;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of a committed transaction on one entity.
 *
 * @param kind what happened
 * @param id the entity
 * @param number the version that it made, or 0 if the entity keeps no history; after maintenance,
 *     the last one, or 0
 * @param change the transaction, as {@link EntityVersion#change()} has it
 * @param actor who did it, if known
 */
public record SmartEvent(
    Kind kind, SmartId id, long number, String change, @Nullable String actor) {
  /** What can happen. */
  public enum Kind {
    /** It was live, and is in the trash. */
    TRASHED,
    /** It was in the trash, and has been restored or replaced. */
    RESTORED,
    /** {@link History#revert} has changed it. */
    REVERTED,
    /** {@link SmartMaintenance#purge} has deleted it from the trash. */
    PURGED,
    /** {@link SmartMaintenance#erase} has deleted it. */
    ERASED,
    /** {@link SmartMaintenance#redact} has cleared fields of it. */
    REDACTED
  }
}
