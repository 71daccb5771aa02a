package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.smartid.SmartId;
import dev.smartid.UndoConflict;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Takes entities to their targets together. Making a plan checks them and writes nothing, so a
 * preview and the real thing cannot disagree.
 */
public final class Plan {
  private final UndoSession undo;
  private final List<Conflict> conflicts = new ArrayList<>();
  private final Set<RowRef> settled = new HashSet<>();
  private final Draft draft;

  /** The entities whose conflicts fail the plan, with those that need them. */
  private final Set<RowRef> blocked = new HashSet<>();

  /**
   * Takes at most one target for each entity. Their rows must be locked, if it is to be applied.
   */
  public Plan(UndoSession undo, Collection<Target> targets, OnConflict onConflict) {
    this(undo, targets, onConflict, (row, blocker) -> false);
  }

  /**
   * Like the other constructor, for a preview that follows others which have not been applied.
   *
   * @param outOfTheWay whether those would have taken a blocker out of an entity's way
   */
  public Plan(
      UndoSession undo,
      Collection<Target> targets,
      OnConflict onConflict,
      BiPredicate<RowRef, RowRef> outOfTheWay) {
    this.undo = undo;
    boolean overwrites =
        onConflict == OnConflict.OVERWRITE || onConflict == OnConflict.OVERWRITE_OR_SKIP;
    boolean skips = onConflict == OnConflict.SKIP || onConflict == OnConflict.OVERWRITE_OR_SKIP;
    Map<RowRef, Target> open = withWork(targets);
    while (true) {
      Draft attempt = check(open, outOfTheWay);
      if (open.keySet().removeAll(attempt.spared) || dropForgone(attempt, open)) {
        continue;
      }
      Set<RowRef> stuck =
          attempt.conflicts.stream()
              .filter(conflict -> !(overwrites && conflict.overwritable()))
              .map(conflict -> conflict.target().row)
              .collect(toCollection(LinkedHashSet::new));
      Map<RowRef, RowRef> needing = attempt.needing(stuck);
      if (stuck.isEmpty() || !skips) {
        conflicts.addAll(attempt.conflicts);
        blocked.addAll(stuck);
        blocked.addAll(needing.keySet());
        this.draft = attempt;
        return;
      }
      skip(attempt, stuck, needing, open);
    }
  }

  /** Leaves out the targets that would write nothing, and checks that the rest can be read. */
  private Map<RowRef, Target> withWork(Collection<Target> targets) {
    Map<RowRef, Target> open = new LinkedHashMap<>();
    Set<RowRef> returning = Draft.rowsOf(targets.stream().filter(Target::returns).toList());
    for (Target target : targets) {
      ValueChecks.checkFit(undo, target);
      for (Field field : target.changes(Field::isCollection).keySet()) {
        Object wanted = target.wanted(field);
        if (target.now != null
            && !TrashedMembers.areTakenOut(target, field)
            && field.same(
                wanted,
                TrashedMembers.without(
                    undo, field, target.current(field), wanted, returning::contains))) {
          target.changes.remove(field);
          target.conflicts.removeIf(conflict -> field.equals(conflict.field()));
        }
      }
      if (target.changesAnything() || !target.conflicts.isEmpty()) {
        open.put(target.row, target);
      } else {
        settled.add(target.row);
      }
    }
    return open;
  }

  private Draft check(Map<RowRef, Target> targets, BiPredicate<RowRef, RowRef> outOfTheWay) {
    Draft attempt = new Draft(undo, targets, settled, outOfTheWay);
    new Restores(attempt).completeAndCheck();
    new Removals(attempt).completeAndCheck();
    new ReferenceChecks(attempt).check();
    new UniqueChecks(attempt).check();
    attempt
        .moving(Target.Move.INSERT)
        .forEach(target -> attempt.conflicts.addAll(ValueChecks.missingValues(undo, target)));
    return attempt;
  }

  /** Returns whether it has changed any target. */
  private boolean dropForgone(Draft attempt, Map<RowRef, Target> open) {
    attempt.forgone.forEach(
        (row, collections) ->
            collections.forEach(
                (field, members) ->
                    requireNonNull(open.get(row)).dropMembers(undo, field, members)));
    return !attempt.forgone.isEmpty();
  }

  private void skip(
      Draft attempt, Set<RowRef> stuck, Map<RowRef, RowRef> needing, Map<RowRef, Target> open) {
    Set<RowRef> explained = new HashSet<>();
    for (Conflict conflict : attempt.conflicts) {
      if (stuck.contains(conflict.target().row)) {
        conflicts.add(conflict);
        explained.add(conflict.target().row);
      }
    }
    open.keySet().removeAll(explained);
    needing.forEach(
        (row, needed) -> {
          Target target = open.remove(row);
          if (target != null) {
            boolean named = !attempt.hidden.contains(needed);
            conflicts.add(
                new Conflict(
                        target,
                        UndoConflict.Kind.DEPENDS_ON_SKIPPED,
                        null,
                        "it can only be undone together with %s, which is skipped."
                            .formatted(named ? needed : "another entity"))
                    .blockedBy(named ? needed : null));
          }
        });
  }

  /** Whether its conflicts keep it from being applied. */
  public boolean isRefused() {
    return !blocked.isEmpty();
  }

  List<Conflict> conflicts() {
    return conflicts;
  }

  /** Call it before {@link #apply}, which changes what the values of conflicts refer to. */
  public UndoReport report() {
    List<Target> shown =
        draft.where(
            target ->
                target.changesAnything()
                    && !blocked.contains(target.row)
                    && !draft.hidden.contains(target.row));
    Map<SmartId, List<String>> lost = new HashMap<>();
    shown.stream()
        .filter(target -> target.move == Target.Move.INSERT)
        .forEach(target -> lost.put(target.row.id(), ValueChecks.lostPaths(target)));
    lost.values().removeIf(List::isEmpty);
    return new UndoReport(
        idsOf(
            Stream.concat(
                shown.stream().map(Target::row),
                isRefused() ? Stream.empty() : draft.formerOwners.stream())),
        idsOf(shown.stream().filter(target -> target.move == Target.Move.REMOVE).map(Target::row)),
        idsOf(shown.stream().filter(Target::returns).map(Target::row)),
        new ConflictReports(undo, draft.hidden).of(conflicts),
        lost);
  }

  /**
   * Writes and flushes it, and records which transactions it undoes. A failure marks the
   * transaction for rollback.
   */
  public void apply() {
    if (isRefused() || !undo.writes) {
      throw new IllegalStateException("A refused plan, or a preview, cannot be applied");
    }
    new PlanWriter(draft).write();
    draft.where(Target::changesAnything).stream()
        .flatMap(target -> target.origin.undone().stream())
        .map(StoredVersion::transaction)
        .distinct()
        .forEach(undo.attributes::recordUndoOf);
    for (Target target : draft.targets.values()) {
      if (target.replaces && target.changesAnything()) {
        undo.attributes.recordKeyReuse();
      } else if (target.move == Target.Move.INSERT && target.origin.undone().isEmpty()) {
        undo.attributes.recordRevertTo(target.origin.time());
      }
    }
  }

  private static List<SmartId> idsOf(Stream<RowRef> rows) {
    return rows.map(RowRef::id).distinct().sorted().toList();
  }
}
