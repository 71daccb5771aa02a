package dev.smartid.hibernate.internal.db;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.sql.Template;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/**
 * A column of the application's. Its values are what the row stores, after any converter.
 *
 * @param table the qualified and quoted table name
 * @param name the quoted column name, or an expression in parentheses, in which {@link #ALIAS}
 *     stands for the table
 */
public record SqlColumn(String table, String name, JdbcMapping mapping) {
  public static final String ALIAS = "{alias}";

  /**
   * What Hibernate writes for the table in a formula, with its dot. It differs between versions.
   */
  private static final String HIBERNATES_ALIAS =
      Template.renderTransformerReadFragment("?", "?").replace("?", "");

  private static final Pattern COLUMN =
      Pattern.compile(Pattern.quote(ALIAS + ".") + "(\"[^\"]+\"|`[^`]+`|[\\p{L}\\p{N}_$]+)");

  /** The column or formula behind a mapped value. */
  public static SqlColumn of(SelectableMapping selectable) {
    return new SqlColumn(
        selectable.getContainingTableExpression(),
        selectable.isFormula()
            ? expressionOf(selectable.getSelectionExpression())
            : selectable.getSelectionExpression(),
        selectable.getJdbcMapping());
  }

  /**
   * What Hibernate selects for a column: its {@code @ColumnTransformer}'s expression, or itself.
   */
  public static SqlColumn readExpressionOf(SelectableMapping selectable) {
    SqlColumn column = of(selectable);
    String read = selectable.getCustomReadExpression();
    return read == null || bare(read.replace(HIBERNATES_ALIAS, "")).equals(bare(column.name))
        ? column
        : new SqlColumn(column.table, expressionOf(read), column.mapping);
  }

  /** The {@link #name} for SQL in which Hibernate has marked the columns. */
  public static String expressionOf(String template) {
    return "(" + template.replace(HIBERNATES_ALIAS, ALIAS + ".") + ")";
  }

  /** The columns that an expression reads from its table, as SQL names them. */
  public static Stream<String> namesIn(String expression) {
    return COLUMN.matcher(expression).results().map(column -> column.group(1));
  }

  public boolean isExpression() {
    return name.startsWith("(");
  }

  /** The same column as a part of a key. */
  public SqlColumn asKey() {
    JdbcMapping key = KeyMapping.of(mapping);
    return key.equals(mapping) ? this : new SqlColumn(table, name, key);
  }

  /** A name as the database's catalog may spell it, for comparing. */
  public static String bare(String name) {
    return name.replace("\"", "").replace("`", "").toLowerCase(Locale.ROOT);
  }

  /** The {@link #bare} forms of some names, in alphabetical order. */
  public static Set<String> bareNames(Collection<String> names) {
    return names.stream().map(SqlColumn::bare).collect(Collectors.toCollection(TreeSet::new));
  }

  /** This column in a statement, under a table alias or, given an empty one, under none. */
  public String sql(String alias) {
    return alias.isEmpty() ? name.replace(ALIAS, table) : qualify(name, alias);
  }

  /** A {@link #name} under a table alias. */
  public static String qualify(String name, String alias) {
    return name.startsWith("(") ? name.replace(ALIAS, alias) : alias + "." + name;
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
