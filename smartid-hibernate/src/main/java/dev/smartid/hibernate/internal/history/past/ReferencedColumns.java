package dev.smartid.hibernate.internal.history.past;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.KeyMapping;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.ColumnValues;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a foreign key with a {@code referencedColumnName} held, and the discriminator of an
 * {@code @Any}. A document has only the target's id, and the target may have changed since.
 */
final class ReferencedColumns implements ColumnValues.Targets {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final ChangedEntities changed;
  private final Map<List<Object>, Optional<Object>> known = new HashMap<>();

  ReferencedColumns(
      HistoryServices history, SharedSessionContractImplementor session, ChangedEntities changed) {
    this.history = history;
    this.session = session;
    this.changed = changed;
  }

  /** Begins a row whose foreign keys this resolves. */
  ColumnValues newRow() {
    return new ColumnValues(session, this);
  }

  @Override
  public EntityPersister classOf(RowRef row) {
    Stream<DocumentSchema> then = documentsOf(row).map(Documents.Document::schema);
    return then.findAny()
        .or(
            () ->
                history
                    .readerOf(row.type())
                    .read(session, List.of(row.key()), RowLock.NONE)
                    .stream()
                    .map(RowReader.Row::schema)
                    .findAny())
        .map(DocumentSchema::persister)
        .orElse(row.type().persister());
  }

  private Stream<Documents.Document> documentsOf(RowRef row) {
    return row.type().declaration().hasHistory()
        ? changed.among(row.type(), List.of(row)).stream()
            .flatMap(entity -> Stream.ofNullable(entity.document()))
        : Stream.empty();
  }

  @Override
  public @Nullable Object referencedValues(FieldMapping.Reference reference, Object key) {
    List<Object> asked = List.of(reference.stored(), key);
    Optional<Object> value = known.get(asked);
    if (value == null) {
      value = read(reference, key);
      known.put(asked, value);
    }
    return value.orElse(null);
  }

  private Optional<Object> read(FieldMapping.Reference reference, Object key) {
    KeyColumns.Lookup lookup =
        requireNonNull(
            new Association.End(reference.target(), reference.stored(), reference.referenced())
                .asKey()
                .lookup());

    return Optional.ofNullable(reference.type()).stream()
        .flatMap(type -> documentsOf(type.row(key)))
        .flatMap(
            document -> Optional.ofNullable(in(document, lookup.referenced(), newRow())).stream())
        .findAny()
        .or(() -> lookup.valuesFor(session, List.of(key)).stream().findAny());
  }

  /** The values that a document has for some columns, as a key. Null if it lacks one. */
  static @Nullable Object in(Documents.Document document, KeyColumns columns, ColumnValues row) {
    List<@Nullable Object> values = new ArrayList<>();
    for (SqlColumn wanted : columns.columns()) {
      String name = SqlColumn.bare(wanted.name());
      document.schema().members().stream()
          .filter(
              member ->
                  ColumnValues.columnsOf(member.field())
                      .anyMatch(column -> SqlColumn.bare(column.name()).equals(name)))
          .forEach(member -> row.add(member, document.json()));
      values.add(
          row.values().entrySet().stream()
              .filter(one -> SqlColumn.bare(one.getKey().name()).equals(name))
              .filter(one -> one.getValue() != null)
              .findAny()
              .map(
                  one ->
                      one.getKey().mapping() instanceof KeyMapping
                          ? one.getValue()
                          : KeyMapping.toKey(one.getKey().mapping(), one.getValue()))
              .orElse(null));
    }
    return KeyColumns.keyOf(values);
  }
}
