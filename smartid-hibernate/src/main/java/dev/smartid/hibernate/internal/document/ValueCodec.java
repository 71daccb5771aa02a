package dev.smartid.hibernate.internal.document;

import dev.smartid.SmartId;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Calendar;
import java.util.Collection;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.CustomType;
import org.hibernate.type.descriptor.WrapperOptions;
import org.hibernate.type.descriptor.java.BasicPluralJavaType;
import org.hibernate.type.descriptor.java.JavaType;
import org.jspecify.annotations.Nullable;

/**
 * Writes one kind of column value as a JSON value, and reads it back equal. The output is a stored
 * format: see docs/storage.md.
 */
public final class ValueCodec {
  private static final Map<Class<?>, ValueCodec> BY_CLASS =
      Map.ofEntries(
          text(String.class, text -> text),
          text(Character.class, text -> text.charAt(0)),
          text(SmartId.class, SmartId::parse),
          text(UUID.class, UUID::fromString),
          text(Instant.class, Instant::parse),
          text(LocalDate.class, LocalDate::parse),
          text(LocalTime.class, LocalTime::parse),
          text(LocalDateTime.class, LocalDateTime::parse),
          text(OffsetTime.class, OffsetTime::parse),
          text(OffsetDateTime.class, OffsetDateTime::parse),
          text(ZonedDateTime.class, ZonedDateTime::parse),
          text(Duration.class, Duration::parse),
          text(ZoneId.class, ZoneId::of),
          text(ZoneOffset.class, ZoneOffset::of),
          text(Year.class, text -> Year.of(Integer.parseInt(text))),
          literal(Boolean.class, Boolean::valueOf),
          literal(Byte.class, Byte::valueOf),
          literal(Short.class, Short::valueOf),
          literal(Integer.class, Integer::valueOf),
          literal(Long.class, Long::valueOf),
          literal(BigInteger.class, BigInteger::new),
          literal(BigDecimal.class, BigDecimal::new),
          Map.entry(
              Float.class,
              new ValueCodec(
                  ValueCodec::floating, (json, options) -> Float.valueOf(json.toString()))),
          Map.entry(
              Double.class,
              new ValueCodec(
                  ValueCodec::floating, (json, options) -> Double.valueOf(json.toString()))),
          Map.entry(
              char[].class,
              new ValueCodec(
                  value -> new String((char[]) value),
                  (json, options) -> json.toString().toCharArray())),
          Map.entry(
              byte[].class,
              new ValueCodec(
                  value -> Base64.getEncoder().encodeToString((byte[]) value),
                  (json, options) -> Base64.getDecoder().decode(json.toString()))));

  /** Those that Hibernate stores as text, and are written as that text. */
  private static final Set<Class<?>> STORED_AS_TEXT =
      Set.of(Locale.class, Currency.class, TimeZone.class, URL.class, Class.class);

  private final Function<Object, Object> encoder;
  private final BiFunction<Object, WrapperOptions, Object> decoder;

  private ValueCodec(
      Function<Object, Object> encoder, BiFunction<Object, WrapperOptions, Object> decoder) {
    this.encoder = encoder;
    this.decoder = decoder;
  }

  /**
   * The codec for the values of a column, if there is one. A {@code UserType} has none: it hands
   * out only the application's value, which may be more than the row shows.
   */
  static Optional<ValueCodec> of(JdbcMapping column) {
    return column instanceof CustomType<?> ? Optional.empty() : of(column.getJdbcJavaType());
  }

  private static <T> Optional<ValueCodec> of(JavaType<T> javaType) {
    Class<T> type = javaType.getJavaTypeClass();
    if (BY_CLASS.containsKey(type)) {
      return Optional.ofNullable(BY_CLASS.get(type));
    }
    if (type.isEnum()) {
      return Optional.of(
          new ValueCodec(
              value -> ((Enum<?>) value).name(),
              (json, options) -> constant(type, json.toString())));
    }
    if (Date.class.isAssignableFrom(type) || Calendar.class.isAssignableFrom(type)) {
      return Optional.of(
          new ValueCodec(
              ValueCodec::dateText,
              (json, options) -> javaType.wrap(date(json.toString()), options)));
    }
    if (STORED_AS_TEXT.contains(type)) {
      return Optional.of(
          new ValueCodec(
              value -> javaType.toString(type.cast(value)),
              (json, options) -> javaType.fromString(json.toString())));
    }
    if (javaType instanceof BasicPluralJavaType<?> plural) {
      return of(plural.getElementJavaType())
          .map(element -> array(javaType, plural.getElementJavaType().getJavaTypeClass(), element));
    }
    return Optional.empty();
  }

  @Nullable Object encode(@Nullable Object value) {
    return value == null ? null : encoder.apply(value);
  }

  public @Nullable Object decode(@Nullable Object json, WrapperOptions options) {
    return json == null ? null : decoder.apply(json, options);
  }

  private static Map.Entry<Class<?>, ValueCodec> text(
      Class<?> type, Function<String, Object> parser) {
    return Map.entry(
        type, new ValueCodec(Object::toString, (json, options) -> parser.apply(json.toString())));
  }

  private static Map.Entry<Class<?>, ValueCodec> literal(
      Class<?> type, Function<String, Object> parser) {
    return Map.entry(
        type, new ValueCodec(value -> value, (json, options) -> parser.apply(json.toString())));
  }

  /** A number, or text for the values that a JSON number cannot hold. */
  private static Object floating(Object value) {
    double number = ((Number) value).doubleValue();
    return Double.isFinite(number) && Double.compare(number, -0.0) != 0 ? value : value.toString();
  }

  private static Object constant(Class<?> type, String name) {
    return Arrays.stream(type.getEnumConstants())
        .filter(constant -> ((Enum<?>) constant).name().equals(name))
        .findFirst()
        .orElseThrow(
            () -> new IllegalArgumentException(type.getName() + " has no constant " + name));
  }

  @SuppressWarnings("JavaUtilDate") // these are the application's types
  private static String dateText(Object value) {
    if (value instanceof java.sql.Date date) {
      return date.toLocalDate().toString();
    }
    if (value instanceof Time time) {
      return new Timestamp(time.getTime()).toLocalDateTime().toLocalTime().toString();
    }
    return (value instanceof Calendar calendar ? calendar.toInstant() : ((Date) value).toInstant())
        .toString();
  }

  @SuppressWarnings("JavaUtilDate")
  private static Date date(String text) {
    if (text.contains("T")) {
      return Timestamp.from(Instant.parse(text));
    }
    return text.contains(":")
        ? new Time(Timestamp.valueOf(LocalDate.EPOCH.atTime(LocalTime.parse(text))).getTime())
        : java.sql.Date.valueOf(LocalDate.parse(text));
  }

  /** For an array column, which the application holds as an array or as a collection. */
  private static ValueCodec array(JavaType<?> javaType, Class<?> elementClass, ValueCodec element) {
    return new ValueCodec(
        value -> {
          Object array = value instanceof Collection<?> collection ? collection.toArray() : value;
          List<@Nullable Object> json = new ArrayList<>();
          for (int i = 0; i < Array.getLength(array); i++) {
            json.add(element.encode(Array.get(array, i)));
          }
          return json;
        },
        (json, options) -> {
          List<?> elements = (List<?>) json;
          Object array = Array.newInstance(elementClass, elements.size());
          for (int i = 0; i < elements.size(); i++) {
            Array.set(array, i, element.decode(elements.get(i), options));
          }
          return javaType.wrap(array, options);
        });
  }
}
