package dev.smartid.hibernate.internal.db;

import java.util.List;

/**
 * The DDL that the library prints, in a form that passes where it has run before, as {@code
 * schema.sql} needs.
 *
 * <p>Tables, columns and indexes are named as in SQL.
 */
public interface RepeatableDdl {
  /** Takes the dialect's {@code create table} statement. */
  default String createTable(String statement) {
    return statement.replaceFirst("^create table ", "create table if not exists ");
  }

  /** Takes the dialect's {@code create index} statement. */
  default String createIndex(String statement) {
    return statement.replaceFirst(" index ", " index if not exists ");
  }

  default String addColumn(String table, String column, String definition) {
    return "alter table %s add column if not exists %s %s".formatted(table, column, definition);
  }

  default String addUnique(String table, String name, List<String> columns) {
    return addConstraint(
        name,
        "alter table %s add constraint %s unique (%s)"
            .formatted(table, name, String.join(", ", columns)));
  }

  /** Takes an {@code alter table} statement that adds a unique constraint or a foreign key. */
  String addConstraint(String name, String statement);

  /** Statements as they are printed, to be run in order on one connection. */
  default String script(List<String> statements) {
    return String.join(";\n", statements) + ";\n";
  }

  /**
   * Drops a unique index, and the constraint that it may stand for. Their names are as the catalog
   * spells them.
   *
   * @param schema the prefix of the table's schema, with its dot, or nothing
   */
  default List<String> dropUnique(String table, String schema, String index, String constraint) {
    return List.of(
        "alter table %s drop constraint if exists \"%s\"".formatted(table, constraint),
        "drop index if exists %s\"%s\"".formatted(schema, index));
  }
}
