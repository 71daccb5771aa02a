package dev.smartid.hibernate.internal.db;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A long statement whose text is built once. Its parameters have names, and may come several times.
 *
 * @param <P> the names
 */
public final class SqlTemplate<P extends Enum<P>> {

  /** No identifier or literal can contain it. */
  private static final String EDGE = "\0";

  private final String text;
  private final List<P> parameters = new ArrayList<>();

  /** The last result of {@link #after}. A type's writes mostly have the same text. */
  private volatile @Nullable Joined joined;

  private record Joined(String first, String both) {}

  /** Takes SQL that has a {@link #slot} for each parameter. */
  public SqlTemplate(Class<P> names, String sql) {
    StringBuilder plain = new StringBuilder();
    String[] pieces = sql.split(EDGE, -1);
    for (int i = 0; i < pieces.length; i++) {
      if (i % 2 == 0) {
        plain.append(pieces[i]);
      } else {
        plain.append('?');
        parameters.add(Enum.valueOf(names, pieces[i]));
      }
    }
    this.text = plain.toString();
  }

  /** What stands for a parameter in a template's SQL. */
  public static String slot(Enum<?> name) {
    return EDGE + name.name() + EDGE;
  }

  /** The statement, with its values. */
  public Sql fill(Function<P, Sql.Parameter> values) {
    return bind(new Sql(text), values);
  }

  /**
   * Another statement and then this one, for a driver that {@link
   * Database#sendsStatementsTogether}.
   */
  public Sql after(Sql other, Function<P, Sql.Parameter> values) {
    String first = other.text();
    Joined known = joined;
    if (known == null || !known.first.equals(first)) {
      known = new Joined(first, first + "; " + text);
      joined = known;
    }
    return bind(new Sql(known.both).bind(other.parameters()), values);
  }

  private Sql bind(Sql sql, Function<P, Sql.Parameter> values) {
    for (P parameter : parameters) {
      sql.parameters().add(values.apply(parameter));
    }
    return sql;
  }
}
