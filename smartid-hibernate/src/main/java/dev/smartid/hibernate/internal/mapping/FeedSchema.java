package dev.smartid.hibernate.internal.mapping;

import static dev.smartid.hibernate.internal.mapping.OwnTable.required;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.feed.ConsumerTable;
import dev.smartid.hibernate.internal.history.store.FeedBranches;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import java.time.Instant;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.Column;

/** Defines the tables of the change feed. */
final class FeedSchema {
  private FeedSchema() {}

  static void addTo(MetadataBuildingContext context, Database database) {
    addEntries(new OwnTable(context, database, FeedTable.NAME));
    addRemovals(new OwnTable(context, database, FeedTable.REMOVALS), database);
    addBranches(new OwnTable(context, database, FeedBranches.NAME));
    addConsumers(new OwnTable(context, database, ConsumerTable.NAME), database);
  }

  private static void addEntries(OwnTable table) {
    Column entry = required(table.column("entry_number", Long.class, null));
    entry.setIdentity(true);
    Column position = required(table.column("feed_position", Long.class, null));
    table.time("changed_at");
    Column change = required(table.column("change_number", Long.class, null));
    table.actor();
    table.reason();
    required(table.column("removals", Integer.class, null));
    required(table.column("branches", Integer.class, null));
    table.primaryKey(entry);
    table.index("position", position, entry);
    table.index("change", change);
  }

  private static void addRemovals(OwnTable table, Database database) {
    table.primaryKey(
        required(table.column("entry_number", Long.class, null)),
        required(table.column("item", Integer.class, null)));
    required(table.ascii("kind", 16));
    table.id("subject");
    table.tenant();
    required(table.column("last_version", Long.class, null));
    required(table.column("field_names", String.class, database.documentType()));
  }

  private static void addBranches(OwnTable table) {
    table.primaryKey(
        required(table.column("change_number", Long.class, null)),
        required(table.column("branch", Integer.class, null)));
  }

  private static void addConsumers(OwnTable table, Database database) {
    table.primaryKey(
        required(table.column("consumer", String.class, database.textType(ConsumerTable.MAX_NAME))),
        table.tenant());
    required(table.column("feed_position", Long.class, null));
    table.column("replay", String.class, database.documentType());
    table.column("turn", Long.class, null);
    table.ascii("lease_holder", 36);
    table.column("lease_until", Instant.class, database.timeType());
    table.column("lease_seconds", Long.class, null);
  }
}
