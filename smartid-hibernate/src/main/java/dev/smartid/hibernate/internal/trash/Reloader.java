package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.model.AnyLinks;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.LockMode;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Brings a flushed session up to date with rows that have left the trash. */
final class Reloader {
  private final SmartModel model;
  private final SessionImplementor session;
  private final UnrestrictedLoads loads;
  private final FlushedRemovals departed;

  Reloader(TrashServices trash, SessionImplementor session) {
    this.model = trash.model();
    this.departed = trash.removals(session).departed;
    this.session = session;
    this.loads = new UnrestrictedLoads(trash.history(), session);
  }

  /** Refreshes the loaded instances of these rows, and the loaded entities that now show them. */
  void returned(Set<RowRef> rows) {
    Set<Object> owners = loadedOwnersOf(rows);
    readmit(rows);
    for (RowRef row : rows) {
      Object instance = row.instanceIn(session);
      // A cascade may have refreshed it.
      if (instance != null && !InstanceMarks.isKnownLive(instance)) {
        loads.refresh(instance, false);
        owners.remove(instance);
      }
    }
    owners.forEach(owner -> loads.refresh(owner, false));
  }

  /** The loaded entities whose loaded collections or inverse one-to-ones show any of some rows. */
  Set<Object> loadedOwnersOf(Set<RowRef> rows) {
    Set<Object> owners = Collections.newSetFromMap(new IdentityHashMap<>());
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              for (Association association : model.associationsTo(type)) {
                if (association.hidesTrashed()) {
                  association
                      .ownersOf(session, model.database(), keys, RowLock.NONE)
                      .forEach(
                          key ->
                              addIfShown(
                                  owners, association.owner(), association.attribute(), key));
                }
              }
              for (AnyLinks links : model.anyLinks()) {
                EntityPersister owner =
                    links.attribute().getCollectionDescriptor().getOwnerEntityPersister();
                links
                    .ownersOf(session, type, keys)
                    .forEach(key -> addIfShown(owners, owner, links.attribute(), key));
              }
            });
    return owners;
  }

  /** The managed entity of a row that is locked and live. A failure undoes its restore. */
  Object live(RowRef row) {
    return WritePaths.allOrNothing(
        session,
        () -> {
          Object entity = row.load(session);
          if (entity == null) {
            throw Refusals.unknown(row.id());
          }
          if (InstanceMarks.isTrashed(model, session, entity)) {
            // Another transaction has restored it, which only a locking read is sure to show.
            model
                .database()
                .withoutSnapshotCheck(
                    session,
                    () -> {
                      loads.refresh(entity, true);
                      return entity;
                    });
          }
          return entity;
        });
  }

  /**
   * Makes the instances that this session has removed managed again, as others may still refer to
   * them.
   */
  private void readmit(Set<RowRef> rows) {
    IdentityHashMap<Object, RowRef> superseded = new IdentityHashMap<>();
    for (RowRef row : rows) {
      Object entity = departed.take(row);
      if (entity == null) {
        continue;
      }
      if (session.getPersistenceContextInternal().getEntityHolder(row.entityKey(session)) != null) {
        superseded.put(entity, row);
      } else {
        EntityPersister persister = session.getEntityPersister(null, entity);
        Object[] state = persister.getValues(entity);
        session
            .getPersistenceContextInternal()
            .addEntity(
                entity,
                persister.isMutable() ? Status.MANAGED : Status.READ_ONLY,
                state,
                session.generateEntityKey(persister.getIdentifier(entity, session), persister),
                persister.getVersion(entity),
                LockMode.NONE,
                true,
                persister,
                false);
      }
    }
    if (!superseded.isEmpty()) {
      repoint(superseded);
    }
  }

  /**
   * The session has loaded these rows again meanwhile. Its references go over to the new instances.
   */
  private void repoint(IdentityHashMap<Object, RowRef> superseded) {
    for (Map.Entry<Object, EntityEntry> managed :
        session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
      EntityPersister persister = managed.getValue().getPersister();
      @Nullable Object[] loaded = managed.getValue().getLoadedState();
      Object[] values = persister.getValues(managed.getKey());
      for (int i = 0; i < values.length; i++) {
        RowRef row =
            Hibernate.isInitialized(values[i])
                ? superseded.get(Hibernate.unproxy(values[i]))
                : null;
        if (row != null) {
          Object successor = row.load(session);
          persister.setValue(managed.getKey(), i, successor);
          if (loaded != null) {
            loaded[i] = successor;
          }
        }
      }
    }
  }

  /** Adds an owner that the session has loaded, unless the collection has yet to load. */
  private void addIfShown(
      Set<Object> owners, EntityPersister entity, AttributeMapping attribute, Object key) {
    PersistenceContext context = session.getPersistenceContextInternal();
    SmartType type = model.typeOf(entity);
    EntityKey ownerKey =
        type != null
            ? type.row(key).entityKey(session)
            : session.generateEntityKey(Keys.identifierOf(entity, key, session), entity);
    Object owner = context.getEntity(ownerKey);
    if (owner == null) {
      return;
    }
    // A collection that joins on other columns is not kept under its owner's id.
    if (attribute instanceof PluralAttributeMapping plural
        && plural.getCollectionDescriptor().getCollectionType().useLHSPrimaryKey()) {
      PersistentCollection<?> collection =
          context.getCollection(
              new CollectionKey(plural.getCollectionDescriptor(), ownerKey.getIdentifier()));
      if (collection == null || !collection.wasInitialized()) {
        return;
      }
    }
    owners.add(owner);
  }
}
