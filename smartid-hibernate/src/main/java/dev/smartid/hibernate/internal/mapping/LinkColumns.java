package dev.smartid.hibernate.internal.mapping;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import java.util.EnumMap;
import java.util.Map;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.dialect.Dialect;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Index;
import org.hibernate.mapping.RootClass;
import org.hibernate.mapping.Table;

/**
 * Adds to a link's table one indexed column for each end. The database derives them from the id, so
 * they are right whoever writes the row. No property maps them.
 */
final class LinkColumns {
  private LinkColumns() {}

  static void addTo(RootClass root, MetadataBuildingContext context, Database database) {
    Table table = root.getTable();
    Map<ComposedIdPart, Column> ends = new EnumMap<>(ComposedIdPart.class);
    Column id = root.getIdentifier().getColumns().get(0);
    Dialect dialect = context.getMetadataCollector().getDatabase().getDialect();
    String text = id.getQuotedName(dialect);
    for (ComposedIdPart end : ComposedIdPart.values()) {
      Column column =
          Additions.column(context, table, end.column(), String.class, Additions.Written.NEVER);
      column.setLength(SmartId.MAX_LENGTH);
      column.setCollation(database.idCollation());
      column.setGeneratedAs(
          end == ComposedIdPart.PARENT
              ? database.innerSegments(text)
              : database.lastTwoSegments(text));

      HibernateVersions.setOptions(column, database.afterGeneratedAs(dialect).strip());
      ends.put(end, column);
    }
    for (ComposedIdPart end : ComposedIdPart.values()) {
      Index index = table.getOrCreateIndex(LinkEnds.indexName(table.getName(), end));
      index.addColumn(ends.get(end));
      index.addColumn(ends.get(end.other()));
    }
  }
}
