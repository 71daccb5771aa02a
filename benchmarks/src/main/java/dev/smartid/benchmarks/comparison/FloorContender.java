package dev.smartid.benchmarks.comparison;

import java.sql.PreparedStatement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.List;
import org.hibernate.Session;

/**
 * The least that a history can cost: one batched insert of a JSON row for each change. The number
 * and the document come from the entity, so nothing is looked up, locked or read back.
 */
final class FloorContender extends Contender {
  private final String history = table + "_history";

  FloorContender(Scratch scratch) {
    super(Entrant.FLOOR, scratch);
    boolean postgresql = scratch.database == Database.POSTGRESQL;
    scratch.execute(
        "create table %s (entity_id varchar(512), version_number bigint, entity_type varchar(63), status varchar(16), changed_at %s, actor varchar(255), trash_mark bigint, state %s, primary key (entity_id, version_number))"
            .formatted(
                history,
                postgresql ? "timestamp(6)" : "datetime(6)",
                postgresql ? "text" : "longtext"));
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
