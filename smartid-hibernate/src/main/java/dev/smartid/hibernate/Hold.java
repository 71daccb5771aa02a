package dev.smartid.hibernate;

import dev.smartid.SmartId;
import org.jspecify.annotations.Nullable;

/**
 * One thing that keeps an entity from being purged or erased.
 *
 * @param id the entity that is held
 * @param kind how
 * @param holder the entity that holds it, or null for a row that is no {@code @SmartEntity}, or is
 *     another tenant's or hidden from the call
 * @param description a sentence for people, which names the holder and the field, table or version
 */
public record Hold(SmartId id, Kind kind, @Nullable SmartId holder, String description) {
  /** The ways to hold an entity. */
  public enum Kind {
    /** A row, live or trashed, refers to it, or is its composed child or link. */
    ROW,
    /** A kept version refers to it. */
    VERSION,
    /** One delete took both, and the holder must stay. */
    SAME_DELETE
  }

  @Override
  public String toString() {
    return description;
  }
}
