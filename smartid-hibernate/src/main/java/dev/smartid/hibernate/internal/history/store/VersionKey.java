package dev.smartid.hibernate.internal.history.store;

import dev.smartid.SmartId;

/** The primary key of a version. */
public record VersionKey(SmartId id, String tenant, long number) {
  public static VersionKey of(StoredVersion stored) {
    return new VersionKey(stored.id(), stored.tenant(), stored.number());
  }

  /** The key of the version before it. */
  public VersionKey previous() {
    return new VersionKey(id, tenant, number - 1);
  }
}
