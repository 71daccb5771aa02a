package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.document.DefaultValues;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.LoadedValues;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.ManagedEntities;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/** Turns stored values into changes to entities. */
final class FieldValues {
  private final SessionImplementor session;
  private final Map<RowRef, Object> unsaved;

  /** Takes the instances of the rows that are about to be inserted, which cannot be loaded. */
  FieldValues(SessionImplementor session, Map<RowRef, Object> unsaved) {
    this.session = session;
    this.unsaved = unsaved;
  }

  /** Sets some fields of an entity. Its collections are changed in place. */
  void set(Object entity, Map<Field, @Nullable Object> values) {
    Field.byAttribute(values)
        .forEach(
            (member, json) -> {
              AttributeMapping attribute = member.attribute();
              List<Runnable> refills = new ArrayList<>();
              Object value =
                  valueOf(member.field(), json, LoadedValues.of(attribute, entity), refills);
              refills.forEach(Runnable::run);
              attribute.setValue(entity, DefaultValues.orDefault(attribute, value));
              ManagedEntities.markDirty(entity, attribute.getAttributeName());
            });
  }

  /**
   * Makes Hibernate take some values for those that an entity was loaded with. Then a column that
   * SQL has written ahead still counts as changed, and listeners see its real old value.
   */
  void setLoaded(Object entity, Map<Field, @Nullable Object> values) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    @Nullable Object[] loaded = entry.getLoadedState();
    // Under such locking, the update would look for the row by its old values.
    if (loaded != null && !entry.getPersister().optimisticLockStyle().isAllOrDirty()) {
      Field.byAttribute(values)
          .forEach(
              (member, json) ->
                  loaded[member.attribute().getStateArrayPosition()] =
                      valueOf(
                          member.field(),
                          json,
                          LoadedValues.of(member.attribute(), entity),
                          new ArrayList<>()));
    }
  }

  private @Nullable Object valueOf(
      FieldMapping mapping,
      @Nullable Object json,
      @Nullable Object current,
      List<Runnable> refills) {
    if (mapping instanceof FieldMapping.Value value) {
      return value.decode(json, session);
    }
    if (mapping instanceof FieldMapping.Reference || mapping instanceof FieldMapping.Any) {
      return json == null ? null : entityOf((FieldMapping.Reference) mapping.forValue(json), json);
    }
    if (mapping instanceof FieldMapping.Embedded embedded) {
      return embeddable(
          embedded, json instanceof Map<?, ?> members ? members : null, current, refills);
    }
    FieldMapping.Many many = (FieldMapping.Many) mapping;
    List<?> entries = json == null ? List.of() : (List<?>) json;
    Hibernate.initialize(current); // in one select, and not member by member
    IdentityHashMap<@Nullable Object, Object> counterparts = counterparts(many, entries, current);
    Object elements =
        many.decode(
                entries,
                (element, value) -> valueOf(element, value, counterparts.get(value), refills))
            .get();
    if (current == null || elements.getClass().isArray()) {
      return elements;
    }
    refills.add(() -> refill(current, elements)); // in place, as orphan removal requires
    return current;
  }

  private @Nullable Object entityOf(FieldMapping.Reference reference, Object json) {
    SmartType type = reference.type();
    Object entity =
        type == null || unsaved.isEmpty()
            ? null
            : unsaved.get(type.row(reference.decodeKey(json, session)));
    return entity != null ? entity : reference.current(json, session);
  }

  /** A new embeddable, which keeps the fields that the stored value lacks. */
  private @Nullable Object embeddable(
      FieldMapping.Embedded embedded,
      @Nullable Map<?, ?> json,
      @Nullable Object current,
      List<Runnable> refills) {
    Map<AttributeMapping, @Nullable Object> values = new HashMap<>();
    embedded
        .type()
        .forEachAttributeMapping(
            attribute -> {
              Object held = current == null ? null : LoadedValues.in(current, attribute);
              FieldMapping.Member member =
                  embedded
                      .memberFor(attribute)
                      .filter(
                          found ->
                              !(found.field() instanceof FieldMapping.Inverse)
                                  && (json == null || found.isIn(json)))
                      .orElse(null);
              values.put(
                  attribute,
                  member == null
                      ? held
                      : valueOf(
                          member.field(),
                          json == null ? null : json.get(member.name()),
                          held,
                          refills));
            });
    boolean hasClass = Documents.membersOf(json).get(FieldMapping.Embedded.CLASS) != null;
    return !hasClass && values.values().stream().allMatch(Objects::isNull)
        ? null
        : embedded.instantiate(Documents.membersOf(json), values::get, session.getFactory());
  }

  /**
   * Matches each stored element with a current element, which supplies the fields that are left
   * alone. That is one with equal other fields or, failing that, the one with the same key or
   * position.
   */
  private IdentityHashMap<@Nullable Object, Object> counterparts(
      FieldMapping.Many many, List<?> entries, @Nullable Object current) {
    IdentityHashMap<@Nullable Object, Object> counterparts = new IdentityHashMap<>();
    if (!(many.element() instanceof FieldMapping.Embedded embedded)
        || current == null
        || embedded.isWhole()) {
      return counterparts;
    }
    Map<List<?>, Deque<Object>> byData = new HashMap<>();
    (current instanceof Map<?, ?> map
            ? map.values()
            : current instanceof Object[] array ? Arrays.asList(array) : (Collection<?>) current)
        .stream()
            .filter(Objects::nonNull)
            .forEach(
                element ->
                    byData
                        .computeIfAbsent(dataOf(embedded, element), data -> new ArrayDeque<>())
                        .add(element));
    for (int i = 0; i < entries.size(); i++) {
      Object json = many.elementOf(entries.get(i));
      Object match =
          byData
              .getOrDefault(
                  dataOf(embedded, valueOf(embedded, json, null, new ArrayList<>())),
                  new ArrayDeque<>())
              .poll();
      if (match == null && current instanceof Map<?, ?> map && many.index() != null) {
        match = map.get(valueOf(many.index(), many.keyOf(entries.get(i)), null, new ArrayList<>()));
      } else if (match == null
          && current instanceof List<?> list
          && many.index() != null
          && list.size() == entries.size()) {
        match = list.get(i);
      }
      if (json != null && match != null) {
        counterparts.put(json, match);
      }
    }
    return counterparts;
  }

  private static List<?> dataOf(FieldMapping.Embedded embedded, @Nullable Object value) {
    List<@Nullable Object> data = new ArrayList<>();
    for (FieldMapping.Member member :
        value == null ? List.<FieldMapping.Member>of() : embedded.members()) {
      Object mapping = LoadedValues.in(requireNonNull(value), member.attribute());
      data.add(
          member.field() instanceof FieldMapping.Embedded inner ? dataOf(inner, mapping) : mapping);
    }
    return data;
  }

  @SuppressWarnings("unchecked") // both are of the attribute's type
  private static void refill(Object collection, Object elements) {
    if (collection instanceof Map<?, ?>) {
      ((Map<Object, Object>) collection).clear();
      ((Map<Object, Object>) collection).putAll((Map<?, ?>) elements);
    } else {

      ((Collection<Object>) collection).clear();
      ((Collection<Object>) collection).addAll((Collection<?>) elements);
    }
  }
}
