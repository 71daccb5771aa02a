package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.UndoConflict;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Completes and checks the entities that a draft takes out of the trash, or inserts again. */
final class Restores {
  private final Draft draft;
  private final UndoSession undo;
  private final SmartModel model;

  Restores(Draft draft) {
    this.draft = draft;
    this.undo = draft.undo;
    this.model = undo.model;
  }

  void completeAndCheck() {
    addRestOfDeletes();
    checkParents();
    checkOwners();
  }

  /** Whether a row is in the trash by the very delete that is undone. */
  private static boolean undoesItsDelete(Target target) {
    long mark = requireNonNull(target.now).stored.mark();
    return target.origin.undone().stream().anyMatch(version -> version.mark() == mark);
  }

  /** A conflict of a hidden entity, as one of the entity whose delete took it. */
  static Conflict ofHiddenMember(Conflict conflict) {
    return new Conflict(
        requireNonNull(conflict.target().cause),
        conflict.kind(),
        null,
        "its delete took an entity that this session cannot see, and which cannot return. Undo it in a session that sees both.");
  }

  /**
   * A delete is restored whole, whichever of its versions are selected. After a later delete, only
   * the entities without a history go along, as the others have targets of their own.
   */
  private void addRestOfDeletes() {
    Set<Long> marks =
        draft.moving(Target.Move.RESTORE).stream()
            .map(target -> requireNonNull(target.now).stored.mark())
            .collect(toSet());
    Map<RowRef, Target> rest = new LinkedHashMap<>();
    undo.moves
        .takenBy(marks)
        .forEach(
            (row, root) -> {
              Target cause = draft.targets.get(root);
              if (cause == null || cause.move != Target.Move.RESTORE) {
                return;
              }
              if (draft.returns(row)) {
                draft.tie(row, root);
              } else if (!draft.settled.contains(row)
                  && (undoesItsDelete(cause) || !row.type().declaration().hasHistory())) {
                rest.put(row, cause);
              }
            });
    Map<RowRef, CurrentRow> current = undo.read(rest.keySet());
    draft.hidden.addAll(undo.hiddenAmong(current.keySet()));
    rest.forEach(
        (row, cause) -> {
          CurrentRow now = current.get(row);
          if (now != null && now.stored.mark() == requireNonNull(cause.now).stored.mark()) {
            draft.targets.put(row, Target.toRestored(now, cause.origin).along(cause));
            draft.tie(row, cause.row);
          } else if (now == null
              && new VisibleRows(undo.history, undo.session)
                  .restrictionsOn(List.of(row.type()))
                  .includeRowSecurity()) {
            draft.conflicts.add(
                new Conflict(
                    cause,
                    UndoConflict.Kind.TARGET_GONE,
                    null,
                    "row-level security hides some of the entities that its delete took. Undo it as a database user who sees them all."));
          }
        });
  }

  /** A live child exists only under a live parent, and an inserted link needs both its ends. */
  private void checkParents() {
    Map<Target, List<RowRef>> ends = new LinkedHashMap<>();
    for (Target target :
        draft.where(target -> target.returns() && target.row.type().isComposed())) {
      ends.put(
          target,
          target.row.type().declaration().ends().stream()
              .filter(end -> end == ComposedIdPart.PARENT || target.move == Target.Move.INSERT)
              .flatMap(end -> model.endOf(target.row, end).stream())
              .toList());
    }
    Map<RowRef, Boolean> trashed = new HashMap<>();
    RowState.read(
            undo.session,
            model.database(),
            ends.values().stream().flatMap(List::stream).collect(toSet()),
            undo.lock(RowLock.SHARE))
        .forEach(state -> trashed.put(state.row(), state.isTrashed()));
    ends.forEach(
        (target, own) -> {
          for (RowRef end : own) {
            boolean exists = draft.returns(end) || trashed.containsKey(end);
            // A trashed row outlives an end that has no trash.
            boolean blocks =
                !target.isLive()
                    ? !exists && end.type().declaration().hasTrash()
                    : !exists
                        || draft.removes(end)
                        || (draft.isLeftInTrash(end, trashed) && needsLive(target, end));
            if (blocks) {
              refuse(target, end, exists);
            } else if (draft.returns(end)) {
              draft.needs(target.row, end);
            }
          }
        });
  }

  /** A link outlives its target's removal, so an undo can bring back one that had done so. */
  private boolean needsLive(Target target, RowRef end) {
    return model.parentOf(target.row).equals(Optional.of(end))
        || target.origin.undone().isEmpty()
        || !undo.timelineOf(end).wasTrashedAt(target.origin.time());
  }

  /** Nothing returns while an owner that cascades remove to it has gone to the trash since. */
  private void checkOwners() {
    RowRef.keysByType(Draft.rowsOf(draft.moving(Target.Move.RESTORE)))
        .forEach(
            (type, keys) -> {
              for (Association association : model.associationsTo(type)) {
                if (association.ownerType() != null && association.cascadesRemove()) {
                  checkOwners(association, keys);
                }
              }
              model
                  .onDelete()
                  .cascadesTo(type)
                  .forEach(toParent -> checkOwners(toParent.reversed(), keys));
            });
  }

  private void checkOwners(Association association, List<Object> keys) {
    SmartType type = requireNonNull(association.ownerType());
    List<RowRef> owners =
        association.ownersOf(undo.session, model.database(), keys, RowLock.NONE).stream()
            .map(type::row)
            .toList();
    for (RowState owner :
        RowState.read(undo.session, model.database(), owners, undo.lock(RowLock.SHARE))) {
      if (!owner.isTrashed() || draft.returns(owner.row())) {
        continue;
      }
      for (RowRef owned : association.targetsOf(undo.session, owner.row().key()).keySet()) {
        Target target = draft.targets.get(owned);
        if (target != null
            && target.move == Target.Move.RESTORE
            && Removals.staysWith(undo, target, owner.row(), association.ownerEnd().columns())
            && undo.timelineOf(owner.row()).mayHaveBeenLiveAt(target.origin.time())) {
          refuse(target, owner.row(), true);
        }
      }
    }
  }

  private void refuse(Target target, RowRef owner, boolean exists) {
    if (draft.outOfTheWay.test(target.row, owner)) {
      return;
    }
    boolean named = !exists || draft.returns(owner) || undo.hiddenAmong(List.of(owner)).isEmpty();
    String state =
        draft.removes(owner) || draft.insertsIntoTrash(owner)
            ? "would be removed"
            : exists ? "is in the trash. Restore that first" : "has been deleted";
    draft.conflicts.add(
        new Conflict(
                target,
                exists ? UndoConflict.Kind.TARGET_TRASHED : UndoConflict.Kind.TARGET_GONE,
                null,
                "%s belongs to %s, which %s."
                    .formatted(
                        target.row,
                        named ? owner : "an entity that this session cannot see",
                        state))
            .blockedBy(named ? owner : null));
  }
}
