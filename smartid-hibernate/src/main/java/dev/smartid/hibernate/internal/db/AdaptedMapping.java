package dev.smartid.hibernate.internal.db;

import java.sql.CallableStatement;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.descriptor.ValueBinder;
import org.hibernate.type.descriptor.ValueExtractor;
import org.hibernate.type.descriptor.WrapperOptions;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.jspecify.annotations.Nullable;

/**
 * Reads and binds a mapped column as another Java type, in the library's own SQL. Hibernate is
 * never given one.
 */
abstract class AdaptedMapping implements JdbcMapping, ValueExtractor<Object>, ValueBinder<Object> {

  final JdbcMapping mapped;

  AdaptedMapping(JdbcMapping mapped) {
    this.mapped = mapped;
  }

  @Override
  public final JdbcType getJdbcType() {
    return mapped.getJdbcType();
  }

  @Override
  public final ValueExtractor<?> getJdbcValueExtractor() {
    return this;
  }

  @Override
  public final ValueBinder<?> getJdbcValueBinder() {
    return this;
  }

  @Override
  public final Object extract(CallableStatement call, int position, WrapperOptions options) {
    throw noProcedures();
  }

  @Override
  public final Object extract(CallableStatement call, String name, WrapperOptions options) {
    throw noProcedures();
  }

  @Override
  public final void bind(
      CallableStatement call, Object value, String name, WrapperOptions options) {
    throw noProcedures();
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof AdaptedMapping that
        && getClass().isInstance(that)
        && mapped.equals(that.mapped);
  }

  @Override
  public final int hashCode() {
    return mapped.hashCode();
  }

  private static UnsupportedOperationException noProcedures() {
    return new UnsupportedOperationException("The library calls no stored procedure");
  }
}
