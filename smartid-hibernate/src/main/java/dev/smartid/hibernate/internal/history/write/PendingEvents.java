package dev.smartid.hibernate.internal.history.write;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.internal.history.ApplicationCallbacks;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.support.TextLog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction will tell the listeners and counters if it commits. A bulk delete may bring
 * millions.
 */
public final class PendingEvents {
  private static final System.Logger LOG = System.getLogger(SmartListener.class.getName());

  private final ApplicationCallbacks callbacks;
  private PendingCounts tally = new PendingCounts();
  private TextLog log = new TextLog();

  /** The entities that the application has reverted or replaced. */
  private final Map<SmartId, VersionAction> actions = new HashMap<>();

  /** For each entity whose version was rewritten, how many events there were by then. */
  private final Map<SmartId, Long> withdrawn = new HashMap<>();

  /** The entities without versions that have left the trash, and so may have moved twice. */
  private final Set<SmartId> restored = new HashSet<>();

  private long count;

  public PendingEvents(ApplicationCallbacks callbacks) {
    this.callbacks = callbacks;
  }

  /** Forgets every version, as all are about to be written again. */
  void reset() {
    tally = new PendingCounts();
    log = new TextLog();
    withdrawn.clear();
    restored.clear();
    count = 0;
  }

  public void reverted(SmartId id) {
    actions.putIfAbsent(id, VersionAction.REVERTED);
  }

  void replaced(SmartId id) {
    actions.put(id, VersionAction.REPLACED);
  }

  /** What a version records, given what its states alone would say. */
  VersionAction actionOf(SmartId id, boolean live, VersionAction byState) {
    VersionAction action = actions.getOrDefault(id, byState);
    // A replacement begins a new life of the key, even if that is over by the commit.
    return live || action == VersionAction.REPLACED ? action : byState;
  }

  void withdrawn(@Nullable StoredVersion before, StoredVersion own) {
    tally(own.id().type(), moveOf(before, own), -1);
    if (count > 0) {
      withdrawn.put(own.id(), count);
    }
  }

  void appended(@Nullable StoredVersion before, StoredVersion after) {
    SmartId id = after.id();
    SmartEvent.Kind move = moveOf(before, after);
    tally(id.type(), move, 1);
    if (move != null || (isChange(before, after) && after.mark() == 0)) {
      note(id, after.number(), move);
    }
  }

  /** An entity that has no versions has gone to the trash, or left it. */
  void moved(SmartId id, SmartEvent.Kind move) {
    tally(id.type(), move, 1);
    note(id, 0, move);
    if (move == SmartEvent.Kind.RESTORED) {
      restored.add(id);
    }
  }

  /** Moves into and out of the trash take turns, so only the last of an odd number counts. */
  private void withdrawOpposites() {
    Set<SmartId> odd = new HashSet<>();
    forEachEvent(
        parts -> {
          SmartId id = SmartId.parse(parts[2]);
          if (restored.contains(id)) {
            boolean counts = odd.add(id) || !odd.remove(id);
            withdrawn.put(id, Long.parseLong(parts[0]) + (counts ? 0 : 1));
          }
        });
  }

  private void forEachEvent(Consumer<String[]> work) {
    log.forEachBlock(lines -> lines.stream().map(line -> line.split(" ", -1)).forEach(work));
  }

  private void tally(String type, SmartEvent.@Nullable Kind move, long amount) {
    if (!callbacks.counters().isEmpty()) {
      tally.add(type, move, amount);
    }
  }

  /** A change that moves nothing is an event only if a revert made it. */
  private void note(SmartId id, long number, SmartEvent.@Nullable Kind move) {
    if (!callbacks.listeners().isEmpty()
        && (move != null || actions.get(id) == VersionAction.REVERTED)) {
      log.add(
          count++
              + " "
              + (move == null ? SmartEvent.Kind.REVERTED : move)
              + " "
              + id
              + " "
              + number);
    }
  }

  private static boolean isChange(@Nullable StoredVersion before, StoredVersion after) {
    return before != null
        && after.action().kind() == EntityVersion.Kind.CHANGED
        && after.action() != VersionAction.DELETED;
  }

  /** The way into or out of the trash that a version records, if any. */
  private static SmartEvent.@Nullable Kind moveOf(
      @Nullable StoredVersion before, StoredVersion after) {
    if (before == null || !isChange(before, after) || (before.mark() == 0) == (after.mark() == 0)) {
      return null;
    }
    return after.mark() == 0 ? SmartEvent.Kind.RESTORED : SmartEvent.Kind.TRASHED;
  }

  void deliver(TransactionInfo transaction) {
    tally.deliver(callbacks);
    if (!restored.isEmpty()) {
      withdrawOpposites();
    }
    forEachEvent(
        parts -> {
          SmartId id = SmartId.parse(parts[2]);
          if (Long.parseLong(parts[0]) >= withdrawn.getOrDefault(id, 0L)) {
            deliver(
                new SmartEvent(
                    SmartEvent.Kind.valueOf(parts[1]),
                    id,
                    Long.parseLong(parts[3]),
                    transaction.change(),
                    transaction.actor()));
          }
        });
  }

  public void deliver(SmartEvent event) {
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
