package dev.smartid.hibernate.internal.idempotency;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.model.FieldAnnotations;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SelfDirtinessTracker;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Runs code that sets every field of an entity from a record, and takes back what Hibernate would
 * write although the row would stay the same: a collection replaced or refilled with the same
 * elements, a value that its column stores as the one it has ({@link DirtyCheck}), and a lazy field
 * set without being read.
 */
final class Refill {
  private final SessionImplementor session;
  private final StoredValues values;

  Refill(SessionImplementor session) {
    this.values = StoredValues.of(session);
    this.session = session;
  }

  /**
   * Runs the code, and returns whether the entity, or one that it cascades to, now needs a write.
   */
  boolean changes(Object entity, Runnable fill) {
    EntityPersister persister = session.getEntityPersister(null, entity);
    Map<AttributeMapping, @Nullable Object> before = new HashMap<>();
    forEachCollection(
        persister,
        entity,
        (holder, field) -> {
          Object value = field.getValue(holder);
          if (!(value instanceof PersistentCollection<?> collection && collection.isDirty())) {
            before.put(field, value);
          }
        });
    fill.run();
    forEachCollection(
        persister, entity, (holder, field) -> settle(holder, field, before.get(field)));
    fetchOverwritten(persister, entity);
    boolean changed = DirtyCheck.needsWrite(session, entity);
    if (!changed && entity instanceof SelfDirtinessTracker tracker) {
      tracker.$$_hibernate_clearDirtyAttributes();
    }
    return changed;
  }

  /** Visits the collections, also those inside embeddables. */
  private static void forEachCollection(
      ManagedMappingType type, Object holder, BiConsumer<Object, PluralAttributeMapping> visitor) {
    type.forEachAttributeMapping(
        field -> {
          if (!FieldAnnotations.ownerOf(field).isInstance(holder)) {
            return; // another subclass of the embeddable has it
          }
          if (field instanceof PluralAttributeMapping plural) {
            visitor.accept(holder, plural);
          } else if (field instanceof EmbeddableValuedModelPart embedded) {
            Object inner = field.getValue(holder);
            if (inner != null
                && inner != LazyPropertyInitializer.UNFETCHED_PROPERTY
                && !inner.getClass().isRecord()) {
              forEachCollection(embedded.getEmbeddableTypeDescriptor(), inner, visitor);
            }
          }
        });
  }

  private void settle(Object holder, PluralAttributeMapping plural, @Nullable Object before) {
    if (!(before instanceof PersistentCollection<?> collection)) {
      return;
    }
    CollectionEntry entry = session.getPersistenceContextInternal().getCollectionEntry(collection);
    if (entry == null || entry.getLoadedPersister() == null) {
      return; // a flush has deleted its rows
    }
    Object after = plural.getValue(holder);
    if (after != collection) {
      if (!collection.isDirty()
          && (elementsOf(plural, after).equals(elementsOf(plural, collection))
              || storesAlike(plural, collection, after))) {
        plural.setValue(holder, collection);
      }
    } else if (collection.wasInitialized()
        && (collection.equalsSnapshot(plural.getCollectionDescriptor())
            || returnsToSnapshot(plural, collection))) {
      collection.clearDirty();
    }
  }

  /** Gives a collection its stored elements again, if its new ones would be stored as those. */
  @SuppressWarnings("unchecked") // the snapshot holds copies of its elements
  private boolean returnsToSnapshot(
      PluralAttributeMapping plural, PersistentCollection<?> current) {
    Object snapshot = current.getStoredSnapshot();
    Type element = plural.getCollectionDescriptor().getElementType();
    if (snapshot instanceof Map<?, ?> stored
        && current instanceof Map<?, ?> map
        && storesAlike(plural, stored, map)) {
      ((Map<Object, @Nullable Object>) map)
          .replaceAll((key, value) -> element.deepCopy(stored.get(key), session.getFactory()));
      return true;
    }
    if ((snapshot instanceof Map<?, ?> set ? set.values() : snapshot)
            instanceof Collection<?> stored
        && current instanceof Collection<?> elements
        && storesAlike(plural, stored, elements)) {
      elements.clear();
      stored.forEach(
          value ->
              ((Collection<@Nullable Object>) elements)
                  .add(element.deepCopy(value, session.getFactory())));
      return true;
    }
    return false;
  }

  private boolean storesAlike(
      PluralAttributeMapping plural, Object stored, @Nullable Object given) {
    return !plural.getCollectionDescriptor().getElementType().isEntityType()
        && values.alikeElements(plural, stored, given);
  }

  /** Gives the session the stored values of the lazy fields that have been set unread. */
  private void fetchOverwritten(EntityPersister persister, Object entity) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    @Nullable Object[] loaded = entry == null ? null : entry.getLoadedState();
    if (entry == null || loaded == null) {
      return;
    }
    int[] unread =
        IntStream.range(0, loaded.length)
            .filter(
                i ->
                    loaded[i] == LazyPropertyInitializer.UNFETCHED_PROPERTY
                        && persister.getAttributeMapping(i) instanceof BasicValuedModelPart
                        && Hibernate.isPropertyInitialized(entity, persister.getPropertyNames()[i]))
            .toArray();
    Object[] stored =
        unread.length == 0 ? null : persister.getDatabaseSnapshot(entry.getId(), session);
    if (stored != null) {
      Arrays.stream(unread).forEach(i -> loaded[i] = stored[i]);
    }
  }

  /** A value that is equal for collections that Hibernate would store alike. */
  private static Object elementsOf(PluralAttributeMapping plural, @Nullable Object collection) {
    CollectionPersister persister = plural.getCollectionDescriptor();
    if (collection instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(
              entry ->
                  List.of(
                      new Element(persister.getIndexType(), entry.getKey()),
                      new Element(persister.getElementType(), entry.getValue())))
          .collect(toSet());
    }
    Stream<Element> elements =
        (collection == null ? List.of() : (Collection<?>) collection)
            .stream().map(element -> new Element(persister.getElementType(), element));
    return persister.hasIndex()
        ? elements.toList()
        : elements.collect(groupingBy(element -> element, Collectors.counting()));
  }

  /** Compares as Hibernate does, since an embeddable need not have {@code equals}. */
  private record Element(Type type, @Nullable Object value) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Element element
          && ((value == null || element.value == null || type.isEntityType())
              ? value == element.value
              : type.isEqual(value, element.value));
    }

    @Override
    public int hashCode() {
      return value == null || type.isEntityType()
          ? System.identityHashCode(value)
          : type.getHashCode(value);
    }
  }
}
