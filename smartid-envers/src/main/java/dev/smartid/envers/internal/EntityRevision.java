package dev.smartid.envers.internal;

import dev.smartid.SmartId;
import java.util.Map;

/** An entity in one of the revisions that changed it. */
record EntityRevision(SmartId id, Object key, long revision) {
  /** What tells it from others, however its key is spelled. */
  Map.Entry<SmartId, Long> identity() {
    return Map.entry(id, revision);
  }
}
