package dev.smartid.hibernate.internal.undo;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import dev.smartid.hibernate.internal.support.Json;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what ties some targets to others, for a repair that has too many for one {@link Plan}. It
 * need not know those others: targets meet in <em>conditions</em>, which some bring about and
 * others wait for. Naming too many only makes batches larger.
 */
public final class Dependencies {
  private static final Pattern IGNORED_BY_COLLATIONS = Pattern.compile("[\\p{M}\\s]");

  private final UndoSession undo;
  private final Ownership ownership;
  private final Listener listener;
  private final Map<SmartType, List<UniqueIndex>> keys = new HashMap<>();
  private final Map<SmartType, List<Association>> joins = new HashMap<>();

  /** Hears of the ties. A condition is a text with a space, so that it is no id. */
  public interface Listener {
    /** Two entities are, or will be, in one aggregate. */
    void shareAggregate(SmartId one, SmartId other);

    /** An entity must be undone before, or with, those that wait for a condition. */
    void bringsAbout(SmartId entity, String condition);

    void waitsFor(SmartId entity, String condition);
  }

  public Dependencies(UndoSession undo, Listener listener) {
    this.undo = undo;
    this.ownership = new Ownership(undo);
    this.listener = listener;
  }

  public void of(List<Target> targets) {
    Set<RowRef> members = Draft.rowsOf(targets);
    for (Target target : targets) {
      if (target.move != Target.Move.NONE) {
        listener.bringsAbout(target.row.id(), moved(target.row));
      }
      if (target.move == Target.Move.REMOVE) {
        listener.waitsFor(target.row.id(), referrersDone(target.row));
      }
      addUniqueValues(target);
      if (addReferences(target)) {
        Set<RowRef> joined = ownership.ownersNamedBy(target.row, target.wantedValues());
        joined.addAll(ownership.membersListedIn(target.changes).keySet());
        joined.forEach(other -> listener.shareAggregate(target.row.id(), other.id()));
        members.addAll(joined);
      }
    }
    addPresentOwners(members);
  }

  private void addPresentOwners(Set<RowRef> rows) {
    Set<RowRef> seen = new HashSet<>(rows);
    for (Collection<RowRef> level = rows; !level.isEmpty(); ) {
      Map<RowRef, Set<RowRef>> owners = ownership.ownersOf(level);
      owners.forEach(
          (member, own) -> own.forEach(owner -> listener.shareAggregate(member.id(), owner.id())));
      level = owners.values().stream().flatMap(Set::stream).filter(seen::add).toList();
    }
  }

  /**
   * A new reference waits for its target's return, and a removal for those that let go. So a new
   * reference to what is removed makes a cycle, and one plan finds that conflict.
   *
   * @return whether any reference comes or goes
   */
  private boolean addReferences(Target target) {
    SmartId id = target.row.id();

    Set<RowRef> before =
        wasLive(target) ? referencesIn(target.row, target.currentValues()) : Set.of();
    Set<RowRef> after =
        target.isWrittenByHibernate() ? referencesIn(target.row, target.wantedValues()) : Set.of();

    before.stream()
        .filter(row -> !after.contains(row))
        .forEach(row -> listener.bringsAbout(id, referrersDone(row)));
    for (RowRef row : after) {
      if (!before.contains(row)) {
        listener.waitsFor(id, moved(row));
        listener.bringsAbout(id, referrersDone(row));
      }
    }
    return !before.equals(after);
  }

  private Set<RowRef> referencesIn(RowRef row, Map<Field, @Nullable Object> values) {
    Set<RowRef> rows = Mentions.allRowsIn(undo, values);
    row.type().declaration().ends().forEach(end -> undo.model.endOf(row, end).ifPresent(rows::add));
    for (Association join : joins.computeIfAbsent(row.type(), this::joinsOf)) {
      ownership.joinedTo(join, row, values).ifPresent(rows::add);
    }
    return rows;
  }

  /** The associations whose join columns a type's rows may have, each with that type as target. */
  private List<Association> joinsOf(SmartType type) {
    List<Association> found = new ArrayList<>(undo.model.associationsTo(type));
    undo.model.types().stream()
        .flatMap(other -> undo.model.associationsTo(other).stream())
        .filter(toOne -> toOne.kind() == Association.Kind.TO_ONE && type.equals(toOne.ownerType()))
        .map(Association::reversed)
        .forEach(found::add);
    return found;
  }

  /** Two that want the same value make a cycle too. */
  private void addUniqueValues(Target target) {
    Predicate<Field> affected =
        field -> target.move != Target.Move.NONE || target.changes.containsKey(field);
    // A trashed row keeps its values while live ones refer to it.
    Set<String> held =
        wasLive(target) || target.move == Target.Move.RESTORE
            ? uniqueValuesOf(target, affected, target::current)
            : Set.of();
    Set<String> wanted =
        target.isWrittenByHibernate() ? uniqueValuesOf(target, affected, target::wanted) : Set.of();
    held.forEach(value -> listener.bringsAbout(target.row.id(), value));
    for (String value : wanted) {
      listener.waitsFor(target.row.id(), value);
      listener.bringsAbout(target.row.id(), value);
    }
  }

  /** The values under constraints, and the one-to-many members, which only one owner can have. */
  private Set<String> uniqueValuesOf(
      Target target, Predicate<Field> affected, Function<Field, @Nullable Object> valueOf) {
    Set<String> values = new LinkedHashSet<>();
    List<UniqueIndex> own = keys.computeIfAbsent(target.row.type(), this::keysOf);
    for (UniqueIndex key : own) {
      List<Field> fields = target.fields.in(key);
      if (fields.stream().anyMatch(affected)
          && fields.stream().allMatch(field -> valueOf.apply(field) != null)) {
        List<String> parts = new ArrayList<>();
        fields.forEach(field -> parts.add(Json.write(valueOf.apply(field))));
        UniqueChecks.keyValuesOf(target, key)
            .forEach(
                (column, part) -> {
                  if (key.bareColumns().contains(SqlColumn.bare(column.name()))) {
                    parts.add(String.valueOf(part));
                  }
                });
        values.add(free(key.owner().table() + key.columns() + parts));
      }
    }
    for (Field field : target.fields.all) {
      if (field.isCollection() && affected.test(field) && isExclusive(field, own)) {
        FieldMapping.Many many = (FieldMapping.Many) field.mapping;
        Field.entriesOf(valueOf.apply(field))
            .forEach(
                entry ->
                    values.add(
                        free(many.role().getFullPath() + Json.write(many.elementOf(entry)))));
      }
    }
    return values;
  }

  private boolean isExclusive(Field collection, List<UniqueIndex> own) {
    Association association = undo.model.associationOf(collection.attribute());
    return (association != null && MemberChecks.isOneToMany(association))
        || own.stream().anyMatch(key -> UniqueChecks.covers(key, collection));
  }

  private List<UniqueIndex> keysOf(SmartType type) {
    return Stream.concat(
            undo.trash.uniqueValues().keysOf(undo.session, type).stream(),
            UniqueChecks.positionsOf(undo.model, type).stream())
        .toList();
  }

  private static boolean wasLive(Target target) {
    return target.now != null && target.now.isLive();
  }

  private static String moved(RowRef row) {
    return "moved " + row;
  }

  private static String referrersDone(RowRef row) {
    return "released " + row;
  }

  /** A collation may take texts for equal that differ in case, accents or padding. */
  private static String free(String value) {
    String plain =
        IGNORED_BY_COLLATIONS
            .matcher(Normalizer.normalize(value, Normalizer.Form.NFKD))
            .replaceAll("");
    return "free " + plain.toLowerCase(Locale.ROOT);
  }
}
