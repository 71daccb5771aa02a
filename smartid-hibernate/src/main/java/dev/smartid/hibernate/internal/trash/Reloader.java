package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.sql.RowLock;
import jakarta.persistence.LockModeType;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;

/** Brings a flushed session up to date with rows that have left the trash. */
final class Reloader {
  private final SmartModel model;
  private final SessionImplementor session;

  Reloader(SmartModel model, SessionImplementor session) {
    this.model = model;
    this.session = session;
  }

  /** Refreshes the loaded instances of these rows, and the loaded entities that now show them. */
  void returned(Set<RowRef> rows) {
    Set<Object> owners = Collections.newSetFromMap(new IdentityHashMap<>());
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              for (Association association : model.associationsTo(type)) {
                if (association.hidesTrashed()) {
                  association
                      .ownersOf(session, model.flavor(), keys, RowLock.NONE)
                      .forEach(key -> addIfShown(owners, association, key));
                }
              }
            });
    for (RowRef row : rows) {
      Object instance = row.instanceIn(session);
      if (instance != null
          && !InstanceMarks.isKnownLive(instance)) { // a cascade may have refreshed it
        session.refresh(instance);
        owners.remove(instance);
      }
    }
    owners.forEach(session::refresh);
  }

  /** The managed entity of a row that is locked and live. */
  Object live(RowRef row) {
    Object entity = requireNonNull(row.load(session));
    if (InstanceMarks.isTrashed(model, session, entity)) {
      // Another transaction has restored it, which only a locking read is sure to show.
      session.refresh(entity, LockModeType.PESSIMISTIC_WRITE);
    }
    return entity;
  }

  private void addIfShown(Set<Object> owners, Association association, Object key) {
    PersistenceContext context = session.getPersistenceContextInternal();
    Object id = Keys.identifierOf(association.owner(), key, session);
    Object owner = context.getEntity(session.generateEntityKey(id, association.owner()));
    if (association.attribute() instanceof PluralAttributeMapping plural) {
      PersistentCollection<?> collection =
          context.getCollection(new CollectionKey(plural.getCollectionDescriptor(), id));
      if (association.ownerEnd().referenced() == null
          && (collection == null || !collection.wasInitialized())) {
        return;
      }
    }
    if (owner != null) {
      owners.add(owner);
    }
  }
}
