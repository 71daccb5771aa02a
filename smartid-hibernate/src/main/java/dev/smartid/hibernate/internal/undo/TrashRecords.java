package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.history.write.TrashRecorder;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives the rows that a draft inserts into the trash the records that they had there. The time of
 * the soft delete tells which entities their references meant, and when they are purged.
 */
final class TrashRecords {
  private final UndoSession undo;
  private final List<Target> targets;

  TrashRecords(Draft draft) {
    this.undo = draft.undo;
    this.targets = draft.where(target -> target.trashed != null);
  }

  /** Writes them ahead of the rows, whose versions then leave them as they are. */
  Map<RowRef, NewRows.InTrash> write() {
    undo.readTimelines(Draft.rowsOf(targets));
    Map<SmartId, Long> marksOfRoots = marksOfRoots();
    TrashRecorder recorder = undo.history.newTrashRecorder(undo.session);
    Map<RowRef, NewRows.InTrash> places = new HashMap<>();
    for (Target target : targets) {
      Timeline timeline = undo.timelineOf(target.row);
      StoredVersion delete = timeline.softDelete(requireNonNull(target.trashed));
      SmartId root = requireNonNull(target.trashed.root());
      if (marksOfRoots.getOrDefault(root, delete.mark()) != delete.mark()) {
        root = delete.id(); // the rest of its delete has been restored
      }
      recorder.trashed(
          new TrashRecorder.Trashed(
              delete.id(),
              delete.tenant(),
              target.fields.schema.name(),
              delete.mark(),
              root,
              delete.transaction(),
              delete.action() == VersionAction.FOUND));
      places.put(target.row, new NewRows.InTrash(delete.mark(), root));
    }
    recorder.write();
    return places;
  }

  private Map<SmartId, Long> marksOfRoots() {
    List<RowRef> roots =
        targets.stream()
            .map(target -> undo.model.rowOf(requireNonNull(requireNonNull(target.trashed).root())))
            .flatMap(Optional::stream)
            .distinct()
            .toList();
    Map<SmartId, Long> marks = new HashMap<>();
    RowState.read(undo.session, undo.model.database(), roots, RowLock.CURRENT)
        .forEach(state -> marks.put(state.row().id(), state.mark()));
    return marks;
  }
}
