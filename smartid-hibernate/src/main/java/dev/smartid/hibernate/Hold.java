package dev.smartid.hibernate;

import dev.smartid.SmartId;
import org.jspecify.annotations.Nullable;

/**
 * One reason why an entity cannot be purged or erased.
 *
 * @param id the entity that must stay
 * @param kind the kind of reason
 * @param holder the referring entity. Null if the referring row is not a {@code @SmartEntity},
 *     belongs to another tenant, or is hidden from the call.
 * @param description a sentence for people, which names the referring row and the field, table or
 *     version
 */
public record Hold(SmartId id, Kind kind, @Nullable SmartId holder, String description) {
  /** The reasons why an entity must stay. */
  public enum Kind {
    /** A row, live or trashed, refers to it, or is its composed child or link. */
    ROW,
    /** A kept version refers to it. */
    VERSION,
    /** It was trashed together with another entity that must stay. */
    SAME_DELETE
  }

  @Override
  public String toString() {
    return description;
  }
}
