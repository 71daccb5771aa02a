package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.history.capture.CaptureQueue;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.capture.OutsideChange;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.model.RowRef;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The outside changes that one drain has met, with their change ids and their order in the feed.
 *
 * <p>They are in the order of their last writes, as a transaction keeps others off its entities
 * until it commits. A script that keeps its name across commits does not. Where another writer has
 * overtaken it, its earlier write becomes a change of its own, just before that writer's.
 */
final class DrainedChanges {
  private static final Comparator<Change> ORDER =
      Comparator.comparingLong((Change change) -> change.place().last())
          .thenComparingInt(change -> -change.stepsBefore);

  private final CaptureQueue queue;

  /** By key and last entry. A script that goes on during the drain has several under its key. */
  private final Map<String, NavigableMap<Long, Change>> byKey = new HashMap<>();

  private final Map<Part, Change> overtaken = new HashMap<>();

  /** Those changes by entry, for the entities that were last {@linkplain #arrange arranged}. */
  private final Map<Long, Change> overtakenByEntry = new HashMap<>();

  /** The changes that have got versions, by change id. */
  private final Map<String, Change> versioned = new HashMap<>();

  private record Part(OutsideChange of, OutsideChange before, int steps) {}

  /** What the versions of one change share. */
  static final class Change {
    private final OutsideChange queued;
    private final @Nullable OutsideChange overtakenBy;
    private final int stepsBefore;
    private @Nullable TransactionInfo info;
    private long versions;
    private boolean hasHiddenEntities;

    private Change(OutsideChange queued) {
      this.queued = queued;
      this.overtakenBy = null;
      this.stepsBefore = 0;
      this.versions = queued.versions();
    }

    private Change(Part part) {
      this.queued = part.of;
      this.overtakenBy = part.before;
      this.stepsBefore = part.steps;
    }

    /** The first entry that is given to it decides its actor and reason. */
    TransactionInfo infoFrom(Entry entry) {
      if (info == null) {
        TransactionInfo whole = queued.transaction(entry.actor(), entry.reason());
        info =
            overtakenBy == null
                ? whole
                : new TransactionInfo(
                    timeBefore(overtakenBy), whole.number(), whole.actor(), whole.reason());
      }
      return info;
    }

    int nextBlock() {
      return (int) (versions++ / StoredVersion.BLOCK_SIZE);
    }

    private Instant timeBefore(OutsideChange other) {
      return other.transaction(null, null).at().minus(stepsBefore, ChronoUnit.MICROS);
    }

    private OutsideChange place() {
      return overtakenBy == null ? queued : overtakenBy;
    }

    private boolean isInFeed() {
      return overtakenBy == null && OutsideChange.isPostponed(queued.key());
    }
  }

  DrainedChanges(CaptureQueue queue) {
    this.queue = queue;
  }

  /** Reads the changes of some entries, and returns those that it had not met. */
  List<OutsideChange> meet(List<Entry> entries) {
    Set<String> unknown = new HashSet<>();
    Map<String, Long> continued = new HashMap<>();
    for (Entry entry : entries) {
      NavigableMap<Long, Change> known = byKey.get(entry.change());
      if (known == null) {
        unknown.add(entry.change());
      } else if (entry.id() > known.lastKey()) {
        continued.put(entry.change(), known.lastKey());
      }
    }
    List<OutsideChange> met = new ArrayList<>(queue.changes(unknown));
    continued.forEach((key, last) -> queue.changeAfter(key, last).ifPresent(met::add));
    for (OutsideChange change : met) {
      byKey
          .computeIfAbsent(change.key(), absent -> new TreeMap<>())
          .put(change.last(), new Change(change));
    }
    return met;
  }

  /** The id of the last entry of an entry's change. It is its own if that has left the queue. */
  long endOf(Entry entry) {
    NavigableMap<Long, Change> known = byKey.get(entry.change());
    return Objects.requireNonNullElse(
        known == null ? null : known.ceilingKey(entry.id()), entry.id());
  }

  /**
   * Where the last change of each entity ends. The entity's entries up to there must get their
   * versions together, as one that came later could have an earlier place in the feed.
   */
  Map<RowRef, Long> endsOf(List<QueuedEntity> entities) {
    Map<RowRef, Long> ends = new LinkedHashMap<>();
    for (QueuedEntity entity : entities) {
      List<Entry> entries = entity.entries(false);
      ends.put(entity.row(), endOf(entries.get(entries.size() - 1)));
    }
    return ends;
  }

  /** Takes the entries of each of the entities that are about to get versions, in their order. */
  void arrange(List<List<Entry>> entities) {
    overtakenByEntry.clear();
    for (List<Entry> entries : entities) {
      Change next = null;
      for (int i = entries.size() - 1; i >= 0; i--) {
        Change change = queuedWith(entries.get(i));
        if (next != null && next.queued.equals(change.queued)) {
          change = next;
        } else if (next != null && ORDER.compare(change, next) > 0) {
          change =
              overtaken.computeIfAbsent(
                  new Part(change.queued, next.place(), next.stepsBefore + 1), Change::new);
        }
        if (change.overtakenBy != null) {
          overtakenByEntry.put(entries.get(i).id(), change);
        }
        next = change;
      }
    }
  }

  /** The change of the version that an entry of those entities leads to. */
  Change of(Entry entry) {
    return Objects.requireNonNullElseGet(overtakenByEntry.get(entry.id()), () -> queuedWith(entry));
  }

  /**
   * Notes that a change gets a version after another. That is out of order if a writer has
   * overtaken a script, and has committed only since this drain made the script's version.
   */
  boolean keepsOrder(@Nullable StoredVersion before, Change change) {
    versioned.put(requireNonNull(change.info).change(), change);
    Change earlier = before == null ? null : versioned.get(before.transaction().change());
    return earlier == null || ORDER.compare(earlier, change) <= 0;
  }

  /** An entry stays in the queue, as row-level security hides its entity. */
  void leave(Entry entry) {
    Change change = queuedWith(entry);
    change.infoFrom(entry);
    change.hasHiddenEntities = true;
  }

  /**
   * Postpones what is left, and returns the changes that are new to the feed, in their order. A
   * postponed change takes its place there at once, and the feed waits for the rest.
   */
  List<TransactionInfo> finish() {
    List<Change> all = new ArrayList<>(overtaken.values());
    byKey.values().forEach(known -> all.addAll(known.values()));
    for (Change change : all) {
      if (change.hasHiddenEntities
          && !(change.isInFeed() && change.versions == change.queued.versions())) {
        queue.postpone(change.queued, requireNonNull(change.info), change.versions);
      }
    }
    return all.stream()
        .filter(change -> !change.isInFeed())
        .sorted(ORDER)
        .map(change -> change.info)
        .filter(Objects::nonNull)
        .toList();
  }

  private Change queuedWith(Entry entry) {
    return requireNonNull(requireNonNull(byKey.get(entry.change())).get(endOf(entry)));
  }
}
