package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartCounter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a transaction will add to the counters if it commits. */
final class Tally {
  private final Map<Key, Long> amounts = new HashMap<>();

  private record Key(SmartCounter.Measure measure, String type) {}

  /** Counts a version with 1, and takes it back with -1. */
  void add(@Nullable StoredVersion before, StoredVersion after, long amount) {
    String type = after.id().type();
    amounts.merge(new Key(SmartCounter.Measure.VERSIONS, type), amount, Long::sum);
    boolean live = after.mark() == 0;
    if (before != null
        && after.version().kind() == EntityVersion.Kind.CHANGED
        && (before.mark() == 0) != live) {
      amounts.merge(
          new Key(live ? SmartCounter.Measure.RESTORED : SmartCounter.Measure.TRASHED, type),
          amount,
          Long::sum);
    }
  }

  void deliver(Callbacks callbacks) {
    amounts.forEach(
        (key, amount) -> {
          if (amount > 0) {
            callbacks.count(key.measure(), key.type(), amount);
          }
        });
  }
}
