package dev.smartid.hibernate.internal.mapping;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables that the subqueries of a formula read, and the place of each one's where clause.
 */
final class FormulaTables {

  /** A literal, a comment, a name with its qualifiers, or any other character. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "'[^']*+'|(--.*+|(?s:/\\*.*?\\*/))|(?:[\\p{L}\\w$.]++|\"[^\"]*+\"|`[^`]*+`|\\{[\\w-]++})++|\\S");

  private static final String JOIN = "(\\w+_)?join";

  private static final Set<String> AFTER_WHERE =
      Set.of(
          "group",
          "having",
          "window",
          "order",
          "limit",
          "offset",
          "fetch",
          "for",
          "union",
          "intersect",
          "except",
          "minus");

  private static final Set<String> AFTER_TABLE =
      Set.of(
          "where", "on", "using", "inner", "left", "right", "full", "cross", "natural", "use",
          "force", "ignore", ",", ")", "");

  private final List<MatchResult> tokens;
  private final List<Subquery> found = new ArrayList<>();
  private int next;

  /**
   * A table in a from clause.
   *
   * @param alias what qualifies its columns, which is its name if it has no alias
   * @param optional whether an outer join may give rows without it
   */
  record TableUse(String name, String alias, boolean optional) {}

  /** One select. Its positions are offsets in the formula. */
  static final class Subquery {
    final List<TableUse> tables = new ArrayList<>();

    /** The end of the keyword {@code where}, or -1 if it has none. */
    int where = -1;

    /** The end of its where clause, or of its from clause if it has none. */
    int end = -1;
  }

  private FormulaTables(String sql) {
    tokens = TOKEN.matcher(sql).results().filter(token -> token.group(1) == null).toList();
  }

  static List<Subquery> in(String sql) {
    FormulaTables reader = new FormulaTables(sql);
    reader.readGroup(null);
    return reader.found;
  }

  /**
   * Reads up to and including the closing parenthesis.
   *
   * @param joining the select whose from clause has joins in these parentheses, if they are such
   */
  private void readGroup(@Nullable Subquery joining) {
    Subquery query = joining;
    boolean inFrom = joining != null;
    boolean optional = false;
    if (joining != null) {
      readTable(joining, true);
    }
    for (String word = peek(); !word.isEmpty() && !word.equals(")"); word = peek()) {
      next++;
      if (word.equals("(")) {
        readGroup(null);
      } else if (word.equals("select")) {
        query = new Subquery();
        found.add(query);
      } else if (query != null && endsWhereClause(word)) {
        query.end = tokens.get(next - 2).end();
        query = null;
        inFrom = false;
      } else if (query != null && word.equals("where")) {
        query.where = tokens.get(next - 1).end();
        inFrom = false;
      } else if (query != null
          && inFrom
          && word.matches("left|right|full")
          && !peek().equals("(")) {
        optional = true;
        if (!word.equals("left")) {
          query.tables.replaceAll(table -> new TableUse(table.name, table.alias, true));
        }
      } else if (query != null && (inFrom ? word.matches(",|" + JOIN) : beginsFromClause(word))) {
        inFrom = true;
        readTable(query, optional || joining != null);
        optional = false;
      }
    }
    if (query != null && joining == null) {
      query.end = tokens.get(Math.min(next, tokens.size()) - 1).end();
    }
    next++;
  }

  /** The {@code group} of {@code within group} belongs to a function. */
  private boolean endsWhereClause(String word) {
    return AFTER_WHERE.contains(word) && (!word.equals("group") || peek().equals("by"));
  }

  private boolean beginsFromClause(String word) {
    return word.equals("from") && !tokens.get(next - 2).group().equalsIgnoreCase("distinct");
  }

  private void readTable(Subquery query, boolean optional) {
    if (peek().isEmpty()) {
      return;
    }

    String name = tokens.get(next++).group();
    if (name.equals("(")) {
      readGroup(peek().matches("select|with|values") ? null : query);
    } else if (!peek().equals("(")) {
      next += peek().equals("as") ? 1 : 0;
      boolean aliased =
          !peek().matches(JOIN) && !AFTER_TABLE.contains(peek()) && !AFTER_WHERE.contains(peek());
      query.tables.add(
          new TableUse(name, aliased ? tokens.get(next++).group() : unqualified(name), optional));
    }
  }

  /** A table's name without its schema, or Hibernate's placeholder for one. */
  static String unqualified(String name) {
    return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('}')) + 1);
  }

  private String peek() {
    return next < tokens.size() ? tokens.get(next).group().toLowerCase(Locale.ROOT) : "";
  }
}
