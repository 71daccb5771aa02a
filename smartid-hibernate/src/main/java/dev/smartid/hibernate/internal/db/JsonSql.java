package dev.smartid.hibernate.internal.db;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.support.Json;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.hibernate.dialect.Dialect;
import org.hibernate.dialect.H2Dialect;
import org.hibernate.dialect.MariaDBDialect;
import org.hibernate.dialect.PostgreSQLDialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The SQL by which each database makes JSON text of its own rows. Methods take and return
 * expressions, and keep a null.
 */
public enum JsonSql {
  H2 {
    @Override
    public String string(String text) {
      String escaped = "replace(replace(" + text + ", '\\', '\\\\'), '\"', '\\\"')";
      return quoted(
          "replace(replace(replace(%s, char(10), '\\n'), char(13), '\\r'), char(9), '\\t')"
              .formatted(escaped));
    }

    @Override
    public String isSpelledAsInJava(String document) {
      return "not regexp_like(" + document + ", '[\\x00-\\x1f]')";
    }

    @Override
    String isoTime(String time) {
      return "to_char(" + time + ", 'YYYY-MM-DD\"T\"HH24:MI:SS.FF6')";
    }
  },

  POSTGRESQL {
    @Override
    public String string(String text) {
      return text("to_json(" + text + ")");
    }

    /** It writes the hex digits of an escape in lower case. */
    @Override
    public String isSpelledAsInJava(String document) {
      return "strpos(" + document + ", E'\\\\u00') = 0";
    }

    @Override
    String isoTime(String time) {
      return "to_char(" + time + ", 'YYYY-MM-DD\"T\"HH24:MI:SS.US')";
    }

    @Override
    public Optional<String> isStill(String time, ColumnKind kind) {
      String type =
          switch (kind) {
            case DATE -> "date";
            case ZONED_TIMESTAMP -> "timestamptz";
            default -> "timestamp";
          };
      return Optional.of("pg_typeof(%s) = cast('%s' as regtype)".formatted(time, type));
    }

    @Override
    public int fewestRows() {
      return 1;
    }
  },

  MARIADB {
    @Override
    public String string(String text) {
      return "json_quote(" + text + ")";
    }

    @Override
    public String isSpelledAsInJava(String document) {
      return "true";
    }

    @Override
    String isoTime(String time) {
      return "date_format(" + time + ", '%Y-%m-%dT%T.%f')";
    }

    @Override
    public String text(String value) {
      return "concat(" + value + ")";
    }

    @Override
    public String exactText(String value) {
      return "convert(" + value + " using utf8mb4) collate utf8mb4_bin";
    }

    @Override
    public String concat(List<String> texts) {
      return "concat(" + String.join(", ", texts) + ")";
    }

    @Override
    public String timeLiteral(String time, ColumnKind kind) {
      return "cast('" + time + "' as " + (kind == ColumnKind.DATE ? "date)" : "datetime(6))");
    }

    /**
     * Each column costs a pass over the JSON. Their collation gives way to that of whichever column
     * they meet.
     */
    @Override
    public String given(
        @Nullable ColumnKind key, boolean roots, boolean previous, List<String> parameters) {
      String ascii =
          "varchar(" + SmartId.MAX_LENGTH + ") character set ascii collate ascii_general_ci";
      List<String> columns = new ArrayList<>(List.of("id " + ascii));
      if (key != null) {
        columns.add("k " + (key == ColumnKind.INTEGER ? "bigint" : ascii));
      }
      if (roots) {
        columns.add("root " + ascii);
      }
      if (previous) {
        columns.add("n bigint");
      }
      return IntStream.range(0, columns.size())
          .mapToObj(i -> columns.get(i) + " path '$[" + i + "]'")
          .collect(joining(", ", "json_table(" + parameters.get(0) + ", '$[*]' columns (", ")) w"));
    }

    @Override
    public Sql.Parameter idsOf(List<Given> rows) {
      List<List<String>> table = new ArrayList<>(rows.size());
      for (Given row : rows) {
        List<String> values = new ArrayList<>(List.of(row.id));
        if (row.key != null) {
          values.add(row.key);
        }
        if (row.root != null) {
          values.add(row.root);
        }
        if (row.previous != null) {
          values.add(row.previous);
        }
        table.add(values);
      }
      return Sql.text(Json.write(table));
    }

    @Override
    public boolean canGive(String key) {
      return key.length() <= SmartId.MAX_LENGTH && key.chars().allMatch(c -> c < 0x7F);
    }

    @Override
    public String givenKey(ColumnKind key) {
      return "w.k";
    }

    @Override
    public String givenPrevious() {
      return "w.n";
    }

    /** It parses and plans a statement each time, which for this one costs more than a select. */
    @Override
    public int fewestRows() {
      return 8;
    }
  };

  /**
   * A row that a statement is to work on, as text.
   *
   * @param key none if it is the id
   * @param root the entity whose removal took it
   * @param previous the number of the version that its new one follows
   */
  public record Given(
      String id, @Nullable String key, @Nullable String root, @Nullable String previous) {}

  /** None for a database that only takes the everyday SQL of a supported one. */
  public static @Nullable JsonSql of(Database database, SharedSessionContractImplementor session) {
    Dialect dialect = session.getJdbcServices().getDialect();
    return switch (database) {
      case H2 ->
          dialect instanceof H2Dialect
                  && session.getFactory().getSessionFactoryOptions().isGetGeneratedKeysEnabled()
              ? H2
              : null;
      case POSTGRESQL -> dialect instanceof PostgreSQLDialect ? POSTGRESQL : null;
      case MARIADB ->
          dialect instanceof MariaDBDialect
                  && dialect.getVersion().isSameOrAfter(10, 6)
                  && !imitatesOracle(session)
              ? MARIADB
              : null;
    };
  }

  /** In that mode MariaDB has another syntax for blocks, and its {@code concat} drops a null. */
  private static boolean imitatesOracle(SharedSessionContractImplementor session) {
    List<String> modes = new ArrayList<>();
    Jdbc.query(
        session, new Sql("show variables like 'sql_mode'"), row -> modes.add(row.getString(2)));
    return modes.stream().anyMatch(mode -> mode.contains("ORACLE"));
  }

  /** What a column of a result really is, whatever the mapping says. */
  public ColumnKind kindOf(ResultSetMetaData columns, int position) throws SQLException {
    String name = columns.getColumnTypeName(position).toLowerCase(Locale.ROOT);
    boolean micros = columns.getScale(position) <= 6;
    return switch (name.startsWith("enum(") ? "enum" : name) {
      case "varchar", "character varying", "tinytext", "text", "mediumtext", "longtext" ->
          ColumnKind.TEXT;
      case "enum" -> this == POSTGRESQL ? ColumnKind.OTHER : ColumnKind.TEXT;
      case "char" -> this == MARIADB ? ColumnKind.TEXT : ColumnKind.OTHER; // the others pad it
      case "tinyint",
          "smallint",
          "mediumint",
          "integer",
          "bigint",
          "int2",
          "int4",
          "int8",
          "smallserial",
          "serial",
          "bigserial" ->
          ColumnKind.INTEGER;
      case "numeric", "decimal" -> ColumnKind.DECIMAL;
      case "float8", "double", "double precision" -> ColumnKind.DOUBLE;
      case "bool", "boolean" -> ColumnKind.BOOLEAN;
      case "bit" -> this == MARIADB ? ColumnKind.BOOLEAN : ColumnKind.OTHER;
      case "uuid" -> ColumnKind.UUID;
      case "date" -> ColumnKind.DATE;
      case "timestamp", "datetime" -> micros ? ColumnKind.TIMESTAMP : ColumnKind.OTHER;
      case "timestamptz", "timestamp with time zone" ->
          micros ? ColumnKind.ZONED_TIMESTAMP : ColumnKind.OTHER;
      default -> ColumnKind.OTHER;
    };
  }

  /** A JSON string. */
  public abstract String string(String text);

  /** The condition that {@link #string} has escaped everything in a document as Java does. */
  public abstract String isSpelledAsInJava(String document);

  abstract String isoTime(String time);

  /** A date and time with six digits of fraction, in UTC if it has a zone. */
  public String isoTime(String time, ColumnKind kind) {
    return isoTime(kind == ColumnKind.ZONED_TIMESTAMP ? time + " at time zone 'UTC'" : time);
  }

  /**
   * The condition that a column of times has kept its kind, where a migration can change the
   * meaning of its text.
   */
  public Optional<String> isStill(String time, ColumnKind kind) {
    return Optional.empty();
  }

  /** A date. */
  public String isoDate(String date) {
    return this == POSTGRESQL ? "to_char(" + date + ", 'YYYY-MM-DD')" : text(date);
  }

  /** A constant of one of the kinds for dates and times. A zoned one is two hours ahead of UTC. */
  public String timeLiteral(String time, ColumnKind kind) {
    return switch (kind) {
      case DATE -> "date '" + time + "'";
      case ZONED_TIMESTAMP -> "timestamp with time zone '" + time + "+02'";
      default -> "timestamp '" + time + "'";
    };
  }

  /** The name of the type of a double, in a cast. */
  public String doubleType() {
    return this == MARIADB ? "double" : "double precision";
  }

  /** A value as text. */
  public String text(String value) {
    return "cast(" + value + " as varchar)";
  }

  /** A value as text that compares as the history's text does. */
  public String exactText(String value) {
    return text(value);
  }

  /** Texts in a row. */
  public String concat(List<String> texts) {
    return "(" + String.join(" || ", texts) + ")";
  }

  /** A JSON string of a text that needs no escape. */
  public String quoted(String text) {
    return concat(List.of("'\"'", text, "'\"'"));
  }

  /**
   * The table {@code w (id, k, root, n)} of some rows. Its SQL does not grow with them.
   *
   * @param key none if the keys are the ids, and then {@code k} may be missing
   * @param roots whether the rows have roots
   * @param previous whether they have previous versions
   * @param parameters one for each column. The first may carry the others' values as well.
   */
  public String given(
      @Nullable ColumnKind key, boolean roots, boolean previous, List<String> parameters) {
    return parameters.stream()
        .map(parameter -> "cast(" + parameter + " as varchar array)")
        .collect(joining(", ", "unnest(", ") w (id, k, root, n)"));
  }

  /** The first parameter of {@link #given}. */
  public Sql.Parameter idsOf(List<Given> rows) {
    return columnOf(rows, Given::id);
  }

  /**
   * A further parameter of {@link #given}. A column without values is left for SQL to fill with
   * nulls.
   */
  public static Sql.Parameter columnOf(List<Given> rows, Function<Given, @Nullable String> column) {
    @Nullable String[] values = new String[column.apply(rows.get(0)) == null ? 0 : rows.size()];
    Arrays.setAll(values, i -> column.apply(rows.get(i)));
    return Sql.value(values);
  }

  /** Whether {@link #given} can carry a key. */
  public boolean canGive(String key) {
    return true;
  }

  /** The key in {@link #given}, fit to compare with a column of a kind. */
  public String givenKey(ColumnKind key) {
    return switch (key) {
      case INTEGER -> "cast(w.k as bigint)";
      case UUID -> "cast(w.k as uuid)";
      default -> "w.k";
    };
  }

  /** The number of the previous version in {@link #given}. */
  public String givenPrevious() {
    return "cast(w.n as bigint)";
  }

  /** From how many rows on it pays to make their JSON in the database. */
  public int fewestRows() {
    return 2;
  }
}
