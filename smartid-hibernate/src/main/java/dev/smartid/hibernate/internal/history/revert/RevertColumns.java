package dev.smartid.hibernate.internal.history.revert;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.RestoreConflictException;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a revert that would write a unique value that another row has, or a join column that
 * refers to a trashed owner. The database's own error would not name the other row, and on
 * PostgreSQL would abort the transaction.
 */
final class RevertColumns {
  private final SmartModel model;
  private final SessionImplementor session;
  private final TrashRules trash;
  private final VisibleRows visible;
  private final RowRef row;
  private final EntityPersister persister;
  private final String source;

  /** A field's old value in a row of the entity, or of one of its collections. */
  private record Value(
      String path, FieldMapping.Stored mapping, @Nullable Object json, boolean changed) {}

  /** The values for some columns of a table, and the changed fields that they come from. */
  private record Match(Map<SqlColumn, Object> values, Set<String> fields) {
    String names() {
      return fields.stream().collect(joining("', '", "'", "'"));
    }
  }

  RevertColumns(
      HistoryServices history,
      TrashRules trash,
      SessionImplementor session,
      RowRef row,
      EntityPersister persister,
      String source) {
    this.model = history.model();
    this.session = session;
    this.trash = trash;
    this.visible = new VisibleRows(history, session);
    this.row = row;
    this.persister = persister;
    this.source = source;
  }

  void check(List<RevertedField> fields) {
    List<Value> own = new ArrayList<>();
    List<List<Value>> rows = new ArrayList<>(List.of(own));
    for (RevertedField field : fields) {
      collect(field.member().name(), field.member().field(), field.then(), field.now(), own, rows);
    }
    for (UniqueIndex key : trash.keysOf(session, row.type())) {
      for (List<Value> values : rows) {
        match(values, key.owner().table(), key.bareColumns())
            .ifPresent(match -> checkUnique(key, match));
      }
    }
    if (!trash.includesTrashed(session)) {
      model.associationsTo(row.type()).forEach(association -> checkOwner(association, own));
    }
  }

  /**
   * Adds a field's values to those of its row, and a row for each element that would be restored.
   */
  private void collect(
      String path,
      FieldMapping mapping,
      @Nullable Object then,
      @Nullable Object now,
      List<Value> values,
      List<List<Value>> rows) {
    if (mapping instanceof FieldMapping.Stored stored) {
      values.add(new Value(path, stored, then, !Objects.equals(then, now)));
    } else if (mapping instanceof FieldMapping.Embedded embedded) {
      Map<?, ?> old = Documents.membersOf(then);
      for (FieldMapping.Member member : embedded.members()) {
        String name = member.name();
        if (then == null || member.isIn(old)) {
          Object present = Documents.membersOf(now).get(name);
          collect(path + "." + name, member.field(), old.get(name), present, values, rows);
        }
      }
    } else if (mapping instanceof FieldMapping.Many many
        && then instanceof List<?> entries
        && model.associationOf(many.attribute()) == null) { // RevertChecks checks smart members
      Set<?> kept = new HashSet<>(now instanceof List<?> present ? present : List.of());
      for (Object entry : entries) {
        if (!kept.contains(entry)) {
          List<Value> element = new ArrayList<>();
          collect(path, many.element(), many.elementOf(entry), null, element, rows);
          if (many.hasEntries()) {
            collect(path, requireNonNull(many.index()), many.keyOf(entry), null, element, rows);
          }
          rows.add(element);
        }
      }
    }
  }

  /** Empty if none of the columns changes, or one of them would be null. */
  private Optional<Match> match(List<Value> values, String table, Set<String> columns) {
    Predicate<SqlColumn> wanted =
        column -> columns.contains(SqlColumn.bare(column.name())) && isIn(column, table);
    List<Value> found =
        values.stream()
            .filter(value -> value.mapping.stored().columns().stream().anyMatch(wanted))
            .toList();
    if (found.stream().noneMatch(Value::changed)
        || found.stream().anyMatch(value -> value.json == null)) {
      return Optional.empty();
    }
    Match match = new Match(new LinkedHashMap<>(), new TreeSet<>());
    for (Value value : found) {
      Object stored = storedValueOf(value);
      if (stored == null) {
        return Optional.empty();
      }
      List<SqlColumn> own = columnsOf(value.mapping);
      for (int i = 0; i < own.size(); i++) {
        if (wanted.test(own.get(i))) {
          match.values.put(own.get(i), own.size() == 1 ? stored : ((List<?>) stored).get(i));
        }
      }
      if (value.changed) {
        match.fields.add(value.path);
      }
    }
    return Optional.of(match);
  }

  /** With {@code TABLE_PER_CLASS}, an inherited column is mapped to the table of the superclass. */
  private boolean isIn(SqlColumn column, String table) {
    return (EntityTables.isTablePerClass(persister)
            && EntityTables.keysOf(persister).containsKey(table))
        ? table.equals(EntityTables.ownTable(persister))
        : column.table().equals(table);
  }

  private static List<SqlColumn> columnsOf(FieldMapping.Stored mapping) {
    return mapping instanceof FieldMapping.Basic basic
        ? List.of(new SqlColumn(basic.column().table(), basic.column().name(), basic.mapping()))
        : mapping.stored().columns();
  }

  private @Nullable Object storedValueOf(Value value) {
    if (value.mapping instanceof FieldMapping.Basic basic) {
      return basic.decodeColumn(value.json, session);
    }
    FieldMapping.Reference reference = (FieldMapping.Reference) value.mapping;
    Object key = reference.decodeKey(requireNonNull(value.json), session);
    KeyColumns referenced = reference.referenced();
    return referenced == null
        ? key
        : lookUp(
            reference.target(),
            referenced,
            EntityTables.keyIn(reference.target(), referenced.table()),
            key);
  }

  /** Reads some columns of the row in which other columns have a value. */
  private @Nullable Object lookUp(
      EntityPersister entity, KeyColumns wanted, KeyColumns by, Object value) {
    List<@Nullable Object> found = new ArrayList<>();
    Jdbc.lookUp(
        session,
        new Sql(
                "select %s from %s t where "
                    .formatted(wanted.list("t"), EntityTables.sourceOf(entity, by.table())))
            .add(by.in("t", List.of(value))),
        result -> found.add(wanted.read(result, 1, session)));
    return found.isEmpty() ? null : found.get(0);
  }

  private void checkUnique(UniqueIndex key, Match match) {
    TrashRules.ConflictingRow conflict =
        trash.conflictWith(session, row, key, match.values).orElse(null);
    if (conflict == null) {
      return;
    }
    String problem = "Cannot revert to %s: %s has the same value in the unique field %s. %s";
    if (!visible.mayName(conflict.row())) {
      throw new RestoreConflictException(
          row.id(),
          row.id(),
          problem.formatted(
              source,
              "an entity that this session cannot see",
              match.names(),
              "Copy the fields you need from history().at(..)."));
    }
    String remedy =
        !conflict.trashed()
            ? "Change or remove %s first."
            : key.reach() == UniqueIndex.Reach.LIVE_ROWS
                ? "%s is in the trash, but keeps the value while live entities refer to it. Change those references first."
                : "%s is in the trash, but the constraint covers trashed rows. Restore it and change the value first.";
    throw new RestoreConflictException(
        row.id(),
        conflict.row().id(),
        problem.formatted(source, conflict.row(), match.names(), remedy.formatted(conflict.row())));
  }

  /** Checks the owner, if the entity maps the join column as a basic field and not as a to-one. */
  private void checkOwner(Association association, List<Value> values) {
    SmartType type = association.ownerType();
    if (type == null
        || association.kind() == Association.Kind.TO_ONE
        || association.kind() == Association.Kind.JOIN_TABLE) {
      return;
    }
    Association.End end = association.ownerEnd();
    List<String> names = end.columns().names().stream().map(SqlColumn::bare).toList();
    String table =
        EntityTables.isTablePerClass(persister)
            ? EntityTables.ownTable(persister)
            : end.columns().table();
    Match match = match(values, table, Set.copyOf(names)).orElse(null);
    if (match == null || match.values.size() != names.size()) {
      return;
    }
    // The values are bound with the fields' types, which may differ from those of the owner's
    // key.
    KeyColumns referenced = Objects.requireNonNullElse(end.referenced(), type.key());
    KeyColumns given = new KeyColumns(List.copyOf(match.values.keySet()));
    Object ownerKey =
        lookUp(
            end.entity(),
            EntityTables.keyIn(end.entity(), referenced.table()),
            given.as(
                referenced.table(),
                given.names().stream()
                    .map(name -> referenced.names().get(names.indexOf(SqlColumn.bare(name))))
                    .toList()),
            requireNonNull(KeyColumns.keyOf(List.copyOf(match.values.values()))));
    if (ownerKey != null
        && RowState.isTrashed(session, model.database(), type.row(ownerKey), RowLock.SHARE)) {
      throw RevertChecks.trashedTarget(
          source, String.join("', '", match.fields), type.row(ownerKey));
    }
  }
}
