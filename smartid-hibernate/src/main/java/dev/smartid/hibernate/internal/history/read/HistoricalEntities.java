package dev.smartid.hibernate.internal.history.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.internal.document.DefaultValues;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.PlainCollection;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.HistoricalCollections.Entry;
import dev.smartid.hibernate.internal.history.read.PastStates.EntityAt;
import dev.smartid.hibernate.internal.history.read.PastStates.State;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.LoadedValues;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.FetchTiming;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.jpa.event.spi.CallbackRegistry;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.NonAggregatedIdentifierMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.property.access.spi.PropertyAccess;
import org.jspecify.annotations.Nullable;

/**
 * Builds historical entities: detached instances, one for each entity, from the documents of one
 * {@link PointInTime}.
 */
public final class HistoricalEntities {
  private static final WeakIdentityMap<RowRef> BUILT = new WeakIdentityMap<>();

  private final SessionImplementor session;
  private final PointInTime past;
  private final HistoricalCollections collections;
  private final Map<RowRef, Object> copies = new HashMap<>();

  /**
   * Instances are populated from a queue and not by recursion, as chains of eager references can be
   * long.
   */
  private final List<RowRef> unfilled = new ArrayList<>();

  private final List<RowRef> begun = new ArrayList<>();
  private final List<PersistentCollection<?>> eagerCollections = new ArrayList<>();

  /** A version whose entity is wanted, and the time as of which its associations are. */
  record Start(RowRef row, StoredVersion version, Instant time) {}

  /**
   * The entity whose fields are being set.
   *
   * @param computed the values of its formulas, or of those of one element of a collection
   */
  record Owner(RowRef row, State state, Object instance, Map<AttributeMapping, Object> computed) {
    Owner with(Map<AttributeMapping, Object> other) {
      return new Owner(row, state, instance, other);
    }
  }

  private HistoricalEntities(SessionImplementor session, PointInTime past) {
    this.session = session;
    this.past = past;
    this.collections = new HistoricalCollections(session, past, this);
  }

  /** Builds the entities of some whole versions. What they load eagerly is read for all at once. */
  static List<Object> of(HistoryServices history, VisibleHistory visible, List<Start> starts) {
    SessionImplementor session = visible.session();
    PastStates states = new PastStates(history, session, visible);
    InverseMembers inverse = new InverseMembers(history, session, visible, states);
    FormulaValues formulas = new FormulaValues(history, session);
    EagerTargets targets = new EagerTargets(states, inverse, formulas, session);
    List<Supplier<Object>> builds = new ArrayList<>();
    for (Start start : starts) {
      State state = states.stateOf(start.row, start.version, true, false);
      targets.add(new EntityAt(start.row, start.time, state));
      PointInTime past =
          new PointInTime(
              history, session, visible, states, inverse, formulas, start.time, start.row, state);
      builds.add(() -> requireNonNull(new HistoricalEntities(session, past).copyOf(start.row)));
    }
    targets.read();
    return builds.stream().map(Supplier::get).toList();
  }

  /** Refuses to merge a historical entity, which would wipe the fields that the history lacks. */
  public static void refuseMerge(@Nullable Object entity) {
    RowRef row =
        entity == null || !Hibernate.isInitialized(entity)
            ? null
            : BUILT.get(Hibernate.unproxy(entity));
    if (row != null) {
      throw new SmartIdException(
          "Cannot merge a historical entity of %s, as it lacks the fields that have no history. Call History.revert, or copy fields to the managed entity."
              .formatted(row));
    }
  }

  private @Nullable Object copyOf(RowRef row) {
    return this.<@Nullable Object>filled(() -> instanceOf(row));
  }

  /**
   * Runs work and completes the instances that it creates, as a load would. A failure discards
   * those that are incomplete.
   */
  private <T extends @Nullable Object> T filled(Supplier<T> instantiation) {
    T result;
    List<RowRef> created;
    try {
      result = instantiation.get();
      while (!unfilled.isEmpty()) {
        List<RowRef> step = List.copyOf(unfilled);
        unfilled.clear();
        step.stream()
            .collect(
                groupingBy(
                    row -> stateOf(row).document().schema().persister(),
                    LinkedHashMap::new,
                    toList()))
            .forEach(this::fill);
      }
      created = List.copyOf(begun);
    } catch (RuntimeException e) {
      begun.forEach(copies::remove);
      unfilled.clear();
      eagerCollections.clear();
      throw e;
    } finally {
      begun.clear();
    }
    List<PersistentCollection<?>> due = List.copyOf(eagerCollections);
    eagerCollections.clear();
    for (PersistentCollection<?> collection : due) {
      try {
        collection.forceInitialization();
      } catch (HistoryUnavailableException unknown) {
        // It fails again on use, so that the rest of the entity can be read.
      }
    }
    CallbackRegistry callbacks = session.getFactory().getEventEngine().getCallbackRegistry();
    created.forEach(row -> callbacks.postLoad(copies.get(row)));
    return result;
  }

  private State stateOf(RowRef row) {
    return past.stateOf(row).orElseThrow();
  }

  private void fill(EntityPersister entity, List<RowRef> rows) {
    past.readFormulas(rows);
    for (RowRef row : rows) {
      Object copy = requireNonNull(copies.get(row));
      Owner owner = new Owner(row, stateOf(row), copy, past.formulasOf(stateOf(row)));
      Documents.Document document = owner.state.document();
      for (FieldMapping.Member member : document.schema().members()) {
        if (member.field() instanceof FieldMapping.Inverse || member.isIn(document.json())) {
          Object value = valueOf(owner, member, document.json());
          setParents(member.attribute(), value, List.of(copy));
          member.attribute().setValue(copy, DefaultValues.orDefault(member.attribute(), value));
        }
      }
      entity.forEachAttributeMapping(
          attribute -> {
            if (owner.computed.containsKey(attribute)) {
              attribute.setValue(copy, computed(owner, attribute));
            }
          });
    }
  }

  /** Sets each {@code @Parent} in an embeddable, to the nearest of its holders that fits. */
  private static void setParents(ModelPart part, @Nullable Object value, List<Object> holders) {
    if (value != null && part instanceof EmbeddableValuedModelPart embedded) {
      PropertyAccess parent = embedded.getParentInjectionAttributePropertyAccess();
      if (parent != null) {
        holders.stream()
            .filter(parent.getGetter().getReturnTypeClass()::isInstance)
            .findFirst()
            .ifPresent(holder -> requireNonNull(parent.getSetter()).set(value, holder));
      }
      embedded
          .getEmbeddableTypeDescriptor()
          .forEachAttributeMapping(
              inner -> {
                if (inner instanceof EmbeddableValuedModelPart
                    && FieldAnnotations.ownerOf(inner).isInstance(value)) {
                  setParents(
                      inner,
                      inner.getValue(value),
                      Stream.concat(Stream.of(value), holders.stream()).toList());
                }
              });
    }
  }

  private @Nullable Object computed(Owner owner, AttributeMapping attribute) {
    Object value = owner.computed.get(attribute);
    if (value == null || !(attribute instanceof EntityValuedModelPart toOne)) {
      return value;
    }
    EntityPersister target = toOne.getEntityMappingType().getEntityPersister();
    boolean lazy = attribute.getMappedFetchOptions().getTiming() == FetchTiming.DELAYED;
    SmartType type = past.model().typeOf(target);
    return type == null
        ? session.internalLoad(
            target.getEntityName(), Keys.loadedIdentifierOf(target, value, session), !lazy, !lazy)
        : referenceTo(target, type.row(value), lazy);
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
            session,
            entity,
            identifierOf(row),
            () -> {
              throw past.unavailable(row);
            });
      }
    }
    return instanceOf(row);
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

  /** The instance may have yet to be populated. */
  @Nullable Object instanceOf(RowRef row) {
    if (copies.containsKey(row)) {
      return copies.get(row);
    }
    State state = past.stateOf(row).orElse(null);
    if (state == null) {
      return null;
    }
    if (state.pruned()) {
      throw past.unavailable(row);
    }
    if (!row.type().declaration().hasHistory()) {
      return row.load(session); // as it is now, like a plain entity
    }
    Object copy = instantiate(state.document().schema().persister(), row);
    BUILT.put(copy, row);
    copies.put(row, copy);
    begun.add(row);
    unfilled.add(row);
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

  @Nullable Object valueOf(Owner owner, FieldMapping fieldMapping, @Nullable Object json) {
    if (fieldMapping instanceof FieldMapping.Inverse inverse) {
      return inverse(owner, inverse);
    }
    if (fieldMapping instanceof FieldMapping.Value value) {
      return value.decode(json, session);
    }
    if (fieldMapping instanceof FieldMapping.Embedded embedded) {
      return embeddable(owner, embedded, json);
    }
    if (json == null) {
      return null;
    }
    if (fieldMapping.forValue(json) instanceof FieldMapping.Reference reference) {
      SmartType type = reference.type();
      return type == null
          ? reference.current(json, session)
          : referenceTo(
              reference.target(), type.row(reference.decodeKey(json, session)), reference.lazy());
    }
    FieldMapping.Many many = (FieldMapping.Many) fieldMapping;
    Supplier<List<Entry>> entries = () -> collections.owned(owner, many, (List<?>) json);
    return many.element() instanceof FieldMapping.Any
            || many.element() instanceof FieldMapping.Reference
        ? lazyCollection(owner, many.attribute(), entries)
        : loadedCollection(owner, many.attribute(), entries.get());
  }

  /** Like Hibernate, this makes none if each column and formula is null. */
  private @Nullable Object embeddable(
      Owner owner, FieldMapping.Embedded embedded, @Nullable Object json) {
    if (json == null && !hasComputed(owner, embedded.type())) {
      return null;
    }
    Map<?, ?> members = json == null ? Map.of() : (Map<?, ?>) json;
    return embedded.instantiate(
        members,
        attribute ->
            embedded
                .memberFor(attribute)
                .map(member -> valueOf(owner, member, members))
                .orElseGet(() -> computed(owner, attribute)),
        session.getFactory());
  }

  private static boolean hasComputed(Owner owner, EmbeddableMappingType type) {
    return IntStream.range(0, type.getNumberOfAttributeMappings())
        .mapToObj(type::getAttributeMapping)
        .anyMatch(
            attribute ->
                owner.computed.containsKey(attribute)
                    || (attribute instanceof EmbeddableValuedModelPart inner
                        && hasComputed(owner, inner.getEmbeddableTypeDescriptor())));
  }

  /** Whether a to-one gets a proxy, so that its target's state is read only when it is used. */
  static boolean isProxied(EntityPersister target, boolean lazy) {
    return lazy && !target.hasSubclasses() && canProxy(target);
  }

  private @Nullable Object referenceTo(EntityPersister target, RowRef row, boolean lazy) {
    if (copies.containsKey(row) || !isProxied(target, lazy)) {
      return targetOf(row, lazy);
    }
    return LazyValues.entity(
        session,
        target,
        identifierOf(row),
        whileOpen(
            row,
            () -> {
              past.readEagerTargets(List.of(row));
              Object copy = copyOf(row);
              if (copy == null) {
                throw new UnknownIdException(
                    row.id(), row + " has neither a row nor a version that this session may see.");
              }
              return copy;
            }));
  }

  private @Nullable Object inverse(Owner owner, FieldMapping.Inverse inverse) {
    Association association = inverse.association();
    if (association == null || !association.target().declaration().hasHistory()) {
      return current(owner, inverse.attribute());
    }
    if (inverse.attribute() instanceof PluralAttributeMapping plural) {
      return lazyCollection(owner, plural, () -> collections.inverse(owner, association, plural));
    }
    return past.membersOf(association, owner.row, owner.state).stream()
        .min(Comparator.comparing(past::isPruned))
        .map(member -> targetOf(member, false))
        .orElse(null);
  }

  /** An association to entities without a history, which shows their current state. */
  private @Nullable Object current(Owner owner, AttributeMapping attribute) {
    Supplier<@Nullable Object> value =
        () -> {
          Object entity = owner.row.load(session);
          return entity == null ? null : LoadedValues.of(attribute, Hibernate.unproxy(entity));
        };
    return attribute instanceof PluralAttributeMapping plural
        ? lazyCollection(owner, plural, () -> HistoricalCollections.entriesOf(value.get()))
        : value.get();
  }

  /** A collection of entities. An array cannot wait for its first use. */
  private Object lazyCollection(
      Owner owner, PluralAttributeMapping attribute, Supplier<List<Entry>> entries) {
    return attribute.getCollectionDescriptor().isArray()
        ? loadedCollection(owner, attribute, entries.get())
        : collection(
            owner,
            attribute,
            whileOpen(owner.row, () -> filled(entries)),
            attribute.getMappedFetchOptions().getTiming() == FetchTiming.IMMEDIATE);
  }

  /** A collection that needs no session. Its elements are hashed once they are populated. */
  private Object loadedCollection(
      Owner owner, PluralAttributeMapping attribute, List<Entry> entries) {
    entries.forEach(
        entry ->
            setParents(attribute.getElementDescriptor(), entry.element(), List.of(owner.instance)));
    return attribute.getCollectionDescriptor().isArray()
        ? new PlainCollection(attribute).of(HistoricalCollections.rowsOf(attribute, entries))
        : collection(owner, attribute, () -> entries, true);
  }

  private Object collection(
      Owner owner, PluralAttributeMapping attribute, Supplier<List<Entry>> entries, boolean eager) {
    PersistentCollection<?> collection =
        LazyValues.collection(
            session,
            attribute,
            owner.row.key(),
            () -> HistoricalCollections.rowsOf(attribute, entries.get()));
    if (eager) {
      eagerCollections.add(collection);
    }
    return collection;
  }

  private <T> Supplier<T> whileOpen(RowRef row, Supplier<T> loader) {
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
