package dev.smartid.hibernate.internal.db.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.smartid.hibernate.internal.db.RepeatableDdl;
import dev.smartid.hibernate.internal.db.innodb.InnoDbCapture;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * MySQL has {@code if not exists} only for tables, so no other single statement can be repeated. A
 * script looks into the catalog instead, and prepares either the statement or one that does
 * nothing.
 */
final class MySqlDdl implements RepeatableDdl {
  /** One part of a qualified name. */
  private static final Pattern PART = Pattern.compile("(?:`[^`]*`)+|[^.`\\s]+");

  private static final String TABLE = "(?<table>(?:`[^`]*`|[^`\\s])+)";
  private static final String NAME = "(?<name>" + PART + ")";

  private static final List<Guard> GUARDS =
      List.of(
          new Guard(
              "alter table (?:if exists )?" + TABLE + " add column " + NAME,
              "not exists",
              "columns",
              "column_name"),
          new Guard(
              "alter table (?:if exists )?" + TABLE + " add constraint " + NAME,
              "not exists",
              "table_constraints",
              "constraint_name"),
          new Guard(
              "create index " + NAME + " on " + TABLE, "not exists", "statistics", "index_name"),
          new Guard(
              "alter table " + TABLE + " drop index " + NAME,
              "exists",
              "statistics",
              "index_name"));

  /** A kind of statement, and where the catalog says whether it is still to run. */
  private record Guard(String start, String test, String view, String column) {}

  @Override
  public String createIndex(String statement) {
    return statement;
  }

  @Override
  public String addColumn(String table, String column, String definition) {
    return "alter table %s add column %s %s".formatted(table, column, definition);
  }

  @Override
  public String addConstraint(String name, String statement) {
    return statement;
  }

  @Override
  public List<String> dropUnique(String table, String schema, String index, String constraint) {
    return List.of("alter table %s drop index `%s`".formatted(table, index.replace("`", "``")));
  }

  @Override
  public String script(List<String> statements) {
    return InnoDbCapture.script(statements.stream().map(MySqlDdl::guarded).toList());
  }

  private static String guarded(String statement) {
    for (Guard guard : GUARDS) {
      Matcher names = Pattern.compile(guard.start).matcher(statement);
      if (names.lookingAt()) {
        List<String> table =
            PART.matcher(names.group("table")).results().map(MatchResult::group).toList();
        String rows =
            "select 1 from information_schema.%s where table_schema = %s and table_name = %s and %s = %s"
                .formatted(
                    guard.view,
                    table.size() > 1 ? spelling(table.get(0)) : "database()",
                    spelling(table.get(table.size() - 1)),
                    guard.column,
                    spelling(names.group("name")));
        return "set @ddl = if(%s (%s), %s, 'do 0');\nprepare ddl from @ddl;\nexecute ddl"
            .formatted(guard.test, rows, literal(statement));
      }
    }
    return statement;
  }

  /** A name as the catalog has it. */
  private static String spelling(String name) {
    return literal(
        name.startsWith("`") ? name.substring(1, name.length() - 1).replace("``", "`") : name);
  }

  /** Whether a backslash escapes depends on the server's mode, so a text with one goes as bytes. */
  private static String literal(String text) {
    return text.contains("\\")
        ? "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'"
        : "'" + text.replace("'", "''") + "'";
  }
}
