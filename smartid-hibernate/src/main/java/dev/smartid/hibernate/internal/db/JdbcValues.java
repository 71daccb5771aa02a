package dev.smartid.hibernate.internal.db;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.descriptor.WrapperOptions;
import org.hibernate.type.descriptor.java.BlobJavaType;
import org.hibernate.type.descriptor.java.ClobJavaType;
import org.jspecify.annotations.Nullable;

/** Runs a mapping's binder or extractor on one value, without a database. */
public final class JdbcValues {

  /** For conversions that take place outside a session. */
  static final WrapperOptions NO_SESSION =
      proxy(WrapperOptions.class, (proxy, method, arguments) -> nullAs(method.getReturnType()));

  private JdbcValues() {}

  /** What a mapping makes of a column that holds a value. */
  public static @Nullable Object readFrom(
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
          return value == null ? nullAs(wanted) : convert(value, wanted, options);
        };
    try {
      return column.getJdbcValueExtractor().extract(proxy(ResultSet.class, oneCell), 1, options);
    } catch (SQLException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** What a mapping gives the driver for a value. */
  static Object boundFor(JdbcMapping column, Object value) {
    return requireNonNull(capture(new SqlColumn("", "", column).parameter(value), NO_SESSION));
  }

  /** What a parameter gives the driver: one value, or the elements of an array. */
  public static List<@Nullable Object> boundBy(Sql.Parameter parameter, WrapperOptions options) {
    Object value = capture(parameter, options);
    try {
      Object given = value instanceof java.sql.Array array ? array.getArray() : value;
      return given instanceof Object[] elements
          ? Arrays.asList(elements)
          : Collections.singletonList(given);
    } catch (SQLException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static @Nullable Object capture(Sql.Parameter parameter, WrapperOptions options) {
    List<@Nullable Object> bound = new ArrayList<>();
    InvocationHandler oneParameter =
        (proxy, method, arguments) -> {
          if (method.getName().startsWith("set")) {
            bound.add(method.getName().equals("setNull") ? null : arguments[1]);
          }
          return nullAs(method.getReturnType());
        };
    try {
      parameter.bind(proxy(PreparedStatement.class, oneParameter), 1, options);
    } catch (SQLException e) {
      throw new IllegalArgumentException(e);
    }
    return bound.get(0);
  }

  /** The value that stands for null in a type, which may be primitive. */
  public static @Nullable Object nullAs(Class<?> type) {
    return type.isPrimitive() && type != void.class
        ? Array.get(Array.newInstance(type, 1), 0)
        : null;
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(JdbcValues.class.getClassLoader(), new Class<?>[] {type}, handler));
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
