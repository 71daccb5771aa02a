package dev.smartid.hibernate.internal.history;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.IdValues;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.RowLock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/** Refuses a revert that would bring back a reference which can no longer stand. */
final class RevertChecks {
  private final Versions versions;
  private final SmartModel model;
  private final SessionImplementor session;
  private final RowRef row;
  private final String source;
  private final Instant time;

  RevertChecks(
      Versions versions, SessionImplementor session, RowRef row, String source, Instant time) {
    this.versions = versions;
    this.model = versions.model();
    this.session = session;
    this.row = row;
    this.source = source;
    this.time = time;
  }

  /** Checks the references that a field had then, and does not have now. */
  void check(Part.Member member, @Nullable Object then, @Nullable Object now) {
    check(member.name(), member.attribute(), member.part(), then, now);
  }

  private void check(
      String path,
      AttributeMapping attribute,
      @Nullable Part part,
      @Nullable Object then,
      @Nullable Object now) {
    if (then == null || Objects.equals(then, now)) {
      return;
    }
    if (part instanceof Part.Reference reference) {
      checkReference(path, attribute, reference, then);
    } else if (part instanceof Part.Basic basic && IdValues.canBeIn(basic.mapping())) {
      IdValues.forEachIn(basic.decode(then, session), id -> checkId(path, id));
    } else if (part instanceof Part.Embedded embedded) {
      for (Part.Member member : embedded.members()) {
        check(
            path + "." + member.name(),
            member.attribute(),
            member.part(),
            Documents.membersOf(then).get(member.name()),
            Documents.membersOf(now).get(member.name()));
      }
    } else if (part instanceof Part.Many many) {
      Set<?> kept = now instanceof List<?> entries ? new HashSet<>(entries) : new HashSet<>();
      List<RowRef> returning = new ArrayList<>();
      for (Object entry : (List<?>) then) {
        if (!kept.contains(entry)) {
          check(path, attribute, many.index(), many.keyOf(entry), null);
          Optional<RowRef> member = many.memberOf(entry, session);
          if (member.isEmpty()) {
            check(path, attribute, many.element(), many.elementOf(entry), null);
          } else if (Reverter.isLive(model, session, member.get())) {
            // Any other smart member is left out.
            returning.add(member.get());
          }
        }
      }
      checkNotTaken(path, returning);
    }
  }

  /** An id field may name what never existed, so only the record tells. */
  private void checkId(String path, SmartId id) {
    model
        .rowOf(id)
        .ifPresent(
            target -> {
              if (RowState.read(session, model.flavor(), target, RowLock.NONE).isPresent()) {
                checkNotTaken(path, List.of(target));
              } else {
                checkNotErased(path, target);
              }
            });
  }

  /** Takes a target that has no row. */
  private void checkNotErased(String path, RowRef target) {
    if (erasedAmong(List.of(target), null).isPresent()) {
      throw new SmartIdException(
          "Cannot revert to %s: '%s' refers to %s, which has been erased. Copy the fields you need from history().at(..)."
              .formatted(source, path, target.id()));
    }
  }

  /** Takes targets that have rows. One that was erased after the version is another entity now. */
  private void checkNotTaken(String path, List<RowRef> targets) {
    Optional<SmartId> taken = erasedAmong(targets, time);
    if (taken.isPresent()) {
      throw new SmartIdException(
          "Cannot revert to %s: '%s' refers to %s, which has been erased, and another entity has taken its id. Copy the fields you need from history().at(..)."
              .formatted(source, path, taken.get()));
    }
  }

  /** Of an erased child, the record has only the parent. */
  private Optional<SmartId> erasedAmong(List<RowRef> targets, @Nullable Instant after) {
    Map<SmartId, SmartId> erasedWith = new HashMap<>();
    for (RowRef target : targets) {
      Stream.iterate(
              Optional.of(target), Optional::isPresent, child -> child.flatMap(model::parentOf))
          .forEach(member -> erasedWith.put(member.orElseThrow().id(), target.id()));
    }
    return new ErasureTable(versions, session)
        .any(SmartEvent.Kind.ERASED, erasedWith.keySet(), after)
        .map(erasedWith::get);
  }

  private void checkReference(
      String path, AttributeMapping attribute, Part.Reference reference, Object json) {
    Object key = reference.decodeKey(json, session);
    SmartType type = reference.type();
    if (!reference.exists(json, session)) {
      if (type != null) {
        checkNotErased(path, type.row(key));
      }
      throw new SmartIdException(
          "Cannot revert to %s: '%s' refers to the %s %s, which has been deleted. Insert that again, or copy the fields you need from history().at(..)."
              .formatted(source, path, reference.target().getMappedClass().getSimpleName(), key));
    }
    if (type == null) {
      return;
    }
    RowRef target = type.row(key);
    checkNotTaken(path, List.of(target));
    Association own = attribute.isPluralAttributeMapping() ? null : model.associationOf(attribute);
    boolean cascades = (own != null && own.cascadesRemove()) || leadsToOwner(reference);
    if (cascades && RowState.isTrashed(session, model.flavor(), target, RowLock.SHARE)) {
      throw new TrashedException(
          target.id(),
          "Cannot revert to %s: '%s' refers to %s, which is in the trash. Restore %3$s first."
              .formatted(source, path, target));
    }
  }

  /** Whether removing the target of a reference removes the row that has it. */
  private boolean leadsToOwner(Part.Reference reference) {
    return model.associationsTo(row.type()).stream()
        .anyMatch(
            association ->
                association.kind() != Association.Kind.TO_ONE
                    && Objects.equals(association.ownerType(), reference.type())
                    && association.cascadesRemove()
                    && association.namesOwnerIn(reference.stored()));
  }
}
