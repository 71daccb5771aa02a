package dev.smartid.hibernate.internal.undo;

import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A collection keeps the links of its trashed members, but neither shows nor drops them. */
final class TrashedMembers {
  private TrashedMembers() {}

  /**
   * Whether a target takes its unwanted trashed members out, or else a restore would bring them
   * back into the collection. A part stays with its owner, and a revert deals only with what is
   * shown.
   */
  static boolean areTakenOut(Target target, Field field) {
    return !target.origin.undone().isEmpty()
        && field.holdsEntities()
        && field.mapping instanceof FieldMapping.Many many
        && many.attribute().getCollectionDescriptor().needsRemove()
        && !Association.cascadesRemove(field.attribute());
  }

  /** A field's value without the trashed members that another value lacks. */
  static @Nullable Object without(
      UndoSession undo, Field field, @Nullable Object value, @Nullable Object other) {
    return without(undo, field, value, other, row -> false);
  }

  /** The same, but for those that are about to leave the trash. */
  static @Nullable Object without(
      UndoSession undo,
      Field field,
      @Nullable Object value,
      @Nullable Object other,
      Predicate<RowRef> returning) {
    if (!(field.mapping instanceof FieldMapping.Many many) || field.same(value, other)) {
      return value;
    }
    Set<RowRef> extra = Mentions.rowsIn(undo, field, value);
    extra.removeAll(Mentions.rowsIn(undo, field, other));
    extra.removeIf(returning);
    Set<RowRef> trashed = undo.trashedAmong(extra);
    List<@Nullable Object> rest = new ArrayList<>(Field.entriesOf(value));
    rest.removeIf(
        entry -> many.memberOf(entry, undo.session).filter(trashed::contains).isPresent());
    return rest;
  }
}
