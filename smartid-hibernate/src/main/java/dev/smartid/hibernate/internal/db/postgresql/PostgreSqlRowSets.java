package dev.smartid.hibernate.internal.db.postgresql;

import dev.smartid.hibernate.internal.db.RowSets;
import java.util.List;
import java.util.Optional;

final class PostgreSqlRowSets implements RowSets {
  /** A hash join needs no index. */
  @Override
  public String createTemporary(
      String name, List<String> columns, List<String> key, String select) {
    return "create temporary table " + name + " as " + select;
  }

  @Override
  public Optional<String> dropTemporary(String name) {
    return Optional.of("drop table if exists pg_temp." + name);
  }

  /** Autovacuum cannot see a temporary table. */
  @Override
  public Optional<String> analyze(String name) {
    return Optional.of("analyze " + name);
  }
}
