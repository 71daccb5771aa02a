package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionReferences;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.retention.spill.SpillSpace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Deletes for good the trashed entities that are due and that nothing refers to.
 *
 * <p>It first looks for references without locking, and reads the history once. It then removes in
 * batches, referrers before what they refer to, so no reference dangles wherever it stops. Each
 * batch locks its rows and looks again, at the rows and at the versions written since.
 */
public final class Purger {
  /** How many entities one transaction removes, unless more must leave together. */
  private static final int BATCH = 500;

  /** How much earlier than its commit a version may be dated, and still be found by a batch. */
  private static final Duration OVERLAP = Duration.ofSeconds(10);

  /** How long a purged id is remembered, for the transactions that raced with its purge. */
  private static final Duration MEMORY = Duration.ofDays(1);

  private final MaintenanceJob job;
  private final Referrers referrers;
  private final SpillSpace space = new SpillSpace();
  private final PurgeHolds holds = new PurgeHolds();
  private final PurgeCandidates due;
  private final Map<MaintainedUnit, Instant> searched = new HashMap<>();

  /** The deletes that the next transaction is to purge. */
  private final List<PurgeCandidates.Delete> batch = new ArrayList<>();

  private int batchSize;
  private long versions;

  /** What one transaction has removed. */
  private record Removed(Set<RowRef> entities, long versions) {}

  public Purger(MaintenanceJob job) {
    this.job = job;
    this.referrers = new Referrers(job);
    this.due = new PurgeCandidates(job, space, holds);
  }

  public PurgeReport purge() {
    job.requireWholeTables("purge");
    try (space) {
      job.units().forEach(unit -> new PurgeCandidateFinder(job, unit, due, holds, space).find());
      job.units().forEach(unit -> searched.put(unit, unit.now()));
      due.forEachBlock(BATCH, this::searchRows);
      searchHistory(due.unheld());
      removeInOrder(due.unheld());
      if (!job.options().dryRun()) {
        job.units().forEach(this::forgetEarlierPurges);
      }
      job.deleteLargeObjects();
      job.trimFeeds();
      due.forEachKept(holds::explainDelete);
      return new PurgeReport(due.purged(), versions, holds.report(job));
    }
  }

  private void forgetEarlierPurges(MaintainedUnit unit) {
    Instant until = unit.now().minus(MEMORY);
    boolean more = !EnversAuditing.coversAny(unit.model());
    while (more) {
      more = job.write(sessions -> unit.erasures(sessions).forgetPurges(until));
    }
    job.write(
        sessions -> {
          unit.largeObjects().forgetMissing(sessions.of(unit.factory()));
          return unit;
        });
  }

  private void searchRows(Set<RowRef> rows) {
    job.read(
        sessions -> {
          referrers.find(
              sessions,
              new ReferenceTargets(job::rowsOf, rows),
              reference -> {
                if (!due.noteMembership(reference)) {
                  due.noteReference(reference.target(), reference.referrer(), reference::hold);
                }
              });
          return rows;
        });
    job.advance(Progress.Step.ROWS_CHECKED, rows.size());
  }

  private void searchHistory(PurgeCandidates.Unheld targets) {
    for (MaintainedUnit unit : job.units()) {
      VersionReferences versionReferences = new VersionReferences(unit.history());
      for (SmartType type : referrersIn(unit, versionReferences, targets)) {
        new HistoryWalk(job, type)
            .forEachPage(
                page -> {
                  List<StoredVersion> read =
                      job.read(sessions -> page.read(unit.history(sessions)));
                  read.forEach(
                      version -> search(unit, versionReferences, version.version(), targets));
                  job.advance(Progress.Step.VERSIONS_READ, read.size());
                });
      }
    }
  }

  private static List<SmartType> referrersIn(
      MaintainedUnit unit, VersionReferences versionReferences, PurgeCandidates.Unheld targets) {
    return unit.model().types().stream()
        .filter(
            type -> !targets.types().isEmpty() && versionReferences.canName(type, targets.types()))
        .toList();
  }

  private void search(
      MaintainedUnit unit,
      VersionReferences versionReferences,
      EntityVersion version,
      PurgeCandidates.Unheld targets) {
    RowRef referrer = unit.model().rowOf(version.id()).orElse(null);
    if (referrer == null) {
      return;
    }
    Set<RowRef> named = new LinkedHashSet<>();
    versionReferences.forEach(
        referrer.type(),
        version,
        (id, member) ->
            job.rowsOf(id, unit.factory()).stream()
                .filter(targets.rows())
                .filter(target -> !(member && due.isHiddenIn(version, referrer, target)))
                .forEach(named::add));
    for (RowRef target : named) {
      due.noteReference(
          target,
          referrer,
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
  private void removeInOrder(PurgeCandidates.Unheld remaining) {
    // What was written during the long search is read before any row is locked.
    job.read(
        sessions -> {
          catchUp(sessions, remaining);
          return remaining;
        });
    due.forEachInOrder(
        cycle -> {
          if (batchSize >= BATCH
              || (batchSize > 0
                  && cycle.stream().anyMatch(delete -> delete.unit() != batch.get(0).unit()))) {
            removeBatch(remaining);
          }
          batch.addAll(cycle);
          batchSize += cycle.stream().mapToInt(delete -> delete.members().size()).sum();
        });
    removeBatch(remaining);
  }

  private void removeBatch(PurgeCandidates.Unheld remaining) {
    Removed removed =
        job.write(
            sessions -> {
              Set<RowRef> withoutRow = new LinkedHashSet<>();
              Set<RowRef> rows = lockBatch(sessions, withoutRow);
              List<ReferringRow> references = new ArrayList<>();
              if (!job.options().dryRun() && !rows.isEmpty()) {
                referrers.find(
                    sessions,
                    new ReferenceTargets(job::rowsOf, rows),
                    reference -> recheck(reference, rows, references));
                catchUp(sessions, remaining);
              }
              rows.removeIf(due::stays);
              withoutRow.removeIf(due::stays);
              return remove(sessions, rows, withoutRow, references);
            });
    due.finish(batch, removed.entities);
    batch.clear();
    batchSize = 0;
    versions += removed.versions;
    job.advance(Progress.Step.ENTITIES_REMOVED, removed.entities.size());
  }

  /**
   * Locks the batch in the order that other writers use: the owners of collections that list its
   * members, then the roots, then the rest. Returns the rows that no other node has purged yet.
   *
   * @param withoutRow gets the members that have only versions
   */
  private Set<RowRef> lockBatch(MaintenanceSessions sessions, Set<RowRef> withoutRow) {
    Set<RowRef> rows = new LinkedHashSet<>();
    for (MaintainedUnit unit : job.units()) {
      Map<RowRef, Long> marks = new HashMap<>();
      List<RowRef> roots = new ArrayList<>();
      List<RowRef> others = new ArrayList<>();
      for (PurgeCandidates.Delete delete : batch) {
        List<RowRef> members = List.copyOf(delete.members().keySet());
        if (delete.unit() == unit && !due.stays(members.get(0))) {
          marks.putAll(delete.members());
          roots.add(members.get(0));
          others.addAll(members.subList(1, members.size()));
        }
      }
      if (marks.isEmpty()) {
        continue;
      }
      unit.read(
          sessions,
          marks.keySet().stream().flatMap(member -> due.ownersOf(member).stream()).toList(),
          job.lock());
      Map<RowRef, RowState> states = unit.read(sessions, roots, job.lock());
      states.putAll(unit.readOrLockDeleted(sessions, others, job.lock()));
      others.removeIf(states::containsKey);
      withoutRow.addAll(unit.visible(sessions, unit.versioned(sessions, others), RowRef::id));
      states.forEach(
          (row, state) -> {
            if (state.mark() != requireNonNull(marks.get(row))) {
              due.keep(row); // restored or inserted again since
            }
            rows.add(row);
          });
    }
    return rows;
  }

  private void recheck(ReferringRow reference, Set<RowRef> rows, List<ReferringRow> leaving) {
    if (due.noteMembership(reference)) {
      leaving.add(reference);
    } else if (rows.contains(reference.referrer())) {
      leaving.add(reference);
      due.noteReference(reference.target(), reference.referrer(), reference::hold);
    } else {
      due.noteReference(reference.target(), null, reference::hold);
    }
  }

  /** Searches the versions written since the last search, for all entities that are yet to go. */
  private void catchUp(MaintenanceSessions sessions, PurgeCandidates.Unheld remaining) {
    for (MaintainedUnit unit : job.units()) {
      VersionReferences versionReferences = new VersionReferences(unit.history());
      Set<String> types =
          referrersIn(unit, versionReferences, remaining).stream()
              .map(SmartType::name)
              .collect(toSet());
      Instant now = unit.now();
      if (!types.isEmpty()) {
        unit.history(sessions)
            .forEachSince(
                requireNonNull(searched.get(unit)).minus(OVERLAP),
                types,
                version -> search(unit, versionReferences, version.version(), remaining));
      }
      searched.put(unit, now);
    }
  }

  private Removed remove(
      MaintenanceSessions sessions,
      Set<RowRef> rows,
      Set<RowRef> withoutRow,
      List<ReferringRow> references) {
    long count = 0;
    for (MaintainedUnit unit : job.units()) {
      Predicate<RowRef> inUnit = row -> job.unitOf(row.type()) == unit;
      Set<RowRef> own =
          rows.stream().filter(inUnit).collect(Collectors.toCollection(LinkedHashSet::new));
      Set<SmartId> deleted = withoutRow.stream().filter(inUnit).map(RowRef::id).collect(toSet());
      if (!own.isEmpty() || !deleted.isEmpty()) {
        PermanentDelete removal = new PermanentDelete(job, unit, sessions, own, deleted);
        removal.run(
            SmartEvent.Kind.PURGED,
            references,
            unit.guard().isActive() || EnversAuditing.coversAny(unit.model())
                ? removal.tenants()
                : Map.of());

        count += removal.versions();
      }
    }
    Set<RowRef> entities = new HashSet<>(rows);
    entities.addAll(withoutRow);
    return new Removed(entities, count);
  }
}
