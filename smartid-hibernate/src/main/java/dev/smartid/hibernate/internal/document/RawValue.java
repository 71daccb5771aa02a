package dev.smartid.hibernate.internal.document;

import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.UUID;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.BasicTypeReference;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.StandardBasicTypes;
import org.hibernate.type.descriptor.WrapperOptions;
import org.hibernate.type.descriptor.java.BlobJavaType;
import org.hibernate.type.descriptor.java.ClobJavaType;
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

  /** What a mapping makes of a column that holds a value. */
  static @Nullable Object interpret(
      JdbcMapping column, @Nullable Object value, WrapperOptions options) {
    if (value != null && column.getJdbcJavaType().getJavaTypeClass() == Clob.class) {
      // Hibernate 7.2 cannot bind what its extractor makes of it.
      return convert(value, Clob.class, options);
    }
    InvocationHandler oneCell =
        (proxy, method, arguments) -> {
          if (method.getName().equals("wasNull")) {
            return value == null;
          }
          Class<?> wanted =
              arguments.length > 1 && arguments[1] instanceof Class<?> asked
                  ? asked
                  : method.getReturnType();
          return value == null ? DefaultValues.of(wanted) : convert(value, wanted, options);
        };
    try {
      ResultSet row =
          (ResultSet)
              Proxy.newProxyInstance(
                  RawValue.class.getClassLoader(), new Class<?>[] {ResultSet.class}, oneCell);
      return column.getJdbcValueExtractor().extract(row, 1, options);
    } catch (SQLException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static Object convert(Object value, Class<?> wanted, WrapperOptions options) {
    Class<?> type = MethodType.methodType(wanted).wrap().returnType();
    if (type.isInstance(value)) {
      return value;
    }
    if (value instanceof Timestamp time) {
      return switch (type.getSimpleName()) {
        case "LocalDateTime" -> time.toLocalDateTime();
        case "OffsetDateTime" -> time.toInstant().atOffset(ZoneOffset.UTC);
        default -> type.cast(time.toInstant());
      };
    }
    byte[] bytes =
        value instanceof byte[] binary ? binary : value.toString().getBytes(StandardCharsets.UTF_8);
    String text = new String(bytes, StandardCharsets.UTF_8);
    return switch (type.getSimpleName()) {
      case "byte[]" -> bytes;
      case "InputStream" -> new ByteArrayInputStream(bytes);
      case "Blob" -> BlobJavaType.INSTANCE.wrap(bytes, options);
      case "Reader" -> new StringReader(text);
      case "Clob" -> ClobJavaType.INSTANCE.fromString(text);
      case "Byte" -> Byte.valueOf(text);
      case "Short" -> Short.valueOf(text);
      case "Integer" -> Integer.valueOf(text);
      case "Long" -> Long.valueOf(text);
      case "Float" -> Float.valueOf(text);
      case "Double" -> Double.valueOf(text);
      case "BigDecimal" -> new BigDecimal(text);
      case "UUID" -> UUID.fromString(text);
      case "Date" -> java.sql.Date.valueOf(text);
      case "LocalDate" -> LocalDate.parse(text);
      default -> type.cast(text);
    };
  }
}
