package dev.smartid.hibernate.internal.trash;

import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.util.Arrays;
import java.util.Objects;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.internal.FlushVisitor;
import org.hibernate.event.spi.EventSource;
import org.hibernate.loader.ast.spi.CascadingFetchProfile;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.internal.ToOneAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code persist}, {@code merge} and the flush from changing or reviving trashed entities.
 */
public final class WriteGuards {
  private final SmartModel model;

  private final Trashing trashing;

  public WriteGuards(Trashing trashing) {
    this.trashing = trashing;
    this.model = trashing.model();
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
      if (cascaded && trashing.hasDeparted(session, entity)) {
        return false;
      }
      RowRef row = rowOf(session, persister, entity);
      if (row != null && InstanceMarks.isKnownTrashed(row.instanceIn(session))) {
        throw Refusals.trashedId(row);
      }
      return true;
    }
    if (!cascaded) {
      if (InstanceMarks.isTrashed(model, session, entity)) {
        throw Refusals.trashedId(model.rowOf(entity));
      }
      return true;
    }
    TrashAction removal = RemovalNote.of(entry);
    if (removal != null && removal.hasMoved()) {
      removal.cancelWithCascades(); // a live owner cascades to it
    }
    return !InstanceMarks.isKnownTrashed(entity);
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
        && trashing.removals(session).scheduled.stream()
            .flatMap(action -> Arrays.stream(action.getState()))
            .anyMatch(value -> value == plain);
  }

  /**
   * Names the trash as the cause, if it is, when Hibernate has refused to persist a detached
   * entity.
   */
  public void explainDetached(EventSource session, EntityPersister persister, Object entity) {
    RowRef row = rowOf(session, persister, entity);
    if (row != null && RowState.isTrashed(session, model.flavor(), row)) {
      throw Refusals.trashedId(row);
    }
  }

  /** The trashed entity that a merge would write to, if there is one. */
  public @Nullable Object trashedMergeTarget(
      EventSource session, EntityPersister persister, Object entity) {
    Object target = entity;
    if (!session.getPersistenceContextInternal().isEntryFor(entity)) {
      RowRef row = rowOf(session, persister, entity);
      if (row == null) {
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
   * Flushes a trashed entity, which writes nothing. Changes to an entity that the session itself
   * has removed are dropped, as a delete drops them; changes to any other are refused.
   */
  public void flushTrashed(EventSource session, Object entity, EntityEntry entry) {
    EntityPersister persister = entry.getPersister();
    Object[] loaded = entry.getLoadedState();
    if (loaded != null && RemovalNote.of(entry) == null && entry.requiresDirtyCheck(entity)) {
      Object[] values = persister.getValues(entity);
      int[] dirty = persister.findDirty(values, loaded, entity, session);
      if (dirty != null
          && Arrays.stream(dirty)
              .anyMatch(
                  i ->
                      !storesTheSame(
                          session, persister.getAttributeMapping(i), values[i], loaded[i]))) {
        throw new TrashedException(model.rowOf(entity).id());
      }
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
      new FlushVisitor(session, entity)
          .processEntityPropertyValues(reached, persister.getPropertyTypes());
    }
  }

  private @Nullable RowRef rowOf(EventSource session, EntityPersister persister, Object entity) {
    return model.requireType(persister).rowIfComplete(persister.getIdentifier(entity, session));
  }

  /** A converted value without {@code equals} looks changed at every flush. */
  private static boolean storesTheSame(
      EventSource session,
      AttributeMapping attribute,
      @Nullable Object first,
      @Nullable Object second) {
    return !attribute.isPluralAttributeMapping()
        && !(attribute instanceof ToOneAttributeMapping)
        && Objects.deepEquals(
            attribute.disassemble(first, session), attribute.disassemble(second, session));
  }
}
