package dev.smartid.hibernate.internal.db.mariadb;

import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.innodb.InnoDbCapture;
import java.util.List;

/** MariaDB replaces a trigger in one step. */
final class MariaDbCapture extends InnoDbCapture {
  @Override
  public List<String> replaceTrigger(String queue, CapturedTable table, CapturedTable.Event event) {
    return List.of("create or replace trigger " + definition(queue, table, event));
  }

  @Override
  protected String setInUtc(String variable, String column) {
    return "set statement time_zone = '+00:00' for select %s into %s".formatted(column, variable);
  }
}
