package dev.smartid.hibernate.internal.history.past;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.ColumnValues;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.read.PastEntity;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.dialect.Dialect;
import org.hibernate.metamodel.mapping.CollectionIdentifierDescriptor;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a collection that its owner versions. For a one-to-many with a join column, they are
 * a few columns of the members' rows.
 */
final class CollectionLayout implements TableLayout {
  private final SmartType type;
  private final FieldMapping.Many collection;
  private final Dialect dialect;
  private final Set<String> columns = new HashSet<>();

  /** The column with the ids of an id bag's rows, which the history does not keep. */
  private final @Nullable SqlColumn rowId;

  CollectionLayout(SmartModel model, SmartType type, FieldMapping.Many collection) {
    this.type = type;
    this.collection = collection;
    this.dialect = model.factory().getJdbcServices().getDialect();
    CollectionIdentifierDescriptor id = collection.attribute().getIdentifierDescriptor();
    this.rowId = id == null ? null : SqlColumn.of(id);
    columns.addAll(SqlColumn.bareNames(collection.key().names()));
    Stream.concat(parts().flatMap(ColumnValues::columnsOf), Stream.ofNullable(rowId))
        .forEach(column -> columns.add(SqlColumn.bare(column.name())));
    if (!isJoinColumn() && model.tables().hasMark(table())) {
      columns.add(HiddenColumns.MARK);
    }
  }

  private Stream<FieldMapping> parts() {
    return Stream.concat(Stream.of(collection.element()), Stream.ofNullable(collection.index()));
  }

  FieldMapping.Many collection() {
    return collection;
  }

  boolean isJoinColumn() {
    return collection.attribute().getCollectionDescriptor().isOneToMany();
  }

  /** For a join column, the members' key in their table. */
  KeyColumns memberKey() {
    return ((FieldMapping.Reference) collection.element()).stored();
  }

  /** For a join column, the keys of the members that an entity had. */
  List<Object> membersOf(PastEntity owner, WrapperOptions options) {
    FieldMapping.Reference member = (FieldMapping.Reference) collection.element();
    return Optional.ofNullable(owner.document()).stream()
        .flatMap(document -> entriesIn(document).stream())
        .flatMap(entry -> Stream.ofNullable(collection.elementOf(entry)))
        .map(json -> member.decodeKey(json, options))
        .toList();
  }

  /** None if another class of the hierarchy has the collection. */
  private List<?> entriesIn(Documents.Document document) {
    Object json = document.json();
    for (String name : collection.path().split("\\.", -1)) {
      json = Documents.membersOf(json).get(name);
    }
    return json instanceof List<?> entries && fieldIn(document).isPresent() ? entries : List.of();
  }

  /** The field of the entity that is the collection, or has it inside. */
  private Optional<FieldMapping.Member> fieldIn(Documents.Document document) {
    return document.schema().members().stream()
        .filter(
            member ->
                member
                    .field()
                    .flatten()
                    .anyMatch(
                        field ->
                            field instanceof FieldMapping.Many many
                                && many.role().equals(collection.role())))
        .findAny();
  }

  @Override
  public List<Row> rowsOf(PastEntity entity, Supplier<ColumnValues> begin) {
    Documents.Document document = requireNonNull(entity.document());
    List<?> entries = entriesIn(document);
    if (entries.isEmpty()) {
      return List.of();
    }
    FieldMapping.Member member = fieldIn(document).orElseThrow();
    Object owner = ownerValue(entity, begin.get());
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      Object entry = entries.get(i);
      int place = i;
      if (entry != null || !collection.isOrdered()) { // a gap in a list has no row
        rows.add(
            member.decoding(
                document.source(), () -> rowOf(entity, owner, place, entry, begin.get())));
      }
    }
    return rows;
  }

  /** The owner's key, or what it had in the other columns that the collection joins on. */
  private @Nullable Object ownerValue(PastEntity entity, ColumnValues values) {
    KeyColumns.Lookup lookup = collection.key().lookup();
    return lookup == null
        ? entity.row().key()
        : ReferencedColumns.in(requireNonNull(entity.document()), lookup.referenced(), values);
  }

  private Row rowOf(
      PastEntity entity,
      @Nullable Object owner,
      int place,
      @Nullable Object entry,
      ColumnValues values) {
    values.add(collection.element(), collection.elementOf(entry));
    if (collection.hasEntries()) {
      values.add(requireNonNull(collection.index()), collection.keyOf(entry));
    }
    values.add(collection.key().stored(), owner);
    Row row = new Row(place);
    for (Map.Entry<SqlColumn, @Nullable Object> value : values.values().entrySet()) {
      row.set(value.getKey(), value.getValue(), dialect);
    }
    if (collection.isOrdered()) {
      ColumnValues.columnsOf(requireNonNull(collection.index()))
          .forEach(
              column ->
                  row.setNumber(
                      SqlColumn.bare(column.name()),
                      (long) place + CollectionIndex.base(collection.attribute())));
    }
    if (rowId != null) {
      row.set(rowId, madeUpId(rowId, place), dialect);
    }
    row.setNumber(HiddenColumns.MARK, entity.mark());
    return row;
  }

  private static Object madeUpId(SqlColumn column, int place) {
    return column.mapping().getJdbcJavaType().getJavaTypeClass() == UUID.class
        ? new UUID(0, place)
        : column.mapping().getJdbcJavaType().fromString(Integer.toString(place + 1));
  }

  @Override
  public String table() {
    return collection.key().table();
  }

  @Override
  public SmartType type() {
    return type;
  }

  @Override
  public KeyColumns owner() {
    return collection.key();
  }

  @Override
  public Set<String> columns() {
    return columns;
  }

  @Override
  public List<FieldMapping.Reference> references() {
    return parts()
        .flatMap(FieldMapping::flatten)
        .filter(FieldMapping.Reference.class::isInstance)
        .map(FieldMapping.Reference.class::cast)
        .toList();
  }
}
