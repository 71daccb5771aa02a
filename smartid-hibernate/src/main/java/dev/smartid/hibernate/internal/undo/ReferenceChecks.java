package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.smartid.UndoConflict;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.read.KeyReuseCheck;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartPersister;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.trash.DeleteGuards;
import dev.smartid.hibernate.internal.trash.Mention;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Checks that what the targets of a draft would refer to is there once it has been applied. */
final class ReferenceChecks {
  private final Draft draft;
  private final UndoSession undo;
  private final SmartModel model;
  private final SessionImplementor session;
  private final List<Wish> wishes = new ArrayList<>();

  /** The owners that join columns name, by association and value. */
  private final Map<List<?>, Optional<RowRef>> joined = new HashMap<>();

  /** What a target's references are to its entity. */
  private enum Sort {
    /** An association that the row does not have yet. */
    NEW,
    /** The same, for an element of a collection. A filter may hide that. */
    NEW_MEMBER,
    /** An association that a trashed row has kept. */
    KEPT,
    /** A {@code SmartId} value, which may name an entity that never existed. */
    ID
  }

  private record Wish(Target target, Field field, RowRef row, Sort sort) {
    KeyReuseCheck.Reference reference() {
      return new KeyReuseCheck.Reference(row, target.origin.time().plus(1, ChronoUnit.MICROS));
    }
  }

  ReferenceChecks(Draft draft) {
    this.draft = draft;
    this.undo = draft.undo;
    this.model = undo.model;
    this.session = undo.session;
  }

  void check() {
    for (Target target : draft.where(target -> target.move != Target.Move.REMOVE)) {
      (target.returns() ? target.wantedValues() : target.changes)
          .forEach((field, wanted) -> collect(target, field, wanted));
      collectOwners(target);
    }
    new MemberChecks(draft).check();
    if (wishes.isEmpty()) {
      return;
    }
    Set<RowRef> rows = wishes.stream().map(Wish::row).collect(toCollection(LinkedHashSet::new));
    Map<RowRef, Boolean> trashed = new HashMap<>();
    RowState.read(session, model.database(), rows, undo.lock(RowLock.SHARE))
        .forEach(state -> trashed.put(state.row(), state.isTrashed()));
    Set<RowRef> hidden =
        new VisibleRows(undo.history, session).hiddenAmong(trashed.keySet(), Lookup.BY_ID);
    Erasures erasures = new Erasures(undo, rows);
    undo.readTimelines(rows.stream().filter(row -> draft.isLeftInTrash(row, trashed)).toList());
    Set<KeyReuseCheck.Reference> reused =
        undo.keyReuse.reusedAmong(
            wishes.stream()
                .filter(wish -> trashed.containsKey(wish.row) && mayMeetNewEntity(wish))
                .map(Wish::reference)
                .collect(toSet()),
            undo.takesBack);
    for (Wish wish : wishes) {
      if (!draft.outOfTheWay.test(wish.target.row, wish.row)) {
        check(wish, trashed.get(wish.row), hidden.contains(wish.row), erasures)
            .or(
                () ->
                    mayMeetNewEntity(wish) && reused.contains(wish.reference())
                        ? Optional.of(keyReused(wish))
                        : Optional.empty())
            .ifPresent(conflict -> refuse(wish, conflict));
      }
    }
  }

  /** A trashed owner would have lost such a member anyway. */
  private void refuse(Wish wish, Conflict conflict) {
    if (wish.sort == Sort.NEW_MEMBER && !wish.target.isLive()) {
      draft.forgo(wish.target, wish.field, wish.row);
    } else {
      draft.conflicts.add(conflict);
    }
  }

  /** An entity that the same plan brings back or reverts is the one that was meant. */
  private boolean mayMeetNewEntity(Wish wish) {
    boolean reverted =
        wish.target.origin.undone().isEmpty()
            && (draft.targets.containsKey(wish.row) || draft.settled.contains(wish.row));
    return wish.sort != Sort.ID
        && !wish.row.equals(wish.target.row)
        && !draft.returns(wish.row)
        && !reverted;
  }

  /** A revert cannot be told to overwrite, so it refuses. */
  private Conflict keyReused(Wish wish) {
    boolean undoes = !wish.target.origin.undone().isEmpty();
    boolean named = undo.hiddenAmong(List.of(wish.row)).isEmpty();
    return new Conflict(
            wish.target,
            UndoConflict.Kind.TARGET_GONE,
            wish.field,
            "'%s' refers to %s, which was removed, and whose id a new entity has taken since. Undo those changes first, or %s."
                .formatted(
                    wish.field,
                    wish.row,
                    undoes
                        ? "overwrite to refer to the new entity"
                        : "copy the fields you need from history().at(..)"))
        .blockedBy(named ? wish.row : null)
        .overwritableIf(undoes);
  }

  private void collect(Target target, Field field, @Nullable Object wanted) {
    Set<Mention> mentions = Mentions.in(undo, field, wanted);
    Set<Mention> present =
        mentions.isEmpty() ? Set.of() : Mentions.in(undo, field, target.current(field));
    for (Mention mention : mentions) {
      RowRef row = mention.row();
      FieldMapping.Reference reference = mention.reference();
      if (present.contains(mention)) {
        if (row != null && reference != null && target.returns() && !mention.member()) {
          wishes.add(new Wish(target, field, row, Sort.KEPT));
        }
      } else if (row != null) {
        wishes.add(
            new Wish(
                target,
                field,
                row,
                reference == null ? Sort.ID : mention.member() ? Sort.NEW_MEMBER : Sort.NEW));
      } else if (!requireNonNull(reference).exists(mention.json(), session)) {
        draft.conflicts.add(
            missing(
                target, field, reference.target(), reference.decodeKey(mention.json(), session)));
      }
    }
  }

  /** The entity may map the join column of its owner as a basic field, and not as a to-one. */
  private void collectOwners(Target target) {
    for (Association association : model.associationsTo(target.row.type())) {
      SmartType type = association.ownerType();
      if (type == null
          || association.kind() == Association.Kind.TO_ONE
          || association.kind() == Association.Kind.JOIN_TABLE) {
        continue;
      }
      Association.End end = association.ownerEnd();
      EntityPersister persister = target.fields.persister;
      String table = EntityTables.tableOf(persister, end.columns().columns().get(0));
      List<String> names = end.columns().names().stream().map(SqlColumn::bare).toList();
      Predicate<Field> joins =
          field ->
              field.mapping instanceof FieldMapping.Basic
                  && Columns.isAmong(field, persister, table, Set.copyOf(names));
      Field changed = target.changes.keySet().stream().filter(joins).findFirst().orElse(null);
      if (changed != null) {
        Map<SqlColumn, @Nullable Object> values = new LinkedHashMap<>();
        target.fields.all.stream()
            .filter(joins)
            .forEach(
                field ->
                    values.putAll(Columns.valuesOf(field.mapping, target.wanted(field), undo)));
        Object value = KeyColumns.keyOf(new ArrayList<>(values.values()));
        if (value != null && values.size() == names.size()) {
          joined
              .computeIfAbsent(
                  List.of(association.name(), value),
                  absent -> ownerNamed(association, names, List.copyOf(values.keySet()), value))
              .ifPresent(owner -> wishes.add(new Wish(target, changed, owner, Sort.NEW)));
        }
      }
    }
  }

  /** The value is bound with the types of the fields, which may differ from those of the key. */
  private Optional<RowRef> ownerNamed(
      Association association, List<String> names, List<SqlColumn> columns, Object value) {
    SmartType type = requireNonNull(association.ownerType());
    Association.End end = association.ownerEnd();
    KeyColumns referenced = Objects.requireNonNullElse(end.referenced(), type.key());
    KeyColumns given = new KeyColumns(columns);
    KeyColumns by =
        given.as(
            referenced.table(),
            given.names().stream()
                .map(name -> referenced.names().get(names.indexOf(SqlColumn.bare(name))))
                .toList());
    Object key =
        Columns.lookUp(
            session, end.entity(), EntityTables.keyIn(end.entity(), referenced.table()), by, value);
    // A foreign key would refuse an owner that is missing, unless the plan inserts it again.
    return Optional.ofNullable(key).map(type::row);
  }

  /** Takes whether the row is in the trash, or null if there is none. */
  private Optional<Conflict> check(
      Wish wish, @Nullable Boolean trashed, boolean hidden, Erasures erasures) {
    Target target = wish.target;
    RowRef row = wish.row;
    if (wish.sort != Sort.KEPT
        && erasures.isErased(
            row, trashed == null && !draft.returns(row) ? Instant.MIN : target.origin.time())) {
      return Optional.of(
          new Conflict(
              target,
              UndoConflict.Kind.TARGET_GONE,
              wish.field,
              "'%s' refers to %s, which has been erased%s. %s"
                  .formatted(
                      wish.field,
                      row,
                      trashed == null ? "" : ", and another entity has taken its id",
                      Conflict.COPY_BY_HAND)));
    }
    if (wish.sort == Sort.ID || row.equals(target.row)) {
      return Optional.empty();
    }
    if (draft.returns(row)) {
      draft.needs(target.row, row);
      return draft.insertsIntoTrash(row) ? checkTrashed(wish) : Optional.empty();
    }
    Target other = draft.targets.get(row);
    if (other != null && other.isDeletedForGood()) {
      return Optional.of(
          new Conflict(
                  target,
                  UndoConflict.Kind.TARGET_GONE,
                  wish.field,
                  "'%s' refers to %s, which would be deleted.".formatted(wish.field, row))
              .blockedBy(row));
    }
    if (trashed == null
        ? wish.sort != Sort.KEPT || isDeletedSince(wish)
        : wish.sort == Sort.NEW && (hidden || isRestricted(row))) {
      Conflict conflict = missing(target, wish.field, row.type().persister(), row.key());
      return Optional.of(trashed == null ? conflict.blockedBy(row) : conflict);
    }
    return draft.removes(row) || Boolean.TRUE.equals(trashed)
        ? checkTrashed(wish)
        : Optional.empty();
  }

  /** For a reference to an entity that is in the trash once the draft has been applied. */
  private Optional<Conflict> checkTrashed(Wish wish) {
    Target target = wish.target;
    RowRef row = wish.row;
    boolean refuses = DeleteGuards.refuses(row.type());
    if (!target.isLive() || (wish.sort == Sort.KEPT && !refuses)) {
      return Optional.empty();
    }
    // The entity referred to a trashed one then too.
    if (undo.includesTrashed()
        || (!refuses
            && !target.origin.undone().isEmpty()
            && undo.timelineOf(row).wasTrashedAt(target.origin.time()))) {
      draft.namesTrashed = true;
      return Optional.empty();
    }
    if (!draft.returns(row) && !undo.hiddenAmong(List.of(row)).isEmpty()) {
      return Optional.of(missing(target, wish.field, row.type().persister(), row.key()));
    }
    return Optional.of(
        new Conflict(
                target,
                UndoConflict.Kind.TARGET_TRASHED,
                wish.field,
                (draft.removes(row) || draft.insertsIntoTrash(row)
                        ? "'%s' refers to %s, which would go to the trash."
                        : "'%s' refers to %s, which is in the trash. Restore %2$s first.")
                    .formatted(wish.field, row))
            .blockedBy(row));
  }

  /**
   * Without a foreign key, as with {@code @Any}, a trashed row does not keep its target in being.
   */
  private boolean isDeletedSince(Wish wish) {
    Timeline timeline = undo.timelineOf(wish.row);
    StoredVersion last = timeline.last();
    return last != null
        && last.action() == VersionAction.DELETED
        && timeline.mayHaveBeenLiveAt(wish.target.origin.time());
  }

  private boolean isRestricted(RowRef row) {
    return row.type().persister().hasWhereRestrictions() && row.load(session) == null;
  }

  private static Conflict missing(Target target, Field field, EntityPersister entity, Object key) {
    return new Conflict(
        target,
        UndoConflict.Kind.TARGET_GONE,
        field,
        "'%s' refers to the %s %s, which has been deleted or is hidden from this session. %s, or copy the fields you need from history().at(..)."
            .formatted(
                field,
                entity.getMappedClass().getSimpleName(),
                key,
                entity instanceof SmartPersister ? "Undo that delete" : "Insert that again"));
  }
}
