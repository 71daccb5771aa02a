package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.smartid.UndoConflict;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.DocumentSchemaBuilder;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.trash.UnrestrictedLoads;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.jspecify.annotations.Nullable;

/** Checks that the changed collections of a draft can get their smart members. */
final class MemberChecks {
  private final Draft draft;
  private final UndoSession undo;
  private final SmartModel model;

  /** A member of a changed collection, before or after the change. */
  private record Member(Target owner, Field field, RowRef row) {}

  MemberChecks(Draft draft) {
    this.draft = draft;
    this.undo = draft.undo;
    this.model = undo.model;
  }

  void check() {
    List<Member> all = new ArrayList<>();
    IdentityHashMap<Association, List<Member>> joining = new IdentityHashMap<>();
    for (Target target : draft.where(Target::isWrittenByHibernate)) {
      for (Field field : target.changes(Field::isCollection).keySet()) {
        Set<RowRef> present = membersOf(field, target.current(field));
        Set<RowRef> returning = membersOf(field, target.wanted(field));
        returning.removeAll(present);
        Stream.concat(present.stream(), returning.stream())
            .forEach(row -> all.add(new Member(target, field, row)));
        Association association = model.associationOf(field.attribute());
        if (association != null && isOneToMany(association)) {
          returning.forEach(
              row ->
                  joining
                      .computeIfAbsent(association, absent -> new ArrayList<>())
                      .add(new Member(target, field, row)));
        }
      }
    }
    Set<RowRef> trashed = undo.trashedAmong(all.stream().map(Member::row).toList());
    // A list must be written with its trashed members, or they would not keep their places.
    draft.namesTrashed |= trashed.stream().anyMatch(row -> !draft.returns(row));
    joining.forEach(this::checkNotMoved);
    checkInsertedHaveOwners(joining);
    checkNotRestricted(
        all.stream()
            .filter(
                member ->
                    member.row.type().persister().hasWhereRestrictions()
                        && !trashed.contains(member.row)
                        && !draft.returns(member.row))
            .toList());
  }

  private Set<RowRef> membersOf(Field field, @Nullable Object json) {
    return Field.entriesOf(json).stream()
        .flatMap(
            entry -> ((FieldMapping.Many) field.mapping).memberOf(entry, undo.session).stream())
        .collect(toCollection(LinkedHashSet::new));
  }

  static boolean isOneToMany(Association association) {
    AttributeMapping attribute = association.attribute();
    return association.kind() == Association.Kind.JOIN_COLUMN
        || FieldAnnotations.has(
            attribute.getDeclaringType().getJavaType().getJavaTypeClass(),
            attribute.getAttributeName(),
            OneToMany.class);
  }

  /**
   * A one-to-many member has one owner. Setting a join column takes it from the present one, while
   * a join table would keep both links. A trashed owner loses it either way, and takes it from no
   * live one.
   */
  private void checkNotMoved(Association association, List<Member> members) {
    SmartType type = requireNonNull(association.ownerType());
    Map<RowRef, RowRef> holders = new HashMap<>();
    for (List<Member> chunk : Sql.chunks(members)) {
      association
          .livePairs(
              undo.session,
              model.database(),
              chunk.stream().map(member -> member.row.key()).toList(),
              Integer.MAX_VALUE)
          .forEach(pair -> holders.put(pair.target(), type.row(pair.ownerKey())));
    }
    Set<RowRef> hidden = undo.hiddenAmong(holders.values());
    boolean joinColumn = association.kind() == Association.Kind.JOIN_COLUMN;
    Set<RowRef> claimed =
        members.stream()
            .filter(member -> member.owner.isLive())
            .map(Member::row)
            .collect(toCollection(HashSet::new));
    for (Member member : members) {
      if (!member.owner.isLive() && !claimed.add(member.row)) {
        draft.forgo(member.owner, member.field, member.row);
        continue;
      }
      RowRef holder = holders.get(member.row);
      if (holder == null
          || holder.equals(member.owner.row)
          || draft.outOfTheWay.test(member.owner.row, holder)) {
        continue;
      }
      Target other = draft.targets.get(holder);
      if (other != null && (!other.isLive() || givesUp(other, member))) {
        draft.needs(member.owner.row, holder);
        if (!joinColumn && !other.isLive()) {
          draft.removedFirst.add(holder);
        }
      } else if (!member.owner.isLive()) {
        draft.forgo(member.owner, member.field, member.row);
      } else if (hidden.contains(holder)) {
        draft.conflicts.add(
            taken(member, "an entity that this session cannot see. " + Conflict.COPY_BY_HAND));
      } else {
        draft.formerOwners.add(holder);
        draft.conflicts.add(
            taken(member, "%s. Take it out of %1$s first.".formatted(holder))
                .blockedBy(holder)
                .overwritableIf(joinColumn));
      }
    }
  }

  /** A row whose join column takes no null can only be inserted as a member of its collection. */
  private void checkInsertedHaveOwners(IdentityHashMap<Association, List<Member>> joining) {
    for (Map.Entry<SmartType, List<Object>> inserted :
        RowRef.keysByType(Draft.rowsOf(draft.moving(Target.Move.INSERT))).entrySet()) {
      for (Association association : model.associationsTo(inserted.getKey())) {
        if (association.kind() != Association.Kind.JOIN_COLUMN
            || DocumentSchemaBuilder.isVersionedByMembers(association)) {
          continue;
        }
        Map<RowRef, RowRef> owners = new HashMap<>();
        joining
            .getOrDefault(association, List.of())
            .forEach(member -> owners.put(member.row, member.owner.row));
        boolean required =
            !((PluralAttributeMapping) association.attribute())
                .getKeyDescriptor()
                .getKeyPart()
                .getSelectable(0)
                .isNullable();
        for (Object key : inserted.getValue()) {
          Target target = requireNonNull(draft.targets.get(inserted.getKey().row(key)));
          RowRef owner = owners.get(target.row);
          if (owner != null && (required || association.cascadesRemove())) {
            draft.needs(target.row, owner);
          } else if (required
              && association
                  .targetEnd()
                  .entity()
                  .isSubclassEntityName(target.fields.persister.getEntityName())) {
            draft.conflicts.add(
                new Conflict(
                    target,
                    UndoConflict.Kind.TARGET_GONE,
                    null,
                    "it cannot exist outside %s, and no owner gets it back. Undo it together with its owner."
                        .formatted(association.name())));
          }
        }
      }
    }
  }

  private boolean givesUp(Target holder, Member member) {
    return holder.changes.keySet().stream()
        .anyMatch(
            field ->
                field.path.equals(member.field.path)
                    && !membersOf(field, holder.wanted(field)).contains(member.row));
  }

  private static Conflict taken(Member member, String where) {
    return new Conflict(
        member.owner,
        UndoConflict.Kind.TAKEN,
        member.field,
        "a member of '%s' has moved to %s".formatted(member.field, where));
  }

  /** Hibernate may drop the links of members that it cannot load. */
  private void checkNotRestricted(List<Member> members) {
    if (members.isEmpty()) {
      return;
    }
    new UnrestrictedLoads(undo.history, undo.session)
        .withoutFilters(
            Set.of(),
            () -> {
              for (Member member : members) {
                if (member.row.load(undo.session) == null) {
                  draft.conflicts.add(
                      new Conflict(
                              member.owner,
                              UndoConflict.Kind.NOT_WRITABLE,
                              member.field,
                              "'%s' links to %s, which is outside the @SQLRestriction of its class. Change that row first, or copy the fields you need from history().at(..)."
                                  .formatted(member.field, member.row))
                          .blockedBy(member.row));
                }
              }
            });
  }
}
