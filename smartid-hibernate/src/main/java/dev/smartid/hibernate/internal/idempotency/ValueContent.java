package dev.smartid.hibernate.internal.idempotency;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spells any value by what its fields hold, for classes that Hibernate cannot print and that may
 * lack {@code equals}. Digests of it are stored.
 */
final class ValueContent {
  private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>());

  private ValueContent() {}

  /** A text that is the same for values with the same content. */
  static String of(@Nullable Object value) {
    return ValueText.digest(Collections.singletonList(new ValueContent().text(value)));
  }

  @SuppressWarnings("JavaUtilDate") // the application's field has that type
  private @Nullable String text(@Nullable Object value) {
    if (value == null || ValueText.spells(value.getClass())) {
      return value == null ? null : ValueText.of(value);
    }
    if (value instanceof Date || value instanceof Calendar) {
      return Long.toString(
          (value instanceof Calendar calendar ? calendar.getTime() : (Date) value).getTime());
    }
    if (!open.add(value)) {
      return null;
    }
    String text = ValueText.digest(parts(value));
    open.remove(value);
    return text;
  }

  private List<String> parts(Object value) {
    if (value instanceof Map<?, ?> map) {
      return texts(map.entrySet().stream().map(it -> Arrays.asList(it.getKey(), it.getValue())))
          .sorted()
          .toList();
    }
    if (value instanceof Collection<?> elements) {
      Stream<String> texts = texts(elements.stream());
      return (value instanceof Set<?> ? texts.sorted() : texts).toList();
    }
    if (value.getClass().isArray()) {
      return texts(IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)))
          .toList();
    }
    return fields(value);
  }

  private Stream<String> texts(Stream<?> values) {
    return values.map(value -> ValueText.digest(Collections.singletonList(text(value))));
  }

  /** A class that keeps its fields closed, as those of the JDK do, counts as it prints. */
  private List<String> fields(Object value) {
    if (value.getClass().getName().startsWith("java.")) {
      return value.getClass() == Object.class ? List.of() : List.of(value.toString());
    }
    List<String> fields = new ArrayList<>();
    for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) != 0
            || field.isSynthetic()) {
          continue;
        }
        try {
          field.trySetAccessible();
          String text = text(field.get(value));
          if (text != null) {
            fields.add(field.getName() + "=" + text);
          }
        } catch (IllegalAccessException e) {
          return List.of(value.toString());
        }
      }
    }
    Collections.sort(fields);
    return fields;
  }
}
