package dev.smartid.hibernate.internal.db.mariadb;

import dev.smartid.hibernate.internal.db.RepeatableDdl;
import dev.smartid.hibernate.internal.db.innodb.InnoDbCapture;
import java.util.List;

/** MariaDB takes {@code if not exists} everywhere. */
final class MariaDbDdl implements RepeatableDdl {

  @Override
  public String addConstraint(String name, String statement) {
    return statement.replaceFirst(" (unique|foreign key) \\(", " $1 if not exists (");
  }

  @Override
  public String script(List<String> statements) {
    return InnoDbCapture.script(statements);
  }

  @Override
  public List<String> dropUnique(String table, String schema, String index, String constraint) {
    return List.of(
        "alter table %s drop index if exists `%s`".formatted(table, index.replace("`", "``")));
  }
}
