package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Shows the members that a delete took along in the collections of their trashed owner, which then
 * looks as a restore would return it. The SQL for live owners stays as it is.
 */
public final class TakenMembers {
  private TakenMembers() {}

  /** Whether one delete had taken two entities when they were loaded. */
  static boolean wentTogether(@Nullable Object owner, Object member) {
    long mark = InstanceMarks.loadedMarkOf(owner);
    return mark != 0 && mark == InstanceMarks.loadedMarkOf(member);
  }

  /** Runs Hibernate's load of a collection. */
  public static void initialize(
      TrashServices trash,
      SessionImplementor session,
      PersistentCollection<?> collection,
      Runnable standard) {
    PersistenceContext context = session.getPersistenceContextInternal();
    CollectionEntry entry =
        InstanceMarks.loadedMarkOf(collection.getOwner()) == 0
            ? null
            : context.getCollectionEntry(collection);
    CollectionPersister persister = entry == null ? null : entry.getLoadedPersister();
    if (persister == null || !hidesMembers(trash.model(), persister)) {
      standard.run();
      return;
    }
    Set<Object> loaded = Collections.newSetFromMap(new IdentityHashMap<>());
    context.forEachCollectionEntry(
        (other, unused) -> {
          if (other.wasInitialized()) {
            loaded.add(other);
          }
        },
        false);
    Visibility.include(
        trash,
        session,
        loaded,
        () -> {
          standard.run();
          return collection;
        });
  }

  /** A trashed owner's collection, loaded. Null if the owner was not loaded from the trash. */
  public static @Nullable PersistentCollection<?> collectionOf(
      SharedSessionContractImplementor session, CollectionPersister persister, Object key) {
    PersistenceContext context = session.getPersistenceContextInternal();
    PersistentCollection<?> collection = context.getCollection(new CollectionKey(persister, key));
    if (collection == null || InstanceMarks.loadedMarkOf(collection.getOwner()) == 0) {
      return null;
    }
    collection.forceInitialization();
    return collection;
  }

  /** Keeps a trashed owner's collections out of the batches that load those of live owners. */
  static void loadApart(
      SmartModel model, SessionImplementor session, EntityPersister owner, Object id) {
    PersistenceContext context = session.getPersistenceContextInternal();
    for (CollectionPersister persister : EntityTables.collectionsOf(owner)) {
      if (hidesMembers(model, persister) && persister.getCollectionType().useLHSPrimaryKey()) {
        PersistentCollection<?> collection =
            context.getCollection(new CollectionKey(persister, id));
        CollectionEntry entry = collection == null ? null : context.getCollectionEntry(collection);
        if (entry != null) {
          context.getBatchFetchQueue().removeBatchLoadableCollection(entry);
        }
      }
    }
  }

  /** Takes them out of a detached instance that is to be live again without them. */
  static void leaveOut(EntityPersister persister, Object owner) {
    leaveOut(persister, owner, owner);
  }

  private static void leaveOut(ManagedMappingType type, Object instance, Object owner) {
    @Nullable Object[] values = type.getValues(instance);
    for (int i = 0; i < type.getNumberOfAttributeMappings(); i++) {
      Object value = values[i];
      if (value instanceof PersistentCollection<?> collection && collection.wasInitialized()) {
        (value instanceof Map<?, ?> map
                ? map.values()
                : value instanceof Collection<?> own ? own : new ArrayList<>())
            .removeIf(member -> wentTogether(owner, member));
      } else if (value != null
          && value != LazyPropertyInitializer.UNFETCHED_PROPERTY
          && type.getAttributeMapping(i) instanceof EmbeddableValuedModelPart embedded) {
        leaveOut(embedded.getEmbeddableTypeDescriptor(), value, owner);
      }
    }
  }

  private static boolean hidesMembers(SmartModel model, CollectionPersister persister) {
    return model.associationOf(persister.getAttributeMapping()) != null
        || model.anyLinksOf(persister) != null;
  }
}
