package dev.smartid.hibernate.internal.orm;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hibernate.sql.model.jdbc.JdbcInsertMutation;

/**
 * The columns and values of an insert that Hibernate has written for an entity. Only its text is
 * kept, and only that has the discriminator, the write expressions and the generated values.
 *
 * @param values SQL expressions, one for each column
 */
public record InsertText(List<String> columns, List<String> values) {
  private static final String QUOTED = "'[^']*'|\"[^\"]*\"|`[^`]*`";
  private static final Pattern TOKEN = Pattern.compile(QUOTED + "|[(),?]");
  private static final Pattern START =
      Pattern.compile("insert\\s+into\\s+(?:" + QUOTED + "|[^(])+", Pattern.CASE_INSENSITIVE);

  /** Empty unless the statement has the form {@code insert into t (..) values (..)}. */
  public static Optional<InsertText> parse(String sql) {
    Matcher start = START.matcher(sql);
    if (!start.find()) {
      return Optional.empty();
    }
    Matcher tokens = TOKEN.matcher(sql).region(start.end(), sql.length());
    List<String> columns = nextList(sql, tokens);
    List<String> values = nextList(sql, tokens);
    return columns.isEmpty() || columns.size() != values.size()
        ? Optional.empty()
        : Optional.of(new InsertText(columns, values));
  }

  /** Adds a column to a statement that {@link #parse} takes. Its value must have no parameter. */
  public static String withColumn(String sql, String column, String value) {
    Matcher start = START.matcher(sql);
    if (!start.find()) {
      throw new IllegalArgumentException("Not an insert: " + sql);
    }
    Matcher tokens = TOKEN.matcher(sql).region(start.end(), sql.length());
    nextList(sql, tokens);
    return new StringBuilder(sql)
        .insert(sql.indexOf('(', tokens.end()) + 1, value + ",")
        .insert(start.end() + 1, column + ",")
        .toString();
  }

  /** An insert with another text, which has the same parameters. */
  public static JdbcInsertMutation replaced(JdbcInsertMutation insert, String sql) {
    return new JdbcInsertMutation(
        insert.getTableDetails(),
        insert.getMutationTarget(),
        sql,
        insert.isCallable(),
        insert.getExpectation(),
        insert.getParameterBinders());
  }

  /** How many parameters an expression has. */
  public static int parametersIn(String expression) {
    return (int) TOKEN.matcher(expression).results().filter(t -> t.group().equals("?")).count();
  }

  /** The items between the next opening parenthesis and the one that closes it. */
  private static List<String> nextList(String sql, Matcher tokens) {
    List<String> items = new ArrayList<>();
    int depth = 0;
    int from = 0;
    while (tokens.find()) {
      String token = tokens.group();
      if (token.equals("(") && depth++ == 0) {
        from = tokens.end();
      } else if ((token.equals(",") && depth == 1) || (token.equals(")") && --depth == 0)) {
        items.add(sql.substring(from, tokens.start()).strip());
        from = tokens.end();
        if (depth == 0) {
          return items;
        }
      }
    }
    return List.of();
  }
}
