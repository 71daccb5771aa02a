package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.UndoConflict;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.DocumentSchemaBuilder;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import dev.smartid.hibernate.internal.trash.TakenValue;
import dev.smartid.hibernate.internal.trash.UniqueValues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.CollectionPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the unique values which the targets of a draft need are free once it has been
 * applied, and notes who has to give them up first. The database's own error would not name the
 * other row, and on PostgreSQL would abort the transaction.
 */
final class UniqueChecks {
  /** How many searches go into one round trip. */
  private static final int BATCH = 100;

  private final Draft draft;
  private final UndoSession undo;
  private final SessionImplementor session;
  private final UniqueValues uniqueValues;
  private final List<Claim> claims = new ArrayList<>();
  private final Map<SmartType, List<UniqueIndex>> positions = new HashMap<>();

  /**
   * The values that a target needs in a row of its own, or in one of its collections.
   *
   * @param fields those that give the values, the changed ones alone if there are such
   * @param entry for a collection, the element
   */
  private record Claim(
      Target target,
      UniqueIndex key,
      List<Field> fields,
      Map<SqlColumn, Object> values,
      @Nullable Object entry,
      List<RowState> holders) {}

  UniqueChecks(Draft draft) {
    this.draft = draft;
    this.undo = draft.undo;
    this.session = undo.session;
    this.uniqueValues = undo.trash.uniqueValues();
  }

  void check() {
    List<Target> written = new ArrayList<>(draft.where(Target::isWrittenByHibernate));
    written.sort(Comparator.comparing(target -> !target.isLive())); // a trashed rival gives way
    for (Target target : written) {
      SmartType type = target.row.type();
      for (UniqueIndex key : uniqueValues.keysOf(session, type)) {
        claimOwn(target, key);
        claimElements(target, key);
      }
      positions
          .computeIfAbsent(type, absent -> positionsOf(undo.model, type))
          .forEach(key -> claimOwn(target, key));
    }
    SelectBatch batch = new SelectBatch(session);
    for (int i = 0; i < claims.size(); i++) {
      Claim claim = claims.get(i);
      uniqueValues.selectHolders(
          batch, claim.target.row, claim.key, claim.values, claim.holders::add);
      if ((i + 1) % BATCH == 0) {
        batch.run();
      }
    }
    batch.run();
    Map<List<?>, RowRef> claimed = new HashMap<>();
    for (Claim claim : claims) {
      claim.holders.sort(Comparator.comparing(RowState::isTrashed));
      long mark = markIn(claim);
      RowState holder =
          claim.holders.stream()
              .filter(found -> mark == 0 ? !givesWay(found, claim) : found.mark() == mark)
              .findFirst()
              .orElse(null);
      RowRef rival =
          claim.values.size() < claim.key.columns().size()
              ? null
              : claimed.putIfAbsent(
                  List.of(claim.key, mark, List.copyOf(claim.values.values())), claim.target.row);
      if (holder != null) {
        refuse(claim, holder.row(), holder.isTrashed() && !draft.returns(holder.row()));
      } else if (rival != null && !rival.equals(claim.target.row)) {
        refuse(claim, rival, false);
      }
    }
    checkSwaps();
  }

  /**
   * Where a constraint has the mark, a trashed row meets only those of the same delete. The rows of
   * its collections get the mark only after their insert.
   */
  private static long markIn(Claim claim) {
    Target target = claim.target;
    return target.isLive()
            || claim.entry != null
            || claim.key.reach() != UniqueIndex.Reach.LIVE_ROWS
        ? 0
        : target.mark();
  }

  /** Whether a constraint is on the table of a collection. */
  static boolean covers(UniqueIndex key, Field field) {
    return field.mapping instanceof FieldMapping.Many many
        && !many.attribute().getCollectionDescriptor().isOneToMany()
        && many.key().table().equals(key.owner().table());
  }

  /**
   * No constraint keeps two members of a list from having one position, but only one of them would
   * then load. Such a key has no name.
   */
  static List<UniqueIndex> positionsOf(SmartModel model, SmartType type) {
    List<UniqueIndex> keys = new ArrayList<>();
    for (Association association : model.associationsTo(type)) {
      CollectionPart index =
          association.attribute() instanceof PluralAttributeMapping plural
              ? CollectionIndex.storedBy(plural)
              : null;
      if (index != null
          && DocumentSchemaBuilder.isVersionedByMembers(association)
          && !EntityTables.isTablePerClass(type.persister())) {
        KeyColumns owner = association.ownerEnd().columns();
        List<String> columns =
            Stream.concat(owner.names().stream(), CollectionIndex.columnsOf(index).names().stream())
                .toList();
        keys.add(
            new UniqueIndex(
                "",
                "",
                EntityTables.keyIn(type.persister(), owner.table()),
                columns,
                UniqueIndex.Reach.LIVE_ROWS));
      }
    }
    return keys;
  }

  private static boolean isPosition(UniqueIndex key) {
    return key.indexName().isEmpty();
  }

  private void claimOwn(Target target, UniqueIndex key) {
    if (target.changes.isEmpty() && !target.returns()) {
      return;
    }
    List<Field> fields = target.fields.in(key);
    List<Field> changed = fields.stream().filter(target.changes::containsKey).toList();
    boolean regains =
        target.move == Target.Move.RESTORE
            && key.reach() == UniqueIndex.Reach.LIVE_ROWS
            && EntityTables.keysOf(target.fields.persister).containsKey(key.owner().table());
    if (changed.isEmpty() && !regains) {
      return;
    }
    if (!changed.isEmpty() && target.move == Target.Move.RESTORE && !isPosition(key)) {
      draft.writtenFirst.add(target.row); // another row may have taken the values that it has
    }
    Map<SqlColumn, @Nullable Object> values = keyValuesOf(target, key);
    fields.forEach(
        field -> values.putAll(Columns.valuesOf(field.mapping, target.wanted(field), undo)));
    claim(target, key, changed.isEmpty() ? fields : changed, values, null);
  }

  private void claimElements(Target target, UniqueIndex key) {
    for (Field field : target.returns() ? target.fields.all : target.changes.keySet()) {
      // MemberChecks knows more about smart members.
      if (!covers(key, field) || undo.model.associationOf(field.attribute()) != null) {
        continue;
      }
      FieldMapping.Many many = (FieldMapping.Many) field.mapping;
      Set<?> held =
          new HashSet<>(
              target.returns() || !target.isLive()
                  ? List.of()
                  : Field.entriesOf(target.current(field)));
      for (Object entry : Field.entriesOf(target.wanted(field))) {
        if (!held.contains(entry)) {
          Map<SqlColumn, @Nullable Object> values = keyValuesOf(target, key);
          addValues(many.element(), many.elementOf(entry), values);
          if (many.hasEntries()) {
            addValues(requireNonNull(many.index()), many.keyOf(entry), values);
          }
          claim(target, key, List.of(field), values, entry);
        }
      }
    }
  }

  private void addValues(
      FieldMapping mapping, @Nullable Object json, Map<SqlColumn, @Nullable Object> values) {
    if (mapping instanceof FieldMapping.Embedded embedded) {
      embedded
          .members()
          .forEach(
              member ->
                  addValues(member.field(), Documents.membersOf(json).get(member.name()), values));
    } else {
      values.putAll(Columns.valuesOf(mapping, json, undo));
    }
  }

  /** A constraint may have some of the columns of a composite key. */
  static Map<SqlColumn, @Nullable Object> keyValuesOf(Target target, UniqueIndex key) {
    Map<SqlColumn, @Nullable Object> values =
        new TreeMap<>(Comparator.comparing(column -> SqlColumn.bare(column.name())));
    List<?> parts = KeyColumns.valuesOf(target.row.key());
    for (int i = 0; i < parts.size() && key.owner().lookup() == null; i++) {
      values.put(key.owner().columns().get(i), parts.get(i));
    }
    return values;
  }

  private void claim(
      Target target,
      UniqueIndex key,
      List<Field> fields,
      Map<SqlColumn, @Nullable Object> known,
      @Nullable Object entry) {
    Set<String> columns = key.bareColumns();
    known.keySet().removeIf(column -> !columns.contains(SqlColumn.bare(column.name())));
    Map<SqlColumn, Object> values = new LinkedHashMap<>();
    known.forEach(
        (column, value) ->
            Optional.ofNullable(value).ifPresent(present -> values.put(column, present)));
    // A null is equal to nothing.
    if (values.size() == known.size()
        && (target.isLive() || !isPosition(key))
        && (!isPosition(key) || values.size() == columns.size())) {
      claims.add(new Claim(target, key, fields, values, entry, new ArrayList<>()));
    }
  }

  /** Whether a row that has the values now no longer counts once the plan has been applied. */
  private boolean givesWay(RowState holder, Claim claim) {
    RowRef row = holder.row();
    UniqueIndex key = claim.key;
    Target other = draft.targets.get(row);
    boolean freedByTrash = key.reach() == UniqueIndex.Reach.LIVE_ROWS;
    if (other != null && other.move == Target.Move.REMOVE) {
      if (!isPosition(key)) {
        if (!other.isDeletedForGood()
            && (!freedByTrash
                || (draft.stillReferenced.contains(row)
                    && Collections.disjoint(other.inTrash.keySet(), other.fields.in(key))
                    && uniqueValues.isReferredTo(session, row)))) {
          return false;
        }
        draft.removedFirst.add(row);
      }
    } else if (other != null && other.isLive() && givesUp(other, claim)) {
      if (claim.entry == null && !isPosition(key)) {
        draft.writtenFirst.add(row);
        if (!(holder.isTrashed() && freedByTrash)) {
          Draft.link(draft.takeovers, claim.target.row, key);
        }
      }
    } else {
      return draft.outOfTheWay.test(claim.target.row, row)
          || (holder.isTrashed()
              && !draft.returns(row)
              && freedByTrash
              && (isPosition(key) || !keepsValues(row, claim.target)));
    }
    draft.needs(claim.target.row, row);
    return true;
  }

  private boolean givesUp(Target holder, Claim claim) {
    if (claim.entry == null) {
      return holder.fields.in(claim.key).stream().anyMatch(holder.changes::containsKey);
    }
    return holder.changes.keySet().stream()
        .anyMatch(
            field ->
                covers(claim.key, field)
                    && !Field.entriesOf(holder.wanted(field)).contains(claim.entry));
  }

  /** Of two trashed rows that both keep a value, the first to return gets it. */
  private boolean keepsValues(RowRef trashed, Target claimant) {
    return uniqueValues.isReferredTo(session, trashed)
        && !(claimant.move == Target.Move.RESTORE
            && uniqueValues.isReferredTo(session, claimant.row));
  }

  /** An entity that both gives and takes a value needs a third one in between. */
  private void checkSwaps() {
    for (RowRef row : draft.writtenFirst) {
      Target target = requireNonNull(draft.targets.get(row));
      for (UniqueIndex key : draft.takeovers.getOrDefault(row, Set.of())) {
        if (!UniqueHandover.canStepAside(target, key)) {
          Field field = target.fields.in(key).get(0);
          draft.conflicts.add(
              new Conflict(
                  target,
                  UndoConflict.Kind.NOT_WRITABLE,
                  field,
                  "it would swap its unique '%s' with another entity, and the column takes no temporary value. Give one of them another value first."
                      .formatted(field)));
        }
      }
    }
  }

  private void refuse(Claim claim, RowRef holder, boolean trashed) {
    boolean named =
        draft.returns(holder)
            ? !draft.hidden.contains(holder)
            : undo.hiddenAmong(List.of(holder)).isEmpty();
    RowRef blocker = named ? holder : null;
    Field field = claim.fields.isEmpty() ? null : claim.fields.get(0);
    Conflict conflict =
        isPosition(claim.key)
            ? new Conflict(
                claim.target,
                UndoConflict.Kind.TAKEN,
                field,
                named
                    ? "%s has the same position in the list. Move or remove %1$s first."
                        .formatted(holder)
                    : "an entity that this session cannot see has the same position in the list. "
                        + Conflict.COPY_BY_HAND)
            : Conflict.of(
                claim.target,
                field,
                TakenValue.of(undo.trash, session, holder.type(), claim.key, blocker, trashed));
    draft.conflicts.add(conflict.blockedBy(blocker));
  }
}
