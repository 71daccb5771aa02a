package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.KeyColumns;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Encodes the key of a row as the last segment of its id, and decodes it. This is a stored format.
 */
public final class KeyText {
  private static final Pattern UUID_SPELLING =
      Pattern.compile("\\p{XDigit}{32}|\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern ESCAPE = Pattern.compile("_(.)");

  private static final Map<Class<?>, Function<String, Object>> PARSERS =
      Map.ofEntries(
          Map.entry(SmartId.class, SmartId::parse),
          Map.entry(String.class, text -> text),
          Map.entry(Character.class, text -> text.isEmpty() ? ' ' : text.charAt(0)),
          Map.entry(Long.class, Long::valueOf),
          Map.entry(Integer.class, Integer::valueOf),
          Map.entry(Short.class, Short::valueOf),
          Map.entry(Byte.class, Byte::valueOf),
          Map.entry(BigInteger.class, BigInteger::new),
          Map.entry(BigDecimal.class, KeyText::decimal),
          Map.entry(Double.class, Double::valueOf),
          Map.entry(Boolean.class, Boolean::valueOf),
          Map.entry(UUID.class, KeyText::uuid),
          Map.entry(LocalDate.class, LocalDate::parse),
          Map.entry(LocalDateTime.class, LocalDateTime::parse),
          Map.entry(Instant.class, Instant::parse));

  private final List<Integer> order;
  private final List<Class<?>> types;

  KeyText(KeyColumns key) {
    order = key.storedOrder();
    types =
        order.stream()
            .map(key.columns()::get)
            .<Class<?>>map(column -> column.mapping().getJdbcJavaType().getJavaTypeClass())
            .toList();
  }

  /** Escapes one part of a composite key: a dot becomes {@code _-}, and {@code _} is doubled. */
  public static String escaped(String part) {
    return part.replace("_", "__").replace(".", "_-");
  }

  /** Encodes a key. The parts of a composite key are joined by dots. */
  String write(Object key) {
    return types.size() == 1
        ? text(key)
        : order.stream()
            .map(KeyColumns.valuesOf(key)::get)
            .map(value -> escaped(text(value)))
            .collect(joining("."));
  }

  /**
   * Decodes a key. The text must be exactly what {@link #write} gives, except that a UUID may have
   * another format.
   */
  Optional<Object> read(String text) {
    List<String> parts = types.size() == 1 ? List.of(text) : List.of(text.split("\\.", -1));
    if (parts.size() != types.size()) {
      return Optional.empty();
    }
    Object[] values = new Object[parts.size()];
    for (int i = 0; i < parts.size(); i++) {
      String part =
          types.size() == 1
              ? text
              : ESCAPE
                  .matcher(parts.get(i))
                  .replaceAll(escape -> escape.group(1).equals("-") ? "." : "_");
      try {
        values[order.get(i)] = parse(types.get(i), part);
      } catch (IllegalArgumentException | DateTimeException | InvalidSmartIdException e) {
        return Optional.empty();
      }
    }
    Object key = requireNonNull(KeyColumns.keyOf(Arrays.asList(values)));
    List<String> encoded =
        types.size() == 1 ? List.of(write(key)) : List.of(write(key).split("\\.", -1));
    return IntStream.range(0, parts.size())
            .allMatch(i -> types.get(i) == UUID.class || encoded.get(i).equals(parts.get(i)))
        ? Optional.of(key)
        : Optional.empty();
  }

  private static String text(Object value) {
    if (value instanceof Enum<?> constant) {
      return constant.name();
    }
    if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros().toPlainString();
    }
    return value instanceof UUID ? value.toString().replace("-", "") : value.toString();
  }

  private static Object parse(Class<?> type, String text) {
    if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .filter(constant -> text(constant).equals(text))
          .findFirst()
          .orElseThrow(IllegalArgumentException::new);
    }
    return requireNonNull(PARSERS.get(type)).apply(text);
  }

  /** Refuses an exponent, as a short one can stand for a billion digits. */
  private static BigDecimal decimal(String text) {
    if (!text.matches("[-.0-9]+")) {
      throw new IllegalArgumentException();
    }
    return new BigDecimal(text);
  }

  private static UUID uuid(String text) {
    if (!UUID_SPELLING.matcher(text).matches()) {
      throw new IllegalArgumentException();
    }
    String hex = text.replace("-", "");
    return new UUID(
        HexFormat.fromHexDigitsToLong(hex, 0, 16), HexFormat.fromHexDigitsToLong(hex, 16, 32));
  }
}
