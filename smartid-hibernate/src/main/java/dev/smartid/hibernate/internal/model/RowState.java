package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * What the database says about a row, apart from its data.
 *
 * @param row with the key as the row spells it, which a lenient collation lets differ from the one
 *     asked for
 * @param lock the value of the {@code @Version} column
 */
public record RowState(RowRef row, long mark, @Nullable Object lock) {
  public boolean isTrashed() {
    return mark != 0;
  }

  /** Reads one row, if it exists under exactly this key. */
  public static Optional<RowState> read(
      SharedSessionContractImplementor session, SqlFlavor flavor, RowRef row, RowLock lock) {
    return read(session, flavor, List.of(row), lock).stream()
        .filter(state -> state.row.equals(row))
        .findFirst();
  }

  /** Reads those of the rows that exist. */
  public static List<RowState> read(
      SharedSessionContractImplementor session,
      SqlFlavor flavor,
      java.util.Collection<RowRef> rows,
      RowLock lock) {
    List<RowState> states = new ArrayList<>();
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              SqlColumn version = type.lock();
              for (List<Object> chunk : Sql.chunks(keys)) {
                Sql sql =
                    new Sql("select " + type.key().name() + ", " + HiddenColumns.MARK)
                        .add(version == null ? "" : ", " + version.name())
                        .add(
                            " from "
                                + type.table()
                                + (lock == RowLock.NONE ? "" : flavor.primaryKeyHint())
                                + " where ")
                        .in(type.key().name(), chunk, type.key()::parameter)
                        .add(flavor.clause(lock));
                Jdbc.query(
                    session,
                    sql,
                    row ->
                        states.add(
                            new RowState(
                                type.row(requireNonNull(type.key().read(row, 1, session))),
                                row.getLong(2),
                                version == null ? null : version.read(row, 3, session))));
              }
            });
    return states;
  }
}
