package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.write.CollectionJournal;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.AbstractCollectionPersister;

/**
 * The trash for a caller that has worked out which rows go and which return, and has checked that
 * they can. Unlike {@code remove} and {@code restore}, it moves no others.
 */
public final class PlannedMoves {
  private final TrashServices trash;
  private final SmartModel model;
  private final SessionImplementor session;

  public PlannedMoves(TrashServices trash, SessionImplementor session) {
    this.trash = trash;
    this.model = trash.model();
    this.session = session;
  }

  /** The entities that some deletes took, hidden or not, each with the one that was removed. */
  public Map<RowRef, RowRef> takenBy(Collection<Long> marks) {
    return new Restorer(trash, session).takenBy(marks);
  }

  /**
   * Takes locked rows out of the trash, with the tags that other tenants had given them, and
   * refreshes the visible ones that the session has.
   */
  public void untrash(Set<RowRef> rows, Set<RowRef> visible) {
    List<RowState> trashed = RowState.read(session, model.database(), rows, RowLock.EXCLUSIVE);
    new MarkWriter(trash, session).untrash(trashed);
    new Restorer(trash, session).restoreOtherTenantsTags(trashed);
    new Reloader(trash, session).returned(visible);
  }

  /**
   * Runs work that inserts deleted rows again. Those with a place in the trash go straight there.
   */
  public void inserting(NewRows.Returning rows, Runnable work) {
    trash.newRows(session).whileReturning(rows, work);
  }

  /**
   * Lets the next flush write a trashed entity as if it were live, until {@link #showTrashed}.
   *
   * @param root the entity whose removal took it
   */
  public void showLive(RowRef row, Object entity, SmartId root) {
    InstanceMarks.set(entity, false);
    lockCaches(Set.of(row));
    Journal journal = trash.history().journal(session);
    journal.changing(List.of(row));
    journal.trashed(row, root);
  }

  /** Tells the session and its listeners that an entity, written as a live one, is in the trash. */
  public void showTrashed(Object entity) {
    trash.restoreEvents(session).fireDelete(session, entity);
    InstanceMarks.set(entity, true);
    NaturalIds.forget(session, session.getEntityPersister(null, entity), entity);
  }

  /** Takes members out of a collection where Hibernate cannot, as they or the owner are trashed. */
  public void unlink(RowRef owner, PluralAttributeMapping collection, List<RowRef> members) {
    CollectionJournal journal = new CollectionJournal(trash.history());
    journal.unlinking(session, owner);
    trash.history().journal(session).changing(List.of(owner));
    lockCaches(Set.of(owner));
    trash.caches(session).lockCollectionsOf(session, List.of(owner));
    AbstractCollectionPersister persister =
        (AbstractCollectionPersister) collection.getCollectionDescriptor();
    Association association = model.associationOf(collection);
    if (association == null) {
      requireNonNull(model.anyLinksOf(persister)).delete(session, owner.key(), members);
    } else {
      new CollectionLinks(model, journal, persister, association)
          .drop(session, owner.key(), members);
    }
  }

  /** Tells the listeners of rows that have left the trash. */
  public void announceRestored(Set<RowRef> rows) {
    trash.returned(session, rows);
  }

  /** Runs work in which cascades and orphan removal reach no smart entities but the given ones. */
  public void cascadingOnlyTo(Set<RowRef> rows, Runnable work) {
    PendingRemovals removals = trash.removals(session);
    Predicate<Object> outer = removals.spared;
    removals.spared = entity -> !rows.contains(model.rowOf(entity));
    try {
      work.run();
    } finally {
      removals.spared = outer;
    }
  }

  /** The loaded entities whose loaded collections or inverse one-to-ones show any of some rows. */
  public Set<Object> loadedOwnersOf(Set<RowRef> rows) {
    return new Reloader(trash, session).loadedOwnersOf(rows);
  }

  /** Keeps the shared caches from serving some rows, and the collections that now show them. */
  public void lockCaches(Set<RowRef> rows) {
    trash.caches(session).lock(session, List.copyOf(rows));
    trash.caches(session).invalidateQueries(session, RowRef.keysByType(rows).keySet());
  }
}
