package dev.smartid.hibernate.internal.history.past;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.support.SqlText;
import dev.smartid.hibernate.internal.support.SqlText.Token;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The columns that a statement may read from one of its tables, by their bare names. */
final class ColumnUse {
  /** Those under the table's alias, with their spelling. */
  private final Map<String, String> qualified = new LinkedHashMap<>();

  /** Any word without an alias may be a column. */
  private final Set<String> words = new HashSet<>();

  /** Whether another select gives the same alias to a table. */
  private final boolean sharedAlias;

  private final String prefix;
  private final SqlText.Select select;
  private final List<Token> tokens;
  private boolean all;

  ColumnUse(SqlText text, SqlText.TableUse table) {
    prefix = SqlColumn.bare(table.alias) + ".";
    select = table.select;
    sharedAlias =
        text.selects().stream()
            .flatMap(other -> other.tables.stream())
            .anyMatch(other -> !other.equals(table) && other.alias.equalsIgnoreCase(table.alias));
    tokens = text.tokens();
    for (int i = 1; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      String name = SqlColumn.bare(token.text());
      if (name.equals("*")) {
        String before = SqlColumn.bare(tokens.get(i - 1).text());
        all |=
            token.start() > select.start
                && token.end() < table.name.start()
                && (before.equals(prefix) || before.matches("select|distinct|,"));
      } else if (!name.contains(".")) {
        words.add(name);
        // A natural join compares any column, and an alias alone stands for the whole row.
        all |=
            name.equals("natural")
                || (prefix.equals(name + ".")
                    && tokens.get(i - 1).word().matches("\\(|,|select")
                    && !token.equals(table.name));
      } else if (!name.equals(prefix) && (name.startsWith(prefix) || name.contains("." + prefix))) {
        qualified.put(SqlText.unqualified(name), SqlText.unqualified(token.text()));
      }
    }
  }

  /** The columns that are an item of an {@code order by}, by name or by their place in a select. */
  Set<String> sortKeys() {
    Set<String> keys = new HashSet<>();
    int depth = -1; // outside an order by
    for (int i = 2; i < tokens.size(); i++) {
      String word = tokens.get(i).word();
      String before = tokens.get(i - 1).word();
      depth = before.equals("by") && tokens.get(i - 2).word().equals("order") ? 0 : depth;
      if (depth == 0 && (before.equals("by") || before.equals(","))) {
        select.columnMeantBy(tokens.subList(i, i + 1)).stream()
            .map(SqlColumn::bare)
            .filter(name -> name.startsWith(prefix))
            .forEach(name -> keys.add(SqlText.unqualified(name)));
      }
      if (depth >= 0) {
        depth = word.equals("limit") ? -1 : depth + nesting(word);
      }
    }
    return keys;
  }

  private static int nesting(String word) {
    return word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
  }

  boolean mayRead(String column) {
    return all || names(column);
  }

  /** Whether the statement has the column's name. */
  boolean names(String column) {
    return qualified.containsKey(column) || words.contains(column);
  }

  /** The names that are certain to be columns of the table, as the statement spells them. */
  Collection<String> certain() {
    return sharedAlias ? List.of() : qualified.values();
  }

  String spellingOf(String column) {
    return qualified.getOrDefault(column, column);
  }
}
