package dev.smartid.hibernate.internal.document;

import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.BasicTypeReference;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.StandardBasicTypes;
import org.jspecify.annotations.Nullable;

/**
 * A value that only Hibernate or the application can interpret: JSON, a LOB handle, or whatever a
 * {@code UserType} writes. The history keeps the column's text or bytes, and so shows no more than
 * the row. To read it, the mapping's own extractor is given that value as if it came from a row.
 */
final class RawValue {
  private RawValue() {}

  /** The plain type to read a column with, if its SQL type has one. */
  static @Nullable BasicTypeReference<?> plainTypeOf(JdbcMapping column) {
    int code = column.getJdbcType().getDdlTypeCode();
    return switch (code) {
      case SqlTypes.BLOB, SqlTypes.MATERIALIZED_BLOB -> StandardBasicTypes.MATERIALIZED_BLOB;
      case SqlTypes.CLOB, SqlTypes.NCLOB, SqlTypes.MATERIALIZED_CLOB ->
          StandardBasicTypes.MATERIALIZED_CLOB;
      case SqlTypes.TIMESTAMP, SqlTypes.TIMESTAMP_WITH_TIMEZONE -> StandardBasicTypes.TIMESTAMP;
      case SqlTypes.BOOLEAN, SqlTypes.BIT -> StandardBasicTypes.BOOLEAN;
      case SqlTypes.ARRAY, SqlTypes.STRUCT, SqlTypes.SQLXML -> null;
      default ->
          SqlTypes.isBinaryType(code) ? StandardBasicTypes.BINARY : StandardBasicTypes.STRING;
    };
  }
}
