package dev.smartid.hibernate.internal.history.past;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.orm.Filters;
import dev.smartid.hibernate.internal.support.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.boot.Metadata;

/**
 * Recognises the subqueries of filters in a statement. They read today's rows, so that whoever has
 * lost a permission does not get it back by asking for the past. Hibernate's own aliases never
 * equal those of a filter.
 */
final class FilterSubqueries {
  private final Map<String, Set<List<String>>> byFilter = new HashMap<>();

  FilterSubqueries(Metadata metadata) {
    Filters.forEachCondition(
        metadata,
        (filter, condition) -> {
          SqlText text = new SqlText(condition);
          text.selects()
              .forEach(
                  select ->
                      byFilter
                          .computeIfAbsent(filter, none -> new HashSet<>())
                          .add(outlineOf(text, select)));
        });
  }

  boolean contains(Set<String> enabledFilters, SqlText text, SqlText.Select select) {
    return select.outer != null
        && enabledFilters.stream()
            .anyMatch(
                filter ->
                    byFilter.containsKey(filter)
                        && byFilter.get(filter).contains(outlineOf(text, select)));
  }

  /** What Hibernate leaves as it is: the tables, their aliases, and the columns under those. */
  private static List<String> outlineOf(SqlText text, SqlText.Select select) {
    List<String> outline = new ArrayList<>();
    for (SqlText.TableUse table : select.tables) {
      String prefix = SqlColumn.bare(table.alias) + ".";
      outline.add(SqlColumn.bare(SqlText.unqualified(table.name.text())));
      text.tokens().stream()
          .filter(token -> token.start() >= select.start && token.end() <= select.end)
          .map(token -> SqlColumn.bare(token.text()))
          .filter(name -> name.startsWith(prefix))
          .forEach(outline::add);
    }
    return outline;
  }
}
