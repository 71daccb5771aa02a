package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is to become of one entity. */
public final class Target {
  /** What happens to the row itself. */
  enum Move {
    NONE,
    /** To the trash, or for a type without one, a real delete. */
    REMOVE,
    RESTORE,
    INSERT
  }

  final RowRef row;
  final Fields fields;
  final @Nullable CurrentRow now;
  final Move move;
  final Origin origin;

  /** The fields that get another value. For an insert, all that its document has. */
  final Map<Field, @Nullable Object> changes = new LinkedHashMap<>();

  /** The values that it gets once it is back in the trash, as it had them there before. */
  final Map<Field, @Nullable Object> inTrash = new LinkedHashMap<>();

  /** What the undone versions gave to the fields that they changed. */
  final Map<Field, @Nullable Object> undoneValues = new HashMap<>();

  /** What the entity's own history puts in the way. */
  final List<Conflict> conflicts = new ArrayList<>();

  /** The entity that it goes or returns with, if it was not asked for itself. */
  @Nullable Target cause;

  /** Whether the row is now that of another entity, which has used the key again. */
  boolean replaces;

  /** For an insert, the last state that the row had. */
  Documents.@Nullable Document lastState;

  /** For an insert of a row that was deleted from the trash, a version that has it there. */
  @Nullable StoredVersion trashed;

  Target(RowRef row, Fields fields, @Nullable CurrentRow now, boolean live, Origin origin) {
    this.row = row;
    this.fields = fields;
    this.now = now;
    this.origin = origin;
    if (live == (now != null && now.isLive())) {
      this.move = Move.NONE;
    } else {
      this.move = !live ? Move.REMOVE : now == null ? Move.INSERT : Move.RESTORE;
    }
  }

  /**
   * The entity is to be live, with the state of a document. It keeps the fields that this lacks.
   *
   * @param now null if its row is gone
   */
  static Target toState(
      UndoSession undo,
      RowRef row,
      @Nullable CurrentRow now,
      Documents.Document state,
      Origin origin) {
    Target target =
        new Target(
            row, now == null ? undo.fieldsOf(state.schema()) : now.fields, now, true, origin);
    target.fields.valuesIn(state).forEach(target::set);
    target.lastState = now == null ? state : null;
    return target;
  }

  /** The entity is not to be live. */
  static Target toRemoved(CurrentRow now, Origin origin) {
    return new Target(now.row(), now.fields, now, false, origin);
  }

  /** A trashed entity is to be live again, as it is. */
  static Target toRestored(CurrentRow now, Origin origin) {
    return new Target(now.row(), now.fields, now, true, origin);
  }

  Target along(Target other) {
    cause = other;
    return this;
  }

  public RowRef row() {
    return row;
  }

  void set(Field field, @Nullable Object value) {
    if (now != null && field.same(value, now.values.get(field))) {
      changes.remove(field);
    } else {
      changes.put(field, value);
    }
  }

  void dropMembers(UndoSession undo, Field collection, Set<RowRef> members) {
    FieldMapping.Many many = (FieldMapping.Many) collection.mapping;
    set(
        collection,
        Field.entriesOf(wanted(collection)).stream()
            .filter(entry -> many.memberOf(entry, undo.session).filter(members::contains).isEmpty())
            .toList());
  }

  /** Whether applying it would write anything. */
  boolean changesAnything() {
    return move != Move.NONE
        || changes.keySet().stream().anyMatch(field -> field.write != Field.Write.NEVER);
  }

  /** Whether the entity is live afterwards. */
  boolean isLive() {
    return move == Move.NONE ? now != null && now.isLive() : move != Move.REMOVE && trashed == null;
  }

  /** Whether Hibernate writes the entity, so that its references and unique values must hold. */
  boolean isWrittenByHibernate() {
    return isLive() || move == Move.INSERT || !editsInTrash().isEmpty();
  }

  /**
   * What Hibernate writes for an entity that stays in the trash: the fields in its further tables,
   * whose rows may have to be inserted.
   */
  Map<Field, @Nullable Object> editsInTrash() {
    return move == Move.NONE && !isLive()
        ? changes(
            field ->
                undoneValues.containsKey(field)
                    && field.write == Field.Write.ENTITY
                    && fields.isInFurtherTable(field))
        : Map.of();
  }

  /** The mark of an entity that stays in the trash, or is inserted there. */
  long mark() {
    return trashed != null ? trashed.mark() : requireNonNull(now).stored.mark();
  }

  public boolean isRemoved() {
    return move == Move.REMOVE;
  }

  /** Whether it leaves the trash, or is inserted again. That may be into the trash. */
  boolean returns() {
    return move == Move.RESTORE || move == Move.INSERT;
  }

  boolean isDeletedForGood() {
    return move == Move.REMOVE && !row.type().declaration().hasTrash();
  }

  @Nullable Object current(Field field) {
    return now == null ? field.empty() : now.values.get(field);
  }

  @Nullable Object wanted(Field field) {
    return changes.containsKey(field) ? changes.get(field) : current(field);
  }

  Map<Field, @Nullable Object> currentValues() {
    return now == null ? Map.of() : now.values;
  }

  Map<Field, @Nullable Object> wantedValues() {
    Map<Field, @Nullable Object> values = new LinkedHashMap<>(currentValues());
    values.putAll(changes);
    return values;
  }

  /** The changes of some of the fields. */
  Map<Field, @Nullable Object> changes(Predicate<Field> wanted) {
    Map<Field, @Nullable Object> some = new LinkedHashMap<>(changes);
    some.keySet().removeIf(wanted.negate());
    return some;
  }
}
