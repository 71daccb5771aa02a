package dev.smartid.hibernate.internal.document;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/**
 * Turns the fields of a document back into the values of their columns, as each column's mapping
 * binds them. It is the reverse of {@link FieldMapping#encode}.
 */
public final class ColumnValues {
  private final WrapperOptions options;
  private final Targets targets;
  private final Map<SqlColumn, @Nullable Object> values = new LinkedHashMap<>();

  /** What a document does not say of the entities that it refers to. */
  public interface Targets {
    /** The values that one had in the columns that a foreign key refers to, instead of its key. */
    @Nullable Object referencedValues(FieldMapping.Reference reference, Object key);

    EntityPersister classOf(RowRef row);
  }

  /** Begins a row. */
  public ColumnValues(WrapperOptions options, Targets targets) {
    this.options = options;
    this.targets = targets;
  }

  /** The columns for which a field gives values. A collection gives none in its owner's row. */
  public static Stream<SqlColumn> columnsOf(FieldMapping field) {
    return field
        .flatten()
        .flatMap(
            part ->
                part instanceof FieldMapping.Reference reference
                    ? reference.stored().columns().stream()
                    : part.read().stream())
        .filter(column -> !column.isExpression());
  }

  public Map<SqlColumn, @Nullable Object> values() {
    return values;
  }

  /** Adds a field of a document. If it has no value, a primitive one gets its zero. */
  public void add(FieldMapping.Member member, Map<?, ?> json) {
    Object value = json.get(member.name());
    if (value == null && member.field() instanceof FieldMapping.Basic basic) {
      Object zero = DefaultValues.orDefault(member.attribute(), null);
      put(basic, zero == null ? null : basic.mapping().convertToRelationalValue(zero));
    } else {
      add(member.field(), value);
    }
  }

  public void add(FieldMapping field, @Nullable Object json) {
    if (json == null) {
      columnsOf(field).forEach(column -> values.put(column, null));
    } else if (field instanceof FieldMapping.Basic basic) {
      put(basic, basic.decodeColumn(json, options));
    } else if (field instanceof FieldMapping.Content content) {
      values.put(content.column(), json);
    } else if (field instanceof FieldMapping.Any any) {
      values.putAll(any.targets().columnValues(json, options, targets::classOf));
    } else if (field instanceof FieldMapping.Reference reference) {
      Object key = reference.decodeKey(json, options);
      add(
          reference.stored(),
          reference.referenced() == null ? key : targets.referencedValues(reference, key));
    } else if (field instanceof FieldMapping.Embedded embedded) {
      Map<?, ?> members = (Map<?, ?>) json;
      embedded.members().forEach(member -> add(member, members));
      SqlColumn discriminator = embedded.discriminator();
      Object subclass = members.get(FieldMapping.Embedded.CLASS);
      if (discriminator != null && subclass != null) {
        values.put(
            discriminator,
            discriminator.mapping().getJdbcJavaType().fromString(subclass.toString()));
      }
    }
  }

  /** Adds a primary or foreign key. */
  public void add(KeyColumns columns, @Nullable Object key) {
    List<?> parts = key == null ? null : KeyColumns.valuesOf(key);
    for (int i = 0; i < columns.size(); i++) {
      if (!columns.columns().get(i).isExpression()) {
        values.put(columns.columns().get(i), parts == null ? null : parts.get(i));
      }
    }
  }

  private void put(FieldMapping.Basic basic, @Nullable Object value) {
    SqlColumn column = basic.column();
    values.put(new SqlColumn(column.table(), column.name(), basic.mapping()), value);
  }
}
