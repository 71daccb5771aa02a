package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.internal.compat.HibernateVersions;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import java.lang.reflect.Array;
import java.time.DateTimeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.hibernate.engine.FetchTiming;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Builds detached entities from the documents of one {@link Past}, one instance for each entity.
 */
final class OldCopies {

  private final SessionImplementor session;
  private final Past past;
  private final Map<RowRef, Object> copies = new HashMap<>();

  /**
   * Copies are filled in turn rather than by recursion, as chains of eager references can be long.
   */
  private final Deque<Runnable> unfilled = new ArrayDeque<>();

  private final Deque<Runnable> eagerCollections = new ArrayDeque<>();

  private record Owner(RowRef row, Past.State state) {}

  OldCopies(SessionImplementor session, Past past) {
    this.session = session;
    this.past = past;
  }

  @Nullable Object copyOf(RowRef row) {
    Object copy = instanceOf(row);
    finish();
    return copy;
  }

  private void fill() {
    while (!unfilled.isEmpty()) {
      unfilled.remove().run();
    }
  }

  private void finish() {
    fill();
    List<Runnable> due = List.copyOf(eagerCollections);
    eagerCollections.clear();
    due.forEach(Runnable::run);
  }

  private @Nullable Object instanceOf(RowRef row) {
    if (copies.containsKey(row)) {
      return copies.get(row);
    }
    Past.State state = past.stateOf(row).orElse(null);
    if (state == null) {
      return null;
    }
    Shape shape = past.shapeOf(row.type(), state);
    Object copy = shape.persister().instantiate(row.key(), session);
    copies.put(row, copy);
    Owner owner = new Owner(row, state);
    unfilled.add(
        () -> {
          for (Part.Member member : shape.members()) {
            if (member.part() instanceof Part.Inverse
                || state.document().containsKey(member.name())) {
              member
                  .attribute()
                  .setValue(
                      copy,
                      orDefault(member.attribute(), valueOf(owner, member, state.document())));
            }
          }
        });
    return copy;
  }

  private @Nullable Object valueOf(Owner owner, Part.Member member, Map<?, ?> json) {
    try {
      return valueOf(owner, member.part(), json.get(member.name()));
    } catch (IllegalArgumentException | ClassCastException | DateTimeException e) {
      throw new SmartIdException(
          "Cannot read '%s' from %s: the stored value no longer fits the field. Change the field back, or read EntityVersion.json()."
              .formatted(member.name(), owner.state.source()),
          e);
    }
  }

  private @Nullable Object valueOf(Owner owner, Part part, @Nullable Object json) {
    if (part instanceof Part.Inverse inverse) {
      return inverse(owner, inverse);
    }
    if (part instanceof Part.Basic basic) {
      return basic.column().mapping().convertToDomainValue(basic.codec().decode(json, session));
    }
    if (json == null) {
      return null;
    }
    if (part instanceof Part.Reference reference) {
      return reference(reference, reference.decodeKey(json, session));
    }
    return part instanceof Part.Embedded embedded
        ? embeddable(owner, embedded, (Map<?, ?>) json)
        : collection(owner, (Part.Many) part, (List<?>) json);
  }

  private @Nullable Object reference(Part.Reference reference, Object key) {
    EntityPersister target = reference.target();
    SmartType type = reference.type();
    if (type == null) {
      return session.internalLoad(
          target.getEntityName(), key, !reference.lazy(), !reference.lazy());
    }
    RowRef row = type.row(key);
    if (!reference.lazy()
        || copies.containsKey(row)
        || !target.hasProxy()
        || target.hasSubclasses()) {
      return instanceOf(row);
    }
    return LazyValues.entity(
        target,
        key,
        whileOpen(
            row,
            () -> {
              Object copy = copyOf(row);
              if (copy == null) {
                throw new UnknownIdException(row.id(), row + " has neither a row nor a version.");
              }
              return copy;
            }));
  }

  private Object embeddable(Owner owner, Part.Embedded embedded, Map<?, ?> json) {
    EmbeddableMappingType type = embedded.type();
    @Nullable Object[] values = new Object[type.getNumberOfAttributeMappings()];
    type.forEachAttributeMapping(
        attribute -> values[attribute.getStateArrayPosition()] = orDefault(attribute, null));
    for (Part.Member member : embedded.members()) {
      values[member.attribute().getStateArrayPosition()] =
          orDefault(member.attribute(), valueOf(owner, member, json));
    }
    return HibernateVersions.instantiate(type, values, session.getFactory());
  }

  private Object collection(Owner owner, Part.Many many, List<?> json) {
    if (many.element() instanceof Part.Reference reference && reference.type() != null) {
      SmartType type = reference.type();
      return entities(
          owner,
          many.attribute(),
          () ->
              json.stream()
                  .map(element -> type.row(reference.decodeKey(element, session)))
                  .filter(
                      row ->
                          past.stateOf(row)
                              .filter(state -> state.isVisibleTo(owner.state))
                              .isPresent())
                  .toList());
    }
    List<@Nullable Object> keys = new ArrayList<>();
    List<@Nullable Object> values = new ArrayList<>();
    for (Object element : json) {
      if (many.isMap()) {
        keys.add(
            valueOf(owner, requireNonNull(many.index()), ((Map<?, ?>) element).get(Part.Many.KEY)));
      }
      values.add(
          valueOf(
              owner,
              many.element(),
              many.isMap() ? ((Map<?, ?>) element).get(Part.Many.VALUE) : element));
    }
    // Hashing and sorting must wait until the entities that the elements refer to are filled.
    OldCollection collection = new OldCollection(many.attribute());
    return LazyValues.collection(
        collection.javaType(),
        () -> many.isMap() ? collection.map(keys, values) : collection.of(values));
  }

  private @Nullable Object inverse(Owner owner, Part.Inverse inverse) {
    Association association = inverse.association();
    if (association == null) {
      return current(owner, inverse.attribute());
    }
    Supplier<List<RowRef>> members = () -> past.membersOf(association, owner.row, owner.state);
    return inverse.attribute() instanceof PluralAttributeMapping plural
        ? entities(owner, plural, members)
        : members.get().stream().findFirst().map(this::instanceOf).orElse(null);
  }

  private Object entities(
      Owner owner, PluralAttributeMapping attribute, Supplier<List<RowRef>> members) {
    OldCollection collection = new OldCollection(attribute);
    Object lazy =
        LazyValues.collection(
            collection.javaType(),
            whileOpen(
                owner.row,
                () -> {
                  List<@Nullable Object> elements = new ArrayList<>();
                  members.get().forEach(member -> elements.add(instanceOf(member)));
                  finish();
                  return collection.of(elements);
                }));
    if (attribute.getMappedFetchOptions().getTiming() == FetchTiming.IMMEDIATE) {
      eagerCollections.add(() -> LazyValues.load(lazy));
    }
    return lazy;
  }

  /** An association to plain entities, which have no past. */
  private @Nullable Object current(Owner owner, AttributeMapping attribute) {
    Supplier<@Nullable Object> value =
        () -> {
          Object entity = owner.row.load(session);
          return entity == null
              ? null
              : attribute
                  .getDeclaringType()
                  .findContainingEntityMapping()
                  .getEntityPersister()
                  .getPropertyValue(Hibernate.unproxy(entity), pathOf(attribute));
        };
    if (!(attribute instanceof PluralAttributeMapping plural)) {
      return value.get();
    }
    OldCollection collection = new OldCollection(plural);
    return LazyValues.collection(
        collection.javaType(), whileOpen(owner.row, () -> collection.copyOf(value.get())));
  }

  private static String pathOf(AttributeMapping attribute) {
    String entity =
        attribute.getDeclaringType().findContainingEntityMapping().getNavigableRole().getFullPath();
    return attribute.getNavigableRole().getFullPath().substring(entity.length() + 1);
  }

  private Supplier<Object> whileOpen(RowRef row, Supplier<Object> loader) {
    return () -> {
      if (!session.isOpen()) {
        throw new LazyInitializationException(
            "The old copy of %s cannot load: its EntityManager is closed. Use its associations while that is open."
                .formatted(row));
      }
      return loader.get();
    };
  }

  /**
   * A primitive field cannot take the null that a later nullable column, or no column, gives it.
   */
  private static @Nullable Object orDefault(AttributeMapping attribute, @Nullable Object value) {
    Class<?> type =
        value == null
            ? attribute.getPropertyAccess().getGetter().getReturnTypeClass()
            : Object.class;
    return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : value;
  }
}
