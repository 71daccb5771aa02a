package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.retention.spill.SpillSpace;
import dev.smartid.hibernate.internal.retention.spill.SpilledSet;
import dev.smartid.hibernate.internal.trash.TrashRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the deletes of one unit whose time in the trash is over. */
final class PurgeCandidateFinder {
  /** How many trash records are in memory at once, unless one delete took more. */
  private static final int PAGE = 1_000;

  private final MaintenanceJob job;
  private final MaintainedUnit unit;
  private final PurgeCandidates due;
  private final PurgeHolds holds;
  private final SpilledSet seenMarks;
  private final Instant now;

  PurgeCandidateFinder(
      MaintenanceJob job,
      MaintainedUnit unit,
      PurgeCandidates due,
      PurgeHolds holds,
      SpillSpace space) {
    this.job = job;
    this.unit = unit;
    this.due = due;
    this.holds = holds;
    this.seenMarks = new SpilledSet(space);
    this.now = unit.now();
  }

  void find() {
    for (SmartType type : unit.model().types()) {
      if (unit.ruleOf(type).purges()) {
        Instant until = requireNonNull(unit.ruleOf(type).trashed()).before(now);
        forEachPage(type, page -> addDeletesUntil(until, page));
      }
    }
  }

  /** Adds the deletes of those records that are old enough, a page of members at a time. */
  private void addDeletesUntil(Instant until, List<TrashRecord> page) {
    List<Long> marks =
        page.stream()
            .filter(one -> !one.at().isAfter(until))
            .map(TrashRecord::mark)
            .filter(mark -> seenMarks.add(mark.toString()))
            .toList();
    if (marks.isEmpty()) {
      return;
    }
    Map<Long, Long> sizes = job.read(sessions -> unit.trash(sessions).sizesOf(marks));
    List<Long> together = new ArrayList<>();
    long members = 0;
    for (Long mark : marks) {
      if (members >= PAGE) {
        addDeletes(together);
        together.clear();
        members = 0;
      }
      together.add(mark);
      members += sizes.getOrDefault(mark, 0L);
    }
    addDeletes(together);
  }

  private void addDeletes(List<Long> marks) {
    List<TrashRecord> taken =
        job.read(sessions -> stillTaken(sessions, whollyVisible(sessions, marks)));
    taken.stream()
        .collect(groupingBy(TrashRecord::mark, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(this::add);
    List<RowRef> added = taken.stream().map(this::rowOf).filter(due::contains).toList();
    job.advance(
        Progress.Step.ENTITIES_FOUND, taken.size() + addUntagged(added) + addDeletedUnder(added));
  }

  /** Hands over a type's trash records. They lie together, as their ids begin with its name. */
  private void forEachPage(SmartType type, Consumer<List<TrashRecord>> work) {
    String next = type.name() + '@';
    while (next != null) {
      String first = next;
      List<TrashRecord> page =
          job.read(sessions -> unit.trash(sessions).startingAt(first, PAGE)).stream()
              .filter(one -> one.id().type().equals(type.name()))
              .toList();
      work.accept(page);
      next = page.size() < PAGE ? null : page.get(PAGE - 1).id().toString();
    }
  }

  /**
   * The link of a removed tag would hold its entity for ever, as the application cannot annotate it
   * with a rule. Unless a setting gives it one, it is purged with the entity.
   */
  private int addUntagged(List<RowRef> sources) {
    SmartType tagLink = unit.model().tagLinkType();
    if (tagLink == null || unit.ruleOf(tagLink).trashed() != null) {
      return 0;
    }
    List<RowState> untagged =
        job
            .read(
                sessions ->
                    unit.visible(
                        sessions,
                        LinkEnds.at(
                            unit.model(),
                            sessions.of(unit.factory()),
                            tagLink,
                            ComposedIdPart.PARENT,
                            sources,
                            RowLock.NONE),
                        link -> link.row().id()))
            .stream()
            .filter(link -> link.isTrashed() && !due.contains(link.row()))
            .toList();
    untagged.forEach(
        link ->
            due.addBeside(
                unit.model().parentOf(link.row()).orElseThrow(), link.row(), link.mark()));
    return untagged.size();
  }

  /**
   * Adds the children and links, at any depth, of which a real delete has left only the versions.
   * No rule of their own would ever remove those. Returns how many there are.
   */
  private int addDeletedUnder(List<RowRef> parents) {
    if (parents.isEmpty()) {
      return 0;
    }
    List<RowRef> deleted = job.read(sessions -> deletedUnder(sessions, parents));
    List<RowRef> visible = job.read(sessions -> unit.visible(sessions, deleted, RowRef::id));
    Set<RowRef> shown = new HashSet<>(visible);
    for (RowRef row : deleted) {
      RowRef parent = unit.model().parentOf(row).orElseThrow();
      if (shown.contains(row)) {
        due.addBeside(parent, row, PurgeCandidates.NO_ROW);
      } else {
        due.noteReference(parent, null, () -> ReferringRow.hiddenHold(parent.id()));
      }
    }
    return visible.size() + addDeletedUnder(visible);
  }

  private List<RowRef> deletedUnder(MaintenanceSessions sessions, List<RowRef> parents) {
    List<RowRef> children =
        parents.stream().flatMap(parent -> unit.model().childrenOf(parent).stream()).toList();
    Set<RowRef> found = new LinkedHashSet<>(unit.versioned(sessions, children));
    found.addAll(unit.versionedLinks(sessions, parents));
    found.removeIf(due::contains);
    found.removeAll(unit.read(sessions, found, RowLock.NONE).keySet());
    return List.copyOf(found);
  }

  /** What some deletes took. A delete that took a hidden entity stays, as it leaves only whole. */
  private List<TrashRecord> whollyVisible(MaintenanceSessions sessions, List<Long> marks) {
    List<TrashRecord> taken = unit.trash(sessions).takenBy(marks, RowLock.NONE);
    Set<TrashRecord> visible = new HashSet<>(unit.visible(sessions, taken, TrashRecord::id));
    Set<Long> staying =
        taken.stream()
            .filter(member -> !visible.contains(member))
            .map(TrashRecord::mark)
            .collect(toSet());
    visible.stream()
        .filter(member -> staying.contains(member.mark()))
        .forEach(member -> holds.add(ReferringRow.hiddenHold(member.id())));
    return taken.stream().filter(member -> !staying.contains(member.mark())).toList();
  }

  /** Leaves out the entities that native SQL has restored or deleted. */
  private List<TrashRecord> stillTaken(MaintenanceSessions sessions, List<TrashRecord> taken) {
    Map<RowRef, RowState> states =
        unit.read(
            sessions,
            taken.stream().flatMap(member -> unit.model().rowOf(member.id()).stream()).toList(),
            RowLock.NONE);
    return taken.stream()
        .filter(
            member ->
                unit.model()
                    .rowOf(member.id())
                    .map(states::get)
                    .filter(state -> state.mark() == member.mark())
                    .isPresent())
        .toList();
  }

  private void add(List<TrashRecord> members) {
    Set<SmartId> ids = members.stream().map(TrashRecord::id).collect(toSet());
    Optional<TrashRecord> early =
        members.stream().filter(member -> !mayLeave(member, ids)).findFirst();
    if (early.isPresent()) {
      String why =
          limitOf(early.get()) == null ? "has no retention rule for the trash" : "is not due yet";
      members.stream()
          .filter(member -> limitOf(member) != null && mayLeave(member, ids))
          .forEach(member -> holds.add(PurgeHolds.sameDelete(member.id(), early.get().id(), why)));
      return;
    }
    due.addDelete(
        members.stream()
            .sorted(Comparator.comparing(member -> !member.isRoot()))
            .map(this::rowOf)
            .toList(),
        members.get(0).mark(),
        members.stream().map(TrashRecord::at).max(Comparator.naturalOrder()).orElseThrow());
  }

  /** An entity without a rule of its own follows the one that took it along. */
  private boolean mayLeave(TrashRecord member, Set<SmartId> ids) {
    RetentionPeriod limit = limitOf(member);
    if (limit != null) {
      return !member.at().isAfter(limit.before(now));
    }
    return (!member.isRoot() && ids.contains(member.root()))
        || unit.model()
            .parentOf(rowOf(member))
            .filter(parent -> ids.contains(parent.id()))
            .isPresent();
  }

  private @Nullable RetentionPeriod limitOf(TrashRecord member) {
    return unit.ruleOf(rowOf(member).type()).trashed();
  }

  private RowRef rowOf(TrashRecord member) {
    return unit.model().rowOf(member.id()).orElseThrow();
  }
}
