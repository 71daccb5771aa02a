package dev.smartid.hibernate.internal.ids;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.TransactionLocal;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The inserts that a session has scheduled under keys of the application's choosing. Before the
 * first of them runs, a few selects check them all: no key is in the trash, and every composed
 * child has a live parent, which stays locked against deletes until the commit.
 */
public final class NewRows implements TransactionLocal.Value {
  private final SmartModel model;
  private final Map<RowRef, Object> unchecked = new LinkedHashMap<>();
  private final Set<RowRef> random = new HashSet<>();

  public NewRows(SmartModel model) {
    this.model = model;
  }

  /** Makes an id that no row and no version can have yet. */
  public SmartId randomId(SmartType type) {
    SmartId id = SmartId.random(type.name());
    random.add(type.row(id));
    return id;
  }

  /** Refuses at once what the session knows to be wrong, and notes the rest for later. */
  public void scheduled(SharedSessionContractImplementor session, RowRef row, Object entity) {
    model
        .parentOf(row)
        .filter(parent -> InstanceMarks.isKnownTrashed(parent.instanceIn(session)))
        .ifPresent(
            parent -> {
              throw trashedParent(row, parent);
            });
    if (!random.contains(row)) {
      unchecked.put(row, entity);
    }
  }

  /** Whether the row's id came from {@link #randomId}. Each row is asked about once. */
  public boolean takeRandom(RowRef row) {
    return random.remove(row);
  }

  /** Checks every scheduled insert that is still due. */
  public void check(SharedSessionContractImplementor session) {
    if (unchecked.isEmpty()) {
      return;
    }
    unchecked
        .values()
        .removeIf(
            entity ->
                !(session instanceof StatelessSession)
                    && !session.getPersistenceContextInternal().isEntryFor(entity));
    Set<RowRef> rows = new LinkedHashSet<>(unchecked.keySet());
    unchecked.clear();
    checkParents(session, rows);
    for (RowState existing : RowState.read(session, model.flavor(), rows, RowLock.NONE)) {
      if (existing.isTrashed()) {
        throw trashedId(existing.row());
      }
    }
  }

  /** Locks the parents of those rows that are composed, and refuses a missing or trashed one. */
  public void checkParents(SharedSessionContractImplementor session, Set<RowRef> rows) {
    Map<RowRef, RowRef> childByParent = new LinkedHashMap<>();
    for (RowRef row : rows) {
      model
          .parentOf(row)
          .filter(parent -> !isScheduled(session, parent))
          .ifPresent(parent -> childByParent.put(parent, row));
    }
    for (RowState parent :
        RowState.read(session, model.flavor(), childByParent.keySet(), RowLock.SHARE)) {
      RowRef child = childByParent.remove(parent.row());
      if (child != null && parent.isTrashed()) {
        throw trashedParent(child, parent.row());
      }
    }
    childByParent.forEach(
        (parent, child) -> {
          throw unknownParent(child, parent);
        });
  }

  /** The refusal to write a new state under an id that is in the trash. */
  public static TrashedException trashedId(RowRef row) {
    return new TrashedException(
        row.id(),
        row
            + " is in the trash. Call trash().restore(id) to bring it back, or trash().replace(entity) to start it afresh.");
  }

  /** The refusal to put a child under a parent that does not exist. */
  public static UnknownIdException unknownParent(RowRef child, RowRef parent) {
    return new UnknownIdException(
        parent.id(),
        "%s needs its parent %s, which does not exist. Persist that first."
            .formatted(child, parent));
  }

  /** The refusal to put a child under a parent that is in the trash. */
  public static TrashedException trashedParent(RowRef child, RowRef parent) {
    return new TrashedException(
        parent.id(),
        "%s needs its parent %s, which is in the trash. Restore that first."
            .formatted(child, parent));
  }

  private static boolean isScheduled(SharedSessionContractImplementor session, RowRef row) {
    EntityEntry entry = row.entryIn(session);
    return entry != null && !entry.isExistsInDatabase();
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    random.clear();
    if (!successful) { // under manual flushing, scheduled inserts outlive a commit
      unchecked.clear();
    }
  }
}
