package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Instances;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.support.Pages;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.List;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** The trash as one session sees it. */
public final class DefaultTrash implements Trash {
  private final TrashServices trash;
  private final SmartModel model;
  private final SessionImplementor session;
  private final VisibleRows visible;

  public DefaultTrash(TrashServices trash, SessionImplementor session) {
    this.trash = trash;
    this.model = trash.model();
    this.session = session;
    this.visible = new VisibleRows(trash.history(), session);
  }

  @Override
  public boolean contains(SmartId id) {
    requireNonNull(id, "id must not be null");
    session.checkOpen();
    return model
        .rowOf(id)
        .filter(
            row ->
                isRemovalPending(row)
                    || (RowState.isTrashed(session, model.database(), row)
                        && !visible.hides(row, Lookup.BY_ID)))
        .isPresent();
  }

  @Override
  public Object restore(SmartId id) {
    requireNonNull(id, "id must not be null");
    WritePaths.beforeWrite(session, "Restoring", id);
    RowRef row = model.rowOf(id).orElseThrow(() -> Refusals.unknown(id));
    RowState state = lock(row);
    if (!visible.leftByHiddenLives(List.of(row), Lookup.BY_ID).isEmpty()) {
      throw Refusals.unknown(id);
    }
    return new Restorer(trash, session).restore(state);
  }

  @Override
  public <T> T restore(Class<T> type, SmartId id) {
    requireNonNull(type, "type must not be null");
    requireNonNull(id, "id must not be null");
    model
        .rowOf(id)
        .filter(
            row ->
                !type.isAssignableFrom(row.type().persister().getMappedClass())
                    && !type.isInstance(Hibernate.unproxy(row.load(session))))
        .ifPresent(
            row -> {
              throw Refusals.unknown(type, id);
            });
    return Instances.as(type, restore(id)).orElseThrow();
  }

  @Override
  public <T> T replace(T entity) {
    requireNonNull(entity, "entity must not be null");
    RowRef row = model.rowOf(entity);
    WritePaths.beforeWrite(session, "Replacing", row);
    Object instance = Hibernate.unproxy(entity);
    if (isRemovalPending(row)) {
      session.flush();
    }
    // If it is the trashed instance itself, its fields are the new state, which no flush or refresh
    // may touch.
    if (trash.hasDeparted(session, instance)) {
      trash.removals(session).departed.take(row);
    } else if (session.contains(entity) && InstanceMarks.isTrashed(model, session, entity)) {
      session.detach(entity);
    }
    RowState state = lock(row);
    if (!state.isTrashed()) {
      throw new SmartIdException(
          row + " is not in the trash. Change the live entity, or remove it first.");
    }
    if (row.type().declaration().derivation() != null) {
      throw new SmartIdException(
          row + " has a derived key, so it cannot be replaced. Restore it instead.");
    }
    return new Replacer(trash, session).replace(state, entity);
  }

  @Override
  public <T> List<TrashEntry<T>> list(Class<T> type) {
    return list(type, Pages.ALL);
  }

  @Override
  public <T> List<TrashEntry<T>> list(Class<T> type, Paging paging) {
    requireNonNull(type, "type must not be null");
    requireNonNull(paging, "paging must not be null");
    return new TrashListing(trash, session).of(type, paging);
  }

  @Override
  public List<TrashEntry<Object>> deletes(Paging paging) {
    requireNonNull(paging, "paging must not be null");
    return new TrashListing(trash, session).roots(paging);
  }

  @Override
  public <R extends @Nullable Object> R include(Supplier<R> work) {
    requireNonNull(work, "work must not be null");
    return trash
        .references()
        .allowingDuring(session, () -> Visibility.include(trash, session, work));
  }

  /**
   * Writes everything pending, so that the rows and their trash records are up to date, and locks a
   * row.
   */
  private RowState lock(RowRef row) {
    trash.history().catchUpToWrite(session);
    RowState state = visible.lock(row).orElseThrow(() -> Refusals.unknown(row.id()));
    if (row.type().persister().hasWhereRestrictions() && row.load(session) == null) {
      throw new UnknownIdException(
          row.id(),
          row
              + " is outside the @SQLRestriction of its class, so it cannot be loaded. Change its row first.");
    }
    return state;
  }

  private boolean isRemovalPending(RowRef row) {
    TrashAction removal = RemovalNote.of(row.entryIn(session));
    return removal != null && !removal.isExecuted();
  }
}
