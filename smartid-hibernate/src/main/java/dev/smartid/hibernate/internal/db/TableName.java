package dev.smartid.hibernate.internal.db;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a table's name in SQL.
 *
 * @param prefix all that precedes the table's own name, with its dot and any quotes
 * @param schema without quotes, or null for the connection's
 * @param name without quotes
 */
public record TableName(String prefix, @Nullable String schema, String name) {
  private static final Pattern PART = Pattern.compile("\"[^\"]+\"|`[^`]+`|[^.]+");

  public static TableName of(String table) {
    List<MatchResult> parts = PART.matcher(table).results().toList();
    MatchResult last = parts.get(parts.size() - 1);
    return new TableName(
        table.substring(0, last.start()),
        parts.size() == 1 ? null : unquoted(parts.get(parts.size() - 2)),
        unquoted(last));
  }

  private static String unquoted(MatchResult part) {
    return part.group().replaceAll("[\"`]", "");
  }
}
