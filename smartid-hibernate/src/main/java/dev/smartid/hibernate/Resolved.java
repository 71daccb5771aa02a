package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an id names.
 *
 * @param id as it was asked for
 * @param status whether an entity has it
 * @param entity the managed entity, trashed or not; null if the status is {@code UNKNOWN}
 */
public record Resolved(SmartId id, Status status, @Nullable Object entity) {
  /** Whether an entity has the id. */
  public enum Status {
    /** It exists, and is not in the trash. */
    LIVE,
    /** It is in the trash. The entity can be read, but not changed. */
    TRASHED,
    /** No entity that this session may see has the id. */
    UNKNOWN
  }

  /** Returns the entity if it is live, as {@link SmartSession#find(SmartId)} would. */
  public Optional<Object> live() {
    return status == Status.LIVE ? Optional.ofNullable(entity) : Optional.empty();
  }
}
