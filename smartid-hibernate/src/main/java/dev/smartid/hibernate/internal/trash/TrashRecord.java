package dev.smartid.hibernate.internal.trash;

import dev.smartid.SmartId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row of the {@link TrashTable}. Native SQL may have restored or deleted the entity since.
 *
 * @param mark the {@code smartid_trashed} value that all rows of one delete share
 * @param root the entity whose removal took this one, which may be itself
 * @param at when it was deleted, or found to be
 */
public record TrashRecord(
    SmartId id,
    String tenant,
    long mark,
    SmartId root,
    Instant at,
    @Nullable String actor,
    @Nullable String reason) {
  /** Whether the application removed this entity itself, and no cascade did. */
  public boolean isRoot() {
    return id.equals(root);
  }
}
