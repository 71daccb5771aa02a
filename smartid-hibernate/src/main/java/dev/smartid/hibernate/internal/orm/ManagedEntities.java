package dev.smartid.hibernate.internal.orm;

import static java.util.Objects.requireNonNull;

import org.hibernate.Hibernate;
import org.hibernate.LockMode;
import org.hibernate.LockOptions;
import org.hibernate.action.internal.DelayedPostInsertIdentifier;
import org.hibernate.engine.internal.ForeignKeys;
import org.hibernate.engine.internal.ManagedTypeHelper;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.internal.EvictVisitor;
import org.hibernate.event.internal.FlushVisitor;
import org.hibernate.event.spi.EventSource;
import org.hibernate.loader.ast.internal.SingleIdEntityLoaderStandardImpl;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Single steps of what Hibernate does with the entities of a persistence context. */
public final class ManagedEntities {
  private ManagedEntities() {}

  /** Whether an entity has never been saved. This may take a select. */
  public static boolean isTransient(
      EntityPersister persister, Object entity, SharedSessionContractImplementor session) {
    return ForeignKeys.isTransient(persister.getEntityName(), entity, null, session);
  }

  /** Whether an id is the placeholder for one that a delayed insert has yet to generate. */
  public static boolean isDelayedId(@Nullable Object id) {
    return id instanceof DelayedPostInsertIdentifier;
  }

  /**
   * Takes an entity out of the session, with the collections among some state of it. Unlike {@code
   * detach}, this does not cascade.
   */
  public static void evict(EventSource session, Object entity, EntityEntry entry, Object[] state) {
    releaseKey(session, entity, entry, state);
    session.getPersistenceContextInternal().removeEntry(entity);
  }

  /** Like {@link #evict}, but leaves the entry, which a running flush may be about to read. */
  public static void releaseKey(
      EventSource session, Object entity, EntityEntry entry, Object[] state) {
    PersistenceContext context = session.getPersistenceContextInternal();
    new EvictVisitor(session, entity)
        .processEntityPropertyValues(state, entry.getPersister().getPropertyTypes());
    context.removeEntityHolder(entry.getEntityKey());
  }

  /** Marks the collections in an entity's state as reached, so that the flush keeps their rows. */
  public static void reachCollections(
      EventSource session, EntityPersister persister, Object entity, @Nullable Object[] state) {
    new FlushVisitor(session, entity)
        .processEntityPropertyValues(state, persister.getPropertyTypes());
  }

  /** Tells an entity that tracks its own changes that an attribute has changed. */
  public static void markDirty(Object entity, String attribute) {
    ManagedTypeHelper.processIfSelfDirtinessTracker(
        entity, tracker -> tracker.$$_hibernate_trackChange(attribute));
  }

  /** Loads an attribute, if bytecode enhancement has left it unloaded. */
  public static void initializeAttribute(EntityPersister persister, Object entity, String path) {
    if (!Hibernate.isPropertyInitialized(entity, path)
        && ManagedTypeHelper.isPersistentAttributeInterceptable(entity)) {
      requireNonNull(persister.getBytecodeEnhancementMetadata().extractInterceptor(entity))
          .fetchAttribute(entity, path);
    }
  }

  /**
   * Loads an entity by a select that has no condition but the id: no {@code @SQLRestriction} and no
   * filter.
   *
   * @param into the instance to fill, or null for a new one
   */
  public static Object loadUnrestricted(
      EntityPersister persister,
      Object id,
      @Nullable Object into,
      LockMode lock,
      boolean readOnly,
      SharedSessionContractImplementor session) {
    EntityPersister unrestricted =
        Decorators.around(
            EntityPersister.class,
            persister,
            (method, arguments, call) ->
                method.equals("applyBaseRestrictions") ? null : call.get());
    return Hibernate.unproxy(
        new SingleIdEntityLoaderStandardImpl<>(unrestricted, session.getLoadQueryInfluencers())
            .load(id, into, new LockOptions(lock), readOnly, session));
  }
}
