package dev.smartid.hibernate.internal.schema;

import dev.smartid.hibernate.internal.db.SqlColumn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The columns of one table that the database computes from others.
 *
 * @param expressions the SQL of each, by its {@linkplain SqlColumn#bare bare} name
 */
public record GeneratedColumns(Map<String, String> expressions) {
  public boolean contains(String column) {
    return expressions.containsKey(SqlColumn.bare(column));
  }

  /** The bare names of those that depend on a column, directly or through each other. */
  public Set<String> computedFrom(String column) {
    // Not a part of a longer name, nor the name of a function or of a type to cast to.
    Pattern name =
        Pattern.compile("(?U)(?<![\\w$:])" + Pattern.quote(SqlColumn.bare(column)) + "(?![\\w$(])");
    Set<String> found = new HashSet<>();
    expressions.forEach(
        (other, sql) -> {
          if (!other.equals(SqlColumn.bare(column))
              && name.matcher(SqlColumn.bare(sql.replaceAll("'[^']*'", "''"))).find()) {
            found.add(other);
            Map<String, String> rest = new HashMap<>(expressions);
            rest.remove(other);
            found.addAll(new GeneratedColumns(rest).computedFrom(other));
          }
        });
    return found;
  }
}
