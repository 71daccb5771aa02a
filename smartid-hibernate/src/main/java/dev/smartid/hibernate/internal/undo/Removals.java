package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.UndoConflict;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.trash.DeleteGuards;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Completes and checks the entities that a draft removes. What came into being with one goes along.
 * What has joined it or referred to it since is in the way.
 */
final class Removals {
  private final Draft draft;
  private final UndoSession undo;
  private final SmartModel model;
  private final List<Referrers.Link> links = new ArrayList<>();

  Removals(Draft draft) {
    this.draft = draft;
    this.undo = draft.undo;
    this.model = undo.model;
  }

  void completeAndCheck() {
    addOrphans();
    List<Target> generation = draft.moving(Target.Move.REMOVE);
    Referrers referrers = new Referrers(undo, draft.outOfTheWay);
    while (!generation.isEmpty()) {
      Set<RowRef> rows = Draft.rowsOf(generation);
      // This waits for the transactions that are adding a reference, and holds off further ones.
      RowState.read(undo.session, model.database(), rows, undo.lock(RowLock.EXCLUSIVE));
      links.addAll(referrers.of(rows));
      generation = addOwned(referrers.ownedBy(rows));
    }
    List<RowRef> others =
        links.stream()
            .flatMap(link -> Stream.ofNullable(link.other()))
            .filter(row -> !draft.targets.containsKey(row))
            .toList();
    Set<RowRef> hidden = undo.hiddenAmong(others);
    undo.readTimelines(others);
    Set<List<?>> seen = new HashSet<>();
    for (Referrers.Link link : links) {
      check(requireNonNull(draft.targets.get(link.row())), link, hidden)
          .filter(conflict -> seen.add(List.of(link.row(), link.name())))
          .ifPresent(draft.conflicts::add);
    }
  }

  /**
   * Whether an entity is still tied to another once it has its target.
   *
   * @param columns those that tie it, in case no association of its own maps them
   */
  static boolean staysWith(
      UndoSession undo, Target target, RowRef other, @Nullable KeyColumns columns) {
    if (Mentions.allRowsIn(undo, target.currentValues()).contains(other)) {
      return Mentions.allRowsIn(undo, target.wantedValues()).contains(other);
    }
    return columns == null
        || target.changes.keySet().stream()
            .noneMatch(
                field ->
                    Columns.isAmong(
                        field,
                        target.fields.persister,
                        EntityTables.tableOf(target.fields.persister, columns.columns().get(0)),
                        SqlColumn.bareNames(columns.names())));
  }

  /** The entities that an edit takes out of associations which cascade remove, and their owners. */
  static Map<RowRef, Field> releasedBy(UndoSession undo, Target target) {
    Map<RowRef, Field> released = new LinkedHashMap<>();
    target.changes.forEach(
        (field, wanted) -> {
          if (!field.isPosition() && Association.cascadesRemove(field.attribute())) {
            Mentions.rowsIn(undo, field, target.current(field))
                .forEach(row -> released.put(row, field));
          }
        });
    if (!released.isEmpty()) {
      released.keySet().removeAll(Mentions.allRowsIn(undo, target.wantedValues()));
    }
    return released;
  }

  /**
   * An entity that was made for its owner goes when the owner gives it up, unless another takes it.
   */
  private void addOrphans() {
    Map<RowRef, Target> owners = new LinkedHashMap<>();
    for (Target target : draft.where(Target::isLive)) {
      releasedBy(undo, target).keySet().forEach(row -> owners.put(row, target));
    }
    owners.keySet().removeIf(draft::removes);
    if (owners.isEmpty()) {
      return;
    }
    draft
        .where(Target::isLive)
        .forEach(target -> owners.keySet().removeAll(Mentions.allRowsIn(undo, target.changes)));
    Map<RowRef, CurrentRow> current = undo.read(owners.keySet());
    Set<RowRef> hidden = undo.hiddenAmong(current.keySet());
    undo.readTimelines(current.keySet());
    owners.forEach(
        (row, owner) -> {
          CurrentRow now = current.get(row);
          if (now != null && now.isLive() && !hidden.contains(row) && isNewerThan(row, owner)) {
            takeAlong(now, owner);
          }
        });
  }

  /** Decides on what belongs to some removed entities, and returns those that go along. */
  private List<Target> addOwned(List<Referrers.Link> owned) {
    List<RowRef> others =
        owned.stream()
            .map(link -> requireNonNull(link.other()))
            .filter(row -> !draft.removes(row))
            .distinct()
            .toList();
    Map<RowRef, CurrentRow> current = undo.read(others);
    Set<RowRef> hidden = undo.hiddenAmong(current.keySet());
    undo.readTimelines(others);
    Map<RowRef, Set<RowRef>> listed = new HashMap<>();
    List<Target> added = new ArrayList<>();
    for (Referrers.Link link : owned) {
      Target owner = requireNonNull(draft.targets.get(link.row()));
      RowRef row = requireNonNull(link.other());
      Target own = draft.targets.get(row);
      CurrentRow now = current.get(row);
      if (draft.removes(row)) {
        draft.tie(row, owner.row);
        Draft.link(draft.owners, row, owner.row);
      } else if (own != null && !staysWith(undo, own, owner.row, link.columns())) {
        links.add(link);
      } else if (now != null
          && !hidden.contains(row)
          && !draft.outOfTheWay.test(owner.row, row)
          && (link.inseparable() || isNewerThan(row, owner))) {
        added.add(takeAlong(now, owner));
        Draft.link(draft.owners, row, owner.row);
      } else if (!listed
          .computeIfAbsent(owner.row, absent -> Mentions.allRowsIn(undo, owner.currentValues()))
          .contains(row)) {
        links.add(link); // an older entity that the owner itself lists just stays
      }
    }
    return added;
  }

  /** An entity without a history cannot tell its age, and goes as it would with any remove. */
  private boolean isNewerThan(RowRef row, Target owner) {
    return !row.type().declaration().hasHistory()
        || !undo.timelineOf(row).mayHaveBeenLiveAt(owner.origin.time());
  }

  private Target takeAlong(CurrentRow now, Target owner) {
    Target target = Target.toRemoved(now, owner.origin).along(owner);
    draft.targets.put(target.row, target);
    draft.tie(target.row, owner.row);
    if (isLaterWork(now, owner)) {
      draft.conflicts.add(
          new Conflict(
                  owner,
                  UndoConflict.Kind.REFERENCED,
                  null,
                  "%s belongs to %s, and is later work. Move or remove it first, or overwrite to remove it too."
                      .formatted(target.row, owner.row))
              .blockedBy(target.row)
              .overwritableIf(true));
    }
    return target;
  }

  /** Whether the transactions that are undone have not made an entity all that it is. */
  private boolean isLaterWork(CurrentRow now, Target owner) {
    Timeline timeline = undo.timelineOf(now.row());
    List<StoredVersion> made =
        timeline.after(0).stream().filter(owner.origin::sharesTransactionWith).toList();
    if (made.isEmpty() || !Timeline.isLive(made.get(made.size() - 1))) {
      return now.row().type().declaration().hasHistory();
    }
    Function<StoredVersion, Map<Field, @Nullable Object>> valuesOf =
        version -> now.fields.valuesIn(timeline.documentOf(version));
    StoredVersion left = null;
    for (StoredVersion version : made) {
      StoredVersion found = timeline.get(version.number() - 1);
      if (found != null
          && Timeline.isLive(found)
          && (left == null || differ(valuesOf.apply(left), valuesOf.apply(found)))) {
        return true;
      }
      left = version;
    }
    return differ(valuesOf.apply(requireNonNull(left)), now.values);
  }

  private boolean differ(Map<Field, @Nullable Object> then, Map<Field, @Nullable Object> later) {
    EqualValues equal = new EqualValues(undo.session);
    for (Field field : then.keySet()) {
      if (field.isWork() && !field.isPosition()) {
        Object old = equal.of(field.mapping, then.get(field));
        Object value = equal.of(field.mapping, later.get(field));
        if (!field.same(old, TrashedMembers.without(undo, field, value, old))) {
          return true;
        }
      }
    }
    return false;
  }

  private Optional<Conflict> check(Target removed, Referrers.Link link, Set<RowRef> hidden) {
    RowRef other = link.other();
    Target referrer = other == null ? null : draft.targets.get(other);
    boolean pinned = removed.isDeletedForGood() && link.restricts();
    if (other != null && referrer != null) {
      boolean goes =
          referrer.move == Target.Move.REMOVE && (referrer.isDeletedForGood() || !pinned);
      if (goes || !staysWith(undo, referrer, removed.row, link.columns())) {
        draft.needs(removed.row, other);
        Draft.link(draft.referrers, removed.row, other);
        return Optional.empty();
      }
    }
    if (other != null && draft.outOfTheWay.test(removed.row, other)) {
      return Optional.empty();
    }
    if (removed.fields.persister.getMappedClass() == SmartTag.class) {
      draft.spared.add(removed.row); // its first use made it, and others use it now
      return Optional.empty();
    }
    boolean named = other == null || !hidden.contains(other);
    boolean inTrash = other != null && (link.trashed() || draft.removes(other));
    boolean released = pinned && inTrash && named && release(removed, requireNonNull(other));
    if (released && (!link.trashed() || wasTrashedByUndo(requireNonNull(other)))) {
      return Optional.empty();
    }
    draft.stillReferenced.add(removed.row);
    boolean forbidden =
        !released && (pinned || (link.restricts() && DeleteGuards.refuses(removed.row.type())));
    if (!forbidden && !released && !link.inseparable() && referredBefore(removed, other)) {
      return Optional.empty();
    }
    return Optional.of(
        new Conflict(
                removed,
                UndoConflict.Kind.REFERENCED,
                null,
                "%s refers to %s through %s%s."
                    .formatted(
                        named ? link.name() : "an entity that this session cannot see",
                        removed.row,
                        link.through(),
                        inTrash
                            ? ", and keeps that foreign key in the trash. Erase it, or restore it and change the reference"
                            : ". Change or remove that first"))
            .blockedBy(named ? other : null)
            .overwritableIf(!forbidden && !link.inseparable()));
  }

  /**
   * A row keeps its foreign keys in the trash, so it must give up those to a row that is deleted.
   * Its history has them, and an undo that restores it puts them back. Returns whether it can.
   */
  private boolean release(Target deleted, RowRef referrer) {
    Target planned = draft.targets.get(referrer);
    CurrentRow now = planned != null ? planned.now : undo.read(List.of(referrer)).get(referrer);
    if (now == null || (planned != null && planned.isLive())) {
      return false;
    }
    Target target =
        Target.toRemoved(now, planned != null ? planned.origin : deleted.origin).along(deleted);
    if (planned != null) {
      target.changes.putAll(planned.changes);
      target.inTrash.putAll(planned.inTrash);
      target.undoneValues.putAll(planned.undoneValues);
    }
    List<Field> fields =
        now.fields.all.stream()
            .filter(
                field -> Mentions.rowsIn(undo, field, target.wanted(field)).contains(deleted.row))
            .toList();
    for (Field field : fields) {
      if (field.mapping instanceof FieldMapping.Many many
          && many.element() instanceof FieldMapping.Reference) {
        target.dropMembers(undo, field, Set.of(deleted.row));
      } else if (field.mapping instanceof FieldMapping.Reference && !field.isRequired()) {
        target.set(field, null);
      }
    }
    if (fields.isEmpty()
        || Mentions.allRowsIn(undo, target.changes(fields::contains)).contains(deleted.row)
        || !target.changes.keySet().containsAll(fields)) {
      return false;
    }
    draft.targets.put(referrer, target);
    draft.tie(deleted.row, referrer);
    Draft.link(draft.referrers, deleted.row, referrer);
    return true;
  }

  /** What an undo has trashed is nobody's work. */
  private boolean wasTrashedByUndo(RowRef row) {
    return !undo.attributes.undoneBy(undo.timelineOf(row).softDelete().transaction()).isEmpty();
  }

  /**
   * An entity that goes back to the trash may have been referred to all along, and an id may have
   * named one before it existed.
   */
  private boolean referredBefore(Target removed, @Nullable RowRef referrer) {
    Instant time = removed.origin.time();
    boolean wasTrashed = undo.timelineOf(removed.row).wasTrashedAt(time);
    if (referrer == null) {
      return wasTrashed;
    }
    Timeline timeline = undo.timelineOf(referrer);
    StoredVersion then = timeline.asOf(time).orElse(null);
    // Its versions do not tell if there are none, or if its key is what refers.
    boolean unknown =
        then == null || !names(timeline, requireNonNull(timeline.last()), removed.row);
    return timeline.mayHaveBeenLiveAt(time)
        && (unknown ? wasTrashed : names(timeline, requireNonNull(then), removed.row));
  }

  private boolean names(Timeline timeline, StoredVersion version, RowRef row) {
    Documents.Document document = timeline.documentOf(version);
    return Mentions.allRowsIn(undo, undo.fieldsOf(document.schema()).valuesIn(document))
        .contains(row);
  }
}
