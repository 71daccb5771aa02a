package dev.smartid.hibernate.internal.ids;

import dev.smartid.SmartId;
import org.hibernate.dialect.Dialect;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.WrapperOptions;
import org.hibernate.type.descriptor.java.AbstractClassJavaType;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.hibernate.type.descriptor.jdbc.JdbcTypeIndicators;
import org.jspecify.annotations.Nullable;

/** Stores a {@link SmartId} as its text. */
public final class SmartIdJavaType extends AbstractClassJavaType<SmartId> {
  public SmartIdJavaType() {
    super(SmartId.class);
  }

  @Override
  public JdbcType getRecommendedJdbcType(JdbcTypeIndicators indicators) {
    return indicators.getJdbcType(SqlTypes.VARCHAR);
  }

  @Override
  public long getDefaultSqlLength(Dialect dialect, JdbcType jdbcType) {
    return SmartId.MAX_LENGTH;
  }

  @Override
  public boolean useObjectEqualsHashCode() {
    return true;
  }

  @Override
  public SmartId fromString(CharSequence text) {
    return SmartId.parse(text.toString());
  }

  @Override
  public <X> @Nullable X unwrap(@Nullable SmartId id, Class<X> type, WrapperOptions options) {
    if (id == null || type == SmartId.class) {
      return type.cast(id);
    }
    if (type.isAssignableFrom(String.class)) {
      return type.cast(id.toString());
    }
    throw unknownUnwrap(type);
  }

  @Override
  public <X> @Nullable SmartId wrap(@Nullable X value, WrapperOptions options) {
    if (value == null || value instanceof SmartId) {
      return (SmartId) value;
    }
    if (value instanceof CharSequence text) {
      return fromString(text);
    }
    throw unknownWrap(value.getClass());
  }
}
