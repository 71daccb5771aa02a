package dev.smartid.hibernate.internal.db;

import dev.smartid.SmartId;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/** A statement under construction. Values enter it only as parameters. */
public final class Sql {
  /** How many keys one statement names at most. */
  public static final int CHUNK = 500;

  /**
   * A string until something is added, so that a finished text is neither copied nor hashed anew.
   */
  private CharSequence text;

  private final List<Parameter> parameters = new ArrayList<>();

  /** Binds one value. */
  public interface Parameter {
    void bind(PreparedStatement statement, int position, WrapperOptions options)
        throws SQLException;

    /** How many characters it takes, where that may be many. */
    default int length() {
      return 0;
    }
  }

  private record Text(@Nullable String text) implements Parameter {
    @Override
    public void bind(PreparedStatement statement, int position, WrapperOptions options)
        throws SQLException {
      statement.setString(position, text);
    }

    @Override
    public int length() {
      return text == null ? 0 : text.length();
    }
  }

  public Sql(String text) {
    this.text = text;
  }

  /** A parameter for a column of the library's own. */
  public static Parameter value(@Nullable Object value) {
    return (statement, position, options) -> statement.setObject(position, value);
  }

  /** A parameter for text, which has its type even when it is null. */
  public static Parameter text(@Nullable String text) {
    return new Text(text);
  }

  /** A parameter for an id. */
  public static Parameter id(SmartId id) {
    return text(id.toString());
  }

  /** Splits items into lists that are short enough for {@link #in}. */
  public static <T> List<List<T>> chunks(Collection<T> items) {
    List<T> all = List.copyOf(items);
    List<List<T>> chunks = new ArrayList<>();
    for (int from = 0; from < all.size(); from += CHUNK) {
      chunks.add(all.subList(from, Math.min(all.size(), from + CHUNK)));
    }
    return chunks;
  }

  /** The question marks for a row of so many values, in parentheses. */
  public static String row(int size) {
    return "(?" + ",?".repeat(size - 1) + ")";
  }

  /** The insert of one row, from an expression for each column. */
  public static Sql insert(String table, Map<String, Sql> values) {
    return new Sql("insert into " + table + " (" + String.join(",", values.keySet()) + ") values (")
        .list(values.values())
        .add(")");
  }

  /** Appends some parts, with commas between them. */
  public Sql list(Collection<Sql> parts) {
    String separator = "";
    for (Sql part : parts) {
      add(separator).add(part);
      separator = ", ";
    }
    return this;
  }

  /** Appends text, and one parameter for each question mark in it. */
  public Sql add(String fragment, Parameter... values) {
    append(fragment);
    Collections.addAll(parameters, values);
    return this;
  }

  /** Appends another statement, or a part of one. */
  public Sql add(Sql part) {
    append(part.text);
    return bind(part.parameters);
  }

  /** Appends the parameters for question marks that the text already has. */
  public Sql bind(List<Parameter> values) {
    parameters.addAll(values);
    return this;
  }

  /** Appends a test of an expression against one value or more. */
  public <T> Sql in(String expression, List<T> values, Function<? super T, Parameter> parameter) {
    append(expression);
    append(values.size() == 1 ? " = ?" : " in (?" + ",?".repeat(values.size() - 1) + ")");
    values.forEach(value -> parameters.add(parameter.apply(value)));
    return this;
  }

  /** Appends the {@code values} clause of an insert. */
  public Sql values(List<List<Parameter>> rows) {
    String row = row(rows.get(0).size());
    rows.forEach(this::bind);
    return add(" values " + row + ("," + row).repeat(rows.size() - 1));
  }

  public String text() {
    return text.toString();
  }

  public List<Parameter> parameters() {
    return parameters;
  }

  private void append(CharSequence fragment) {
    StringBuilder grown = text instanceof StringBuilder own ? own : new StringBuilder(text);
    text = grown.append(fragment);
  }
}
