package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.history.read.AggregateMembers;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TypeTable;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Puts an entity and all that it cascades remove to back to one time: a plan with a target for
 * each.
 */
final class AggregateReverter {
  private final UndoSession undo;
  private final Ownership ownership;
  private final RowRef root;
  private final Instant time;
  private final Origin origin;
  private final Map<String, Instant> completeFrom = new HashMap<>();

  /** The rows of all that the root has ever owned, as far as the session may see them. */
  private final Map<RowRef, CurrentRow> current = new HashMap<>();

  /** The states of those that were live at that time. */
  private final Map<RowRef, Documents.Document> then = new HashMap<>();

  private final Map<RowRef, Set<RowRef>> membersThen = new HashMap<>();
  private final Map<RowRef, Set<RowRef>> membersNow = new HashMap<>();

  /** The entities that get their state of that time. */
  private final Set<RowRef> reverted = new LinkedHashSet<>();

  private final Set<RowRef> removed = new LinkedHashSet<>();

  AggregateReverter(UndoSession undo, RowRef root, Instant time) {
    this.undo = undo;
    this.ownership = new Ownership(undo);
    this.root = root;
    this.time = time;
    this.origin = Origin.revertTo("the state of %s at %s".formatted(root, time), time);
  }

  /** A refusal changes nothing. Any later failure marks the transaction for rollback. */
  <T> T revert(Class<T> type) {
    // This holds off new children, as their foreign keys lock the row.
    RowState.read(undo.session, undo.model.database(), root, RowLock.EXCLUSIVE);
    completeFrom.putAll(new TypeTable(undo.model, undo.session).times());
    read(List.of(root));
    checkRoot(type);
    Set<RowRef> members = new AggregateMembers(undo.history, undo.session).of(root);
    members.remove(root);
    read(members);
    checkSnapshotHas(members);
    ownership.typesBelow(root.type()).forEach(this::checkComplete);
    noteMembers(members);
    addReverted(root);
    addLaterMembers();

    Reverter reverter = new Reverter(undo);
    List<Target> targets = new ArrayList<>();
    for (RowRef row : reverted) {
      Documents.Document state = then.get(row);
      if (state != null) {
        Target target = Target.toState(undo, row, current.get(row), state, origin);
        reverter.leaveOutRemovedMembers(
            target, state, member -> reverted.contains(member) && then.containsKey(member));
        targets.add(target);
      }
    }
    removed.forEach(row -> targets.add(Target.toRemoved(requireNonNull(current.get(row)), origin)));
    Reverter.apply(new Plan(undo, targets, OnConflict.OVERWRITE));
    return reverter.managed(type, root, false);
  }

  private void read(Collection<RowRef> rows) {
    Map<RowRef, CurrentRow> found = undo.read(rows);
    Erasures.checkSnapshot(undo, rows, root);
    Set<RowRef> hidden = undo.hiddenAmong(found.keySet());
    undo.readTimelines(rows);
    for (RowRef row : rows) {
      if (!hidden.contains(row)) {
        CurrentRow now = found.get(row);
        if (now != null) {
          current.put(row, now);
        }
        if (hasHistory(row.type())) {
          stateThen(row, now).ifPresent(state -> then.put(row, state));
        }
      }
    }
  }

  /** A member that has joined since the transaction's snapshot would stay, unnoticed. */
  private void checkSnapshotHas(Set<RowRef> members) {
    if (!undo.model.database().readsLagBehindWrites()) {
      return;
    }
    Set<RowRef> unseen = new HashSet<>();
    new Referrers(undo, (row, other) -> false)
        .ownedBy(current.keySet())
        .forEach(link -> unseen.add(requireNonNull(link.other())));
    unseen.removeIf(row -> row.equals(root) || members.contains(row));
    if (!undo.hiddenAmong(unseen).containsAll(unseen)) {
      throw Refusals.stale(root, "has gained a child since this transaction's first read");
    }
  }

  /** Empty if it was not live. A row that predates its history was as it was first found. */
  private Optional<Documents.Document> stateThen(RowRef row, @Nullable CurrentRow now) {
    Timeline timeline = undo.timelineOf(row);
    StoredVersion version = timeline.asOf(time).orElse(null);
    if (version == null) {
      version = timeline.after(0).stream().findFirst().orElse(null);
      if (version == null ? now == null : version.action() == VersionAction.CREATED) {
        return Optional.empty();
      }
      if (version != null && version.number() > 1) {
        throw new HistoryUnavailableException(
            row.id(),
            "Cannot %s: the history of %s before %s has been pruned. Choose a later time."
                .formatted(origin.action(), row, version.transaction().at()));
      }
      checkComplete(row.type());
    }
    if (version == null) {
      return Optional.ofNullable(now)
          .filter(CurrentRow::isLive)
          .map(live -> Documents.of(live.stored));
    }
    return Optional.of(version).filter(Timeline::isLive).map(timeline::documentOf);
  }

  private void checkRoot(Class<?> type) {
    Timeline timeline = undo.timelineOf(root);
    CurrentRow now = current.get(root);
    StoredVersion last = timeline.last();
    DocumentSchema schema =
        now != null ? now.fields.schema : last == null ? null : timeline.documentOf(last).schema();
    if (schema == null || !type.isAssignableFrom(schema.persister().getMappedClass())) {
      throw Refusals.unknown(type, root.id());
    }
    if (!then.containsKey(root)) {
      throw new HistoryUnavailableException(
          root.id(),
          "Cannot %s: it did not exist then, or was in the trash. Choose another time, or remove it."
              .formatted(origin.action()));
    }
  }

  /** A member of that time may have been purged, or may have moved away and been pruned. */
  private void checkComplete(SmartType type) {
    Instant from = completeFrom.get(type.name());
    if (hasHistory(type) && from != null && from.isAfter(time)) {
      throw new HistoryUnavailableException(
          root.id(),
          "Cannot %s: the history of the type '%s' is complete only from %s, as it began then or was pruned or purged. Choose a later time, or use undo or revert."
              .formatted(origin.action(), type, from));
    }
  }

  private void noteMembers(Set<RowRef> members) {
    then.forEach(
        (row, state) -> {
          Map<Field, @Nullable Object> values = valuesIn(state);
          ownership
              .ownersNamedBy(row, values)
              .forEach(owner -> Draft.link(membersThen, owner, row));
          ownership
              .membersListedIn(values)
              .keySet()
              .forEach(member -> Draft.link(membersThen, row, member));
        });
    ownership
        .ownersOf(members.stream().filter(current::containsKey).toList())
        .forEach(
            (member, owners) -> {
              for (RowRef owner : owners) {
                if (isLive(member)) {
                  Draft.link(membersNow, owner, member);
                }
                if (!hasHistory(member.type()) || !hasHistory(owner.type())) {
                  Draft.link(membersThen, owner, member); // what has no history counts as it is now
                }
              }
            });
  }

  /** Adds an entity with all that it owned then, and returns those that are new. */
  private List<RowRef> addReverted(RowRef owner) {
    List<RowRef> added = new ArrayList<>();
    Deque<RowRef> open = new ArrayDeque<>(List.of(owner));
    while (!open.isEmpty()) {
      RowRef row = open.remove();
      if ((hasHistory(row.type()) ? then.containsKey(row) : current.containsKey(row))
          && reverted.add(row)) {
        removed.remove(row);
        added.add(row);
        open.addAll(membersThen.getOrDefault(row, Set.of()));
      }
    }
    return added;
  }

  /** Decides on what has joined since. It goes back to where it was, or else it is removed. */
  private void addLaterMembers() {
    Deque<RowRef> owners = new ArrayDeque<>(reverted);
    while (!owners.isEmpty()) {
      RowRef owner = owners.remove();
      CurrentRow now = current.get(owner);
      Map<RowRef, Field> listed = ownership.membersListedIn(now == null ? Map.of() : now.values);
      for (RowRef member : membersNow.getOrDefault(owner, Set.of())) {
        Documents.Document state = then.get(member);
        Field field = listed.get(member);
        if (reverted.contains(member) || removed.contains(member)) {
          continue;
        }
        if (state != null && field == null && ownersAreLive(member, state)) {
          owners.addAll(addReverted(member));
        } else if (state == null || field == null || Reverter.ownsAlone(undo, field)) {
          removed.add(member);
          owners.add(member);
        }
      }
    }
  }

  private boolean ownersAreLive(RowRef member, Documents.Document state) {
    Set<RowRef> owners = ownership.ownersNamedBy(member, valuesIn(state));
    owners.removeAll(reverted);
    return Collections.disjoint(owners, removed)
        && undo.hiddenAmong(owners).isEmpty()
        && undo.trashedAmong(owners).isEmpty();
  }

  private Map<Field, @Nullable Object> valuesIn(Documents.Document state) {
    return undo.fieldsOf(state.schema()).valuesIn(state);
  }

  private boolean isLive(RowRef row) {
    CurrentRow now = current.get(row);
    return now != null && now.isLive();
  }

  private static boolean hasHistory(SmartType type) {
    return type.declaration().hasHistory();
  }
}
