package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionReferences;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Collects the trashed entities that are due and that nothing refers to.
 *
 * <p>It first looks for references without locking, and reads the history once. It then removes in
 * batches, holders before what they refer to, so no reference dangles wherever it stops. Each batch
 * locks its rows and looks again, at the rows and at the versions written since.
 */
public final class Purger {
  /** How many entities one transaction removes, unless more must leave together. */
  private static final int BATCH = 500;

  /** How much earlier than its commit a version may be dated, and still be found by a batch. */
  private static final Duration OVERLAP = Duration.ofSeconds(10);

  /** How long a purged id is remembered, for the transactions that raced with its purge. */
  private static final Duration MEMORY = Duration.ofDays(1);

  private final MaintenanceJob job;
  private final PurgeCandidates due = new PurgeCandidates();
  private final Map<MaintainedUnit, Instant> searched = new HashMap<>();
  private final List<SmartId> purged = new ArrayList<>();
  private long versions;

  /** What one transaction has removed. */
  private record Removed(List<SmartId> ids, long versions) {}

  public Purger(MaintenanceJob job) {
    this.job = job;
  }

  public PurgeReport purge() {
    job.requireWholeTables("purge");
    job.stores().forEach(store -> new PurgeCandidateFinder(job, store, due).find());
    Referrers referrers = new Referrers(job);
    job.stores().forEach(store -> searched.put(store, store.now()));
    Sql.chunks(due.free()).forEach(rows -> searchRows(referrers, rows));
    searchHistory(new ReferenceTargets(job, due.free()));
    removeInOrder(referrers);
    for (MaintainedUnit store : job.options().dryRun() ? List.<MaintainedUnit>of() : job.stores()) {
      Instant until = store.now().minus(MEMORY);
      boolean more = true;
      while (more) {
        more = job.write(sessions -> store.erasures(sessions).forgetPurges(until));
      }
      job.write(
          sessions -> {
            store.largeObjects().forgetMissing(sessions.of(store.factory()));
            return store;
          });
    }
    job.deleteLargeObjects();
    return new PurgeReport(
        purged.stream().sorted().toList(), versions, withoutHiddenNames(due.held()));
  }

  /** The versions of hidden entities hold like any others, but the report must not name them. */
  private Map<SmartId, List<Hold>> withoutHiddenNames(Map<SmartId, List<Hold>> held) {
    Set<SmartId> holders =
        held.values().stream()
            .flatMap(List::stream)
            .filter(hold -> hold.kind() == Hold.Kind.VERSION)
            .map(hold -> requireNonNull(hold.holder()))
            .collect(toSet());
    Set<SmartId> hidden = new HashSet<>();
    for (MaintainedUnit store : job.stores()) {
      List<SmartId> own =
          holders.stream().filter(id -> store.model().rowOf(id).isPresent()).toList();
      hidden.addAll(job.read(sessions -> store.visibleRows(sessions).hiddenIds(own, Lookup.QUERY)));
    }
    Map<SmartId, List<Hold>> shown = new TreeMap<>();
    held.forEach(
        (id, holds) ->
            shown.put(
                id,
                holds.stream()
                    .map(
                        hold -> hidden.contains(hold.holder()) ? ReferringRow.hiddenHold(id) : hold)
                    .distinct()
                    .toList()));
    return Collections.unmodifiableMap(shown);
  }

  private void searchRows(Referrers referrers, List<RowRef> rows) {
    job.read(
        sessions -> {
          referrers.find(
              sessions,
              new ReferenceTargets(job, new LinkedHashSet<>(rows)),
              reference -> {
                if (!due.keepsPlace(reference)) {
                  due.referred(reference.target(), reference.holder(), reference::hold);
                }
              });
          return rows;
        });
    job.advance(Progress.Step.ROWS_CHECKED, rows.size());
  }

  private void searchHistory(ReferenceTargets targets) {
    for (MaintainedUnit store : job.stores()) {
      VersionReferences mentions = new VersionReferences(store.versions());
      for (SmartType type : holdersIn(store, mentions, targets)) {
        new HistoryWalk(job, type)
            .forEachPage(
                page -> {
                  List<StoredVersion> read =
                      job.read(sessions -> page.read(store.history(sessions)));
                  read.forEach(version -> search(store, mentions, version.version(), targets));
                  job.advance(Progress.Step.VERSIONS_READ, read.size());
                });
      }
    }
  }

  private static List<SmartType> holdersIn(
      MaintainedUnit store, VersionReferences mentions, ReferenceTargets targets) {
    return store.model().types().stream()
        .filter(type -> !targets.rows().isEmpty() && mentions.canName(type, targets.types()))
        .toList();
  }

  private void search(
      MaintainedUnit store,
      VersionReferences mentions,
      EntityVersion version,
      ReferenceTargets targets) {
    RowRef holder = store.model().rowOf(version.id()).orElse(null);
    if (holder == null) {
      return;
    }
    Set<RowRef> named = new LinkedHashSet<>();
    mentions.forEach(
        holder.type(),
        version,
        (id, member) ->
            targets.namedBy(id, store.factory()).stream()
                .filter(target -> !(member && due.isHiddenIn(version, holder, target)))
                .forEach(named::add));
    for (RowRef target : named) {
      due.referred(
          target,
          holder,
          () ->
              new Hold(
                  target.id(),
                  Hold.Kind.VERSION,
                  version.id(),
                  "Version %d of %s refers to %s."
                      .formatted(version.number(), version.id(), target)));
    }
  }

  /** Only a cycle makes a batch span units, as their transactions do not commit as one. */
  private void removeInOrder(Referrers referrers) {
    ReferenceTargets remaining = new ReferenceTargets(job, due.free());
    // What was written during the long search is read before any row is locked.
    job.read(
        sessions -> {
          catchUp(sessions, remaining);
          return remaining;
        });

    List<PurgeCandidates.Delete> batch = new ArrayList<>();
    int size = 0;
    for (List<PurgeCandidates.Delete> knot : due.inOrder()) {
      if (size >= BATCH
          || (size > 0 && knot.stream().anyMatch(delete -> delete.store != batch.get(0).store))) {
        remove(referrers, batch, remaining);
        batch.clear();
        size = 0;
      }
      batch.addAll(knot);
      size += knot.stream().mapToInt(delete -> delete.members.size()).sum();
    }
    remove(referrers, batch, remaining);
  }

  private void remove(
      Referrers referrers, List<PurgeCandidates.Delete> batch, ReferenceTargets remaining) {
    Removed removed =
        job.write(
            sessions -> {
              Set<RowRef> rows = lock(sessions, batch);
              List<ReferringRow> references = new ArrayList<>();
              if (!job.options().dryRun() && !rows.isEmpty()) {
                referrers.find(
                    sessions,
                    new ReferenceTargets(job, rows),
                    reference -> recheck(reference, rows, references));
                catchUp(sessions, remaining);
              }
              rows.removeIf(row -> requireNonNull(due.deleteOf(row)).stays());
              return remove(sessions, rows, references);
            });
    batch.forEach(PurgeCandidates.Delete::settle);
    purged.addAll(removed.ids);
    versions += removed.versions;
    job.advance(Progress.Step.ENTITIES_REMOVED, removed.ids.size());
  }

  /**
   * Locks the owners that keep places, as their writers do first, and then as a restore does, from
   * the entity that was removed. Returns the rows that another node has left.
   */
  private Set<RowRef> lock(MaintenanceSessions sessions, List<PurgeCandidates.Delete> batch) {
    Set<RowRef> rows = new LinkedHashSet<>();
    for (MaintainedUnit store : job.stores()) {
      List<PurgeCandidates.Delete> own =
          batch.stream().filter(delete -> delete.store == store && !delete.stays()).toList();
      if (own.isEmpty()) {
        continue;
      }
      store.read(
          sessions,
          own.stream()
              .flatMap(delete -> delete.members.keySet().stream())
              .flatMap(member -> due.ownersOf(member).stream())
              .toList(),
          job.lock());
      Map<RowRef, RowState> states =
          store.read(
              sessions,
              own.stream().flatMap(delete -> delete.members.keySet().stream().limit(1)).toList(),
              job.lock());
      states.putAll(
          store.read(
              sessions,
              own.stream().flatMap(delete -> delete.members.keySet().stream().skip(1)).toList(),
              job.lock()));
      states.forEach(
          (row, state) -> {
            PurgeCandidates.Delete delete = requireNonNull(due.deleteOf(row));
            if (state.mark() != requireNonNull(delete.members.get(row))) {
              due.keep(delete); // restored since
            }
            rows.add(row);
          });
    }
    return rows;
  }

  private void recheck(ReferringRow reference, Set<RowRef> rows, List<ReferringRow> leaving) {
    if (due.keepsPlace(reference)) {
      leaving.add(reference);
    } else if (rows.contains(reference.holder())) {
      leaving.add(reference);
      due.referred(reference.target(), reference.holder(), reference::hold);
    } else {
      due.referred(reference.target(), null, reference::hold);
    }
  }

  /** Searches the versions written since the last search, for all entities that are yet to go. */
  private void catchUp(MaintenanceSessions sessions, ReferenceTargets remaining) {
    for (MaintainedUnit store : job.stores()) {
      VersionReferences mentions = new VersionReferences(store.versions());
      Set<String> types =
          holdersIn(store, mentions, remaining).stream().map(SmartType::name).collect(toSet());
      Instant now = store.now();
      if (!types.isEmpty()) {
        store
            .history(sessions)
            .forEachSince(
                requireNonNull(searched.get(store)).minus(OVERLAP),
                types,
                version -> search(store, mentions, version.version(), remaining));
      }
      searched.put(store, now);
    }
  }

  private Removed remove(
      MaintenanceSessions sessions, Set<RowRef> rows, List<ReferringRow> references) {
    List<SmartId> ids = new ArrayList<>();
    long count = 0;
    for (MaintainedUnit store : job.stores()) {
      Set<RowRef> own =
          rows.stream()
              .filter(row -> job.storeOf(row.type()) == store)
              .collect(Collectors.toCollection(LinkedHashSet::new));
      if (!own.isEmpty()) {
        PermanentDelete removal = new PermanentDelete(job, store, sessions, own, List.of());
        removal.run(
            SmartEvent.Kind.PURGED,
            references,
            store.guard().isActive() ? removal.tenants() : Map.of());
        ids.addAll(removal.ids());
        count += removal.versions();
      }
    }

    return new Removed(ids, count);
  }
}
