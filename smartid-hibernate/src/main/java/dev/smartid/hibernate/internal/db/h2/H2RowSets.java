package dev.smartid.hibernate.internal.db.h2;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.RowSets;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.TableColumn;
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

  /** A union drops the length of a {@code char}, and with it the padding. */
  @Override
  public Sql afterUnion(List<TableColumn> columns, Sql union) {
    if (columns.stream().noneMatch(H2RowSets::isPadded)) {
      return union;
    }
    String list =
        columns.stream()
            .map(
                column ->
                    isPadded(column)
                        ? "cast(%s as %s) as %1$s".formatted(column.name(), column.type())
                        : column.name())
            .collect(joining(", "));
    return new Sql("(select " + list + " from ").add(union).add(" u)");
  }

  private static boolean isPadded(TableColumn column) {
    return column.type().startsWith("char(");
  }

  /** H2 looks at the values in each group. */
  @Override
  public boolean mustBeInGroupBy(TableColumn column) {
    return false;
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
