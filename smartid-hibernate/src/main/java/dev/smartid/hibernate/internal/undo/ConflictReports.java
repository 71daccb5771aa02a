package dev.smartid.hibernate.internal.undo;

import dev.smartid.SmartIdException;
import dev.smartid.UndoConflict;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words conflicts for the caller, with values as the application knows them. */
final class ConflictReports {
  private final UndoSession undo;
  private final Set<RowRef> hidden;

  /** Takes the entities that must not be named. */
  ConflictReports(UndoSession undo, Set<RowRef> hidden) {
    this.undo = undo;
    this.hidden = hidden;
  }

  List<UndoConflict> of(List<Conflict> conflicts) {
    undo.readTimelines(
        conflicts.stream().flatMap(conflict -> Stream.ofNullable(conflict.blocker())).toList());
    return conflicts.stream().map(this::of).sorted(Comparator.comparing(UndoConflict::id)).toList();
  }

  private UndoConflict of(Conflict conflict) {
    Target target = conflict.target();
    if (hidden.contains(target.row)) {
      return of(Restores.ofHiddenMember(conflict));
    }
    Field field = conflict.field();
    RowRef blocker = conflict.blocker();
    StoredVersion later =
        blocker == null || conflict.kind() == UndoConflict.Kind.DEPENDS_ON_SKIPPED
            ? conflict.later()
            : undo.timelineOf(blocker).last();
    boolean known = field != null && conflict.kind() != UndoConflict.Kind.REDACTED;
    return new UndoConflict(
        target.row.id(),
        conflict.kind(),
        conflict.path(),
        field == null || !known || target.move == Target.Move.REMOVE
            ? null
            : valueOf(field, target.wanted(field)),
        field == null || !known
            ? null
            : valueOf(field, target.undoneValues.getOrDefault(field, target.current(field))),
        field == null || target.now == null ? null : valueOf(field, target.current(field)),
        blocker == null ? null : blocker.id(),
        later == null ? null : describe(later),
        conflict.overwritable(),
        conflict.message());
  }

  /** A value that no longer fits its field is given as it is stored. */
  private @Nullable Object valueOf(Field field, @Nullable Object json) {
    try {
      return field.<@Nullable Object>decoding(
          "a version", () -> ValueChecks.decode(undo, field, json));
    } catch (SmartIdException unfit) {
      return json;
    }
  }

  private static UndoConflict.LaterVersion describe(StoredVersion version) {
    TransactionInfo transaction = version.transaction();
    return new UndoConflict.LaterVersion(
        version.id(),
        version.number(),
        transaction.change(),
        transaction.at(),
        transaction.actor(),
        transaction.reason());
  }
}
