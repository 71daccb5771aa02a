package dev.smartid.hibernate.internal.db;

import dev.smartid.hibernate.Paging;
import java.util.List;
import org.hibernate.dialect.Dialect;
import org.hibernate.query.spi.Limit;

/** The clauses that limit the rows of a select, as a dialect of Hibernate's writes them. */
public final class RowLimits {
  /** With a parameter for the number of rows. */
  private final String first;

  /** With one for the rows to skip, and then one for the number. */
  private final String slice;

  public RowLimits(Dialect dialect) {
    first = clause(dialect, new Limit(null, 1));
    slice = clause(dialect, new Limit(1, 1));
  }

  @SuppressWarnings("removal") // Hibernate 6.6 has no other form
  private static String clause(Dialect dialect, Limit limit) {
    String select = "select 1";
    return dialect.getLimitHandler().processSql(select, limit).substring(select.length());
  }

  /** Keeps the first rows. The number is in the text, so that the database can keep one plan. */
  public String first(int rows) {
    return first.replace("?", Integer.toString(rows));
  }

  /** Keeps the rows that follow some others. */
  public Sql slice(long skipped, int rows) {
    return new Sql("").add(slice, Sql.value(skipped), Sql.value(rows));
  }

  /** Orders the rows, by columns that put the oldest first, and keeps a page of them. */
  public Sql page(Paging paging, List<String> order) {
    return new Sql(orderBy(order, paging.newestFirst()))
        .add(slice(paging.offset(), paging.limit()));
  }

  /** Keeps only the last row in an order. */
  public String last(List<String> order) {
    return orderBy(order, true) + first(1);
  }

  public static String orderBy(List<String> columns, boolean descending) {
    String direction = descending ? " desc" : "";
    return " order by " + String.join(direction + ", ", columns) + direction;
  }
}
