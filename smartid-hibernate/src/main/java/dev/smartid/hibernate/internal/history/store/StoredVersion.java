package dev.smartid.hibernate.internal.history.store;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import org.jspecify.annotations.Nullable;

/**
 * A row of the history table.
 *
 * @param mark the mark of the delete that the entity lay under, or 0
 * @param root the entity that that delete removed
 */
public record StoredVersion(
    EntityVersion version, String tenant, long mark, @Nullable SmartId root) {
  public SmartId id() {
    return version.id();
  }

  public long number() {
    return version.number();
  }
}
