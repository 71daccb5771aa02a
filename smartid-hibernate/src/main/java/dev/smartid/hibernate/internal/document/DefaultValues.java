package dev.smartid.hibernate.internal.document;

import dev.smartid.hibernate.internal.db.JdbcValues;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/** What a field holds where there is nothing to put in it. */
public final class DefaultValues {
  private DefaultValues() {}

  /** A primitive field cannot take the null that a nullable column, or no column, gives it. */
  public static @Nullable Object orDefault(AttributeMapping attribute, @Nullable Object value) {
    return value != null
        ? value
        : JdbcValues.nullAs(attribute.getPropertyAccess().getGetter().getReturnTypeClass());
  }
}
