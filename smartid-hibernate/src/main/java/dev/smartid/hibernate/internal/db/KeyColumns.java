package dev.smartid.hibernate.internal.db;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.hibernate.metamodel.mapping.SelectableMappings;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a primary or foreign key, in one table. A key is the value of the only column, or
 * a list with the value of each.
 */
public record KeyColumns(List<SqlColumn> columns) {
  /** The columns behind a part of the model. */
  public static KeyColumns of(SelectableMappings part) {
    List<SqlColumn> columns = new ArrayList<>();
    part.forEachSelectable((index, selectable) -> columns.add(SqlColumn.of(selectable)));
    return new KeyColumns(List.copyOf(columns));
  }

  /** The key of these values, or null if any is missing. */
  public static @Nullable Object keyOf(List<? extends @Nullable Object> values) {
    for (Object value : values) {
      if (value == null) {
        return null;
      }
    }
    return values.size() == 1 ? values.get(0) : List.copyOf(values);
  }

  /** The values of a key, one for each column. */
  public static List<?> valuesOf(Object key) {
    return key instanceof List<?> values ? values : List.of(key);
  }

  public String table() {
    return columns.get(0).table();
  }

  public int size() {
    return columns.size();
  }

  /** The same key under other names, in another table. */
  public KeyColumns as(String table, List<String> names) {
    return new KeyColumns(
        IntStream.range(0, size())
            .mapToObj(i -> new SqlColumn(table, names.get(i), columns.get(i).mapping()))
            .toList());
  }

  public List<String> names() {
    return columns.stream().map(SqlColumn::name).toList();
  }

  /**
   * The positions of the columns, by name. Hibernate's own order changes when an attribute is
   * renamed, or a class becomes a record.
   */
  public List<Integer> storedOrder() {
    return IntStream.range(0, size())
        .boxed()
        .sorted(Comparator.comparing(i -> SqlColumn.bare(columns.get(i).name())))
        .toList();
  }

  /** Whether both name the same columns, in whichever table. */
  public boolean hasNamesOf(KeyColumns other) {
    return names().stream()
        .map(SqlColumn::bare)
        .toList()
        .equals(other.names().stream().map(SqlColumn::bare).toList());
  }

  /** Whether both are the same columns of the database, however each is mapped. */
  public boolean isSameAs(KeyColumns other) {
    return table().equalsIgnoreCase(other.table()) && hasNamesOf(other);
  }

  /** For a select list. */
  public String list(String alias) {
    return size() == 1
        ? columns.get(0).sql(alias)
        : columns.stream().map(column -> column.sql(alias)).collect(joining(", "));
  }

  /** A condition with a parameter for each column. */
  public String matches(String alias) {
    return size() == 1
        ? columns.get(0).sql(alias) + " = ?"
        : columns.stream().map(column -> column.sql(alias) + " = ?").collect(joining(" and "));
  }

  /** For the set clause of an update. */
  public String assign(String value) {
    return columns.stream().map(column -> column.name() + " = " + value).collect(joining(", "));
  }

  /** A condition that joins this key to another of the same form. */
  public String joins(String alias, KeyColumns other, String otherAlias) {
    return IntStream.range(0, size())
        .mapToObj(i -> columns.get(i).sql(alias) + " = " + other.columns.get(i).sql(otherAlias))
        .collect(joining(" and "));
  }

  /** A condition that holds for any of some keys. */
  public Sql in(String alias, List<?> keys) {
    Sql sql = new Sql(keys.size() == 1 ? matches(alias) : among(alias, keys.size()));
    keys.forEach(key -> sql.bind(parameters(key)));
    return sql;
  }

  private String among(String alias, int keys) {
    String one = size() == 1 ? "?" : "(?" + ",?".repeat(size() - 1) + ")";
    return (size() == 1 ? list(alias) : "(" + list(alias) + ")")
        + " in ("
        + one
        + ("," + one).repeat(keys - 1)
        + ")";
  }

  public List<Sql.Parameter> parameters(Object key) {
    List<?> values = valuesOf(key);
    List<Sql.Parameter> parameters = new ArrayList<>(size());
    for (int i = 0; i < size(); i++) {
      parameters.add(columns.get(i).parameter(values.get(i)));
    }
    return parameters;
  }

  /** Reads a key that starts at a position of a row. */
  public @Nullable Object read(ResultSet row, int position, WrapperOptions options)
      throws SQLException {
    List<@Nullable Object> values = new ArrayList<>(size());
    for (int i = 0; i < size(); i++) {
      values.add(columns.get(i).read(row, position + i, options));
    }
    return keyOf(values);
  }

  /** The order of keys, column by column. */
  @SuppressWarnings("unchecked") // every type that a key may have is comparable
  public static int compare(Object first, Object second) {
    return Arrays.compare(
        valuesOf(first).toArray(),
        valuesOf(second).toArray(),
        (a, b) -> ((Comparable<Object>) a).compareTo(b));
  }
}
