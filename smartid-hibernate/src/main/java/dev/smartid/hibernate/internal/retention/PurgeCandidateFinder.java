package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.trash.TrashRecord;
import java.time.Instant;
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
  private final MaintainedUnit store;
  private final PurgeCandidates due;
  private final Instant now;

  PurgeCandidateFinder(MaintenanceJob job, MaintainedUnit store, PurgeCandidates due) {
    this.job = job;
    this.store = store;
    this.due = due;
    this.now = store.now();
  }

  void find() {
    Set<Long> marks = new LinkedHashSet<>();
    for (SmartType type : store.model().types()) {
      if (store.ruleOf(type).purges()) {
        Instant until = requireNonNull(store.ruleOf(type).trashed()).before(now);
        forEachPage(
            type,
            page ->
                page.stream()
                    .filter(one -> !one.at().isAfter(until))
                    .forEach(one -> marks.add(one.mark())));
      }
    }
    for (List<Long> chunk : Sql.chunks(marks)) {
      List<TrashRecord> taken =
          job.read(sessions -> stillTaken(sessions, whollyVisible(sessions, chunk)));
      taken.stream()
          .collect(groupingBy(TrashRecord::mark, LinkedHashMap::new, Collectors.toList()))
          .values()
          .forEach(this::add);
      job.advance(Progress.Step.ENTITIES_FOUND, taken.size() + addUntagged(taken));
    }
  }

  /** Hands over a type's trash records. They lie together, as their ids begin with its name. */
  private void forEachPage(SmartType type, Consumer<List<TrashRecord>> work) {
    String next = type.name() + '@';
    while (next != null) {
      String first = next;
      List<TrashRecord> page =
          job.read(sessions -> store.trash(sessions).startingAt(first, PAGE)).stream()
              .filter(one -> one.id().type().equals(type.name()))
              .toList();
      work.accept(page);
      next = page.size() < PAGE ? null : page.get(PAGE - 1).id().toString();
    }
  }

  /**
   * The link of a tag that was taken off cannot be annotated, and would hold its entity for ever.
   * Without a rule, it leaves with that.
   */
  private int addUntagged(List<TrashRecord> taken) {
    SmartType tagLink = store.model().tagLinkType();
    if (tagLink == null || store.ruleOf(tagLink).trashed() != null) {
      return 0;
    }
    List<RowRef> sources =
        taken.stream().map(this::rowOf).filter(row -> due.deleteOf(row) != null).toList();
    List<RowState> untagged =
        job
            .read(
                sessions ->
                    store.visible(
                        sessions,
                        LinkEnds.at(
                            store.model(),
                            sessions.of(store.factory()),
                            tagLink,
                            ComposedIdPart.PARENT,
                            sources,
                            RowLock.NONE),
                        link -> link.row().id()))
            .stream()
            .filter(link -> link.isTrashed() && due.deleteOf(link.row()) == null)
            .toList();
    untagged.forEach(
        link ->
            due.add(
                requireNonNull(due.deleteOf(store.model().parentOf(link.row()).orElseThrow())),
                link.row(),
                link.mark()));
    return untagged.size();
  }

  /** What some deletes took. A delete that took a hidden entity stays, as it leaves only whole. */
  private List<TrashRecord> whollyVisible(MaintenanceSessions sessions, List<Long> marks) {
    List<TrashRecord> taken = store.trash(sessions).takenBy(marks, RowLock.NONE);
    Set<TrashRecord> visible = new HashSet<>(store.visible(sessions, taken, TrashRecord::id));
    Set<Long> staying =
        taken.stream()
            .filter(member -> !visible.contains(member))
            .map(TrashRecord::mark)
            .collect(toSet());
    visible.stream()
        .filter(member -> staying.contains(member.mark()))
        .forEach(member -> due.report(ReferringRow.hiddenHold(member.id())));
    return taken.stream().filter(member -> !staying.contains(member.mark())).toList();
  }

  /** The row has the last word, as native SQL may have restored or deleted it. */
  private List<TrashRecord> stillTaken(MaintenanceSessions sessions, List<TrashRecord> taken) {
    Map<RowRef, RowState> states =
        store.read(
            sessions,
            taken.stream().flatMap(member -> store.model().rowOf(member.id()).stream()).toList(),
            RowLock.NONE);
    return taken.stream()
        .filter(
            member ->
                store
                    .model()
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
      String why = limitOf(early.get()) == null ? "has no rule to be purged by" : "is not due yet";
      members.stream()
          .filter(member -> limitOf(member) != null && mayLeave(member, ids))
          .forEach(
              member -> due.report(PurgeCandidates.sameDelete(member.id(), early.get().id(), why)));
      return;
    }
    PurgeCandidates.Delete delete =
        new PurgeCandidates.Delete(
            store,
            members.stream().map(TrashRecord::at).max(Comparator.naturalOrder()).orElseThrow());
    members.stream()
        .sorted(Comparator.comparing(member -> !member.id().equals(member.root())))
        .forEach(member -> due.add(delete, rowOf(member), member.mark()));
  }

  /** An entity without a rule of its own follows the one that took it along. */
  private boolean mayLeave(TrashRecord member, Set<SmartId> ids) {
    RetentionPeriod limit = limitOf(member);
    if (limit != null) {
      return !member.at().isAfter(limit.before(now));
    }
    return (!member.id().equals(member.root()) && ids.contains(member.root()))
        || store
            .model()
            .parentOf(rowOf(member))
            .filter(parent -> ids.contains(parent.id()))
            .isPresent();
  }

  private @Nullable RetentionPeriod limitOf(TrashRecord member) {
    return store.ruleOf(rowOf(member).type()).trashed();
  }

  private RowRef rowOf(TrashRecord member) {
    return store.model().rowOf(member.id()).orElseThrow();
  }
}
