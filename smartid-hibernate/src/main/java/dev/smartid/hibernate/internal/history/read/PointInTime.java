package dev.smartid.hibernate.internal.history.read;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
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
import org.jspecify.annotations.Nullable;

/** The documents of all entities as of one time. */
final class PointInTime {
  private final HistoryServices history;
  private final SessionImplementor session;
  private final VisibleHistory visible;
  private final Instant time;
  private final Map<RowRef, Optional<State>> states = new HashMap<>();
  private final Map<SmartType, List<RowRef>> pruned = new HashMap<>();

  /**
   * An entity's state at that time.
   *
   * @param mark 0 if it was live. Otherwise what its delete took shares this number.
   * @param existed false if it was created later, in which case this is its first state
   * @param pruned whether its state is not known, in which case this is the oldest that is kept
   */
  record State(Documents.Document document, long mark, boolean existed, boolean pruned) {
    /**
     * Whether the entity can be in an owner's collections. Those of a trashed or deleted owner
     * include the members that went with it.
     */
    boolean isVisibleTo(State owner) {
      return pruned || (existed && (mark == 0 || mark == owner.mark));
    }
  }

  /**
   * Starts from the version that the application asked for, which need not be the last at its time.
   */
  PointInTime(
      HistoryServices history,
      SessionImplementor session,
      VisibleHistory visible,
      Instant time,
      RowRef row,
      StoredVersion start) {
    this.history = history;
    this.session = session;
    this.visible = visible;
    this.time = time;
    states.put(row, Optional.of(stateOf(row, start, true, false)));
  }

  SmartModel model() {
    return history.model();
  }

  /**
   * The version that was current at that time or, failing that, the nearest known state: the first
   * version, or the row. An entity that is hidden from the session has none.
   */
  Optional<State> stateOf(RowRef row) {
    return states.computeIfAbsent(row, unused -> read(history.model().asStored(session, row)));
  }

  /** What to throw for an entity whose state is {@linkplain State#pruned not known}. */
  HistoryUnavailableException unavailable(RowRef row) {
    return new HistoryUnavailableException(
        row.id(),
        "A historical entity refers to %s, whose state at %s has been pruned. Ask asOf for a later time, make the association lazy and leave it unused, or keep the versions of %s for longer."
            .formatted(row, time, row.type().name()));
  }

  private Optional<State> read(RowRef row) {
    if (!row.type().declaration().hasHistory()) {
      return current(row);
    }
    Optional<StoredVersion> current = visible.asOf(row, time);
    if (current.isPresent()) {
      return current.map(stored -> stateOf(row, stored, true, false));
    }
    if (visible.hidesAt(row, time)) {
      return Optional.empty();
    }
    Optional<StoredVersion> oldest = visible.oldest(row);
    if (oldest.isPresent()) {
      StoredVersion first = oldest.get();
      boolean existed = first.version().kind() != EntityVersion.Kind.CREATED;
      // An entity that has reused the id of an erased one is a different entity.
      return !existed
              && new ErasureTable(history, session)
                  .any(SmartEvent.Kind.ERASED, List.of(row.id()))
                  .isPresent()
          ? Optional.empty()
          : Optional.of(stateOf(row, first, existed, first.number() > 1));
    }
    return current(row);
  }

  private Optional<State> current(RowRef row) {
    return visible.current(row).map(now -> new State(Documents.of(now), now.mark(), true, false));
  }

  /**
   * The entities that referred to an owner, for an association that is versioned with its members.
   * Those that have moved away since are found by searching the documents of their type. The result
   * includes those whose state at that time has been pruned.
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
      candidates.addAll(visible.mentioning(type, spellings, time));
    }
    if (link.isPresent()) {
      // Any of them may have been a member, and one is enough to make the answer unknown.
      shownIn(
              association.attribute(),
              pruned.computeIfAbsent(type, unused -> visible.prunedAt(type, time)))
          .stream()
          .filter(
              row ->
                  stateOf(row)
                      .filter(
                          state ->
                              association
                                  .targetEnd()
                                  .entity()
                                  .isSubclassEntityName(
                                      state.document().schema().persister().getEntityName()))
                      .isPresent())
          .findFirst()
          .ifPresent(candidates::add);
    }
    List<RowRef> members =
        shownIn(association.attribute(), candidates).stream()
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
    return association.attribute().isPluralAttributeMapping()
        ? new MemberRestriction(history, session, association).filter(owner, members, this)
        : members;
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

  private State stateOf(RowRef row, StoredVersion stored, boolean existed, boolean pruned) {
    return new State(
        history.documents().of(history.readerOf(row.type()), stored.version()),
        stored.action() == VersionAction.DELETED
            ? stored.transaction().at().until(Instant.EPOCH, ChronoUnit.MICROS)
                ^ stored.transaction().number()
            : stored.mark(),
        existed,
        pruned);
  }
}
