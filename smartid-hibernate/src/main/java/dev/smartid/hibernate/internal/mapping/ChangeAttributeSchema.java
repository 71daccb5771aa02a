package dev.smartid.hibernate.internal.mapping;

import dev.smartid.hibernate.internal.db.Database;
import java.time.Instant;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.Column;

/** Defines the table for the names and values that are attached to a transaction. */
final class ChangeAttributeSchema {
  // A name and a value together fit an index entry on every database.
  private static final int NAME_LENGTH = 100;
  private static final int VALUE_LENGTH = 500;

  private ChangeAttributeSchema() {}

  static void addTo(MetadataBuildingContext context, Database database) {
    OwnTable table = new OwnTable(context, database, "smartid_change_attributes");
    Column time = OwnTable.required(table.column("changed_at", Instant.class, database.timeType()));
    Column number = OwnTable.required(table.column("change_number", Long.class, null));
    Column name =
        OwnTable.required(
            table.column("attribute_name", String.class, database.textType(NAME_LENGTH)));
    Column value =
        OwnTable.required(
            table.column("attribute_value", String.class, database.textType(VALUE_LENGTH)));
    OwnTable.required(table.column("tenant", String.class, database.textType(255)));

    table.primaryKey(time, number, name, value);
    table.index("value", name, value, time);
  }
}
