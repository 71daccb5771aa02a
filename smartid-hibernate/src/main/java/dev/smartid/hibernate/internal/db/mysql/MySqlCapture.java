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

  /**
   * Only JSON tells the two types apart. A hint could set the zone for one statement, but a
   * migration tool may strip it as a comment.
   */
  @Override
  protected String setInUtc(String variable, String column) {
    return "set %s = if(json_type(json_extract(json_array(%2$s), '$[0]')) = 'TIMESTAMP', timestamp '1970-01-01 00:00:00' + interval unix_timestamp(%2$s) second, %2$s)"
        .formatted(variable, column);
  }
}
