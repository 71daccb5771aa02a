package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.UndoConflict;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.hibernate.metamodel.mapping.EntityDiscriminatorMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Works out what one entity would be without some of its versions. */
final class Inversion {
  private final UndoSession undo;
  private final RowRef row;
  private final @Nullable CurrentRow now;
  private final Timeline timeline;
  private final Erasures erasures;
  private final EqualValues equal;
  private final Map<Long, Map<Field, @Nullable Object>> states = new HashMap<>();
  private final SelectedVersions selected;

  /** The versions to take back, oldest first. */
  private final List<StoredVersion> undone;

  Inversion(
      UndoSession undo,
      RowRef row,
      @Nullable CurrentRow now,
      Timeline timeline,
      Erasures erasures) {
    this.undo = undo;
    this.row = row;
    this.now = now;
    this.timeline = timeline;
    this.erasures = erasures;
    this.selected = new SelectedVersions(undo, row, timeline);
    this.undone = selected.undone;
    this.equal = new EqualValues(undo.session);
    if (now != null) {
      now.values.replaceAll((field, json) -> equal.of(field.mapping, json));
    }
  }

  /**
   * Empty if none of the versions is one to undo.
   *
   * @param wanted the fields to take back
   * @param query what has selected the versions. If it names fields, no create or delete is undone.
   * @param hidden whether the row is now that of an entity which the session may not see
   */
  Optional<Target> of(
      NavigableSet<Long> numbers, Predicate<Field> wanted, VersionQuery query, boolean hidden) {
    boolean whole = query.changedPaths().isEmpty();
    boolean baselines = query.actions().equals(Set.of(EntityVersion.Action.FOUND));
    StoredVersion last = timeline.last();
    if (last == null) {
      return Optional.empty(); // it has just been erased or purged
    }
    if (timeline.mixesTenants()) {
      return Optional.of(
          refused(
              numbers.stream().map(last::withNumber).toList(),
              UndoConflict.Kind.TAKEN,
              "it has belonged to several tenants. Undo it in a session of one of them."));
    }
    selected.add(numbers, whole, baselines);
    if (timeline.get(numbers.first()) == null) {
      return Optional.of(
          refused(
              List.of(last.withNumber(numbers.first())),
              UndoConflict.Kind.PRUNED,
              "it has just been pruned."));
    }
    if (undone.isEmpty()) {
      return Optional.empty();
    }
    if (hidden || (now != null && !now.stored.tenant().equals(last.tenant()))) {
      return Optional.of(
          refused(
              undone,
              UndoConflict.Kind.TAKEN,
              "an entity that this session cannot see has taken its id."));
    }
    if (undone.stream()
        .anyMatch(
            version ->
                version.action() != VersionAction.CREATED && selected.before(version) == null)) {
      return Optional.of(
          refused(
              undone,
              UndoConflict.Kind.PRUNED,
              "the version before it has been pruned, so the earlier state is not known."));
    }
    List<Merge.Edit> moves =
        Merge.net(
            undone.stream()
                .filter(version -> whole)
                .map(version -> new Merge.Edit(selected.wasLive(version), Timeline.isLive(version)))
                .toList());
    if (!moves.isEmpty() && Boolean.TRUE.equals(moves.get(0).before())) {
      return Optional.of(returned(last));
    }
    StoredVersion delete = undone.get(undone.size() - 1);
    StoredVersion trashed = whole ? selected.trashedBefore(delete) : null;
    if (trashed != null && now == null && delete.equals(last)) {
      return Optional.of(returnedToTrash(delete, trashed));
    }
    if (trashed != null && now != null && selected.ofOtherEntities().contains(delete)) {
      return Optional.of(
          refused(
              undone,
              UndoConflict.Kind.TAKEN,
              "it was in the trash, and a new entity has taken its id. Skip it, or undo its soft delete too and overwrite."));
    }
    return moves.isEmpty() ? Optional.of(edited(wanted, last, whole)) : removed();
  }

  /** The undone versions leave the entity as live, or as removed, as they found it. */
  private Target edited(Predicate<Field> wanted, StoredVersion last, boolean whole) {
    Target target = newTarget(last, now != null && now.isLive(), undone);
    // A trashed entity changes by SQL, where it loses a link, or with the lists that have it.
    boolean foundLive = !whole || selected.wasLive(undone.get(0));
    boolean inTrash =
        now != null
            && undone.stream()
                .noneMatch(
                    version ->
                        selected.wasLive(version)
                            || Timeline.isLive(version)
                            || selected.beginsLife(version));
    merge(
        target,
        currentValues(target, last),
        undone,
        field ->
            wanted.test(field)
                && (target.isLive()
                    || foundLive
                    || (inTrash
                        && (field.isCollection() || !Columns.of(field.mapping).isEmpty()))));
    if (foundLive && !target.isLive() && target.changes.keySet().stream().anyMatch(Field::isWork)) {
      Field field =
          target.changes.keySet().stream().filter(Field::isWork).findFirst().orElseThrow();
      target.conflicts.clear();
      target.conflicts.add(
          new Conflict(
                  target,
                  UndoConflict.Kind.REMOVED_LATER,
                  field,
                  now == null
                      ? "it has since been deleted. Undo that first."
                      : "it is now in the trash. Restore it first.")
              .madeBy(
                  selected.latest(
                      version -> selected.wasLive(version) && !Timeline.isLive(version))));
    } else if (now == null || (foundLive && !target.isLive())) {
      target.changes.clear();
      target.conflicts.clear();
    }
    checkSameEntity(target);
    checkClass(target, selected.before(undone.get(0)));
    leaveRedacted(target, wanted, target.origin.time(), target.isLive());
    if (target.undoneValues.keySet().stream().anyMatch(Field::isWork)
        && target.changes.keySet().stream().noneMatch(Field::isWork)) {
      target.changes.clear(); // only stamps are left, which an update would set anew
    }
    return target;
  }

  /** The undone versions brought the entity to life. Removing it must not take later work along. */
  private Optional<Target> removed() {
    if (now == null || !now.isLive()) {
      return Optional.ofNullable(now)
          .map(trashed -> Target.toRemoved(trashed, Origin.undoOf(undone)));
    }
    StoredVersion birth =
        selected.lastUndone(version -> !selected.wasLive(version) && Timeline.isLive(version));
    List<StoredVersion> since = undone.subList(undone.indexOf(birth), undone.size());
    Target target = Target.toRemoved(now, Origin.undoOf(undone));
    for (Field field : target.fields.all) {
      Map<Field, @Nullable Object> born = stateOf(target, birth);
      List<Merge.Edit> edits = editsOf(target, field, since.subList(1, since.size()));
      Merge rest = Merge.of(field, edits, target.current(field));
      Object first = born.getOrDefault(field, field.empty());
      if (field.isWork()
          && !field.isPosition()
          && (born.containsKey(field) || changedLater(target, field) != null)
          && (rest.conflict()
              || !field.same(first, TrashedMembers.without(undo, field, rest.value(), first)))) {
        target.undoneValues.put(
            field, edits.isEmpty() ? first : edits.get(edits.size() - 1).after());
        target.conflicts.add(
            laterChange(target, field, "Removing the entity would take that change along."));
      }
    }
    if (selected.ofOtherEntities().contains(birth)) {
      target.conflicts.clear();
      target.conflicts.add(keyReused(target, null));
    } else if (undone.stream().noneMatch(selected::beginsLife)) {
      for (Field field : target.fields.all) {
        Merge merge = Merge.of(field, editsOf(target, field, undone), target.current(field));
        if (!merge.conflict()
            && !field.same(merge.value(), target.current(field))
            && isSafeInTrash(target, field)) {
          target.inTrash.put(field, merge.value());
        }
      }
    }
    return Optional.of(target);
  }

  /** A new entity that has used the key again may have the very value that an undone edit gave. */
  private void checkSameEntity(Target target) {
    List<StoredVersion> foreign = selected.ofOtherEntities();
    if (foreign.isEmpty()
        || target.conflicts.stream().anyMatch(conflict -> !conflict.overwritable())) {
      return;
    }
    for (Field field : target.changes(Field::isWork).keySet()) {
      if (!editsOf(target, field, foreign).isEmpty()) {
        target.conflicts.removeIf(conflict -> field.equals(conflict.field()));
        target.conflicts.add(keyReused(target, field));
      }
    }
  }

  private Conflict keyReused(Target target, @Nullable Field field) {
    return new Conflict(
            target,
            UndoConflict.Kind.CHANGED_LATER,
            field,
            "it has since been removed, and a new entity has taken its id. Undo those changes first, or overwrite to apply the undo to the new entity.")
        .madeBy(selected.latest(selected::beginsLife))
        .overwritableIf(true);
  }

  /** Whether a trashed row can take any earlier value of a field, without a check. */
  private boolean isSafeInTrash(Target target, Field field) {
    return field.mapping instanceof FieldMapping.Value
        && field.isWork()
        && !field.isPosition()
        && erasures.redactedPaths(row, target.origin.time()).isEmpty()
        && undo.trash.uniqueValues().keysOf(undo.session, row.type()).stream()
            .noneMatch(
                key ->
                    key.reach() != UniqueIndex.Reach.LIVE_ROWS
                        && target.fields.in(key).contains(field));
  }

  /** The undone versions removed the entity. */
  private Target returned(StoredVersion last) {
    StoredVersion removal =
        selected.lastUndone(version -> selected.wasLive(version) && !Timeline.isLive(version));
    // If its key has been used again, the entity's state is only in the last version of its life.
    StoredVersion successor =
        timeline.after(removal.number()).stream()
            .filter(selected::beginsLife)
            .filter(version -> version.mark() == 0 || version.mark() != removal.mark())
            .findFirst()
            .orElse(null);
    StoredVersion end =
        lastOfItsClass(
            successor == null
                ? last
                : Objects.requireNonNullElse(selected.before(successor), removal));
    Target target = newTarget(end, true, undone);
    List<StoredVersion> own = selected.undoneUpTo(end);
    Map<Field, @Nullable Object> state =
        new LinkedHashMap<>(successor == null ? currentValues(target, end) : stateOf(target, end));
    if (target.move != Target.Move.NONE) {
      Set<StoredVersion> takenBack = new HashSet<>(own);
      List<StoredVersion> inTrash =
          timeline.after(removal.number()).stream()
              .filter(
                  version ->
                      version.number() <= end.number()
                          && !takenBack.contains(version)
                          && isNoWork(target, version))
              .toList();
      state.replaceAll(
          (field, value) -> {
            Merge merge = Merge.of(field, editsOf(target, field, inTrash), value);
            return field.isPosition() || merge.conflict() ? value : merge.value();
          });
    }
    state.forEach(target::set);
    target.replaces = successor != null && now != null;
    merge(target, state, own, field -> true);
    if (successor != null && target.move == Target.Move.NONE) {
      target.conflicts.clear();
      target.changes.keySet().stream()
          .filter(field -> field.isWork() && !field.isPosition())
          .forEach(
              field ->
                  target.conflicts.add(
                      laterChange(target, field, "Its id has been used again since the delete.")));
    }
    return checked(target, removal, end);
  }

  /** The undone versions deleted the row of an entity that would otherwise be in the trash. */
  private Target returnedToTrash(StoredVersion delete, StoredVersion trashed) {
    StoredVersion end = lastOfItsClass(delete);
    Target target = newTarget(end, true, undone);
    target.trashed = trashed;
    Map<Field, @Nullable Object> state = stateOf(target, end);
    state.forEach(target::set);
    merge(target, state, selected.undoneUpTo(end), field -> true);
    if (HiddenColumns.hasCustomInsert(target.fields.persister)) {
      target.conflicts.add(
          new Conflict(
              target,
              UndoConflict.Kind.NOT_WRITABLE,
              null,
              "it was in the trash, where its @SQLInsert cannot put it. Undo its soft delete too, or skip it."));
    }
    return checked(target, delete, end);
  }

  /**
   * Completes the target of an entity that returns.
   *
   * @param end the last version of its life
   */
  private Target checked(Target target, StoredVersion removal, StoredVersion end) {
    if (now == null) {
      target.lastState = timeline.documentOf(end);
      if (erasures.isErased(row, removal.transaction().at())) {
        return refused(undone, UndoConflict.Kind.REDACTED, "it has been erased.");
      }
    }
    checkClass(target, selected.before(undone.get(0)));
    // A deleted row has only its last version, which shows every redaction before it.
    Instant since = now == null ? Origin.justBefore(end) : target.origin.time();
    leaveRedacted(target, field -> true, since, false);
    return target;
  }

  /**
   * Whether a returning entity must not keep what a later version did to it. In the trash, it has
   * lost the members that live owners took, and its references to deleted rows. And the undo of a
   * restore has left it with the references and members that the restoring transaction gave it.
   */
  private boolean isNoWork(Target target, StoredVersion version) {
    if (selected.wasLive(version) || version.action() == VersionAction.FOUND) {
      return false;
    }
    return !Timeline.isLive(version)
        || (target.fields.all.stream().anyMatch(field -> editOf(target, field, version).isPresent())
            && undo.attributes.isUndone(version.transaction()));
  }

  /** Takes the edits of some versions out of a state, and gives the target the result. */
  private void merge(
      Target target,
      Map<Field, @Nullable Object> state,
      List<StoredVersion> versions,
      Predicate<Field> wanted) {
    for (Field field : target.fields.all) {
      List<Merge.Edit> edits = wanted.test(field) ? editsOf(target, field, versions) : List.of();
      if (edits.isEmpty()) {
        continue;
      }
      Object current = state.getOrDefault(field, field.empty());
      Merge merge = Merge.of(field, edits, current);
      target.undoneValues.put(field, edits.get(edits.size() - 1).after());
      if (!field.same(merge.value(), current) && (!merge.conflict() || field.isWork())) {
        target.set(field, merge.value());
        if (merge.conflict()) {
          target.conflicts.add(
              laterChange(target, field, "Undo that change first, or overwrite it."));
        }
      }
    }
  }

  private List<Merge.Edit> editsOf(Target target, Field field, List<StoredVersion> versions) {
    return versions.stream().flatMap(version -> editOf(target, field, version).stream()).toList();
  }

  /**
   * A field that the version before lacks was added since. It had no value then, or there would be
   * a baseline between the two.
   */
  private Optional<Merge.Edit> editOf(Target target, Field field, StoredVersion version) {
    StoredVersion previous = selected.before(version);
    if (previous == null) {
      return Optional.empty();
    }
    Map<Field, @Nullable Object> before = stateOf(target, previous);
    Map<Field, @Nullable Object> after = stateOf(target, version);
    boolean known =
        after.containsKey(field)
            && (before.containsKey(field)
                || (version.action() != VersionAction.FOUND
                    && erasures.redactedPaths(row, previous.transaction().at()).isEmpty()));
    Object old = before.getOrDefault(field, field.empty());
    return known && !field.same(old, after.get(field))
        ? Optional.of(new Merge.Edit(old, after.get(field)))
        : Optional.empty();
  }

  private Conflict laterChange(Target target, Field field, String advice) {
    StoredVersion later = changedLater(target, field);
    String how =
        later == null || later.action() == VersionAction.FOUND
            ? "from outside the library"
            : "in version "
                + later.number()
                + (later.transaction().actor() == null ? "" : " by " + later.transaction().actor());
    return new Conflict(
            target,
            UndoConflict.Kind.CHANGED_LATER,
            field,
            "'%s' was changed later, %s. %s".formatted(field, how, advice))
        .madeBy(later)
        .overwritableIf(true);
  }

  /** The last version that changed a field and stays, unless SQL has changed it since. */
  private @Nullable StoredVersion changedLater(Target target, Field field) {
    Map<Field, @Nullable Object> recorded = stateOf(target, requireNonNull(timeline.last()));
    return now != null
            && !field.same(recorded.getOrDefault(field, field.empty()), target.current(field))
        ? null
        : selected.latest(version -> editOf(target, field, version).isPresent());
  }

  /**
   * A redaction has made all versions equal in a field, though a snapshot may still show the old
   * values. Whether an undone edit had changed the field can no longer be told.
   */
  private void leaveRedacted(
      Target target, Predicate<Field> wanted, Instant since, boolean conflicts) {
    List<String> paths = erasures.redactedPaths(row, since);
    for (Field field : paths.isEmpty() ? List.<Field>of() : target.fields.all) {
      if (wanted.test(field) && paths.stream().anyMatch(field::overlaps)) {
        target.set(field, target.current(field));
        target.undoneValues.remove(field);
        target.conflicts.removeIf(conflict -> field.equals(conflict.field()));
        if (conflicts) {
          target.conflicts.add(
              new Conflict(
                      target,
                      UndoConflict.Kind.REDACTED,
                      field,
                      "'%s' has been redacted, so its earlier value is not known. Overwrite to undo the other fields alone."
                          .formatted(field))
                  .overwritableIf(true));
        }
      }
    }
  }

  /** No update can give a row another class, unless a formula decides that. */
  private void checkClass(Target target, @Nullable StoredVersion then) {
    EntityPersister present = target.fields.persister;
    EntityDiscriminatorMapping discriminator = present.getDiscriminatorMapping();
    if (now == null
        || then == null
        || !target.isLive()
        || target.fields.schema.name() == null
        || (discriminator != null
            && discriminator.hasPhysicalColumn()
            && discriminator.isFormula())) {
      return;
    }
    EntityPersister earlier = timeline.documentOf(then).schema().persister();
    if (!earlier.equals(present)) {
      target.conflicts.add(
          new Conflict(
              target,
              UndoConflict.Kind.NOT_WRITABLE,
              null,
              "it was a %s, and its id now belongs to a %s. %s"
                  .formatted(
                      earlier.getMappedClass().getSimpleName(),
                      present.getMappedClass().getSimpleName(),
                      Conflict.COPY_BY_HAND)));
    }
  }

  /** A target that changes nothing, and shows nothing of the row. */
  private Target refused(List<StoredVersion> versions, UndoConflict.Kind kind, String reason) {
    Fields fields =
        undo.fieldsOf(undo.history.readerOf(row.type()).schemaOf(row.type().persister()));
    Target target =
        new Target(row, fields, now, now != null && now.isLive(), Origin.undoOf(versions));
    target.conflicts.add(new Conflict(target, kind, null, reason));
    return target;
  }

  /** Takes the version that says which class the entity has, if its row is gone. */
  private Target newTarget(StoredVersion ofClass, boolean live, List<StoredVersion> versions) {
    Fields fields = now != null ? now.fields : undo.fieldsOf(timeline.documentOf(ofClass).schema());
    return new Target(row, fields, now, live, Origin.undoOf(versions));
  }

  private Map<Field, @Nullable Object> currentValues(Target target, StoredVersion last) {
    return now != null ? now.values : stateOf(target, last);
  }

  private Map<Field, @Nullable Object> stateOf(Target target, StoredVersion version) {
    return states.computeIfAbsent(
        version.number(),
        absent -> {
          Map<Field, @Nullable Object> values =
              target.fields.valuesIn(timeline.documentOf(version));
          values.replaceAll((field, json) -> equal.of(field.mapping, json));
          return values;
        });
  }

  /**
   * SQL that deletes an entity table by table leaves it a superclass in between. It then returns as
   * it was before that.
   */
  private StoredVersion lastOfItsClass(StoredVersion end) {
    StoredVersion stays = now == null ? selected.lastThatStays(end) : null;
    return stays == null
            || stays.action() == VersionAction.DELETED
            || timeline
                .documentOf(stays)
                .schema()
                .persister()
                .equals(timeline.documentOf(end).schema().persister())
        ? end
        : stays;
  }
}
