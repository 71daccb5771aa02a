package dev.smartid.hibernate.internal.support;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Checks what the application passes to the API. */
public final class Arguments {
  private Arguments() {}

  /** Refuses a null collection or a null in it, by the name of the parameter. */
  public static <C extends Collection<?>> C requireNoNulls(C values, String name) {
    for (Object value : requireNonNull(values, () -> name + " must not be null")) {
      requireNonNull(value, () -> name + " must not contain null");
    }
    return values;
  }

  /** The same for varargs. */
  public static List<String> requireNoNulls(String[] values, String name) {
    return requireNoNulls(
        Arrays.asList(requireNonNull(values, () -> name + " must not be null")), name);
  }
}
