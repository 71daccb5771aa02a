package dev.smartid.hibernate.internal.mapping;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.Value;
import org.hibernate.type.BasicType;

/** Gives every column that holds a {@link SmartId}, foreign keys too, its length and collation. */
final class IdColumns {
  /** What JPA fills in where {@code @Column} names no length. */
  private static final long JPA_DEFAULT_LENGTH = 255;

  private IdColumns() {}

  static List<Column> find(InFlightMetadataCollector metadata) {
    List<Column> found = new ArrayList<>();
    for (Table table : metadata.collectTableMappings()) {
      for (Column column : table.getColumns()) {
        if (column.getValue() != null && holdsId(metadata, column)) {
          found.add(column);
        }
      }
    }
    return found;
  }

  static void define(List<Column> columns, Database database) {
    for (Column column : columns) {
      if (column.getLength() == null || column.getLength() == JPA_DEFAULT_LENGTH) {
        column.setLength(SmartId.MAX_LENGTH);
      }
      if (column.getCollation() == null && column.getSqlType() == null) {
        column.setCollation(database.idCollation());
      }
    }
  }

  private static boolean holdsId(InFlightMetadataCollector metadata, Column column) {
    Value value = column.getValue();
    return BootModel.columnTypes(metadata, value.getType())
        .skip(Math.max(0, value.getSelectables().indexOf(column)))
        .findFirst()
        .filter(
            type ->
                type instanceof BasicType<?> basic
                    && basic.getJdbcJavaType().getJavaTypeClass() == SmartId.class)
        .isPresent();
  }
}
