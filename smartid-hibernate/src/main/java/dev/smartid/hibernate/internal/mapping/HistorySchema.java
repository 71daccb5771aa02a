package dev.smartid.hibernate.internal.mapping;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.history.HistoryTable;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.relational.Namespace;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.BasicValue;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Index;
import org.hibernate.mapping.PrimaryKey;
import org.hibernate.mapping.Table;
import org.jspecify.annotations.Nullable;

/**
 * Adds the history table to Hibernate's schema, so that its tools create, update, validate and
 * truncate it. No entity maps it, and no naming strategy renames it.
 */
final class HistorySchema {
  private static final int TYPE_LENGTH = 63;

  private final MetadataBuildingContext context;
  private final SqlFlavor flavor;
  private final Table table;

  private HistorySchema(MetadataBuildingContext context, SqlFlavor flavor) {
    this.context = context;
    this.flavor = flavor;
    Namespace namespace = context.getMetadataCollector().getDatabase().getDefaultNamespace();
    Identifier name = Identifier.toIdentifier(HistoryTable.NAME);
    this.table = namespace.createTable(name, renamed -> new Table("orm", namespace, name, false));
  }

  static void addTo(MetadataBuildingContext context, SqlFlavor flavor) {
    new HistorySchema(context, flavor).define();
  }

  private void define() {
    Column id = required(ascii("entity_id", SmartId.MAX_LENGTH));
    Column tenant = required(column("tenant", String.class, flavor.textType(255)));
    Column number = required(column("version_number", Long.class, null));
    Column type = required(ascii("entity_type", TYPE_LENGTH));
    required(ascii("change_id", 32));
    Column time = required(column("changed_at", Instant.class, flavor.timeType()));
    Column actor = column("actor", String.class, flavor.textType(HistoryTable.MAX_ACTOR));
    column("reason", String.class, flavor.textType(HistoryTable.MAX_REASON));
    Column status = required(ascii("status", 16));
    required(ascii("kind", 16));
    Column mark = column("trash_mark", Long.class, null);
    ascii("trash_root", SmartId.MAX_LENGTH);
    required(column("state", String.class, flavor.documentType()));

    PrimaryKey key = new PrimaryKey(table);
    List<Column> keyColumns = List.of(id, tenant, number);
    keyColumns.forEach(key::addColumn);
    key.reorderColumns(keyColumns); // or Hibernate sorts them by size
    table.setPrimaryKey(key);
    index("type", type, status, time);
    index("time", time);
    index("actor", actor, time);
    index("mark", mark);
  }

  private Column ascii(String name, int length) {
    Column column = column(name, String.class, null);
    column.setLength(length);
    column.setCollation(flavor.idCollation());
    return column;
  }

  private Column column(String name, Class<?> javaType, @Nullable String sqlType) {
    BasicValue value = new BasicValue(context, table);
    value.setImplicitJavaTypeAccess(types -> javaType);
    Column column = new Column(name);
    column.setValue(value);
    column.setSqlType(sqlType);
    value.addColumn(column);
    table.addColumn(column);
    return column;
  }

  private static Column required(Column column) {
    column.setNullable(false);
    return column;
  }

  private void index(String suffix, Column... columns) {
    Index index = table.getOrCreateIndex(HistoryTable.NAME + "_" + suffix);
    Arrays.stream(columns).forEach(index::addColumn);
  }
}
