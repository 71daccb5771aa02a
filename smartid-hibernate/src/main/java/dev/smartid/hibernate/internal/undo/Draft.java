package dev.smartid.hibernate.internal.undo;

import static java.util.stream.Collectors.toCollection;

import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * One attempt at a plan: its targets, and what the checks have found out about them. Skipping a
 * conflict takes a new draft.
 */
final class Draft {
  final UndoSession undo;
  final Map<RowRef, Target> targets;
  final List<Conflict> conflicts = new ArrayList<>();

  /** The caller's word that a row will no longer be in an entity's way. */
  final BiPredicate<RowRef, RowRef> outOfTheWay;

  /** The entities that are as their targets want them. None of them returns with a delete. */
  final Set<RowRef> settled;

  /** Entities that were to be removed, and stay without that being a conflict. */
  final Set<RowRef> spared = new HashSet<>();

  /** The entities among the targets that the session may not see. They return with their delete. */
  final Set<RowRef> hidden = new HashSet<>();

  /** For each entity that is removed, those of its live owners that are removed too. */
  final Map<RowRef, Set<RowRef>> owners = new HashMap<>();

  /** For each entity that is removed, the other targets that refer to it now. */
  final Map<RowRef, Set<RowRef>> referrers = new HashMap<>();

  /** Removed entities that live ones go on referring to, so that they keep their unique values. */
  final Set<RowRef> stillReferenced = new HashSet<>();

  /** Removed entities that must go first, as others need their unique values. */
  final Set<RowRef> removedFirst = new HashSet<>();

  /** The entities whose unique columns must have their new values before any other write. */
  final Set<RowRef> writtenFirst = new LinkedHashSet<>();

  /** For each entity, the constraints in which it takes over the values of another target. */
  final Map<RowRef, Set<UniqueIndex>> takeovers = new HashMap<>();

  /** Owners without a target, which lose one-to-many members. */
  final Set<RowRef> formerOwners = new LinkedHashSet<>();

  /** The members that trashed owners cannot get back, and go without, by owner and collection. */
  final Map<RowRef, Map<Field, Set<RowRef>>> forgone = new HashMap<>();

  /** Whether the writes name trashed entities, and so must run as inside {@code Trash.include}. */
  boolean namesTrashed;

  /** For each entity, those that cannot be undone without it. */
  private final Map<RowRef, Set<RowRef>> dependents = new HashMap<>();

  Draft(
      UndoSession undo,
      Map<RowRef, Target> targets,
      Set<RowRef> settled,
      BiPredicate<RowRef, RowRef> outOfTheWay) {
    this.undo = undo;
    this.targets = new LinkedHashMap<>(targets);
    this.settled = settled;
    this.outOfTheWay = outOfTheWay;
    targets.values().forEach(target -> conflicts.addAll(target.conflicts));
    this.namesTrashed = !writtenInTrash().isEmpty();
  }

  List<Target> where(Predicate<Target> test) {
    return targets.values().stream().filter(test).toList();
  }

  List<Target> moving(Target.Move move) {
    return where(target -> target.move == move);
  }

  /** The targets that Hibernate writes as live entities, though they end up in the trash. */
  List<Target> writtenInTrash() {
    return where(target -> target.isWrittenByHibernate() && !target.isLive());
  }

  boolean removes(RowRef row) {
    Target target = targets.get(row);
    return target != null && target.move == Target.Move.REMOVE;
  }

  boolean returns(RowRef row) {
    Target target = targets.get(row);
    return target != null && target.returns();
  }

  boolean insertsIntoTrash(RowRef row) {
    Target target = targets.get(row);
    return target != null && target.trashed != null;
  }

  /** Whether an entity stays in the trash, or is inserted there. */
  boolean isLeftInTrash(RowRef row, Map<RowRef, Boolean> trashedNow) {
    return returns(row) ? insertsIntoTrash(row) : trashedNow.getOrDefault(row, false);
  }

  void forgo(Target owner, Field collection, RowRef member) {
    forgone
        .computeIfAbsent(owner.row, absent -> new HashMap<>())
        .computeIfAbsent(collection, absent -> new HashSet<>())
        .add(member);
  }

  /** Notes that an entity's target holds only if that of another is applied too. */
  void needs(RowRef row, RowRef other) {
    link(dependents, other, row);
  }

  /** Notes that two entities are undone together or not at all. */
  void tie(RowRef one, RowRef other) {
    needs(one, other);
    needs(other, one);
  }

  /** Every entity that needs one of some others, however indirectly, with the one that it needs. */
  Map<RowRef, RowRef> needing(Set<RowRef> skipped) {
    Map<RowRef, RowRef> found = new LinkedHashMap<>();
    Deque<RowRef> open = new ArrayDeque<>(skipped);
    while (!open.isEmpty()) {
      RowRef needed = open.remove();
      for (RowRef row : dependents.getOrDefault(needed, Set.of())) {
        if (!skipped.contains(row) && found.putIfAbsent(row, needed) == null) {
          open.add(row);
        }
      }
    }
    return found;
  }

  static <T> void link(Map<RowRef, Set<T>> links, RowRef from, T to) {
    links.computeIfAbsent(from, absent -> new LinkedHashSet<>()).add(to);
  }

  static Set<RowRef> rowsOf(Collection<Target> targets) {
    return targets.stream().map(Target::row).collect(toCollection(LinkedHashSet::new));
  }
}
