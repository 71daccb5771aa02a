package dev.smartid.hibernate.internal.db;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.SelectableMappings;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a primary or foreign key, in one table. A key is the value of the only column, or
 * a list with the value of each.
 *
 * @param lookup how the table leads to the key, if it has other columns of the entity instead
 */
public record KeyColumns(List<SqlColumn> columns, @Nullable Lookup lookup) {

  private static final String LOOKED_UP = "smartid_r";

  /**
   * A foreign key with a {@code referencedColumnName}.
   *
   * @param source the entity's table, or union of tables, that has the referenced columns
   * @param key the entity's key in it
   */
  public record Lookup(
      KeyColumns foreignKey, String source, KeyColumns referenced, KeyColumns key) {

    /** The entity's key, as if the foreign key's table had it. */
    public KeyColumns asKey() {
      String found = referenced.joins(LOOKED_UP, foreignKey, SqlColumn.ALIAS);
      List<String> selects =
          key.columns.stream().map(column -> select(column.sql(LOOKED_UP), found)).toList();
      return new KeyColumns(key.as(foreignKey.table(), selects).columns, this);
    }

    /** The key of an entity that has a value in the referenced columns, if there is one. */
    public Optional<Object> keyFor(SharedSessionContractImplementor session, Object value) {
      List<Object> found = new ArrayList<>();
      Jdbc.lookUp(
          session,
          new Sql("select " + key.list(LOOKED_UP) + " from " + source + " " + LOOKED_UP + " where ")
              .add(referenced.in(LOOKED_UP, List.of(value))),
          row -> found.add(requireNonNull(key.read(row, 1, session))));
      return found.stream().findFirst();
    }

    /** The values that some entities have in the referenced columns. */
    public List<Object> valuesFor(
        SharedSessionContractImplementor session, Collection<Object> keys) {
      List<Object> found = new ArrayList<>();
      for (List<Object> chunk : Sql.chunks(keys)) {
        Jdbc.lookUp(
            session,
            new Sql(
                    "select "
                        + referenced.list(LOOKED_UP)
                        + " from "
                        + source
                        + " "
                        + LOOKED_UP
                        + " where ")
                .add(key.in(LOOKED_UP, chunk)),
            row -> Optional.ofNullable(referenced.read(row, 1, session)).ifPresent(found::add));
      }
      return found;
    }

    private String among(String alias, int keys) {
      return "("
          + foreignKey.list(alias)
          + (keys == 1 ? ") = " : ") in ")
          + select(referenced.list(LOOKED_UP), key.condition(LOOKED_UP, keys));
    }

    private String select(String list, String condition) {
      return "(select " + list + " from " + source + " " + LOOKED_UP + " where " + condition + ")";
    }
  }

  public KeyColumns(List<SqlColumn> columns) {
    this(columns, null);
  }

  /** The columns behind a part of the model. */
  public static KeyColumns of(SelectableMappings part) {
    List<SqlColumn> columns = new ArrayList<>();
    part.forEachSelectable((index, selectable) -> columns.add(SqlColumn.of(selectable).asKey()));
    return new KeyColumns(List.copyOf(columns));
  }

  /** Whether a statement has the subquery of a {@link Lookup}. */
  static boolean looksUpKeys(String sql) {
    return sql.contains(" " + LOOKED_UP + " ");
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

  /** The columns that the table has for the key. */
  public KeyColumns stored() {
    return lookup == null ? this : lookup.foreignKey;
  }

  /** The names of the {@link #stored} columns. */
  public List<String> names() {
    return stored().columns.stream().map(SqlColumn::name).toList();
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
    if (lookup != null) {
      return lookup.among(alias, 1);
    }
    return size() == 1
        ? columns.get(0).sql(alias) + " = ?"
        : columns.stream().map(column -> column.sql(alias) + " = ?").collect(joining(" and "));
  }

  /** For the set clause of an update. */
  public String assign(String value) {
    return names().stream().map(name -> name + " = " + value).collect(joining(", "));
  }

  /** A condition that joins this key to another of the same form. */
  public String joins(String alias, KeyColumns other, String otherAlias) {
    return IntStream.range(0, size())
        .mapToObj(i -> columns.get(i).sql(alias) + " = " + other.columns.get(i).sql(otherAlias))
        .collect(joining(" and "));
  }

  /** A condition that holds for any of some keys. */
  public Sql in(String alias, List<?> keys) {
    Sql sql = new Sql(condition(alias, keys.size()));
    keys.forEach(key -> sql.bind(parameters(key)));
    return sql;
  }

  /** The expressions that write a key to the {@link #stored} columns. */
  public List<String> writtenValues() {
    return lookup == null
        ? Collections.nCopies(size(), "?")
        : lookup.referenced.columns.stream()
            .map(column -> lookup.select(column.sql(LOOKED_UP), lookup.key.matches(LOOKED_UP)))
            .toList();
  }

  /** For the set clause of an update that writes a key. */
  public String assignKey() {
    return IntStream.range(0, stored().size())
        .mapToObj(i -> names().get(i) + " = " + writtenValues().get(i))
        .collect(joining(", "));
  }

  /** The parameters of the {@link #writtenValues}. */
  public List<Sql.Parameter> writtenParameters(Object key) {
    return Collections.nCopies(lookup == null ? 1 : stored().size(), parameters(key)).stream()
        .flatMap(List::stream)
        .toList();
  }

  private String condition(String alias, int keys) {
    if (lookup != null) {
      return lookup.among(alias, keys);
    }
    if (keys == 1) {
      return matches(alias);
    }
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
