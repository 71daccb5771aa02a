package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import java.util.Comparator;
import java.util.List;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.relational.ColumnOrderingStrategyStandard;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Table;

/**
 * Hibernate's order of columns, with the hidden ones at the end, where a migration puts them too.
 * So the others keep their positions, for an insert without a column list and for H2's triggers.
 */
final class HiddenColumnsLast extends ColumnOrderingStrategyStandard {
  @Override
  public List<Column> orderTableColumns(Table table, Metadata metadata) {
    return super.orderTableColumns(table, metadata).stream()
        .sorted(Comparator.comparing(column -> HiddenColumns.isHidden(column.getName())))
        .toList();
  }
}
