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

  private boolean all;

  ColumnUse(SqlText text, SqlText.TableUse table) {
    String prefix = SqlColumn.bare(table.alias) + ".";
    SqlText.Select select = table.select;
    sharedAlias =
        text.selects().stream()
            .flatMap(other -> other.tables.stream())
            .anyMatch(other -> !other.equals(table) && other.alias.equalsIgnoreCase(table.alias));
    List<Token> tokens = text.tokens();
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
      } else if (!name.equals(prefix) && (name.startsWith(prefix) || name.contains("." + prefix))) {
        qualified.put(SqlText.unqualified(name), SqlText.unqualified(token.text()));
      }
    }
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
