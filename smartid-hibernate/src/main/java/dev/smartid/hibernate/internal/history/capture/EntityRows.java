package dev.smartid.hibernate.internal.history.capture;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.store.Documents.Document;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.support.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/** The rows that one entity has in all its tables, in which writes can be made and taken back. */
final class EntityRows {
  private static final System.Logger LOG = System.getLogger(EntityRows.class.getName());

  private final RowRef entity;
  private final RowReader reader;
  private final Map<CaptureSource, TableRow> rows = new HashMap<>();
  private final Map<NavigableRole, Elements> elements = new HashMap<>();

  /** The collections that may have further elements. A state leaves them out. */
  private final Set<NavigableRole> unknown = new HashSet<>();

  private int unreadableElements;

  EntityRows(RowRef entity, RowReader reader, List<TableRow> current) {
    this.entity = entity;
    this.reader = reader;
    current.forEach(row -> set(row, true));
  }

  EntityRows copy() {
    EntityRows copy = new EntityRows(entity, reader, List.of());
    copy.rows.putAll(rows);
    elements.forEach((role, own) -> copy.elements.put(role, own.copy()));
    copy.unknown.addAll(unknown);
    copy.unreadableElements = unreadableElements;
    return copy;
  }

  /** Without a version, they are all unknown. One that a version lacks was added since, empty. */
  void takeCollectionsFrom(@Nullable Document version) {
    if (version == null) {
      reader.collections().forEach(many -> unknown.add(many.role()));
      return;
    }
    for (DocumentField field : DocumentField.of(version.schema()).toList()) {
      if (field.mapping() instanceof FieldMapping.Many many
          && field.valueIn(version.json()) instanceof List<?> entries) {
        elements.put(many.role(), Elements.of(many, entries));
      }
    }
  }

  boolean exists() {
    return root() != null;
  }

  @Nullable TableRow rowIn(CaptureSource source) {
    return rows.get(source);
  }

  /** Whether it has all elements of a table's collections. */
  boolean knows(CaptureSource source) {
    return source.collections.stream().noneMatch(many -> unknown.contains(many.role()));
  }

  /** Returns what gives other rows of the entity the ones that it now has in a table. */
  Consumer<EntityRows> snapshotOf(CaptureSource source) {
    EntityRows snapshot = new EntityRows(entity, reader, List.of());
    snapshot.take(source, this);
    return other -> other.take(source, snapshot);
  }

  void clear(CaptureSource source) {
    take(source, new EntityRows(entity, reader, List.of()));
  }

  private void take(CaptureSource source, EntityRows other) {
    rows.compute(source, (same, old) -> other.rows.get(source));
    for (FieldMapping.Many many : source.collections) {
      elements.put(many.role(), other.elementsOf(many.role()).copy());
      unknown.remove(many.role());
      if (other.unknown.contains(many.role())) {
        unknown.add(many.role());
      }
    }
  }

  /** A queued row of a collection, with the elements that it stands for among these rows. */
  TableRow asHeld(TableRow row) {
    Map<NavigableRole, CollectionReader.Element> held = new HashMap<>(row.elements());
    for (FieldMapping.Many many : row.source().collections) {
      if (!unknown.contains(many.role())) {
        held.computeIfPresent(
            many.role(), (role, queued) -> elementsOf(role).find(queued, row.isComplete()));
      }
    }
    return row.withElements(held);
  }

  void undo(TableRow row, boolean added) {
    set(added && !row.isComplete() ? asHeld(row) : row, !added);
  }

  void set(TableRow row, boolean present) {
    if (row.source().collections.isEmpty()) {
      rows.compute(row.source(), (source, old) -> present ? row : null);
    } else if (row.values() == null) {
      unreadableElements = Math.max(0, unreadableElements + (present ? 1 : -1));
    }
    row.elements()
        .forEach(
            (role, element) -> {
              if (present) {
                elementsOf(role).add(element);
              } else {
                elementsOf(role).remove(element);
              }
            });
  }

  /** Encodes the entity as it now stands. */
  QueuedEntity.State state(CaptureQueue.@Nullable Entry cause, boolean removesRoot) {
    TableRow root = root();
    if (root == null) {
      return new QueuedEntity.State(null, true, cause, removesRoot);
    }
    RowReader.Row encoded = null;
    if (unreadableElements == 0 && rows.values().stream().allMatch(row -> row.values() != null)) {
      try {
        encoded = reader.encode(entity, root.source().schema, root.mark(), source());
      } catch (RuntimeException unreadable) {
        LOG.log(System.Logger.Level.DEBUG, "Cannot encode a state of " + entity, unreadable);
      }
    }
    return new QueuedEntity.State(
        encoded == null ? null : withStandIns(encoded), encoded != null, cause, false);
  }

  /** Replaces or leaves out the fields whose values are not known. */
  private RowReader.Row withStandIns(RowReader.Row encoded) {
    if (unknown.isEmpty() && rows.values().stream().allMatch(TableRow::isComplete)) {
      return encoded;
    }
    Map<String, @Nullable Object> json = Json.read(encoded.whole());
    for (DocumentField field : DocumentField.of(encoded.schema()).toList()) {
      if (field.mapping() instanceof FieldMapping.Many many && unknown.contains(many.role())) {
        field.copy(Map.of(), json);
      }
      for (TableRow row : rows.values()) {
        if (field.mapping().columns().anyMatch(row::lacks)) {
          Document standIn = row.missing().standIn();
          field.copy(standIn == null ? Map.of() : standIn.json(), json);
        }
      }
    }
    SplitDocument split = reader.split(Json.write(json));
    return new RowReader.Row(
        entity,
        encoded.schema(),
        encoded.tenant(),
        encoded.mark(),
        0,
        split.state(),
        split.texts());
  }

  private @Nullable TableRow root() {
    return rows.values().stream().filter(row -> row.source().isRoot).findAny().orElse(null);
  }

  private Elements elementsOf(NavigableRole role) {
    return elements.computeIfAbsent(role, absent -> new Elements());
  }

  private FieldMapping.Source source() {
    Map<SqlColumn, @Nullable Object> values = new HashMap<>();
    rows.values().forEach(row -> values.putAll(requireNonNull(row.values())));
    return new FieldMapping.Source() {
      @Override
      public @Nullable Object column(SqlColumn column) {
        return values.get(column);
      }

      @Override
      public List<@Nullable Object> elements(FieldMapping.Many collection) {
        return elementsOf(collection.role()).encode(collection);
      }
    };
  }
}
