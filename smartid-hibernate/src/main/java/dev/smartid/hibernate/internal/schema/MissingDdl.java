package dev.smartid.hibernate.internal.schema;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Table;

/** Works out the statements that bring an existing database up to what the library needs. */
public final class MissingDdl {
  private final SmartModel model;

  private final Catalog catalog;
  private final SqlStringGenerationContext context;
  private final List<String> ddl = new ArrayList<>();

  private MissingDdl(SmartModel model, SharedSessionContractImplementor session) {
    this.model = model;

    this.catalog = new Catalog(model, session);
    this.context = model.factory().getSqlStringGenerationContext();
  }

  public static List<String> of(
      SmartModel model, SharedSessionContractImplementor session, String historyTable) {
    MissingDdl missing = new MissingDdl(model, session);
    List<String> drops = new ArrayList<>();
    for (SmartType type : model.types()) {
      EntityTables.holdingDataOf(type.persister())
          .forEach(table -> missing.addColumns(table.table()));
      List<UniqueIndex> keys = UniqueIndex.read(model, session, type);
      keys.stream()
          .filter(key -> key.reach() == UniqueIndex.Reach.OUTDATED)
          .forEach(
              key -> {
                missing.ddl.addAll(key.successor(model, keys));
                drops.addAll(key.drop(model));
              });
    }
    missing.addHistory(historyTable);
    return model.flavor().replacing(drops, missing.ddl.stream().distinct().toList());
  }

  /** A table that is missing altogether is the application's to create. */
  private void addColumns(String table) {
    Set<String> present = catalog.columns(table);
    for (String column : List.of(HiddenColumns.MARK, HiddenColumns.COUNTER)) {
      if (!present.isEmpty()
          && !present.contains(column)
          && model.mappedTable(table).getColumns().stream()
              .anyMatch(mapped -> mapped.getName().equals(column))) {
        ddl.add("alter table " + table + " add column " + column + " bigint default 0 not null");
      }
    }
  }

  private void addHistory(String name) {
    Table table = model.mappedTable(name);
    Dialect dialect = context.getDialect();
    if (catalog.columns(name).isEmpty()) {
      Collections.addAll(
          ddl, dialect.getTableExporter().getSqlCreateStrings(table, model.metadata(), context));
    }
    Set<String> present =
        catalog.indexes(name).stream().map(index -> SqlColumn.bare(index.name())).collect(toSet());
    table
        .getIndexes()
        .forEach(
            (indexName, index) -> {
              if (!present.contains(indexName)) {
                Collections.addAll(
                    ddl,
                    dialect
                        .getIndexExporter()
                        .getSqlCreateStrings(index, model.metadata(), context));
              }
            });
  }
}
