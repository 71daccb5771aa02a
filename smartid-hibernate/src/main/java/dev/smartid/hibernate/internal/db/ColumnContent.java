package dev.smartid.hibernate.internal.db;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.descriptor.WrapperOptions;
import org.hibernate.type.descriptor.java.JavaType;
import org.hibernate.type.descriptor.java.ObjectJavaType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a column as a JSON value by the type that the database reports, which need not be that of
 * the field: a {@code String} may be stored as encrypted bytes. The output is a stored format: see
 * docs/storage.md.
 */
public final class ColumnContent extends AdaptedMapping {

  private static final String BYTES = "bytes";

  private final Database database;

  private ColumnContent(JdbcMapping mapped, Database database) {
    super(mapped);
    this.database = database;
  }

  /** The same column, with its content as its value. */
  public static SqlColumn of(SqlColumn column, Database database) {
    return new SqlColumn(
        column.table(), column.name(), new ColumnContent(column.mapping(), database));
  }

  @Override
  public JavaType<?> getJavaTypeDescriptor() {
    return ObjectJavaType.INSTANCE;
  }

  @Override
  public @Nullable Object extract(ResultSet row, int position, WrapperOptions options)
      throws SQLException {
    Object value = row.getObject(position);
    if (value == null || value instanceof String || value instanceof Boolean) {
      return value;
    }
    if (value instanceof Number number) {
      return Double.isFinite(number.doubleValue())
          ? new BigDecimal(value.toString())
          : value.toString();
    }
    if (value instanceof byte[] || value instanceof Blob) {
      return Map.of(BYTES, Base64.getEncoder().encodeToString(row.getBytes(position)));
    }
    if (value instanceof Array array) {
      List<@Nullable Object> elements = new ArrayList<>();
      try (ResultSet rows = array.getResultSet()) {
        Jdbc.forEach(rows, element -> elements.add(extract(element, 2, options)));
      }
      return elements;
    }
    if (value instanceof Timestamp || value instanceof LocalDateTime) {
      return row.getMetaData().getColumnTypeName(position).endsWith("tz")
          ? DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
              row.getObject(position, OffsetDateTime.class))
          : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
              row.getObject(position, LocalDateTime.class));
    }
    return value instanceof SQLXML xml ? xml.getString() : row.getString(position);
  }

  /** Binds what {@link #extract} has returned, where the statement gives it the column's type. */
  @Override
  public void bind(PreparedStatement statement, Object json, int position, WrapperOptions options)
      throws SQLException {
    database.bindUntyped(statement, position, requireNonNull(valueOf(json)));
  }

  private static @Nullable Object valueOf(@Nullable Object json) {
    if (json instanceof Map<?, ?> binary) {
      return Base64.getDecoder().decode(String.valueOf(binary.get(BYTES)));
    }
    return json instanceof List<?> elements
        ? elements.stream().map(ColumnContent::valueOf).toArray()
        : json;
  }
}
