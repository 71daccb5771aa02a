package dev.smartid.benchmarks.comparison;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.hibernate.Session;

/**
 * The least that a history can cost: one batched insert of a JSON row for each change. The number
 * and the document come from the entity, so nothing is looked up, locked or read back. Two more
 * floors add, step by step, what SmartId's promises need.
 */
final class FloorContender extends Contender {
  private final String history = table + "_history";

  FloorContender(Entrant entrant, Scratch scratch) {
    super(entrant, scratch);
    boolean maria = scratch.database == Database.MARIADB;
    scratch.execute(
        "create table %s (entity_id varchar(512), version_number bigint, entity_type varchar(63), status varchar(16), changed_at %s, actor varchar(255), trash_mark bigint, state %s, primary key (entity_id, version_number))"
            .formatted(
                history, maria ? "datetime(6)" : "timestamp(6)", maria ? "longtext" : "text"));
    if (entrant != Entrant.FLOOR) {
      boolean partial = scratch.database == Database.POSTGRESQL;
      Map.of(
              "type",
              "(entity_type, status, changed_at)",
              "time",
              "(changed_at)",
              "actor",
              "(actor, changed_at)" + (partial ? " where actor is not null" : ""),
              "mark",
              "(trash_mark, changed_at)" + (partial ? " where trash_mark is not null" : ""))
          .forEach(
              (name, index) ->
                  scratch.execute(
                      "create index %1$s_%2$s on %1$s %3$s".formatted(history, name, index)));
    }
  }

  @Override
  List<String> historyTables() {
    return List.of(history);
  }

  @Override
  boolean readsHistory() {
    return false;
  }

  @Override
  void record(Session session, Write write, List<? extends Item> items) {

    Timestamp now = Timestamp.from(Instant.now());
    boolean deleted = write == Write.DELETE;
    if (entrant == Entrant.READING_FLOOR) {
      readBack(session, deleted, items);
    }
    String sql =
        "insert into "
            + history
            + " (entity_id, version_number, entity_type, status, changed_at, trash_mark, state) values (?, ?, ?, ?, ?, ?, ?)";
    session.doWork(
        connection -> {
          try (PreparedStatement insert = connection.prepareStatement(sql)) {
            for (Item item : items) {
              insert.setString(1, ((Item.ByText) item).id);
              insert.setLong(2, item.edits + (deleted ? 2L : 1L));
              insert.setString(3, "item");
              insert.setString(4, deleted ? "trashed" : "live");
              insert.setTimestamp(5, now);
              insert.setObject(6, deleted ? item.views : null, Types.BIGINT);
              insert.setString(7, json(item));
              insert.addBatch();
            }
            insert.executeBatch();
          }
        });
  }

  /** One select of the written rows, each with the version before its coming one. */
  private void readBack(Session session, boolean deleted, List<? extends Item> items) {
    session.flush();
    String before = "h.entity_id = t.id and h.version_number = t.edits" + (deleted ? " + 1" : "");
    // For a plain join, PostgreSQL scans the history.
    String join =
        scratch.database == Database.POSTGRESQL
            ? "lateral (select * from %s h where %s limit 1) h on true".formatted(history, before)
            : history + " h on " + before;
    String sql =
        "select t.*, h.changed_at, h.state from "
            + table
            + " t left join "
            + join
            + " where t.id in (?"
            + ",?".repeat(items.size() - 1)
            + ")";
    session.doWork(
        connection -> {
          try (PreparedStatement select = connection.prepareStatement(sql)) {
            for (int i = 0; i < items.size(); i++) {
              select.setString(i + 1, ((Item.ByText) items.get(i)).id);
            }
            int found = 0;
            try (ResultSet rows = select.executeQuery()) {
              for (int columns = rows.getMetaData().getColumnCount(); rows.next(); found++) {
                for (int column = 1; column <= columns; column++) {
                  rows.getObject(column);
                }
              }
            }
            expect("its read-back", items.size(), found);
          }
        });
  }

  /** No text of the model needs an escape. */
  private static String json(Item item) {
    return "{\"active\":"
        + item.active
        + ",\"edits\":"
        + item.edits
        + ",\"email\":\""
        + item.email
        + "\",\"name\":\""
        + item.name
        + "\",\"note\":\""
        + item.note
        + "\",\"price\":"
        + item.price
        + ",\"seenAt\":\""
        + item.seenAt
        + "\",\"views\":"
        + item.views
        + "}";
  }
}
