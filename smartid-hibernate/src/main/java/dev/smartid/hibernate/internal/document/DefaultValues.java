package dev.smartid.hibernate.internal.document;

import java.lang.reflect.Array;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/** What a field holds where there is nothing to put in it. */
public final class DefaultValues {
  private DefaultValues() {}

  static @Nullable Object of(Class<?> type) {
    return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null;
  }

  /** A primitive field cannot take the null that a nullable column, or no column, gives it. */
  public static @Nullable Object orDefault(AttributeMapping attribute, @Nullable Object value) {
    return value != null
        ? value
        : of(attribute.getPropertyAccess().getGetter().getReturnTypeClass());
  }
}
