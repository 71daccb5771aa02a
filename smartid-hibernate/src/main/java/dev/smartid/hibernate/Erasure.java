package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record of one erase or redaction. It has none of the data.
 *
 * @param kind what was done
 * @param type the type that it was done to
 * @param id the entity, or null if a field was cleared from the history of the whole type
 * @param fields the names of the fields that were cleared; none for an erase
 * @param at when, to the microsecond
 * @param actor who did it, if {@link SmartMaintenance#withActor} said so
 * @param reason why, if {@link SmartMaintenance#withReason} said so
 */
public record Erasure(
    Kind kind,
    String type,
    @Nullable SmartId id,
    List<String> fields,
    Instant at,
    @Nullable String actor,
    @Nullable String reason) {
  /** The operations that are recorded. */
  public enum Kind {
    /** The entity was deleted, with its history. */
    ERASED,
    /** Fields were cleared. */
    REDACTED
  }
}
