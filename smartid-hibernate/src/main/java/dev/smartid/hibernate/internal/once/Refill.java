package dev.smartid.hibernate.internal.once;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Runs code that sets every field of an entity from a record. Hibernate would rewrite a collection
 * that it has replaced or refilled, even with the same elements; this takes that back.
 */
final class Refill {
  private final SessionImplementor session;
  private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());

  Refill(SessionImplementor session) {
    this.session = session;
  }

  /**
   * Runs the code, and returns whether the entity, or one that it cascades to, now needs a write.
   */
  boolean changes(Object entity, Runnable fill) {
    Map<PluralAttributeMapping, PersistentCollection<?>> before = new LinkedHashMap<>();
    session
        .getEntityPersister(null, entity)
        .forEachAttributeMapping(
            attribute -> {
              if (attribute instanceof PluralAttributeMapping plural
                  && plural.getValue(entity) instanceof PersistentCollection<?> collection
                  && !collection.isDirty()) {
                before.put(plural, collection);
              }
            });
    fill.run();
    before.forEach(
        (plural, collection) -> {
          Object after = plural.getValue(entity);
          if (after != collection
              && !collection.isDirty()
              && elementsOf(plural, after).equals(elementsOf(plural, collection))) {
            plural.setValue(entity, collection);
          } else if (after == collection
              && collection.wasInitialized()
              && collection.equalsSnapshot(plural.getCollectionDescriptor())) {
            collection.clearDirty();
          }
        });
    return isDirty(entity);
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

  private boolean isDirty(Object entity) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    if (entry == null || !entry.isExistsInDatabase()) {
      return true;
    }
    if (!visited.add(entity) || entry.getLoadedState() == null) {
      return false;
    }
    EntityPersister persister = entry.getPersister();
    Object[] values = persister.getValues(entity);
    if (persister.findDirty(values, entry.getLoadedState(), entity, session) != null) {
      return true;
    }
    for (int i = 0; i < values.length; i++) {
      AttributeMapping attribute = persister.getAttributeMapping(i);
      Object value = values[i];
      if (attribute instanceof PluralAttributeMapping plural
          && (value != entry.getLoadedState()[i]
              || (value instanceof PersistentCollection<?> own
                  && (own.isDirty()
                      || (own.wasInitialized()
                          && !own.equalsSnapshot(plural.getCollectionDescriptor())))))) {
        return true;
      }
      if (persister.getPropertyCascadeStyles()[i].doCascade(CascadingActions.PERSIST)
          && cascadesOf(attribute, value).anyMatch(this::isDirty)) {
        return true;
      }
    }
    return false;
  }

  private static Stream<Object> cascadesOf(AttributeMapping attribute, @Nullable Object value) {
    ModelPart part =
        attribute instanceof PluralAttributeMapping plural
            ? plural.getElementDescriptor()
            : attribute;
    if (value == null
        || !Hibernate.isInitialized(value)
        || !(part instanceof EntityValuedModelPart)) {
      return Stream.empty();
    }
    Collection<?> members =
        value instanceof Map<?, ?> map
            ? map.values()
            : value instanceof Collection<?> all ? all : List.of(value);
    return members.stream()
        .filter(member -> member != null && Hibernate.isInitialized(member))
        .map(Hibernate::unproxy);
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
