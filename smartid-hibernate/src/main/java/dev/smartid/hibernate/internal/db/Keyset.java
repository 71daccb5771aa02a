package dev.smartid.hibernate.internal.db;

import java.util.List;

/** Continues a sorted select after a row, without reading the rows before it again. */
public final class Keyset {
  private Keyset() {}

  /**
   * A condition that holds for the rows that follow one.
   *
   * @param columns the columns of the order, which are unique together
   * @param values that row's value for each
   */
  public static Sql after(
      Database database, boolean descending, List<String> columns, List<Sql.Parameter> values) {
    String follows = descending ? " < " : " > ";
    if (database == Database.POSTGRESQL) {
      String markers = "?" + ",?".repeat(columns.size() - 1);
      return new Sql("(" + String.join(", ", columns) + ")" + follows + "(" + markers + ")")
          .bind(values);
    }
    // The others take no comparison of rows to an index.
    Sql sql = new Sql("");
    int last = columns.size() - 1;
    for (int i = 0; i < last; i++) {
      String column = columns.get(i);
      sql.add(column + (descending ? " <= ?" : " >= ?"), values.get(i))
          .add(" and (" + column + follows + "? or ", values.get(i));
    }
    return sql.add(columns.get(last) + follows + "?" + ")".repeat(last), values.get(last));
  }
}
