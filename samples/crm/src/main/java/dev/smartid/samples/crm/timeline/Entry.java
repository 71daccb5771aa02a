package dev.smartid.samples.crm.timeline;

import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import java.util.List;

/** One version on a timeline, with the fields that it changed. */
public record Entry(EntityVersion version, List<Change> changes) {
  static Entry of(EntityVersion version, History history) {
    return new Entry(version, history.diff(version.id(), version.number() - 1, version.number()));
  }

  public boolean isLive() {
    return version.status() == EntityVersion.Status.LIVE;
  }

  /** No change makes no version, so a live one that changed no field came out of the trash. */
  public String verb() {
    if (!isLive()) {
      return "Deleted";
    }
    return switch (version.kind()) {
      case CREATED -> "Created";
      case BASELINE -> "Found";
      case CHANGED -> changes.isEmpty() ? "Restored" : "Changed";
    };
  }
}
