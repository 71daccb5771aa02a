package dev.smartid.hibernate.internal.model;

import dev.smartid.SmartId;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The Java types that an entity's {@code @Id} may have, and how each is written in an id. */
public enum KeyKind {
  SMART_ID(SmartId.class),
  LONG(Long.class),
  INTEGER(Integer.class),
  SHORT(Short.class),
  UUID(java.util.UUID.class),
  STRING(String.class);

  private static final Pattern UUID_SPELLING =
      Pattern.compile("\\p{XDigit}{32}|\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final Class<?> javaType;

  KeyKind(Class<?> javaType) {
    this.javaType = javaType;
  }

  public static Optional<KeyKind> of(Class<?> javaType) {
    return Arrays.stream(values()).filter(kind -> kind.javaType == javaType).findFirst();
  }

  SmartId idOf(String type, Object key) {
    return switch (this) {
      case SMART_ID -> (SmartId) key;
      case LONG, INTEGER, SHORT -> SmartId.of(type, ((Number) key).longValue());
      case UUID -> SmartId.of(type, (java.util.UUID) key);
      case STRING -> SmartId.of(type, (String) key);
    };
  }

  /** The key that an id spells, if it spells one of this kind. */
  Optional<Object> keyOf(SmartId id) {
    return switch (this) {
      case SMART_ID -> Optional.of(id);
      case LONG -> number(id.key(), Long::valueOf);
      case INTEGER -> number(id.key(), Integer::valueOf);
      case SHORT -> number(id.key(), Short::valueOf);
      case UUID -> uuid(id.key());
      case STRING -> Optional.of(id.key());
    };
  }

  private static Optional<Object> number(String text, Function<String, Object> parser) {
    try {
      return Optional.of(parser.apply(text)).filter(number -> number.toString().equals(text));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  private static Optional<Object> uuid(String text) {
    if (!UUID_SPELLING.matcher(text).matches()) {
      return Optional.empty();
    }
    String hex = text.replace("-", "");
    return Optional.of(
        new java.util.UUID(
            HexFormat.fromHexDigitsToLong(hex, 0, 16), HexFormat.fromHexDigitsToLong(hex, 16, 32)));
  }
}
