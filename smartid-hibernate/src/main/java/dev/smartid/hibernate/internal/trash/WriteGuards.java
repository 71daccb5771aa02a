package dev.smartid.hibernate.internal.trash;

import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.orm.ManagedEntities;
import dev.smartid.hibernate.internal.transactions.Flushes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.spi.EventSource;
import org.hibernate.loader.ast.spi.CascadingFetchProfile;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Decides what {@code persist}, {@code merge} and the flush may do to trashed entities. */
public final class WriteGuards {
  private final SmartModel model;

  private final TrashServices trash;

  public WriteGuards(TrashServices trash) {
    this.trash = trash;
    this.model = trash.model();
  }

  /**
   * Decides on a smart entity that is about to be persisted.
   *
   * @param cascaded whether the call comes from an association and not from the application
   * @return false if the entity is trashed, and the cascade ends here
   */
  public boolean admitPersist(
      EventSource session, EntityPersister persister, Object entity, boolean cascaded) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    if (entry == null) {
      if (cascaded && trash.hasDeparted(session, entity)) {
        return false;
      }
      RowRef row = rowOf(session, persister, entity);
      Object holder = row == null ? null : row.instanceIn(session);
      if (holder != null && InstanceMarks.isKnownTrashed(holder)) {
        TrashedException refusal = refusalToReplace(session, holder);
        if (refusal != null) {
          throw refusal;
        }
        makeRoom(session, holder);
      }
      return true;
    }
    TrashAction removal = RemovalNote.of(entry);
    if (removal == null && entry.getStatus() == Status.DELETED) {
      keepComposedChildren(session, rowOf(session, persister, entity));
    }
    if (removal != null && !removal.isExecuted() && (!cascaded || removal.returnsWithItsCause())) {
      removal.cancelForPersist();
    } else if (removal != null && cascaded && removal.hasMoved()) {
      removal.cancelWithCascades(); // a live owner cascades to it
    }
    if (!cascaded && InstanceMarks.isTrashed(model, session, entity)) {
      throw Refusals.trashedId(model.rowOf(entity));
    }
    return !InstanceMarks.isKnownTrashed(entity);
  }

  /** Hibernate takes back a real delete, but knows nothing of the children that went with it. */
  private void keepComposedChildren(EventSource session, @Nullable RowRef parent) {
    List<Object> children = trash.removals(session).composed.remove(parent);
    if (children != null) {
      children.stream()
          .filter(session.getPersistenceContextInternal()::isEntryFor)
          .forEach(session::persist);
    }
  }

  /**
   * Why a merge cannot put a new entity in the place of a trashed one that the session has loaded.
   * Null if it can.
   */
  public @Nullable TrashedException refusalToMerge(
      EventSource session, Object entity, Object trashed) {
    boolean stale =
        entity == trashed
            || Boolean.FALSE.equals(
                session.getEntityPersister(null, entity).isTransient(entity, session));
    return stale ? Refusals.trashedId(model.rowOf(trashed)) : refusalToReplace(session, trashed);
  }

  /**
   * What a pending removal leaves behind is known only after the flush that Hibernate will force.
   */
  private @Nullable TrashedException refusalToReplace(EventSource session, Object trashed) {
    RowRef row = model.rowOf(trashed);
    return row.type().reusesKeys() && isBeingRemoved(session, trashed)
        ? null
        : trash.keyReuse(session).refusal(session, List.of(row));
  }

  /** Takes a trashed entity out of the session, so that a new one can have its key. */
  public void makeRoom(EventSource session, Object trashed) {
    if (!isBeingRemoved(session, trashed)) {
      trash.removals(session).departed.evict(session, model.rowOf(trashed), trashed);
    } else if (Flushes.depth(session) > 0) {
      // Hibernate does this by itself for a removed entity, but a flush shows it as managed.
      session.forceFlush(session.getPersistenceContextInternal().getEntry(trashed));
    }
  }

  private static boolean isBeingRemoved(EventSource session, Object entity) {
    return RemovalNote.of(session.getPersistenceContextInternal().getEntry(entity)) != null;
  }

  /**
   * Whether a cascade to a plain entity that has been removed comes from a smart one that has been
   * removed too.
   */
  public boolean isOnlyLeftBehind(EventSource session, Object plain) {
    EntityEntry entry =
        Hibernate.isInitialized(plain)
            ? session.getPersistenceContextInternal().getEntry(Hibernate.unproxy(plain))
            : null;
    return entry != null
        && entry.getStatus() == Status.DELETED
        && trash.removals(session).scheduled.stream()
            .flatMap(action -> Arrays.stream(action.getState()))
            .anyMatch(value -> value == plain);
  }

  /**
   * Names the trash as the cause, if it is, when Hibernate has refused to persist a detached
   * entity.
   */
  public void explainDetached(EventSource session, EntityPersister persister, Object entity) {
    RowRef row = rowOf(session, persister, entity);
    if (row != null && RowState.isTrashed(session, model.database(), row)) {
      throw Refusals.trashedId(row);
    }
  }

  /** The trashed entity that a merge would write to, if there is one. */
  public @Nullable Object trashedMergeTarget(
      EventSource session, EntityPersister persister, Object entity) {

    Object target = entity;
    if (!session.getPersistenceContextInternal().isEntryFor(entity)) {
      RowRef row = rowOf(session, persister, entity);
      // Hibernate would take a new entity for a detached one if its namesake were loaded.
      if (row == null
          || (Boolean.TRUE.equals(persister.isTransient(entity, session))
              && row.instanceIn(session) == null
              && !RowState.isTrashed(session, model.database(), row))) {
        return null;
      }
      target =
          session
              .getLoadQueryInfluencers()
              .fromInternalFetchProfile(CascadingFetchProfile.MERGE, () -> row.load(session));
    }
    return target != null && InstanceMarks.isTrashed(model, session, target) ? target : null;
  }

  /**
   * Decides on a smart entity that is about to be saved or updated without a merge.
   *
   * @param maySave whether the call would save an entity that has no row
   * @return false if nothing is left to do: it is a stale copy of a trashed entity, or has been
   *     persisted in its place
   */
  public boolean admitReattach(
      EventSource session, EntityPersister persister, Object entity, boolean maySave) {
    PersistenceContext context = session.getPersistenceContextInternal();
    boolean cascaded = context.getCascadeLevel() > 0;
    if (context.isEntryFor(entity) || Boolean.TRUE.equals(persister.isTransient(entity, session))) {
      return true;
    }
    if (cascaded && trash.hasDeparted(session, entity)) {
      return false;
    }
    RowRef row = rowOf(session, persister, entity);
    if (row == null || !RowState.isTrashed(session, model.database(), row)) {
      return true;
    }
    if (maySave
        && InstanceMarks.isKnownLive(entity)
        && persister.isTransient(entity, session) == null
        && trash.keyReuse(session).refusal(session, List.of(row)) == null) {
      session.persist(entity);
      return false;
    }
    List<Object> graph =
        Arrays.stream(context.reentrantSafeEntityEntries()).map(Map.Entry::getKey).toList();
    if (cascaded && MergedCopies.isOne(session, entity, graph)) {
      return false;
    }
    throw Refusals.trashedId(row);
  }

  /** An entity that may be trashed has been loaded, and its callbacks have run. */
  public void loaded(EventSource session, Object entity) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    if (entry != null) {
      LoadNote.note(entry, new TrashedChanges(session).changedByLoading(entity, entry));
      if (InstanceMarks.isKnownTrashed(entity)) {
        TakenMembers.loadApart(model, session, entry.getPersister(), entry.getId());
      }
    }
  }

  /** Whether a flush must leave a smart entity to {@link #flushTrashed}. */
  public boolean isTrashedInFlush(EventSource session, Object entity, EntityEntry entry) {
    if (InstanceMarks.isKnownLive(entity)) {
      return false;
    }
    if (RemovalNote.of(entry) != null) {
      trash.cascaded(session);
    } else if (!InstanceMarks.isKnownTrashed(entity)) {
      InstanceMarks.readUnknown(model, session);
    }
    return InstanceMarks.isKnownTrashed(entity);
  }

  /**
   * Flushes a trashed entity, which writes nothing. Changes to an entity that the session itself
   * has removed are dropped, as a delete drops them; changes to any other are refused.
   */
  public void flushTrashed(EventSource session, Object entity, EntityEntry entry) {
    if (trash.hasDeparted(session, entity)) {
      return; // a new entity has taken its place during this flush
    }
    EntityPersister persister = entry.getPersister();
    Object[] loaded = entry.getLoadedState();
    String changed =
        RemovalNote.of(entry) == null
            ? new TrashedChanges(session).changedAttribute(entity, entry, LoadNote.of(entry))
            : null;
    if (changed != null) {
      RowRef row = model.rowOf(entity);
      throw new TrashedException(
          row.id(),
          "%s is in the trash, so its %s cannot change. Call trash().restore(id) before changing it."
              .formatted(row, changed));
    }
    // Hibernate deletes the rows of a collection that no flush reaches.
    if (persister.hasCollections()) {
      Object[] now = persister.getValues(entity);
      @Nullable Object[] reached = loaded == null ? now : loaded.clone();
      for (int i = 0; i < now.length; i++) {
        if (reached[i] != now[i]
            && persister.getPropertyTypes()[i].isCollectionType()
            && !persister.getPropertyCascadeStyles()[i].hasOrphanDelete()) {
          // Another entity may have taken it over. Its removal is dropped or refused anyway.
          reached[i] = null;
        }
      }
      ManagedEntities.reachCollections(session, persister, entity, reached);
    }
  }

  private @Nullable RowRef rowOf(EventSource session, EntityPersister persister, Object entity) {
    return model.requireType(persister).rowIfComplete(persister.getIdentifier(entity, session));
  }
}
