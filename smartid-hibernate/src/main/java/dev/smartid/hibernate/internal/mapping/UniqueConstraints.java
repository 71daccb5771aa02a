package dev.smartid.hibernate.internal.mapping;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.Collection;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Index;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.RootClass;
import org.hibernate.mapping.Selectable;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.UniqueKey;

/**
 * Adds the mark to the unique constraints on a smart entity's data, so that a trashed row frees its
 * values. A table that has such a constraint and no mark gets one.
 */
final class UniqueConstraints {
  private final InFlightMetadataCollector metadata;
  private final MetadataBuildingContext context;

  /** Each table with the entity's key in it. */
  private final Map<Table, List<Column>> tables = new LinkedHashMap<>();

  private UniqueConstraints(MetadataBuildingContext context) {
    this.metadata = context.getMetadataCollector();
    this.context = context;
  }

  static void widen(RootClass root, MetadataBuildingContext context) {
    UniqueConstraints constraints = new UniqueConstraints(context);
    constraints.findTables(root);
    constraints.widen();
  }

  private void findTables(RootClass root) {
    for (PersistentClass entity : root.getSubclassClosure()) {
      tables.putIfAbsent(entity.getTable(), entity.getKey().getColumns());
      entity.getJoins().stream()
          .filter(join -> !join.isInverse())
          .forEach(join -> tables.put(join.getTable(), join.getKey().getColumns()));
    }
    for (Collection collection : metadata.getCollectionBindings()) {
      if (collection.getOwner().getRootClass() == root
          && !collection.isInverse()
          && !collection.isOneToMany()) {
        tables.put(collection.getCollectionTable(), collection.getKey().getColumns());
      }
    }
  }

  private void widen() {
    List<Column> wereUnique = new ArrayList<>(); // tables for each class share their columns
    tables.forEach(
        (table, owner) -> {
          for (UniqueKey key : List.copyOf(table.getUniqueKeys().values())) {
            if (canBeFreed(table, owner, key.getColumns())) {
              key.addColumn(markOf(table));
            }
          }
          for (Column column : List.copyOf(table.getColumns())) {
            if (column.isUnique() && canBeFreed(table, owner, List.of(column))) {
              Additions.uniqueKey(
                  table,
                  UniqueIndex.nameFor(table.getName(), List.of(column.getName())),
                  column,
                  markOf(table));
              wereUnique.add(column);
            }
          }
          for (Index index : table.getIndexes().values()) {
            if (index.isUnique()
                && index.getSelectables().stream().noneMatch(Selectable::isFormula)
                && canBeFreed(table, owner, index.getColumns())) {
              index.addColumn(markOf(table));
            }
          }
        });
    wereUnique.forEach(column -> column.setUnique(false));
  }

  private boolean canBeFreed(Table table, List<Column> owner, List<Column> columns) {
    return !columns.containsAll(owner)
        && metadata.collectTableMappings().stream()
            .flatMap(other -> other.getForeignKeys().values().stream())
            .noneMatch(
                foreignKey ->
                    table.equals(foreignKey.getReferencedTable())
                        && Set.copyOf(foreignKey.getReferencedColumns())
                            .equals(Set.copyOf(columns)));
  }

  private Column markOf(Table table) {
    return table.getColumns().stream()
        .filter(column -> column.getName().equals(HiddenColumns.MARK))
        .findFirst()
        .orElseGet(() -> HiddenProperty.addColumn(table, context, HiddenColumns.MARK, false));
  }
}
