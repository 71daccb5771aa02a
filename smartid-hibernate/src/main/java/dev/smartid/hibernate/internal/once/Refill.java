package dev.smartid.hibernate.internal.once;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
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
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Runs code that sets every field of an entity from a record, and takes back what Hibernate would
 * write although the row would stay the same: a collection replaced or refilled with the same
 * elements, a time in a zone that its column does not keep, and a lazy field set without being
 * read.
 */
final class Refill {
  private final SessionImplementor session;

  Refill(SessionImplementor session) {
    this.session = session;
  }

  /**
   * Runs the code, and returns whether the entity, or one that it cascades to, now needs a write.
   */
  boolean changes(Object entity, Runnable fill) {
    EntityPersister persister = session.getEntityPersister(null, entity);
    Map<AttributeMapping, @Nullable Object> before = new HashMap<>();
    forEachField(
        persister,
        entity,
        (holder, field) -> {
          Object value = field.getValue(holder);
          if (!(value instanceof PersistentCollection<?> collection && collection.isDirty())) {
            before.put(field, value);
          }
        });
    fill.run();
    forEachField(persister, entity, (holder, field) -> settle(holder, field, before.get(field)));
    fetchOverwritten(persister, entity);
    boolean changed = DirtyCheck.needsWrite(session, entity);
    if (!changed && entity instanceof SelfDirtinessTracker tracker) {
      tracker.$$_hibernate_clearDirtyAttributes();
    }
    return changed;
  }

  /** Visits the collections and the times with a zone, also those inside embeddables. */
  private static void forEachField(
      ManagedMappingType type, Object holder, BiConsumer<Object, AttributeMapping> visitor) {
    type.forEachAttributeMapping(
        field -> {
          Class<?> javaType = field.getJavaType().getJavaTypeClass();
          if (field instanceof EmbeddableValuedModelPart embedded) {
            Object inner = field.getValue(holder);
            if (inner != null
                && !javaType.isRecord()
                && !Temporal.class.isAssignableFrom(javaType)) {
              forEachField(embedded.getEmbeddableTypeDescriptor(), inner, visitor);
            }
          } else if (field.isPluralAttributeMapping()
              || javaType == OffsetDateTime.class
              || javaType == ZonedDateTime.class) {
            visitor.accept(holder, field);
          }
        });
  }

  private void settle(Object holder, AttributeMapping field, @Nullable Object before) {
    Object after = field.getValue(holder);
    if (field instanceof PluralAttributeMapping plural
        && before instanceof PersistentCollection<?> collection) {
      CollectionEntry entry =
          session.getPersistenceContextInternal().getCollectionEntry(collection);
      if (entry == null || entry.getLoadedPersister() == null) {
        return; // a flush has deleted its rows
      }
      if (after != collection
          && !collection.isDirty()
          && elementsOf(plural, after).equals(elementsOf(plural, collection))) {
        plural.setValue(holder, collection);
      } else if (after == collection
          && collection.wasInitialized()
          && collection.equalsSnapshot(plural.getCollectionDescriptor())) {
        collection.clearDirty();
      }
    } else if (field instanceof BasicValuedModelPart basic
        && before instanceof Temporal old
        && after instanceof Temporal time
        && storesAlike(basic.getJdbcMapping(), old, time)) {
      field.setValue(holder, before);
    }
  }

  private static boolean storesAlike(JdbcMapping column, Temporal first, Temporal second) {
    return column.getValueConverter() == null
        && (column.getJdbcType().getDefaultSqlTypeCode() == SqlTypes.TIMESTAMP_UTC
            ? Instant.from(first).equals(Instant.from(second))
            : OffsetDateTime.from(first).equals(OffsetDateTime.from(second)));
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
