package dev.smartid.hibernate.internal.history;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** The documents of all entities as of one time. */
final class Past {
  private final Versions versions;
  private final SessionImplementor session;
  private final Instant time;
  private final Map<SmartId, Optional<State>> states = new HashMap<>();

  /**
   * An entity at that time.
   *
   * @param existed false if it was created later, in which case this is its first state
   * @param source where the document comes from, for messages
   */
  record State(Map<String, @Nullable Object> document, long mark, boolean existed, String source) {
    /** Whether it was in the collections of an owner. A trashed owner shows what went with it. */
    boolean isVisibleTo(State owner) {
      return existed && (mark == 0 || mark == owner.mark);
    }
  }

  /**
   * Starts from the version that the application asked for, which need not be the last at its time.
   */
  Past(Versions versions, SessionImplementor session, Instant time, StoredVersion start) {
    this.versions = versions;
    this.session = session;
    this.time = time;
    states.put(start.id(), Optional.of(stateOf(start, true)));
  }

  /**
   * The version then current. Failing that, the nearest known state: the first version, or the row.
   */
  Optional<State> stateOf(RowRef row) {
    return states.computeIfAbsent(
        row.id(), unused -> read(versions.model().asStored(session, row)));
  }

  private Optional<State> read(RowRef row) {
    SmartId id = row.id();
    return versions
        .table()
        .asOf(session, id, time)
        .map(stored -> stateOf(stored, true))
        .or(
            () ->
                versions.table().versions(session, id, Paging.oldest(1)).stream()
                    .findFirst()
                    .map(
                        first ->
                            stateOf(first, first.version().kind() != EntityVersion.Kind.CREATED)))
        .or(
            () ->
                versions
                    .readerOf(row.type())
                    .read(session, List.of(row.key()), RowLock.NONE)
                    .stream()
                    .findFirst()
                    .map(
                        now ->
                            new State(
                                Json.read(now.document()), now.mark(), true, "the row of " + id)));
  }

  /** The shape that a state is read with. */
  Shape shapeOf(SmartType type, State state) {
    RowReader reader = versions.readerOf(type);
    Object name = state.document().get(Shape.ENTITY);
    if (name == null || !type.persister().hasSubclasses()) {
      return reader.shapeOf(type.persister());
    }
    return reader.shapes().stream()
        .filter(shape -> name.equals(shape.name()))
        .findFirst()
        .orElseThrow(
            () ->
                new SmartIdException(
                    "Cannot read %s: no entity is named %s any more. Give its class that name with @Entity(name)."
                        .formatted(state.source(), name)));
  }

  /**
   * The entities that referred to an owner, for an association that their side versions. Those that
   * have moved away since are found by searching the documents of their type.
   */
  List<RowRef> membersOf(Association association, RowRef owner, State ownerState) {
    SmartType type = association.target();
    Set<RowRef> linkedNow = association.targetsOf(session, owner.key()).keySet();
    SqlColumn column = association.requireOwnerColumn();
    Optional<Part.Stored> link =
        versions.readerOf(type).shapes().stream()
            .flatMap(Shape::parts)
            .map(part -> part instanceof Part.Many many ? many.element() : part)
            .filter(part -> part instanceof Part.Stored stored && stored.column().isSameAs(column))
            .map(Part.Stored.class::cast)
            .findFirst();

    Set<RowRef> candidates = new HashSet<>(linkedNow);
    link.ifPresent(
        stored ->
            versions
                .table()
                .mentioning(session, type, Json.write(stored.encodeValue(owner.key())), time)
                .forEach(id -> type.rowSpelledBy(id).ifPresent(candidates::add)));
    return candidates.stream()
        .filter(
            member ->
                stateOf(member)
                    .filter(state -> state.isVisibleTo(ownerState))
                    .filter(
                        state ->
                            link.isEmpty()
                                || refersTo(
                                    shapeOf(type, state).members(),
                                    state.document(),
                                    column,
                                    owner))
                    .isPresent())
        .sorted(Comparator.comparing(RowRef::key, type.key().comparator()))
        .toList();
  }

  private static boolean refersTo(
      List<Part.Member> members, Map<?, ?> json, SqlColumn column, RowRef owner) {
    return members.stream()
        .anyMatch(member -> refersTo(member.part(), json.get(member.name()), column, owner));
  }

  private static boolean refersTo(
      Part part, @Nullable Object json, SqlColumn column, RowRef owner) {
    if (part instanceof Part.Embedded embedded && json instanceof Map<?, ?> members) {
      return refersTo(embedded.members(), members, column, owner);
    }
    if (part instanceof Part.Many many && json instanceof List<?> elements) {
      return elements.stream()
          .anyMatch(element -> refersTo(many.element(), element, column, owner));
    }
    return part instanceof Part.Stored stored
        && stored.column().isSameAs(column)
        && Json.write(json).equals(Json.write(stored.encodeValue(owner.key())));
  }

  private static State stateOf(StoredVersion stored, boolean existed) {
    return new State(
        Json.read(stored.version().json()),
        stored.mark(),
        existed,
        "version " + stored.number() + " of " + stored.id());
  }
}
