package dev.smartid.hibernate.internal.history.write;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.ColumnPrecision;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyMapping;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.SplitDocument;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.zone.ZoneOffsetTransition;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.converter.spi.BasicValueConverter;
import org.jspecify.annotations.Nullable;

/**
 * A column of which SQL can confirm a value: if the database finds the two equal, then Hibernate
 * would read exactly that value from it.
 *
 * @param text whether the comparison must pass over the column's collation
 * @param storing gives the value that the column is likely to keep of another, or null if an equal
 *     value in the database could still be read as something else
 */
record PredictableColumn(
    SqlColumn column, boolean text, Function<Object, @Nullable Object> storing) {

  private static final Set<Integer> TEXTS =
      Set.of(Types.VARCHAR, Types.NVARCHAR, Types.LONGVARCHAR, Types.LONGNVARCHAR);
  private static final Set<Integer> EXACT_NUMBERS =
      Set.of(
          Types.BOOLEAN,
          Types.BIT,
          Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.NUMERIC,
          Types.DECIMAL);
  private static final Set<Integer> JSON = Set.of(SqlTypes.JSON, SqlTypes.JSON_ARRAY);
  private static final Set<Class<?>> WHOLE =
      Set.of(Boolean.class, Byte.class, Short.class, Integer.class, Long.class, BigInteger.class);

  /** Drivers change calendars for old dates, and zones had offsets of odd seconds. */
  private static final Instant EARLIEST = Instant.parse("1920-01-01T00:00:00Z");

  private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");

  /**
   * Empty for a column whose values cannot be confirmed. It asks the database about a time column.
   */
  static Optional<PredictableColumn> of(
      SharedSessionContractImplementor session, Database database, ColumnPrecision described) {
    SqlColumn column = described.column();
    Class<?> type = column.mapping().getJdbcJavaType().getJavaTypeClass();
    int bound = column.mapping().getJdbcType().getJdbcTypeCode();
    // A database may convert a number that it stores as text, and yet refuse to compare the two.
    boolean comparable = !(EXACT_NUMBERS.contains(bound) && TEXTS.contains(described.type()));
    boolean text = TEXTS.contains(described.type()) && type != UUID.class;
    return comparable && isPlain(column.mapping())
        ? Optional.ofNullable(storing(session, database, described, type))
            .map(storing -> new PredictableColumn(column, text, storing))
        : Optional.empty();
  }

  /**
   * The application's own descriptors and converters may read anything, or encrypt anew each time.
   */
  private static boolean isPlain(JdbcMapping mapping) {
    BasicValueConverter<?, ?> converter = mapping.getValueConverter();
    Class<?> domain = converter == null ? null : converter.getDomainJavaType().getJavaTypeClass();
    return !(mapping instanceof KeyMapping)
        && (domain == null || domain.isEnum() || domain == Boolean.class)
        && !mapping.getJdbcType().isLob()
        && !JSON.contains(mapping.getJdbcType().getDefaultSqlTypeCode())
        && Stream.of(mapping.getJdbcType(), mapping.getJdbcJavaType())
            .map(descriptor -> descriptor.getClass().getName())
            .allMatch(
                name ->
                    name.startsWith("org.hibernate.")
                        || name.startsWith("dev.smartid.hibernate.internal."));
  }

  private static @Nullable Function<Object, @Nullable Object> storing(
      SharedSessionContractImplementor session,
      Database database,
      ColumnPrecision described,
      Class<?> type) {
    int sqlType = described.type();
    if ((type == String.class || type == SmartId.class) && TEXTS.contains(sqlType)) {
      return value -> isShortAndWellFormed(value.toString()) ? value : null;
    }
    if (type.isEnum()
        || type == UUID.class
        || (WHOLE.contains(type) && EXACT_NUMBERS.contains(sqlType))) {
      return value -> value;
    }
    if (type == BigDecimal.class && described.round(BigDecimal.ONE) != null) {
      return value -> described.round((BigDecimal) value);
    }
    if (type == Double.class && (sqlType == Types.DOUBLE || sqlType == Types.FLOAT)) {
      return value -> Double.isFinite((Double) value) && !value.equals(-0.0) ? value : null;
    }
    if (type == LocalDate.class && sqlType == Types.DATE) {
      return value ->
          isInRange(((LocalDate) value).atStartOfDay().toInstant(ZoneOffset.UTC))
                  && ((LocalDate) value)
                      .atStartOfDay(ZoneId.systemDefault())
                      .toLocalDate()
                      .equals(value)
              ? value
              : null;
    }
    if ((type == Instant.class || type == LocalDateTime.class)
        && readsBackTimes(session, database, described, type)) {
      TimeZone jdbcZone = session.getJdbcTimeZone();
      int digits = database.fractionDigits(sqlType, described.digits(), described.scale());
      return value -> storedTime(database, digits, jdbcZone, (Temporal) value);
    }
    return null;
  }

  /** What a driver makes of half a surrogate pair can depend on the character after it. */
  private static boolean isShortAndWellFormed(String text) {
    return text.length() <= SplitDocument.MAX_INLINE
        && text.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE);
  }

  /** The zones of the JVM, the driver and Hibernate all bear on that, in summer and in winter. */
  private static boolean readsBackTimes(
      SharedSessionContractImplementor session,
      Database database,
      ColumnPrecision described,
      Class<?> type) {
    return Stream.of(1, 7)
        .map(month -> LocalDateTime.of(2025, month, 15, 12, 0))
        .<Object>map(time -> type == Instant.class ? time.toInstant(ZoneOffset.UTC) : time)
        .allMatch(time -> time.equals(described.readBack(session, database, time)));
  }

  private static @Nullable Object storedTime(
      Database database, int digits, @Nullable TimeZone jdbcZone, Temporal time) {
    Instant near =
        time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) time;
    if (!isInRange(near)
        || changesOffsetNear(ZoneId.systemDefault(), near)
        || (jdbcZone != null && changesOffsetNear(jdbcZone.toZoneId(), near))) {
      return null;
    }
    BigDecimal fraction =
        database.storedFraction(
            BigDecimal.valueOf(time.get(ChronoField.NANO_OF_SECOND), 9), digits);
    return time.with(ChronoField.NANO_OF_SECOND, 0)
        .plus(Duration.ofNanos(fraction.movePointRight(9).longValue()));
  }

  private static boolean isInRange(Instant time) {
    return time.isAfter(EARLIEST) && time.isBefore(LATEST);
  }

  /** Where the clocks change, two times may be stored as one. */
  private static boolean changesOffsetNear(ZoneId zone, Instant time) {
    Duration day = Duration.ofDays(1);
    ZoneOffsetTransition next = zone.getRules().nextTransition(time.minus(day));
    return next != null && next.getInstant().isBefore(time.plus(day));
  }
}
