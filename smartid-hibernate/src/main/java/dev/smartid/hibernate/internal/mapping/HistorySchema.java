package dev.smartid.hibernate.internal.mapping;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.model.Tenants;
import java.time.Instant;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.Column;

/** Defines the history table. */
final class HistorySchema {
  static final int TYPE_LENGTH = 63;

  private HistorySchema() {}

  static void addTo(MetadataBuildingContext context, Database database) {
    OwnTable table = new OwnTable(context, database, HistoryTable.NAME);
    Column id = OwnTable.required(table.ascii("entity_id", SmartId.MAX_LENGTH));
    Column tenant =
        OwnTable.required(
            table.column("tenant", String.class, database.textType(Tenants.MAX_LENGTH)));
    Column number = OwnTable.required(table.column("version_number", Long.class, null));
    Column type = OwnTable.required(table.ascii("entity_type", TYPE_LENGTH));
    numberColumn(table, "change_number", Long.class);
    Column time = OwnTable.required(table.column("changed_at", Instant.class, database.timeType()));
    Column actor = table.column("actor", String.class, database.textType(HistoryTable.MAX_ACTOR));
    table.column("reason", String.class, database.textType(HistoryTable.MAX_REASON));
    Column block = numberColumn(table, "block_number", Integer.class);
    numberColumn(table, "action", Short.class);
    table.column("trash_mark", Long.class, null);
    table.ascii("trash_root", SmartId.MAX_LENGTH);
    OwnTable.required(table.column("state", String.class, database.documentType()));

    table.primaryKey(id, tenant, number);
    table.index("type", type, time, block);
    table.index("time", time, block);
    table.sparseIndex("actor", actor, time, block);
  }

  /** Its default lets a schema update add the column to a table that has rows. */
  private static Column numberColumn(OwnTable table, String name, Class<?> type) {
    Column column = OwnTable.required(table.column(name, type, null));
    column.setDefaultValue("0");
    return column;
  }
}
