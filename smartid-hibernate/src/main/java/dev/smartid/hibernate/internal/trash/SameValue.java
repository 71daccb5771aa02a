package dev.smartid.hibernate.internal.trash;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares the contents of two values, whether or not their classes have an {@code equals}. */
final class SameValue {
  /** The pairs that are being compared, so that a cycle ends. */
  private final IdentityHashMap<Object, Object> open = new IdentityHashMap<>();

  private SameValue() {}

  static boolean test(@Nullable Object first, @Nullable Object second) {
    return new SameValue().same(first, second);
  }

  /**
   * Whether two collections have matching elements in any order. It is quick if they are in one.
   */
  static <T extends @Nullable Object> boolean inAnyOrder(
      Collection<? extends T> first, Collection<? extends T> second, BiPredicate<T, T> same) {
    Deque<Optional<T>> unmatched = new ArrayDeque<>();
    second.forEach(element -> unmatched.add(Optional.ofNullable(element)));
    for (T element : first) {
      int left = unmatched.size();
      while (left > 0 && !same.test(element, unmatched.element().orElse(null))) {
        unmatched.add(unmatched.remove());
        left--;
      }
      if (left == 0) {
        return false;
      }
      unmatched.remove();
    }
    return unmatched.isEmpty();
  }

  private boolean same(@Nullable Object first, @Nullable Object second) {
    if (first == null || second == null) {
      return first == second;
    }
    if (Objects.deepEquals(first, second) || open.get(first) == second) {
      return true;
    }
    open.put(first, second);
    try {
      return sameContents(first, second);
    } finally {
      open.remove(first);
    }
  }

  private boolean sameContents(Object first, Object second) {
    if (first instanceof Set<?> one && second instanceof Set<?> other) {
      return SameValue.<@Nullable Object>inAnyOrder(one, other, this::same);
    }
    if (first instanceof Map<?, ?> one && second instanceof Map<?, ?> other) {
      return same(one.entrySet(), other.entrySet());
    }
    if (first instanceof Map.Entry<?, ?> one && second instanceof Map.Entry<?, ?> other) {
      return same(one.getKey(), other.getKey()) && same(one.getValue(), other.getValue());
    }
    if (first instanceof Collection<?> one && second instanceof Collection<?> other) {
      return same(one.toArray(), other.toArray());
    }
    if (first instanceof Optional<?> one && second instanceof Optional<?> other) {
      return same(one.orElse(null), other.orElse(null));
    }
    if (first instanceof Object[] one && second instanceof Object[] other) {
      return one.length == other.length
          && IntStream.range(0, one.length).allMatch(i -> same(one[i], other[i]));
    }
    return first.getClass() == second.getClass()
        && !first.getClass().isArray()
        && sameFields(first, second);
  }

  /**
   * A class that does not let its fields be read, as those of the JDK, is judged by its equals, or
   * else by its text.
   */
  private boolean sameFields(Object first, Object second) {
    for (Class<?> type = first.getClass(); type != null; type = type.getSuperclass()) {
      if (type != Object.class
          && type != Record.class
          && !type.getModule().isOpen(type.getPackageName(), SameValue.class.getModule())) {
        return !overridesEquals(first.getClass()) && first.toString().equals(second.toString());
      }
      for (Field field : type.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
            && !same(valueOf(field, first), valueOf(field, second))) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean overridesEquals(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static @Nullable Object valueOf(Field field, Object owner) {
    field.setAccessible(true);
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
