package dev.smartid.hibernate.internal.db.mysql;

import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.innodb.InnoDbCapture;
import java.util.List;

/** MySQL must drop a trigger to replace it. */
final class MySqlCapture extends InnoDbCapture {
  @Override
  public List<String> replaceTrigger(String queue, CapturedTable table, CapturedTable.Event event) {
    return List.of(
        dropTrigger(table.table(), table.triggerName(event)),
        "create trigger " + definition(queue, table, event));
  }

  @Override
  public List<String> createTrigger(String queue, CapturedTable table, CapturedTable.Event event) {
    return List.of("create trigger if not exists " + definition(queue, table, event));
  }
}
