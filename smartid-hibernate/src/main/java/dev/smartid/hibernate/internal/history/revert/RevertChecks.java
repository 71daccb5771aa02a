package dev.smartid.hibernate.internal.history.revert;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.IdValues;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import jakarta.persistence.OneToMany;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/** Refuses a revert that would restore a reference which is no longer valid. */
final class RevertChecks {
  private final HistoryServices history;
  private final SmartModel model;
  private final SessionImplementor session;
  private final RowRef row;
  private final String source;
  private final Instant time;
  private final TrashRules trash;
  private final VisibleRows visible;
  private final Set<RowRef> formerOwners = new LinkedHashSet<>();

  /** The live members of changed collections that an {@code @SQLRestriction} may hide. */
  private final Map<RowRef, String> restricted = new LinkedHashMap<>();

  /**
   * The entities that the elements and keys of changed collections refer to now. They may be
   * trashed.
   */
  private final Set<Existing> existing = new HashSet<>();

  private record Existing(FieldMapping.Reference reference, Object json) {}

  RevertChecks(
      HistoryServices history,
      TrashRules trash,
      SessionImplementor session,
      RowRef row,
      String source,
      Instant time) {
    this.history = history;
    this.model = history.model();
    this.session = session;
    this.row = row;
    this.source = source;
    this.time = time;
    this.trash = trash;
    this.visible = new VisibleRows(history, session);
  }

  /** Checks the references that a field had in the version, and does not have now. */
  void check(RevertedField field) {
    FieldMapping.Member member = field.member();
    member.decoding(
        source,
        () -> {
          check(member.name(), member.field(), field.then(), field.now());
          return field;
        });
  }

  /** The live owners that lose one-to-many members to the checked fields. */
  Set<RowRef> formerOwners() {
    return formerOwners;
  }

  /**
   * Refuses members that Hibernate cannot load, as it may drop their links. Filters must be off.
   */
  void checkRestrictedMembers() {
    restricted.forEach(
        (member, path) -> {
          if (member.load(session) == null) {
            throw new SmartIdException(
                "Cannot revert to %s: '%s' links to %s, which is outside the @SQLRestriction of its class. Change that row first, or copy the fields you need from history().at(..)."
                    .formatted(source, path, member));
          }
        });
  }

  static TrashedException trashedTarget(String source, String path, RowRef target) {
    return new TrashedException(
        target.id(),
        "Cannot revert to %s: '%s' refers to %s, which is in the trash. Restore %3$s first."
            .formatted(source, path, target));
  }

  private void check(
      String path, @Nullable FieldMapping mapping, @Nullable Object then, @Nullable Object now) {
    if (then == null || Objects.equals(then, now)) {
      return;
    }
    if (mapping != null && mapping.forValue(then) instanceof FieldMapping.Reference reference) {
      checkReference(path, reference, then);
    } else if (mapping instanceof FieldMapping.Basic basic && IdValues.canBeIn(basic.mapping())) {
      IdValues.forEachIn(basic.decode(then, session), id -> checkId(path, id));
    } else if (mapping instanceof FieldMapping.Embedded embedded) {
      for (FieldMapping.Member member : embedded.members()) {
        check(
            path + "." + member.name(),
            member.field(),
            Documents.membersOf(then).get(member.name()),
            Documents.membersOf(now).get(member.name()));
      }
    } else if (mapping instanceof FieldMapping.Many many) {
      checkCollection(path, many, (List<?>) then, now instanceof List<?> list ? list : List.of());
    }
  }

  private void checkCollection(String path, FieldMapping.Many many, List<?> then, List<?> now) {
    Set<?> kept = new HashSet<>(now);
    Association association = model.associationOf(many.attribute());
    for (Object entry : now) {
      noteExisting(many.index(), many.keyOf(entry));
      noteExisting(many.element(), many.elementOf(entry));
    }
    for (Object entry : then) {
      if (!kept.contains(entry)) {
        check(path, many.index(), many.keyOf(entry), null);
        if (association == null) {
          check(path, many.element(), many.elementOf(entry), null);
        }
      }
    }
    if (association == null) {
      return;
    }
    Set<RowRef> before = membersAmong(many, then);
    Set<RowRef> present = membersAmong(many, now);
    // A member that is not live is left out.
    List<RowRef> returning = live(before.stream().filter(member -> !present.contains(member)));
    checkNotTaken(path, returning);
    checkNotMoved(path, association, returning);
    if (association.targetEnd().entity().getRootEntityDescriptor().hasWhereRestrictions()) {
      Stream.concat(returning.stream(), live(present.stream()).stream())
          .forEach(member -> restricted.put(member, path));
    }
  }

  private void noteExisting(@Nullable FieldMapping mapping, @Nullable Object json) {
    if (json != null
        && mapping != null
        && mapping.forValue(json) instanceof FieldMapping.Reference reference) {
      existing.add(new Existing(reference, json));
    } else if (mapping instanceof FieldMapping.Embedded embedded) {
      for (FieldMapping.Member member : embedded.members()) {
        noteExisting(member.field(), Documents.membersOf(json).get(member.name()));
      }
    }
  }

  private Set<RowRef> membersAmong(FieldMapping.Many many, List<?> entries) {
    return entries.stream()
        .flatMap(entry -> many.memberOf(entry, session).stream())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private List<RowRef> live(Stream<RowRef> rows) {
    return RowState.read(session, model.database(), rows.toList(), RowLock.CURRENT).stream()
        .filter(state -> !state.isTrashed())
        .map(RowState::row)
        .toList();
  }

  /**
   * Refuses to take a one-to-many member from its new owner. Setting a join column would move it,
   * while a join table would keep both links. A trashed owner loses it either way.
   */
  private void checkNotMoved(String path, Association association, List<RowRef> returning) {
    AttributeMapping attribute = association.attribute();
    boolean joinColumn = association.kind() == Association.Kind.JOIN_COLUMN;
    if (!joinColumn
        && !FieldAnnotations.has(
            attribute.getDeclaringType().getJavaType().getJavaTypeClass(),
            attribute.getAttributeName(),
            OneToMany.class)) {
      return;
    }
    List<Object> keys = returning.stream().map(RowRef::key).toList();
    for (Object key : association.ownersOf(session, model.database(), keys, RowLock.CURRENT)) {
      RowRef owner = row.type().row(key);
      if (RowState.isTrashed(session, model.database(), owner, RowLock.CURRENT)) {
        continue;
      }
      if (!visible.mayName(owner)) {
        throw new RestoreConflictException(
            row.id(),
            row.id(),
            "Cannot revert to %s: a member of '%s' has moved to an entity that this session cannot see. Copy the fields you need from history().at(..)."
                .formatted(source, path));
      }
      if (!joinColumn) {
        throw new RestoreConflictException(
            row.id(),
            owner.id(),
            "Cannot revert to %s: a member of '%s' has moved to %s. Take it out of %3$s first."
                .formatted(source, path, owner));
      }
      formerOwners.add(owner);
    }
  }

  /**
   * Checks a {@code SmartId} field. It may name an entity that never existed, so only the record of
   * erasures counts.
   */
  private void checkId(String path, SmartId id) {
    model
        .rowOf(id)
        .ifPresent(
            target -> {
              if (RowState.read(session, model.database(), target, RowLock.NONE).isPresent()) {
                checkNotTaken(path, List.of(target));
              } else {
                checkNotErased(path, target);
              }
            });
  }

  /** Refuses a target that has no row because it was erased. */
  private void checkNotErased(String path, RowRef target) {
    if (erasedAmong(List.of(target), null).isPresent()) {
      throw new SmartIdException(
          "Cannot revert to %s: '%s' refers to %s, which has been erased. Copy the fields you need from history().at(..)."
              .formatted(source, path, target.id()));
    }
  }

  /** Refuses a target that was erased after the version, and whose id another entity has reused. */
  private void checkNotTaken(String path, List<RowRef> targets) {
    Optional<SmartId> taken = erasedAmong(targets, time);
    if (taken.isPresent()) {
      throw new SmartIdException(
          "Cannot revert to %s: '%s' refers to %s, which has been erased, and another entity has taken its id. Copy the fields you need from history().at(..)."
              .formatted(source, path, taken.get()));
    }
  }

  /** The erased ones among some ids. For an erased child, the record has only its parent. */
  private Optional<SmartId> erasedAmong(List<RowRef> targets, @Nullable Instant after) {
    Map<SmartId, SmartId> erasedWith = new HashMap<>();
    for (RowRef target : targets) {
      Stream.iterate(
              Optional.of(target), Optional::isPresent, child -> child.flatMap(model::parentOf))
          .forEach(member -> erasedWith.put(member.orElseThrow().id(), target.id()));
    }
    return new ErasureTable(history, session)
        .any(SmartEvent.Kind.ERASED, erasedWith.keySet(), after)
        .map(erasedWith::get);
  }

  private void checkReference(String path, FieldMapping.Reference reference, Object json) {
    Object key = reference.decodeKey(json, session);
    SmartType type = reference.type();
    if (!reference.exists(json, session)) {
      if (type != null) {
        checkNotErased(path, type.row(key));
      }
      throw new SmartIdException(
          "Cannot revert to %s: '%s' refers to the %s %s, which has been deleted or is hidden from this session. Insert that again, or copy the fields you need from history().at(..)."
              .formatted(source, path, reference.target().getMappedClass().getSimpleName(), key));
    }
    if (type == null) {
      return;
    }
    RowRef target = type.row(key);
    checkNotTaken(path, List.of(target));
    if (!trash.includesTrashed(session)
        && !existing.contains(new Existing(reference, json))
        && RowState.isTrashed(session, model.database(), target, RowLock.SHARE)) {
      throw trashedTarget(source, path, target);
    }
  }
}
