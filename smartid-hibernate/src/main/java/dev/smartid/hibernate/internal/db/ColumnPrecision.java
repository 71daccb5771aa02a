package dev.smartid.hibernate.internal.db;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * How much of a value a column keeps. It is read from the database, as a mapping may declare fewer
 * digits than its column has.
 *
 * @param type one of {@link Types}
 * @param typeName in lower case
 */
public record ColumnPrecision(SqlColumn column, int type, String typeName, int digits, int scale) {
  /** H2 makes a {@code float(n)} with up to so many bits a {@code real}. */
  private static final int REAL_BITS = 24;

  public static ColumnPrecision read(SharedSessionContractImplementor session, SqlColumn column) {
    return read(session, List.of(column)).get(0);
  }

  /** Reads some columns of one table. */
  public static List<ColumnPrecision> read(
      SharedSessionContractImplementor session, List<SqlColumn> columns) {
    List<ColumnPrecision> found = new ArrayList<>();
    Jdbc.describe(
        session,
        "select "
            + new KeyColumns(columns).list("t")
            + " from "
            + columns.get(0).table()
            + " t where 1 = 0",
        described -> {
          for (int i = 1; i <= columns.size(); i++) {
            found.add(
                new ColumnPrecision(
                    columns.get(i - 1),
                    described.getColumnType(i),
                    described.getColumnTypeName(i).toLowerCase(Locale.ROOT),
                    described.getPrecision(i),
                    described.getScale(i)));
          }
        });
    return found;
  }

  /** Whether the column pads or strips blanks at the end of a text. */
  public boolean ignoresTrailingBlanks() {
    return type == Types.CHAR || type == Types.NCHAR;
  }

  /** A number as the column holds it, or null if that has no fixed number of decimals. */
  public @Nullable BigDecimal round(BigDecimal number) {
    return hasFixedScale(type, typeName, digits)
        ? number.setScale(scale, RoundingMode.HALF_UP)
        : null;
  }

  static boolean hasFixedScale(int type, String typeName, int digits) {
    return (type == Types.NUMERIC || type == Types.DECIMAL)
        && digits > 0
        && !typeName.equalsIgnoreCase("decfloat");
  }

  /**
   * A time or a floating-point number as a select would return it from the column, or null for
   * other columns. The database is asked, since rounding depends on its driver and settings.
   */
  public @Nullable Object readBack(
      SharedSessionContractImplementor session, Database database, Object value) {

    String zone = typeName.endsWith("tz") || typeName.endsWith("zone") ? " with time zone" : "";
    int fraction = database.fractionDigits(type, digits, scale);
    String target =
        switch (type) {
          case Types.REAL -> database.realType();
          case Types.FLOAT -> digits > REAL_BITS ? null : "real";
          case Types.TIME, Types.TIME_WITH_TIMEZONE -> "time(" + fraction + ")" + zone;
          case Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE ->
              database.timestampType(fraction) + zone;
          default -> null;
        };
    if (target == null) {
      return null;
    }
    List<@Nullable Object> result = new ArrayList<>();
    Jdbc.lookUp(
        session,
        new Sql("select ").add("cast(? as " + target + ")", column.parameter(value)),
        row -> result.add(column.read(row, 1, session)));
    return result.get(0);
  }
}
