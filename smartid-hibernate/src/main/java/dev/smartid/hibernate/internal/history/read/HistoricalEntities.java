package dev.smartid.hibernate.internal.history.read;

import static java.util.Objects.requireNonNull;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.hibernate.internal.document.DefaultValues;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.HistoricalCollection;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.AssociationFinder;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.LoadedValues;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.hibernate.engine.FetchTiming;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.NonAggregatedIdentifierMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Builds historical entities: detached instances, one for each entity, from the documents of one
 * {@link PointInTime}.
 */
final class HistoricalEntities {
  private final SessionImplementor session;
  private final PointInTime past;
  private final Map<RowRef, Object> copies = new HashMap<>();

  /**
   * Instances are populated from a queue and not by recursion, as chains of eager references can be
   * long.
   */
  private final Deque<Runnable> unfilled = new ArrayDeque<>();

  private final List<RowRef> begun = new ArrayList<>();
  private final Deque<Runnable> eagerCollections = new ArrayDeque<>();

  private record Owner(RowRef row, PointInTime.State state) {}

  HistoricalEntities(SessionImplementor session, PointInTime past) {
    this.session = session;
    this.past = past;
  }

  @Nullable Object copyOf(RowRef row) {
    return this.<@Nullable Object>filled(() -> instanceOf(row));
  }

  /**
   * Runs work and populates the instances that it creates. A failure discards those that are
   * incomplete.
   */
  private <T extends @Nullable Object> T filled(Supplier<T> instantiation) {
    T result;
    try {
      result = instantiation.get();
      while (!unfilled.isEmpty()) {
        unfilled.remove().run();
      }
    } catch (RuntimeException e) {
      begun.forEach(copies::remove);
      unfilled.clear();
      eagerCollections.clear();
      throw e;
    } finally {
      begun.clear();
    }
    List<Runnable> due = List.copyOf(eagerCollections);
    eagerCollections.clear();
    due.forEach(Runnable::run);
    return result;
  }

  /**
   * The target of a to-one. If its state has been pruned, this is a proxy that fails on use, so
   * that the rest can be read. It throws at once if code that expects no proxy could read its
   * fields.
   */
  private @Nullable Object targetOf(RowRef row, boolean lazy) {
    if (past.isPruned(row)) {
      EntityPersister entity = past.stateOf(row).orElseThrow().document().schema().persister();
      if (canFailOnUse(entity, lazy)) {
        return LazyValues.entity(
            entity,
            identifierOf(row),
            () -> {
              throw past.unavailable(row);
            });
      }
    }
    return instanceOf(row);
  }

  /**
   * The value of a to-one that a formula computes from other rows, and that no version holds. It
   * fails as a pruned target does, since null would say that there was none.
   */
  private static Object unknown(Owner owner, AttributeMapping attribute) {
    Supplier<RuntimeException> failure =
        () ->
            new HistoryUnavailableException(
                owner.row.id(),
                "The history of %s cannot tell '%s', as its @JoinFormula depends on more than that row. Make the association lazy and leave it unused, or add @NotVersioned to have it null."
                    .formatted(owner.row, attribute.getAttributeName()));
    EntityPersister target =
        ((EntityValuedModelPart) attribute).getEntityMappingType().getEntityPersister();
    if (!canFailOnUse(
        target, attribute.getMappedFetchOptions().getTiming() == FetchTiming.DELAYED)) {
      throw failure.get();
    }
    return LazyValues.unknown(target, failure);
  }

  private static boolean isUnknown(AttributeMapping attribute) {
    return AssociationFinder.isComputed(attribute)
        && !FieldAnnotations.has(
            FieldAnnotations.ownerOf(attribute), attribute.getAttributeName(), NotVersioned.class);
  }

  private static boolean canFailOnUse(EntityPersister entity, boolean lazy) {
    return canProxy(entity) && (lazy || !exposesFields(entity.getMappedClass()));
  }

  private static boolean canProxy(EntityPersister entity) {
    return entity.hasProxy() && entity.getRepresentationStrategy().getProxyFactory() != null;
  }

  private static boolean exposesFields(@Nullable Class<?> type) {
    int hidden = Modifier.PRIVATE | Modifier.PROTECTED | Modifier.STATIC;
    return type != null
        && (Stream.of(type.getDeclaredFields())
                .anyMatch(field -> (field.getModifiers() & hidden) == 0)
            || exposesFields(type.getSuperclass()));
  }

  private @Nullable Object instanceOf(RowRef row) {
    if (copies.containsKey(row)) {
      return copies.get(row);
    }
    PointInTime.State state = past.stateOf(row).orElse(null);
    if (state == null) {
      return null;
    }
    if (state.pruned()) {
      throw past.unavailable(row);
    }
    if (!row.type().declaration().hasHistory()) {
      return row.load(session); // as it is now, like a plain entity
    }
    Documents.Document document = state.document();
    Object copy = instantiate(document.schema().persister(), row);
    copies.put(row, copy);
    begun.add(row);
    Owner owner = new Owner(row, state);
    unfilled.add(
        () -> {
          for (FieldMapping.Member member : document.schema().members()) {
            if (member.field() instanceof FieldMapping.Inverse || member.isIn(document.json())) {
              member
                  .attribute()
                  .setValue(
                      copy,
                      DefaultValues.orDefault(
                          member.attribute(), valueOf(owner, member, document.json())));
            }
          }
          document
              .schema()
              .persister()
              .forEachAttributeMapping(
                  attribute -> {
                    if (isUnknown(attribute)) {
                      attribute.setValue(copy, unknown(owner, attribute));
                    }
                  });
        });
    return copy;
  }

  private Object instantiate(EntityPersister persister, RowRef row) {
    Object copy = persister.instantiate(identifierOf(row), session);
    if (persister.getIdentifierMapping() instanceof NonAggregatedIdentifierMapping id) {
      // Hibernate turns the plain values of an @IdClass into managed entities.
      id.getEmbeddableTypeDescriptor()
          .forEachAttributeMapping(
              attribute -> attribute.setValue(copy, keyPart(attribute, attribute.getValue(copy))));
    }
    return copy;
  }

  private Object identifierOf(RowRef row) {
    return requireNonNull(
        keyPart(row.type().persister().getIdentifierMapping(), row.identifier(session)));
  }

  /** A key, or a part of one, with historical entities in place of the smart entities in it. */
  private @Nullable Object keyPart(ModelPart fieldMapping, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (fieldMapping instanceof EntityValuedModelPart reference) {
      return past.model().typeOf(reference.getEntityMappingType()) == null
          ? value
          : targetOf(past.model().rowOf(value), false);
    }
    if (!(fieldMapping instanceof EmbeddableValuedModelPart embedded)) {
      return value;
    }
    EmbeddableMappingType type = Keys.typeOf(embedded);
    @Nullable Object[] parts = new Object[type.getNumberOfAttributeMappings()];
    for (int i = 0; i < parts.length; i++) {
      AttributeMapping attribute = type.getAttributeMapping(i);
      parts[i] = keyPart(attribute, attribute.getValue(value));
    }
    return HibernateVersions.instantiate(type, parts, session.getFactory());
  }

  private @Nullable Object valueOf(Owner owner, FieldMapping.Member member, Map<?, ?> json) {
    return member.<@Nullable Object>decoding(
        owner.state.document().source(),
        () -> valueOf(owner, member.field(), json.get(member.name())));
  }

  private @Nullable Object valueOf(Owner owner, FieldMapping fieldMapping, @Nullable Object json) {
    if (fieldMapping instanceof FieldMapping.Inverse inverse) {
      return inverse(owner, inverse);
    }
    if (fieldMapping instanceof FieldMapping.Value value) {
      return value.decode(json, session);
    }
    if (json == null) {
      return null;
    }
    if (fieldMapping.forValue(json) instanceof FieldMapping.Reference reference) {
      return reference(reference, json);
    }
    if (fieldMapping instanceof FieldMapping.Embedded embedded) {
      return embedded.instantiate(
          (Map<?, ?>) json,
          attribute ->
              isUnknown(attribute)
                  ? unknown(owner, attribute)
                  : embedded
                      .memberFor(attribute)
                      .map(member -> valueOf(owner, member, (Map<?, ?>) json))
                      .orElse(null),
          session.getFactory());
    }
    return collection(owner, (FieldMapping.Many) fieldMapping, (List<?>) json);
  }

  private @Nullable Object reference(FieldMapping.Reference reference, Object json) {
    EntityPersister target = reference.target();
    SmartType type = reference.type();
    if (type == null) {
      return reference.current(json, session);
    }
    RowRef row = type.row(reference.decodeKey(json, session));
    if (!reference.lazy()
        || copies.containsKey(row)
        || target.hasSubclasses()
        || !canProxy(target)) {
      return targetOf(row, reference.lazy());
    }
    return LazyValues.entity(
        target,
        identifierOf(row),
        whileOpen(
            row,
            () -> {
              Object copy = copyOf(row);
              if (copy == null) {
                throw new UnknownIdException(
                    row.id(), row + " has neither a row nor a version that this session may see.");
              }
              return copy;
            }));
  }

  private Object collection(Owner owner, FieldMapping.Many many, List<?> json) {
    List<?> entries =
        json.stream()
            .filter(entry -> !isDeleted(many.element(), many.elementOf(entry)))
            .filter(entry -> !isDeleted(many.index(), many.keyOf(entry)))
            .toList();
    if (!(many.element() instanceof FieldMapping.Any)
        && !(many.element() instanceof FieldMapping.Reference reference
            && reference.type() != null)) {
      return LazyValues.collection(
          many.attribute(),
          many.decode(entries, (fieldMapping, value) -> valueOf(owner, fieldMapping, value)));
    }
    return entities(
        owner,
        many.attribute(),
        () ->
            many.decode(
                present(owner, many, entries),
                (fieldMapping, value) -> valueOf(owner, fieldMapping, value)));
  }

  /**
   * Leaves out the smart members that were not in the collection at that time, or are hidden now.
   */
  private List<?> present(Owner owner, FieldMapping.Many many, List<?> entries) {
    Set<RowRef> shown =
        past.shownIn(
            many.attribute(),
            entries.stream().flatMap(entry -> many.memberOf(entry, session).stream()).toList());
    return entries.stream()
        .filter(
            entry ->
                many.memberOf(entry, session)
                    .map(
                        member ->
                            shown.contains(member)
                                && past.stateOf(member)
                                    .filter(state -> state.isVisibleTo(owner.state))
                                    .isPresent())
                    .orElse(true))
        .toList();
  }

  /** Whether a value refers to a plain entity that has been deleted. */
  private boolean isDeleted(@Nullable FieldMapping fieldMapping, @Nullable Object json) {
    return json != null
        && fieldMapping != null
        && fieldMapping.forValue(json) instanceof FieldMapping.Reference reference
        && reference.type() == null
        && !reference.exists(json, session);
  }

  private @Nullable Object inverse(Owner owner, FieldMapping.Inverse inverse) {
    Association association = inverse.association();
    if (association == null || !association.target().declaration().hasHistory()) {
      return current(owner, inverse.attribute());
    }
    if (inverse.attribute() instanceof PluralAttributeMapping plural) {
      return entities(owner, plural, () -> members(owner, association, plural));
    }
    return past.membersOf(association, owner.row, owner.state).stream()
        .min(Comparator.comparing(past::isPruned))
        .map(member -> targetOf(member, false))
        .orElse(null);
  }

  /** Where the collection stores a position or key, each member's document has its own. */
  private Supplier<Object> members(
      Owner owner, Association association, PluralAttributeMapping attribute) {
    HistoricalCollection collection = new HistoricalCollection(attribute);
    List<@Nullable Object> keys = new ArrayList<>();
    List<@Nullable Object> elements = new ArrayList<>();
    for (RowRef member : past.membersOf(association, owner.row, owner.state)) {
      Documents.Document document = past.stateOf(member).orElseThrow().document();
      String name = DocumentSchema.positionName(association);
      FieldMapping position = document.schema().positions().get(name);
      keys.add(position == null ? null : valueOf(owner, position, document.json().get(name)));
      elements.add(instanceOf(member));
    }
    if (CollectionIndex.storedBy(attribute) == null) {
      return () -> collection.of(elements);
    }
    return () ->
        collection.isMap() ? collection.map(keys, elements) : collection.byPosition(keys, elements);
  }

  /**
   * Builds a collection of entities in two steps. The given step instantiates the members, and
   * returns the step that collects them once they are populated.
   */
  private Object entities(
      Owner owner, PluralAttributeMapping attribute, Supplier<Supplier<Object>> members) {
    Object lazy =
        LazyValues.collection(attribute, whileOpen(owner.row, () -> filled(members).get()));
    if (attribute.getMappedFetchOptions().getTiming() == FetchTiming.IMMEDIATE) {
      eagerCollections.add(
          () -> {
            try {
              LazyValues.load(lazy);
            } catch (HistoryUnavailableException unknown) {
              // It fails again on use, so that the rest of the entity can be read.
            }
          });
    }
    return lazy;
  }

  /** An association to entities without a history, which shows their current state. */
  private @Nullable Object current(Owner owner, AttributeMapping attribute) {
    Supplier<@Nullable Object> value =
        () -> {
          Object entity = owner.row.load(session);
          return entity == null ? null : LoadedValues.of(attribute, Hibernate.unproxy(entity));
        };
    if (!(attribute instanceof PluralAttributeMapping plural)) {
      return value.get();
    }
    HistoricalCollection collection = new HistoricalCollection(plural);
    return LazyValues.collection(
        plural, whileOpen(owner.row, () -> collection.copyOf(value.get())));
  }

  private Supplier<Object> whileOpen(RowRef row, Supplier<Object> loader) {
    return () -> {
      if (!session.isOpen()) {
        throw new LazyInitializationException(
            "The historical entity %s cannot load: its EntityManager is closed. Use its associations while that is open."
                .formatted(row));
      }
      return loader.get();
    };
  }
}
