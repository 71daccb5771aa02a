package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the entities whose rows SQL has deleted from under live children or links. No foreign key
 * removes those, so the next entity with the same key would have them.
 */
record MissingParents(MaintainedUnit unit, MaintenanceSessions sessions) {
  /** The missing parents of some rows. It locks nothing, so it looks again at those in doubt. */
  List<SmartId> of(List<RowRef> rows) {
    Set<RowRef> missing = missingAbove(rows);
    List<RowRef> inDoubt =
        rows.stream()
            .filter(row -> unit.model().parentOf(row).filter(missing::contains).isPresent())
            .toList();
    List<RowRef> live =
        unit.read(sessions, inDoubt, RowLock.NONE).values().stream()
            .filter(state -> !state.isTrashed())
            .map(RowState::row)
            .toList();
    return missingAbove(live).stream().map(RowRef::id).toList();
  }

  private Set<RowRef> missingAbove(Collection<RowRef> rows) {
    Set<RowRef> parents = new HashSet<>();
    rows.forEach(row -> unit.model().parentOf(row).ifPresent(parents::add));
    parents.removeAll(unit.read(sessions, parents, RowLock.NONE).keySet());
    return parents;
  }
}
