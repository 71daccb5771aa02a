package dev.smartid.hibernate.internal.history.read;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.past.CollectionQuery;
import dev.smartid.hibernate.internal.history.past.Formulas;
import dev.smartid.hibernate.internal.history.read.PastStates.State;
import dev.smartid.hibernate.internal.history.read.VisibleHistory.At;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The documents of all entities as of one time. */
final class PointInTime {
  private final HistoryServices history;
  private final SessionImplementor session;
  private final VisibleHistory visible;
  private final Instant time;
  private final PastStates states;
  private final RowRef startRow;
  private final State start;

  /**
   * Starts from the version that the application asked for, which need not be the last at its time.
   */
  PointInTime(
      HistoryServices history,
      SessionImplementor session,
      VisibleHistory visible,
      PastStates states,
      Instant time,
      RowRef row,
      State start) {
    this.history = history;
    this.session = session;
    this.visible = visible;
    this.states = states;
    this.time = time;
    this.startRow = row;
    this.start = start;
  }

  SmartModel model() {
    return history.model();
  }

  /** See {@link PastStates#of}. */
  Optional<State> stateOf(RowRef row) {
    return row.equals(startRow) ? Optional.of(start) : states.of(new At(row, time));
  }

  private void read(Collection<RowRef> rows) {
    states.read(
        rows.stream().filter(row -> !row.equals(startRow)).map(row -> new At(row, time)).toList());
  }

  /** Reads the states of many entities at once, and of all that loads along with them. */
  void readEagerTargets(Collection<RowRef> rows) {
    read(rows);
    EagerTargets targets = new EagerTargets(states, session);
    rows.forEach(row -> stateOf(row).ifPresent(state -> targets.add(state, time)));
    targets.read();
  }

  CollectionQuery queryOf(PluralAttributeMapping collection) {
    return new CollectionQuery(history, session, time, collection);
  }

  /** The values of the formulas of some entities of one class. */
  Map<RowRef, Map<AttributeMapping, Object>> formulasOf(EntityPersister entity, List<RowRef> rows) {
    Formulas formulas = new Formulas(entity);
    if (formulas.isEmpty()) {
      return Map.of();
    }
    Map<RowRef, PastEntity> given = new HashMap<>();
    rows.forEach(row -> given.put(row, stateOf(row).orElseThrow().asRowsOf(row)));
    return formulas.valuesOf(history, session, time, entity, given);
  }

  /** What to throw for an entity whose state is {@linkplain State#pruned not known}. */
  HistoryUnavailableException unavailable(RowRef row) {
    return new HistoryUnavailableException(
        row.id(),
        "A historical entity refers to %s, whose state at %s has been pruned. Ask asOf for a later time, make the association lazy and leave it unused, or keep the versions of %s for longer."
            .formatted(row, time, row.type().name()));
  }

  /**
   * The entities that referred to an owner, for an association that is versioned with its members.
   * Those that have moved away are found among the entities of their type that have changed since.
   * The result includes those whose state at that time has been pruned.
   */
  List<RowRef> membersOf(Association association, RowRef owner, State ownerState) {
    SmartType type = association.target();
    Optional<FieldMapping.Stored> link =
        history.readerOf(type).schemas().stream()
            .flatMap(DocumentSchema::fields)
            .map(field -> field instanceof FieldMapping.Many many ? many.element() : field)
            .filter(
                field ->
                    field instanceof FieldMapping.Stored stored
                        && association.namesOwnerIn(stored.stored()))
            .map(FieldMapping.Stored.class::cast)
            .findFirst();

    Set<RowRef> candidates = new HashSet<>(association.targetsOf(session, owner.key()).keySet());
    Object ownerJson =
        link.map(stored -> ownerIn(stored, association, owner, ownerState)).orElse(null);
    if (link.isPresent() && ownerJson != null) {
      List<String> spellings =
          link.get() instanceof FieldMapping.Reference reference
              ? reference.spellingsOf(owner.key())
              : List.of(Json.write(ownerJson));
      // Those that were deleted with the owner have no row, and no later version.
      Instant deleted = ownerState.deletedAt();
      new ChangesSince(
              history, session, type, deleted == null ? time : deleted.minus(1, ChronoUnit.MICROS))
          .mentioning(spellings)
          .forEach(since -> type.rowSpelledBy(since.id()).ifPresent(candidates::add));
    }
    Set<RowRef> shown = shownIn(association.attribute(), candidates);
    read(shown);
    return shown.stream()
        .filter(
            member ->
                stateOf(member)
                    .filter(state -> state.isVisibleTo(ownerState))
                    .map(State::document)
                    .filter(
                        document ->
                            association
                                .targetEnd()
                                .entity()
                                .isSubclassEntityName(
                                    document.schema().persister().getEntityName()))
                    .filter(
                        document ->
                            link.isEmpty()
                                || isPruned(member)
                                || refersTo(
                                    document.schema().members(),
                                    document.json(),
                                    association,
                                    ownerJson))
                    .isPresent())
        .sorted(Comparator.comparing(RowRef::key, KeyColumns::compare))
        .toList();
  }

  /** The members of an association that pass the enabled filters on the association itself. */
  Set<RowRef> shownIn(AttributeMapping association, Collection<RowRef> members) {
    visible.checkAll(members);
    Set<RowRef> shown = new HashSet<>(members);
    if (association instanceof PluralAttributeMapping collection
        && collection.getElementDescriptor() instanceof EntityValuedModelPart) {
      shown.removeAll(new VisibleRows(history, session).hiddenIn(collection, members));
    }
    return shown;
  }

  boolean isPruned(RowRef row) {
    return stateOf(row).filter(State::pruned).isPresent();
  }

  /** What the members of an owner have in the field that maps the join column. */
  private @Nullable Object ownerIn(
      FieldMapping.Stored link, Association association, RowRef owner, State ownerState) {
    if (!(link instanceof FieldMapping.Basic basic)) {
      return link.encodeValue(owner.key());
    }
    KeyColumns referenced = association.ownerEnd().referenced();
    if (referenced == null) {
      return basic.encodeKey(owner.key());
    }
    Documents.Document document = ownerState.document();
    for (FieldMapping.Member member : document.schema().members()) {
      if (member.field() instanceof FieldMapping.Basic own && own.stored().hasNamesOf(referenced)) {
        return document.json().get(member.name());
      }
    }
    throw new HistoryUnavailableException(
        owner.id(),
        "The historical entity %s cannot load %s, as its versions lack the field that it joins on."
            .formatted(owner, association.name()));
  }

  private static boolean refersTo(
      List<FieldMapping.Member> members,
      Map<?, ?> json,
      Association association,
      @Nullable Object owner) {
    return members.stream()
        .anyMatch(member -> refersTo(member.field(), json.get(member.name()), association, owner));
  }

  private static boolean refersTo(
      FieldMapping field, @Nullable Object json, Association association, @Nullable Object owner) {
    if (field instanceof FieldMapping.Embedded embedded && json instanceof Map<?, ?> members) {
      return refersTo(embedded.members(), members, association, owner);
    }
    if (field instanceof FieldMapping.Many many && json instanceof List<?> entries) {
      return entries.stream()
          .anyMatch(entry -> refersTo(many.element(), many.elementOf(entry), association, owner));
    }
    return field instanceof FieldMapping.Stored stored
        && association.namesOwnerIn(stored.stored())
        && owner != null
        && Documents.holds(json, owner)
        && Documents.holds(owner, json);
  }
}
