package dev.smartid.hibernate.internal.history;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.internal.sql.TextLog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction will tell the listeners and counters if it commits. A bulk delete may bring
 * millions.
 */
final class Events {
  private static final System.Logger LOG = System.getLogger(SmartListener.class.getName());

  private final Callbacks callbacks;
  private final Tally tally = new Tally();
  private final TextLog log = new TextLog();
  private final Set<SmartId> reverted = new HashSet<>();

  /** For each entity whose version was rewritten, how many events there were by then. */
  private final Map<SmartId, Long> withdrawn = new HashMap<>();

  private long count;

  Events(Callbacks callbacks) {
    this.callbacks = callbacks;
  }

  void reverted(SmartId id) {
    reverted.add(id);
  }

  void withdrawn(@Nullable StoredVersion before, StoredVersion own) {
    tally.add(before, own, -1);
    if (count > 0) {
      withdrawn.put(own.id(), count);
    }
  }

  void appended(@Nullable StoredVersion before, StoredVersion after) {
    tally.add(before, after, 1);
    if (callbacks.listeners().isEmpty()
        || before == null
        || after.version().kind() != EntityVersion.Kind.CHANGED) {
      return;
    }
    boolean moved = (before.mark() == 0) != (after.mark() == 0);
    if (moved || (after.mark() == 0 && reverted.contains(after.id()))) {
      SmartEvent.Kind kind =
          !moved
              ? SmartEvent.Kind.REVERTED
              : after.mark() == 0 ? SmartEvent.Kind.RESTORED : SmartEvent.Kind.TRASHED;
      log.add(count++ + " " + kind + " " + after.id() + " " + after.number());
    }
  }

  void deliver(Commit commit) {
    tally.deliver(callbacks);
    log.forEachBlock(
        lines ->
            lines.stream()
                .map(line -> line.split(" ", -1))
                .forEach(
                    parts -> {
                      SmartId id = SmartId.parse(parts[2]);
                      if (Long.parseLong(parts[0]) >= withdrawn.getOrDefault(id, 0L)) {
                        deliver(
                            new SmartEvent(
                                SmartEvent.Kind.valueOf(parts[1]),
                                id,
                                Long.parseLong(parts[3]),
                                commit.change(),
                                commit.actor()));
                      }
                    }));
  }

  void deliver(SmartEvent event) {
    for (SmartListener listener : callbacks.listeners()) {
      try {
        listener.afterCommit(event);
      } catch (RuntimeException | LinkageError | AssertionError e) {
        // The caller must not take a committed transaction for a failed one.
        LOG.log(
            System.Logger.Level.ERROR,
            "A listener failed on " + event.kind() + " of " + event.id(),
            e);
      }
    }
  }
}
