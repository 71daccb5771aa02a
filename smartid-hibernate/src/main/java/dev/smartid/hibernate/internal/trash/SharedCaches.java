package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.model.AnyLinks;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.hibernate.cache.spi.TimestampsCache;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;

/**
 * Keeps the second-level and query caches right while rows go to the trash and return. An entry is
 * locked until the transaction ends, as Hibernate locks it for a write of its own.
 */
final class SharedCaches implements TransactionLocal.Value {
  private final SmartModel model;
  private final List<Runnable> atCompletion = new ArrayList<>();

  SharedCaches(SmartModel model) {
    this.model = model;
  }

  /** Locks the entries of these rows, and those of the collections and entities that show them. */
  void lock(SharedSessionContractImplementor session, List<RowRef> rows) {
    if (!session.getFactory().getSessionFactoryOptions().isSecondLevelCacheEnabled()) {
      return;
    }
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              keys.forEach(key -> lockEntity(session, type.persister(), key));
              for (AnyLinks links : model.anyLinks()) {
                CollectionPersister collection = links.attribute().getCollectionDescriptor();
                if (collection.hasCache()) {
                  lockCollections(session, collection, links.ownersOf(session, type, keys));
                }
              }
              for (Association association : model.associationsTo(type)) {
                if (association.attribute() instanceof PluralAttributeMapping plural
                    && plural.getCollectionDescriptor().hasCache()) {
                  lockCollections(
                      session,
                      plural.getCollectionDescriptor(),
                      association.ownersOf(session, model.database(), keys, RowLock.NONE));
                } else if (association.kind() == Association.Kind.INVERSE_ONE
                    && association.owner().canWriteToCache()) {
                  association
                      .ownersOf(session, model.database(), keys, RowLock.NONE)
                      .forEach(owner -> lockEntity(session, association.owner(), owner));
                }
              }
            });
  }

  /** Locks the entries of the rows' own collections. */
  void lockCollectionsOf(SharedSessionContractImplementor session, List<RowRef> rows) {
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) ->
                EntityTables.collectionsOf(type.persister()).stream()
                    .filter(CollectionPersister::hasCache)
                    .forEach(collection -> lockCollections(session, collection, keys)));
  }

  /** Outdates the cached results that read these types. Hibernate's queue does so for removals. */
  void invalidateQueries(SharedSessionContractImplementor session, Set<SmartType> types) {
    if (session.getFactory().getSessionFactoryOptions().isQueryCacheEnabled()) {
      TimestampsCache timestamps = session.getFactory().getCache().getTimestampsCache();
      String[] tables =
          types.stream()
              .flatMap(type -> type.tables().stream())
              .map(KeyColumns::table)
              .toArray(String[]::new);
      timestamps.preInvalidate(tables, session);
      atCompletion.add(() -> timestamps.invalidate(tables, session));
    }
  }

  /** Hibernate keeps a collection under the value of its join columns, which may not be the id. */
  private void lockCollections(
      SharedSessionContractImplementor session,
      CollectionPersister collection,
      Collection<Object> owners) {
    PluralAttributeMapping plural = collection.getAttributeMapping();
    KeyColumns.Lookup lookup = EntityTables.ownerKeyOf(plural).lookup();
    CollectionDataAccess cache = collection.getCacheAccessStrategy();
    for (Object key : lookup == null ? owners : lookup.valuesFor(session, owners)) {
      Object value =
          lookup == null
              ? Keys.identifierOf(collection.getOwnerEntityPersister(), key, session)
              : Keys.valueOf(plural.getKeyDescriptor().getTargetPart(), key, session);
      lock(
          session,
          cache,
          cache.generateCacheKey(
              value, collection, session.getFactory(), session.getTenantIdentifier()));
    }
  }

  private void lockEntity(
      SharedSessionContractImplementor session, EntityPersister entity, Object key) {
    if (entity.canWriteToCache()) {
      EntityDataAccess cache = entity.getCacheAccessStrategy();
      lock(
          session,
          cache,
          cache.generateCacheKey(
              Keys.identifierOf(entity, key, session),
              entity,
              session.getFactory(),
              session.getTenantIdentifier()));
    }
  }

  private void lock(
      SharedSessionContractImplementor session, CachedDomainDataAccess cache, Object key) {
    SoftLock lock = cache.lockItem(session, key, null);
    cache.remove(session, key);
    atCompletion.add(() -> cache.unlockItem(session, key, lock));
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    List<Runnable> due = List.copyOf(atCompletion);
    atCompletion.clear();
    due.forEach(Runnable::run);
  }
}
