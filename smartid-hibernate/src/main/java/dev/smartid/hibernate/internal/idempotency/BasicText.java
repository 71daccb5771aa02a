package dev.smartid.hibernate.internal.idempotency;

import static java.util.stream.Collectors.toSet;

import java.sql.Blob;
import java.sql.Clob;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.CustomType;
import org.hibernate.type.descriptor.java.JavaType;
import org.jspecify.annotations.Nullable;

/** Spells the value of one column for a digest. This is a stored format. */
final class BasicText {
  private BasicText() {}

  /**
   * A converted value counts as it is stored, since a digest of the plain one would let an
   * encrypted value be guessed.
   *
   * @param complete whether to spell a value that is not plain if it is a user type's, or if it
   *     converts to unequal objects
   */
  static @Nullable String of(JdbcMapping mapping, Object value, boolean complete) {
    if (mapping.getValueConverter() == null || value instanceof Enum<?>) {
      return plain(
          value,
          () -> {
            if (mapping instanceof CustomType<?>) {
              return complete ? ValueContent.of(value) : null;
            }
            return printed(mapping.getMappedJavaType(), value);
          });
    }
    Object stored = mapping.convertToRelationalValue(value);
    if (stored != null && !Objects.deepEquals(stored, mapping.convertToRelationalValue(value))) {
      return complete ? ValueContent.of(value) : null;
    }
    return stored == null ? null : plain(stored, () -> printed(mapping.getJdbcJavaType(), stored));
  }

  /** Maps and sets, as in a JSON column, are equal in any order. */
  @SuppressWarnings("JavaUtilDate") // the application's field has that type
  private static @Nullable String plain(
      @Nullable Object value, Supplier<@Nullable String> otherwise) {
    if (value == null || value instanceof Blob || value instanceof Clob) {
      return null;
    }
    if (value instanceof Map<?, ?> map) {
      return plain(
          map.entrySet().stream()
              .map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
              .collect(toSet()),
          otherwise);
    }
    if (value instanceof Collection<?> elements && elements.stream().allMatch(BasicText::isPlain)) {
      Stream<String> texts =
          elements.stream()
              .map(element -> String.valueOf(plain(element, () -> String.valueOf(element))));
      return ValueText.digest((value instanceof Set<?> ? texts.sorted() : texts).toList());
    }
    if (value instanceof Date date) {
      return Long.toString(date.getTime());
    }
    return ValueText.spells(value.getClass()) ? ValueText.of(value) : otherwise.get();
  }

  private static boolean isPlain(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return isPlain(map.keySet()) && isPlain(map.values());
    }
    return value instanceof Collection<?> elements
        ? elements.stream().allMatch(BasicText::isPlain)
        : value == null || value instanceof Number || ValueText.spells(value.getClass());
  }

  private static <T> String printed(JavaType<T> type, Object value) {
    return type.toString(type.getJavaTypeClass().cast(value));
  }
}
