package dev.smartid.hibernate.internal.mapping;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.history.ErasureTable;
import dev.smartid.hibernate.internal.history.HistoryTable;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.time.Instant;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.Column;

/** Adds the table in which maintenance records what it has removed. */
final class ErasureSchema {
  private ErasureSchema() {}

  static void addTo(MetadataBuildingContext context, SqlFlavor flavor) {
    OwnTable table = new OwnTable(context, flavor, ErasureTable.NAME);
    Column subject = OwnTable.required(table.ascii("subject", SmartId.MAX_LENGTH));
    OwnTable.required(table.column("tenant", String.class, flavor.textType(255)));
    Column change = OwnTable.required(table.ascii("change_id", 32));
    Column time = OwnTable.required(table.column("changed_at", Instant.class, flavor.timeType()));
    table.column("actor", String.class, flavor.textType(HistoryTable.MAX_ACTOR));
    table.column("reason", String.class, flavor.textType(HistoryTable.MAX_REASON));
    Column kind = OwnTable.required(table.ascii("kind", 16));
    OwnTable.required(table.column("field_names", String.class, flavor.documentType()));
    table.primaryKey(subject, change);
    table.index("time", kind, time);
  }
}
