package dev.smartid.hibernate.internal.history.read;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.PlainCollection;
import dev.smartid.hibernate.internal.history.past.CollectionQuery;
import dev.smartid.hibernate.internal.history.read.HistoricalEntities.Owner;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.jspecify.annotations.Nullable;

/** Finds what the collections of historical entities hold, in the order that a load gave. */
final class HistoricalCollections {
  private final SessionImplementor session;
  private final PointInTime past;
  private final HistoricalEntities entities;

  /** An element, with its key if the collection is a map that stores one. */
  record Entry(@Nullable Object key, @Nullable Object element) {}

  HistoricalCollections(SessionImplementor session, PointInTime past, HistoricalEntities entities) {
    this.session = session;
    this.past = past;
    this.entities = entities;
  }

  /** The entries of a managed collection, so that changing its copy writes nothing. */
  static List<Entry> entriesOf(@Nullable Object managed) {
    if (managed instanceof Map<?, ?> map) {
      return map.entrySet().stream().map(one -> new Entry(one.getKey(), one.getValue())).toList();
    }
    Stream<?> elements =
        managed instanceof Object[] array
            ? Arrays.stream(array)
            : managed == null ? Stream.empty() : ((Collection<?>) managed).stream();
    return elements.map(element -> new Entry(null, element)).toList();
  }

  /** Some entries, whose entities are populated, as Hibernate's collections take their rows. */
  static List<@Nullable Object> rowsOf(PluralAttributeMapping attribute, List<Entry> entries) {
    PlainCollection kind = new PlainCollection(attribute);
    List<@Nullable Object> rows = new ArrayList<>();
    for (Entry entry : entries) {
      if (kind.isMap()) {
        Object key =
            CollectionIndex.storedBy(attribute) == null ? kind.mapKeyOf(entry.element) : entry.key;
        rows.add(new @Nullable Object[] {key, entry.element});
      } else if (attribute.getIdentifierDescriptor() != null) {
        rows.add(new @Nullable Object[] {rows.size(), entry.element});
      } else {
        rows.add(entry.element);
      }
    }
    return rows;
  }

  /** The entries of a collection that the owner's document holds. */
  List<Entry> owned(Owner owner, FieldMapping.Many many, List<?> json) {
    loadPlainMembers(many, json);
    List<?> kept =
        present(owner, many, json.stream().filter(entry -> !refersToDeleted(many, entry)).toList());
    CollectionQuery query = past.queryOf(many.attribute());
    if (kept.isEmpty() || !query.isNeeded() || many.element() instanceof FieldMapping.Any) {
      return kept.stream().map(entry -> entryOf(owner, many, entry)).toList();
    }
    if (many.element() instanceof FieldMapping.Reference member) {
      Function<Object, Object> keyOf =
          entry -> member.decodeKey(requireNonNull(many.elementOf(entry)), session);
      List<Object> members = List.copyOf(kept.stream().flatMap(Stream::ofNullable).toList());
      List<RowRef> smart =
          members.stream().flatMap(entry -> many.memberOf(entry, session).stream()).toList();
      return arranged(owner, query, new KeyColumns(member.read()), members, keyOf, smart).stream()
          .map(entry -> entryOf(owner, many, entry))
          .toList();
    }
    List<Entry> entries = new ArrayList<>();
    Map<Integer, Map<AttributeMapping, Object>> rows =
        query.elements(owner.state().asRowsOf(owner.row()));
    Iterable<Integer> places =
        many.isOrdered() ? IntStream.range(0, json.size()).boxed().toList() : rows.keySet();
    for (int place : places) {
      if (!refersToDeleted(many, json.get(place))) {
        entries.add(entryOf(owner.with(rows.getOrDefault(place, Map.of())), many, json.get(place)));
      }
    }
    return entries;
  }

  private Entry entryOf(Owner owner, FieldMapping.Many many, @Nullable Object entry) {
    return new Entry(
        many.hasEntries()
            ? entities.valueOf(owner, requireNonNull(many.index()), many.keyOf(entry))
            : null,
        entities.valueOf(owner, many.element(), many.elementOf(entry)));
  }

  /** The entries of a collection that its members' documents hold, each with its own position. */
  List<Entry> inverse(Owner owner, Association association, PluralAttributeMapping attribute) {
    List<RowRef> members = past.membersOf(association, owner.row(), owner.state());
    past.readEagerTargets(members);
    CollectionQuery query = past.queryOf(attribute);
    if (!members.isEmpty() && query.isNeeded() && members.stream().noneMatch(past::isPruned)) {
      members =
          arranged(owner, query, association.targetEnd().asKey(), members, RowRef::key, members);
    }
    List<Entry> entries = new ArrayList<>();
    String name = DocumentSchema.positionName(association);
    for (RowRef member : members) {
      Documents.Document document = past.stateOf(member).orElseThrow().document();
      FieldMapping position = document.schema().positions().get(name);
      entries.add(
          new Entry(
              position == null
                  ? null
                  : entities.valueOf(owner, position, document.json().get(name)),
              entities.instanceOf(member)));
    }
    if (CollectionIndex.storedBy(attribute) != null && !new PlainCollection(attribute).isMap()) {
      entries.sort(
          Comparator.comparingLong(
              entry ->
                  entry.key instanceof Number position ? position.longValue() : Long.MAX_VALUE));
    }
    return entries;
  }

  /** Some members as the database orders and restricts them. */
  private <T> List<T> arranged(
      Owner owner,
      CollectionQuery query,
      KeyColumns memberKey,
      List<T> members,
      Function<T, Object> keyOf,
      List<RowRef> smart) {
    Map<RowRef, PastEntity> given = new HashMap<>();
    given.put(owner.row(), owner.state().asRowsOf(owner.row()));
    for (RowRef member : smart) {
      past.stateOf(member)
          .filter(PastStates.State::deleted)
          .ifPresent(state -> given.put(member, state.asRowsOf(member)));
    }
    Map<Object, Integer> places = new HashMap<>();
    query
        .members(owner.row(), memberKey, given)
        .forEach(key -> places.putIfAbsent(key, places.size()));
    List<T> arranged = new ArrayList<>(members);
    if (query.isRestricted()) {
      arranged.removeIf(member -> !places.containsKey(keyOf.apply(member)));
    }
    if (query.isOrdered()) {
      arranged.sort(
          Comparator.comparing(member -> places.getOrDefault(keyOf.apply(member), places.size())));
    }
    return arranged;
  }

  /**
   * Leaves out the smart members that were not in the collection at that time, or are hidden now.
   */
  private List<?> present(Owner owner, FieldMapping.Many many, List<?> entries) {
    List<RowRef> members =
        entries.stream().flatMap(entry -> many.memberOf(entry, session).stream()).toList();
    if (members.isEmpty()) {
      return entries;
    }
    Set<RowRef> shown = past.shownIn(many.attribute(), members);
    past.readEagerTargets(shown);
    return entries.stream()
        .filter(
            entry ->
                many.memberOf(entry, session)
                    .map(
                        member ->
                            shown.contains(member)
                                && past.stateOf(member)
                                    .filter(state -> state.isVisibleTo(owner.state()))
                                    .isPresent())
                    .orElse(true))
        .toList();
  }

  private void loadPlainMembers(FieldMapping.Many many, List<?> entries) {
    if (many.element() instanceof FieldMapping.Reference member
        && member.type() == null
        && entries.size() > 1
        && Keys.canLoadTogether(member.target())) {
      session
          .byMultipleIds(member.target().getEntityName())
          .enableSessionCheck(true)
          .multiLoad(
              entries.stream()
                  .flatMap(entry -> Stream.ofNullable(many.elementOf(entry)))
                  .map(
                      json ->
                          Keys.identifierOf(
                              member.target(), member.decodeKey(json, session), session))
                  .toList());
    }
  }

  /** Whether an entry refers to a plain entity that has been deleted. */
  private boolean refersToDeleted(FieldMapping.Many many, @Nullable Object entry) {
    return isDeleted(many.element(), many.elementOf(entry))
        || isDeleted(many.index(), many.keyOf(entry));
  }

  private boolean isDeleted(@Nullable FieldMapping field, @Nullable Object json) {
    return json != null
        && field != null
        && field.forValue(json) instanceof FieldMapping.Reference reference
        && reference.type() == null
        && !reference.exists(json, session);
  }
}
