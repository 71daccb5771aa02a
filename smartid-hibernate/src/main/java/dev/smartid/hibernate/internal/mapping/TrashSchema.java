package dev.smartid.hibernate.internal.mapping;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.trash.TrashTable;
import java.time.Instant;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.Column;

/** Defines the table that has one row for each entity in the trash. */
final class TrashSchema {
  private static final int TYPE_LENGTH = 63;

  private TrashSchema() {}

  static void addTo(MetadataBuildingContext context, Database database) {
    OwnTable table = new OwnTable(context, database, TrashTable.NAME);
    Column id = OwnTable.required(table.ascii("entity_id", SmartId.MAX_LENGTH));
    Column tenant = OwnTable.required(table.column("tenant", String.class, database.textType(255)));
    Column type = OwnTable.required(table.ascii("entity_type", TYPE_LENGTH));
    // The document's "@entity": the JPA entity name in a hierarchy, and otherwise null.
    table.column("entity_class", String.class, database.textType(255));
    Column mark = OwnTable.required(table.column("trash_mark", Long.class, null));
    OwnTable.required(table.ascii("trash_root", SmartId.MAX_LENGTH));
    // 0 if trash_root = entity_id, and otherwise 1. An index cannot compare two columns.
    Column cascade = OwnTable.required(table.column("by_cascade", Short.class, null));
    Column time = OwnTable.required(table.column("changed_at", Instant.class, database.timeType()));
    OwnTable.required(table.column("change_number", Long.class, null));
    table.column("actor", String.class, database.textType(HistoryTable.MAX_ACTOR));
    table.column("reason", String.class, database.textType(HistoryTable.MAX_REASON));

    table.primaryKey(id, tenant);
    table.index("type", type, tenant, cascade, time, id);
    table.index("mark", mark);
  }
}
