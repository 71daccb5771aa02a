package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.SmartCounter;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.history.ApplicationCallbacks;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a transaction will add to the counters if it commits. */
final class PendingCounts {
  private final Map<Key, Long> amounts = new HashMap<>();

  private record Key(SmartCounter.Measure measure, String type) {}

  /** Counts a version with 1, and takes it back with -1. */
  void add(String type, SmartEvent.@Nullable Kind move, long amount) {
    amounts.merge(new Key(SmartCounter.Measure.VERSIONS, type), amount, Long::sum);
    if (move != null) {
      SmartCounter.Measure measure =
          move == SmartEvent.Kind.RESTORED
              ? SmartCounter.Measure.RESTORED
              : SmartCounter.Measure.TRASHED;
      amounts.merge(new Key(measure, type), amount, Long::sum);
    }
  }

  void deliver(ApplicationCallbacks callbacks) {
    amounts.forEach(
        (key, amount) -> {
          if (amount > 0) {
            callbacks.count(key.measure(), key.type(), amount);
          }
        });
  }
}
