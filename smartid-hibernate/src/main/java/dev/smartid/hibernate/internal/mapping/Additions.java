package dev.smartid.hibernate.internal.mapping;

import java.util.Arrays;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.BasicValue;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.UniqueKey;

/** Adds to a table of the start-up model what no annotation has declared. */
final class Additions {
  private Additions() {}

  /** When Hibernate writes a column, if a property maps it. */
  enum Written {
    NEVER,
    ON_INSERT,
    ALWAYS
  }

  static Column column(
      MetadataBuildingContext context,
      Table table,
      String name,
      Class<?> javaType,
      Written written) {
    BasicValue value = new BasicValue(context, table);
    value.setImplicitJavaTypeAccess(types -> javaType);
    Column column = new Column(name);
    column.setValue(value);
    value.addColumn(column, written != Written.NEVER, written == Written.ALWAYS);
    table.addColumn(column);
    return column;
  }

  /** Adds a unique constraint, which no naming strategy renames. */
  static void uniqueKey(Table table, String name, Column... columns) {
    UniqueKey key = table.getOrCreateUniqueKey(name);
    key.setNameExplicit(true);
    key.setExplicit(true);
    Arrays.stream(columns).forEach(key::addColumn);
  }
}
