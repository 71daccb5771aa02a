package dev.smartid.hibernate.internal.db.h2;

import dev.smartid.hibernate.internal.db.RowSets;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;

final class H2RowSets implements RowSets {
  @Override
  public String createTemporary(
      String name, List<String> columns, List<String> key, String select) {
    return "create local temporary table %s (%s, unique (%s, %s)) on commit drop transactional as %s"
        .formatted(name, String.join(", ", columns), String.join(", ", key), NUMBER, select);
  }

  /** A {@code drop} would commit. */
  @Override
  public Optional<String> dropTemporary(String name) {
    return Optional.empty();
  }

  /** Repeatable read takes the snapshot of each table when it is first read. */
  @Override
  public int snapshotIsolation() {
    return Connection.TRANSACTION_SERIALIZABLE;
  }
}
