package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.VersionValues;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import dev.smartid.hibernate.internal.trash.DefaultTrash;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.hibernate.CacheMode;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.jpa.event.spi.CallbackRegistry;
import org.hibernate.jpa.event.spi.CallbackType;
import org.jspecify.annotations.Nullable;

/**
 * Applies a checked draft through managed entities, so that callbacks, validation and the {@code
 * Version} field work as for any other change.
 *
 * <p>Entities return, then are edited, and only then go, so that every reference finds its target.
 * Only what holds a unique value that another needs makes way beforehand.
 */
final class PlanWriter {
  private final Draft draft;
  private final UndoSession undo;
  private final SessionImplementor session;
  private final Entities entities;
  private final Inserts inserts;
  private final FieldValues values;
  private final ColumnWriter columns;

  /** The fields that SQL has written ahead of the update of their entity. */
  private final Map<Target, Set<Field>> writtenAhead = new HashMap<>();

  /** The loaded entities that no longer show what the database has. */
  private final Set<Object> outdated = Collections.newSetFromMap(new IdentityHashMap<>());

  private Set<Target> newerThanSnapshot = Set.of();

  PlanWriter(Draft draft) {
    this.draft = draft;
    this.undo = draft.undo;
    this.session = undo.session;
    this.entities = new Entities(undo);
    this.inserts = new Inserts(draft);
    this.values = new FieldValues(session, inserts.instances);
    this.columns = new ColumnWriter(undo);
  }

  void write() {
    Runnable plain = () -> undo.moves.cascadingOnlyTo(Set.of(), this::writeInOrder);
    Runnable work =
        !draft.namesTrashed
            ? plain
            : () ->
                new DefaultTrash(undo.trash, session)
                    .include(
                        () -> {
                          plain.run();
                          return draft;
                        });
    CacheMode cacheMode = session.getCacheMode();
    session.setCacheMode(CacheMode.IGNORE); // a cached entity may be older than its row
    try {
      WritePaths.allOrNothing(
          session,
          () -> {
            if (draft.where(target -> !target.changes(Field::isCollection).isEmpty()).isEmpty()) {
              work.run();
            } else {
              entities.withoutFilters(visibleAmong(draft.targets.values()), work);
            }
            return draft;
          });
    } finally {
      session.setCacheMode(cacheMode);
    }
  }

  private void writeInOrder() {
    Set<RowRef> relinked = Draft.rowsOf(draft.where(this::changesOwners));
    noteOwnersOf(relinked);
    newerThanSnapshot = entities.newerThanSnapshot(draft.where(Target::isWrittenByHibernate));

    takeOutTrashedMembers();
    deleteNullElements();
    Set<RowRef> first = removedFirst();
    release(first);
    remove(first);
    new UniqueHandover(draft)
        .write()
        .forEach(
            (target, fields) ->
                writtenAhead.computeIfAbsent(target, absent -> new HashSet<>()).addAll(fields));

    restore();
    handOverElements();
    Set<RowRef> orphans = orphansOfReverts();
    orphans.removeAll(first);
    editAndInsert(orphans);
    writeColumns();
    Set<RowRef> rest = Draft.rowsOf(draft.moving(Target.Move.REMOVE));
    rest.removeAll(first);
    rest.removeAll(orphans);
    remove(rest);

    noteOwnersOf(relinked);
    draft.formerOwners.forEach(this::noteOutdated);
    for (Target target : draft.writtenInTrash()) {
      Object entity = requireNonNull(target.row.instanceIn(session));
      undo.moves.showTrashed(entity);
      outdated.add(entity);
    }
    entities.reload(outdated);
    undo.moves.announceRestored(visibleAmong(draft.moving(Target.Move.RESTORE)));
  }

  private void takeOutTrashedMembers() {
    for (Target target :
        draft.where(target -> target.now != null && target.isWrittenByHibernate())) {
      for (Field field :
          target.changes(field -> TrashedMembers.areTakenOut(target, field)).keySet()) {
        FieldMapping.Many many = (FieldMapping.Many) field.mapping;
        List<RowRef> trashed =
            undo.trashedAmong(Mentions.leaving(undo, target, field)).stream()
                .filter(row -> !draft.returns(row))
                .toList();
        if (!trashed.isEmpty()) {
          undo.moves.unlink(target.row, many.attribute(), trashed);
        }
      }
    }
  }

  private void deleteNullElements() {
    for (Target target : draft.where(target -> target.now != null)) {
      for (Field field : editsOf(target).keySet()) {
        if (field.mapping instanceof FieldMapping.Many many && !field.holdsEntities()) {
          columns.deleteNullElements(target, many);
        }
      }
    }
    columns.run();
  }

  /** Whether the collections or inverse one-to-ones of other entities may show it otherwise. */
  private boolean changesOwners(Target target) {
    if (target.move != Target.Move.NONE) {
      return true;
    }
    List<Association> associations = undo.model.associationsTo(target.row.type());
    return target.changes.keySet().stream()
        .anyMatch(
            field ->
                !(field.mapping instanceof FieldMapping.Basic basic)
                    || field.isPosition()
                    || associations.stream()
                        .anyMatch(
                            association ->
                                association.hidesTrashed()
                                    && association
                                        .ownerEnd()
                                        .columns()
                                        .names()
                                        .contains(basic.column().name())));
  }

  private void noteOwnersOf(Set<RowRef> rows) {
    outdated.addAll(undo.moves.loadedOwnersOf(rows));
    undo.moves.lockCaches(rows);
  }

  private void noteOutdated(RowRef row) {
    Optional.ofNullable(row.instanceIn(session)).ifPresent(outdated::add);
  }

  /** Those that hold unique values, with the removed entities that they own, belong to or pin. */
  private Set<RowRef> removedFirst() {
    Map<RowRef, Set<RowRef>> tied = new HashMap<>();
    draft.referrers.forEach(
        (row, others) ->
            others.stream().filter(draft::removes).forEach(other -> Draft.link(tied, row, other)));
    draft.owners.forEach(
        (row, owners) ->
            owners.forEach(
                owner -> {
                  Draft.link(tied, row, owner);
                  Draft.link(tied, owner, row);
                }));
    Set<RowRef> first = new LinkedHashSet<>(draft.removedFirst);
    Deque<RowRef> open = new ArrayDeque<>(first);
    while (!open.isEmpty()) {
      tied.getOrDefault(open.remove(), Set.of()).stream().filter(first::add).forEach(open::add);
    }
    return first;
  }

  /** Makes the edited entities let go of some that are removed before their edit. */
  private void release(Set<RowRef> removed) {
    List<Target> referrers =
        removed.stream()
            .flatMap(row -> draft.referrers.getOrDefault(row, Set.of()).stream())
            .distinct()
            .map(row -> requireNonNull(draft.targets.get(row)))
            .filter(target -> !target.returns())
            .collect(toCollection(ArrayList::new));
    referrers.stream().filter(target -> !target.isLive()).forEach(columns::setTrashed);
    referrers.removeIf(target -> !target.isLive());
    for (Target target : referrers) {
      Map<Field, @Nullable Object> toOnes =
          target.changes(
              field ->
                  !field.isCollection()
                      && !Collections.disjoint(
                          removed, Mentions.rowsIn(undo, field, target.current(field))));
      toOnes.replaceAll((field, wanted) -> field.isRequired() ? wanted : null);
      columns.set(target, toOnes);
      writtenAhead.put(target, new HashSet<>(toOnes.keySet()));
    }
    entities.reload(
        columns.run().stream().flatMap(row -> Stream.ofNullable(row.instanceIn(session))).toList());
    giveUpElements(
        referrers,
        (target, field) ->
            !Collections.disjoint(removed, Mentions.rowsIn(undo, field, target.current(field))));
  }

  /** Hibernate writes one collection after another, so a unique element must be free beforehand. */
  private void handOverElements() {
    List<Target> owners =
        draft.where(
            target ->
                target.isWrittenByHibernate() && !target.changes(Field::isCollection).isEmpty());
    if (owners.size() > 1) {
      giveUpElements(
          owners.stream().filter(target -> target.now != null).toList(),
          (target, field) ->
              undo.trash.uniqueValues().keysOf(session, target.row.type()).stream()
                  .anyMatch(key -> UniqueChecks.covers(key, field)));
    }
  }

  /** Flushes the part of some changes to collections that takes elements out. */
  private void giveUpElements(List<Target> targets, BiPredicate<Target, Field> due) {
    Map<Target, Map<Field, @Nullable Object>> edits = new LinkedHashMap<>();
    for (Target target : targets) {
      for (Field field :
          target.changes(field -> field.isCollection() && due.test(target, field)).keySet()) {
        List<?> kept = new ArrayList<>(Field.entriesOf(target.current(field)));
        if (kept.retainAll(new HashSet<>(Field.entriesOf(target.wanted(field))))) {
          edits.computeIfAbsent(target, absent -> new HashMap<>()).put(field, kept);
        }
      }
    }
    if (!edits.isEmpty()) {
      loadForEdit(List.copyOf(edits.keySet()))
          .forEach((target, entity) -> values.set(entity, requireNonNull(edits.get(target))));
      session.flush();
    }
  }

  private void restore() {
    List<Target> restored = draft.moving(Target.Move.RESTORE);
    if (restored.isEmpty()) {
      return;
    }
    undo.moves.untrash(Draft.rowsOf(restored), visibleAmong(restored));
  }

  /**
   * What a revert takes out of {@code orphanRemoval} collections, with all that goes along. Removed
   * in the same flush, an orphan keeps its link, so that a restore brings it back to its owner.
   */
  private Set<RowRef> orphansOfReverts() {
    Deque<RowRef> open = new ArrayDeque<>();
    for (Target owner :
        draft.where(target -> target.isLive() && target.origin.undone().isEmpty())) {
      Removals.releasedBy(undo, owner)
          .forEach(
              (row, field) -> {
                Association association = undo.model.associationOf(field.attribute());
                if (field.isCollection()
                    && association != null
                    && association.removesOrphans()
                    && draft.removes(row)
                    && row.type().declaration().hasTrash()) {
                  open.add(row);
                }
              });
    }
    Map<RowRef, Set<RowRef>> owned = new HashMap<>();
    draft.owners.forEach((row, owners) -> owners.forEach(owner -> Draft.link(owned, owner, row)));
    Set<RowRef> orphans = new LinkedHashSet<>(open);
    while (!open.isEmpty()) {
      owned.getOrDefault(open.remove(), Set.of()).stream().filter(orphans::add).forEach(open::add);
    }
    return orphans;
  }

  private void editAndInsert(Set<RowRef> orphans) {
    Map<Target, Object> edited =
        loadForEdit(draft.where(target -> target.now != null && !editsOf(target).isEmpty()));
    inserts.build(values);
    edited.forEach(
        (target, entity) -> {
          values.setLoaded(entity, valuesBeforeSql(target));
          values.set(entity, editsOf(target));
        });
    for (Target target :
        draft.where(
            target ->
                target.move == Target.Move.NONE && target.isLive() && target.changesAnything())) {
      undo.history.journal(session).events().reverted(target.row.id());
    }
    draft
        .where(target -> target.replaces)
        .forEach(target -> undo.history.journal(session).replaced(target.row));
    inserts.persist(
        () -> {
          remove(orphans);
          session.flush();
        });
    reapplyAfterCallbacks(edited);
  }

  private Map<Target, Object> loadForEdit(List<Target> targets) {
    Map<Target, Object> loaded = entities.load(targets);
    entities.loadNewerCollections(loaded, newerThanSnapshot);
    undo.readTimelines(Draft.rowsOf(targets.stream().filter(target -> !target.isLive()).toList()));
    loaded.forEach(
        (target, entity) -> {
          session.setReadOnly(entity, !target.fields.persister.isMutable());
          if (!target.isLive()) {
            StoredVersion delete = undo.timelineOf(target.row).softDelete();
            undo.moves.showLive(
                target.row, entity, Objects.requireNonNullElse(delete.root(), delete.id()));
          }
        });
    return loaded;
  }

  private static Map<Field, @Nullable Object> editsOf(Target target) {
    return target.isLive()
        ? target.changes(field -> field.write == Field.Write.ENTITY)
        : target.editsInTrash();
  }

  /** The old values of the fields that are written ahead, but for references to deleted rows. */
  private Map<Field, @Nullable Object> valuesBeforeSql(Target target) {
    Map<Field, @Nullable Object> old = new HashMap<>();
    for (Field field : writtenAhead.getOrDefault(target, Set.of())) {
      if (field.write == Field.Write.ENTITY
          && Mentions.rowsIn(undo, field, target.current(field)).stream()
              .noneMatch(draft::removes)) {
        old.put(field, target.current(field));
      }
    }
    return old;
  }

  /**
   * Sets fields again that a {@code @PreUpdate} has overwritten from transient ones which {@code
   * PostLoad} fills. This time the entity is treated as if it had been loaded with them. Doing so
   * from the start would hide the change from callbacks that compare with the loaded state.
   */
  private void reapplyAfterCallbacks(Map<Target, Object> edited) {
    CallbackRegistry callbacks = session.getFactory().getEventEngine().getCallbackRegistry();
    List<Target> mirroring =
        edited.keySet().stream()
            .filter(Target::isLive)
            .filter(
                target ->
                    callbacks.hasRegisteredCallbacks(
                        target.fields.persister.getMappedClass(), CallbackType.POST_LOAD))
            .toList();
    Map<RowRef, CurrentRow> written = undo.read(Draft.rowsOf(mirroring), RowLock.UPDATE);
    boolean again = false;
    for (Target target : mirroring) {
      Map<Field, @Nullable Object> wanted =
          target.changes(
              field ->
                  field.write == Field.Write.ENTITY && field.isWork() && !field.isCollection());
      Map<Field, @Nullable Object> row = requireNonNull(written.get(target.row)).values;
      if (wanted.keySet().stream()
          .anyMatch(field -> !field.same(wanted.get(field), row.get(field)))) {
        Object entity = requireNonNull(edited.get(target));
        values.set(entity, wanted);
        callbacks.postLoad(entity);
        again = true;
      }
    }
    if (again) {
      session.flush();
    }
  }

  private void writeColumns() {
    inserts.correct(columns);
    for (Target target : draft.writtenInTrash()) {
      undo.model
          .furtherMarksOf(target.row.type())
          .forEach(table -> columns.setMark(target.row, table, target.mark()));
    }
    List<Target> unraised = new ArrayList<>();
    draft.where(target -> target.now != null && !target.isLive()).forEach(columns::setTrashed);
    for (Target target : draft.where(target -> target.now != null && target.isLive())) {
      Map<Field, @Nullable Object> direct =
          target.changes(field -> field.write == Field.Write.COLUMN);
      columns.set(target, direct);
      if (target.move == Target.Move.NONE
          && target.row.type().lock() != null
          && editsOf(target).isEmpty()
          && direct.keySet().stream().anyMatch(field -> !field.isPosition())) {
        unraised.add(target);
      }
      if (target.changes.keySet().stream().anyMatch(field -> field.write == Field.Write.NEVER)) {
        noteOutdated(target.row);
      }
    }
    raiseVersions(unraised);
    Set<Object> written = Collections.newSetFromMap(new IdentityHashMap<>());
    columns
        .run()
        .forEach(row -> Optional.ofNullable(row.instanceIn(session)).ifPresent(written::add));
    entities.reload(written);
  }

  private void raiseVersions(List<Target> targets) {
    for (RowState state :
        RowState.read(session, undo.model.database(), Draft.rowsOf(targets), RowLock.CURRENT)) {
      SmartType type = state.row().type();
      Map<SqlColumn, @Nullable Object> next = new HashMap<>();
      next.put(
          requireNonNull(type.lock()), VersionValues.next(type.persister(), state.lock(), session));
      columns.setColumns(requireNonNull(draft.targets.get(state.row())), next);
    }
  }

  /**
   * An owner goes to the trash before what it owns, so that they are one delete. A real delete must
   * come after those of the rows that refer to it.
   */
  private void remove(Set<RowRef> rows) {
    if (rows.isEmpty()) {
      return;
    }
    Map<Target, Object> loaded =
        entities.load(rows.stream().map(row -> requireNonNull(draft.targets.get(row))).toList());
    Map<Target, Object> deleted = new HashMap<>(loaded);
    deleted.keySet().removeIf(target -> !target.isDeletedForGood());
    entities.detachFromOwners(deleted);
    Function<RowRef, Set<RowRef>> earlier =
        row ->
            (row.type().declaration().hasTrash() ? draft.owners : draft.referrers)
                .getOrDefault(row, Set.of());
    List<RowRef> order = Ordering.of(rows, earlier, row -> Set.of());
    undo.moves.cascadingOnlyTo(
        rows,
        () -> {
          // A flush takes along tag links, and the rows with @OnDelete, as part of the same delete.
          for (boolean owned : List.of(false, true)) {
            for (RowRef row : order) {
              Object entity = requireNonNull(loaded.get(draft.targets.get(row)));
              if ((owned || !row.type().declaration().hasTrash() || !draft.owners.containsKey(row))
                  && session.contains(entity)
                  && !InstanceMarks.isKnownTrashed(entity)) {
                session.remove(entity);
              }
            }
            session.flush();
          }
        });
    loaded.keySet().forEach(target -> columns.set(target, target.inTrash));
    columns.run();
  }

  private Set<RowRef> visibleAmong(Collection<Target> targets) {
    Set<RowRef> rows = Draft.rowsOf(targets);
    rows.removeAll(draft.hidden);
    return rows;
  }
}
