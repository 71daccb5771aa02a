package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.CollectionClassification;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityIdentifierMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the application has changed a trashed entity. Hibernate's dirty check cannot: it
 * also reports values without {@code equals}, and what getters and {@code @PostLoad} have done.
 */
final class TrashedChanges {
  private final SharedSessionContractImplementor session;

  /** The contents of a collection, in its order. Only maps have keys. */
  private record Contents(List<Entry> entries) {}

  private record Entry(@Nullable Object key, @Nullable Object element) {}

  /** The values of an embeddable. */
  private record Parts(List<@Nullable Object> values) {}

  /** Stands for a collection that still has what Hibernate has loaded, or will. */
  private record Unread(PersistentCollection<?> collection) {}

  TrashedChanges(SharedSessionContractImplementor session) {
    this.session = session;
  }

  /**
   * Copies the attributes that differ from the row as soon as the entity is loaded, by position.
   */
  Map<Integer, @Nullable Object> changedByLoading(Object entity, EntityEntry entry) {
    Map<Integer, @Nullable Object> copies = new HashMap<>();
    forEachSuspect(
        entity,
        entry,
        (attribute, now, loaded) -> {
          if (!same(attribute, now, loaded)) {
            copies.put(attribute.getStateArrayPosition(), now);
          }
        });
    return copies;
  }

  /** The first attribute that differs both from the row and from what loading made of it. */
  @Nullable String changedAttribute(
      Object entity, EntityEntry entry, Map<Integer, @Nullable Object> afterLoading) {
    List<String> changed = new ArrayList<>();
    forEachSuspect(
        entity,
        entry,
        (attribute, now, loaded) -> {
          int position = attribute.getStateArrayPosition();
          if (!same(attribute, now, loaded)
              && !(afterLoading.containsKey(position)
                  && same(attribute, now, afterLoading.get(position)))) {
            changed.add(attribute.getAttributeName());
          }
        });
    return changed.isEmpty() ? null : changed.get(0);
  }

  private interface Comparison {
    void accept(AttributeMapping attribute, @Nullable Object now, @Nullable Object loaded);
  }

  /** Hands over copies of the attributes that Hibernate might write. */
  private void forEachSuspect(Object entity, EntityEntry entry, Comparison comparison) {
    EntityPersister persister = entry.getPersister();
    Object[] values = persister.getValues(entity);
    Object[] loaded = entry.getLoadedState();
    BitSet dirty = new BitSet();
    if (loaded != null && entry.requiresDirtyCheck(entity)) {
      Optional.ofNullable(persister.findDirty(values, loaded, entity, session))
          .ifPresent(positions -> Arrays.stream(positions).forEach(dirty::set));
    }
    for (int i = 0; i < values.length; i++) {
      AttributeMapping attribute = persister.getAttributeMapping(i);
      Object before = loaded == null ? values[i] : loaded[i]; // a read-only entity has only that
      if (before == LazyPropertyInitializer.UNFETCHED_PROPERTY
          && values[i] instanceof PersistentCollection<?>) {
        before = values[i];
      }
      if (dirty.get(i) || hasCollections(attribute)) {
        comparison.accept(
            attribute, copy(attribute, values[i], false), copy(attribute, before, true));
      }
    }
  }

  private static boolean hasCollections(AttributeMapping attribute) {
    return attribute.isPluralAttributeMapping()
        || (attribute instanceof EmbeddableValuedModelPart embedded
            && attributesOf(embedded).anyMatch(TrashedChanges::hasCollections));
  }

  /** Takes whether to copy a collection's snapshot, and not the collection. */
  private @Nullable Object copy(@Nullable ModelPart part, @Nullable Object value, boolean stored) {
    if (value == LazyPropertyInitializer.UNFETCHED_PROPERTY) {
      return value;
    }
    if (part instanceof PluralAttributeMapping plural) {
      return copyCollection(plural, value, stored);
    }
    if (part instanceof EmbeddableValuedModelPart embedded) {
      Object[] values =
          value == null ? null : embedded.getEmbeddableTypeDescriptor().getValues(value);
      List<@Nullable Object> copies = new ArrayList<>();
      attributesOf(embedded)
          .forEach(
              each ->
                  copies.add(copy(each, values == null ? null : values[copies.size()], stored)));
      return new Parts(copies);
    }
    if (value != null && part instanceof EntityValuedModelPart reference) {
      EntityIdentifierMapping mapping = reference.getEntityMappingType().getIdentifierMapping();
      Object id = mapping.getIdentifier(value);
      return Objects.requireNonNullElseGet(
          id == null ? null : Keys.keyOf(mapping, id), Object::new);
    }
    return value != null
            && part instanceof BasicValuedModelPart basic
            && basic.getJdbcMapping() instanceof Type type
        ? type.deepCopy(value, session.getFactory())
        : value;
  }

  private @Nullable Object copyCollection(
      PluralAttributeMapping plural, @Nullable Object value, boolean stored) {
    if (plural.getCollectionDescriptor().isInverse() && CollectionIndex.storedBy(plural) == null) {
      return null; // nothing of it is written
    }
    Object contents = value;
    if (value instanceof PersistentCollection<?> own) {
      if (!own.wasInitialized() && (stored || !own.hasQueuedOperations())) {
        return new Unread(own);
      }
      contents = stored && own.getStoredSnapshot() != null ? own.getStoredSnapshot() : own;
    }
    boolean keyed = Map.class.isAssignableFrom(plural.getJavaType().getJavaTypeClass());
    List<Entry> entries = new ArrayList<>();
    Snapshots.forEachEntry(
        contents,
        (key, element) ->
            entries.add(
                new Entry(
                    keyed ? copy(plural.getIndexDescriptor(), key, false) : null,
                    copy(plural.getElementDescriptor(), element, false))));
    return new Contents(entries);
  }

  private boolean same(@Nullable ModelPart part, @Nullable Object first, @Nullable Object second) {
    if (first == null || second == null || first == LazyPropertyInitializer.UNFETCHED_PROPERTY) {
      return first == second || first == LazyPropertyInitializer.UNFETCHED_PROPERTY;
    }
    if (second == LazyPropertyInitializer.UNFETCHED_PROPERTY) {
      return false;
    }
    if (part instanceof PluralAttributeMapping plural) {
      return sameCollection(plural, first, second);
    }
    if (part instanceof EmbeddableValuedModelPart embedded
        && first instanceof Parts one
        && second instanceof Parts other) {
      return attributesOf(embedded)
          .allMatch(
              each -> {
                int i = each.getStateArrayPosition();
                return same(each, one.values.get(i), other.values.get(i));
              });
    }
    if (part instanceof BasicValuedModelPart basic) {
      JdbcMapping mapping = basic.getJdbcMapping();
      return (mapping instanceof Type type && type.isEqual(first, second))
          || SameValue.test(first, second)
          || (mapping.getValueConverter() != null
              && SameValue.test(
                  mapping.convertToRelationalValue(first),
                  mapping.convertToRelationalValue(second)));
    }
    return Objects.deepEquals(first, second);
  }

  private boolean sameCollection(PluralAttributeMapping plural, Object first, Object second) {
    if (first instanceof Unread one
        && second instanceof Unread other
        && one.collection == other.collection) {
      return true;
    }
    List<Entry> one = entriesOf(plural, first);
    List<Entry> other = entriesOf(plural, second);
    BiPredicate<Entry, Entry> sameEntry =
        (a, b) ->
            same(plural.getIndexDescriptor(), a.key, b.key)
                && same(plural.getElementDescriptor(), a.element, b.element);
    if (plural.getCollectionDescriptor().getCollectionSemantics().getCollectionClassification()
        == CollectionClassification.LIST) {
      return one.size() == other.size()
          && IntStream.range(0, one.size()).allMatch(i -> sameEntry.test(one.get(i), other.get(i)));
    }
    // Most elements match by equals, which saves comparing each with each.
    Map<Entry, Integer> surplus = new HashMap<>();
    one.forEach(entry -> surplus.merge(entry, 1, Integer::sum));
    other.forEach(entry -> surplus.merge(entry, -1, Integer::sum));
    return SameValue.inAnyOrder(
        unmatched(one, surplus, 1), unmatched(other, surplus, -1), sameEntry);
  }

  private static List<Entry> unmatched(List<Entry> entries, Map<Entry, Integer> surplus, int sign) {
    List<Entry> unmatched = new ArrayList<>();
    for (Entry entry : entries) {
      if (surplus.getOrDefault(entry, 0) * sign > 0) {
        surplus.merge(entry, -sign, Integer::sum);
        unmatched.add(entry);
      }
    }
    return unmatched;
  }

  private List<Entry> entriesOf(PluralAttributeMapping plural, Object copy) {
    if (copy instanceof Unread unread) {
      unread.collection.forceInitialization();
      return entriesOf(plural, requireNonNull(copyCollection(plural, unread.collection, true)));
    }
    return ((Contents) copy).entries;
  }

  private static Stream<AttributeMapping> attributesOf(EmbeddableValuedModelPart embedded) {
    EmbeddableMappingType type = embedded.getEmbeddableTypeDescriptor();
    return IntStream.range(0, type.getNumberOfAttributeMappings())
        .mapToObj(type::getAttributeMapping);
  }
}
