package dev.smartid.hibernate.internal.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.metamodel.mapping.SelectableMappings;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/**
 * A column of the application's. Its values are what the row stores, after any converter.
 *
 * @param table the qualified and quoted table name
 * @param name the quoted column name
 */
public record SqlColumn(String table, String name, JdbcMapping mapping) {
  /** The column behind a mapped value. */
  public static SqlColumn of(SelectableMapping selectable) {
    return new SqlColumn(
        selectable.getContainingTableExpression(),
        selectable.getSelectionExpression(),
        selectable.getJdbcMapping());
  }

  /** The column behind a part of the model that has exactly one. */
  public static SqlColumn onlyOf(SelectableMappings part) {
    return of(part.getSelectable(0));
  }

  /** Whether both are one column of the database, however each is mapped. */
  public boolean isSameAs(SqlColumn other) {
    return table.equalsIgnoreCase(other.table) && name.equalsIgnoreCase(other.name);
  }

  /** The order of this column's values. */
  @SuppressWarnings("unchecked") // it takes the values that this column reads
  public Comparator<Object> comparator() {
    return (Comparator<Object>) mapping.getJdbcJavaType().getComparator();
  }

  /** A parameter for this column. */
  @SuppressWarnings("unchecked") // Hibernate declares the binder raw
  public Sql.Parameter parameter(@Nullable Object value) {
    return (statement, position, options) ->
        mapping.getJdbcValueBinder().bind(statement, value, position, options);
  }

  /** Reads this column from a row. */
  public @Nullable Object read(ResultSet row, int position, WrapperOptions options)
      throws SQLException {
    return mapping.getJdbcValueExtractor().extract(row, position, options);
  }
}
