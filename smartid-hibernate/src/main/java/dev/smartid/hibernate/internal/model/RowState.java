package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * What the database says about a row, apart from its data.
 *
 * @param row with the key as the row spells it, which a lenient collation lets differ from the one
 *     asked for
 * @param counter its {@link HiddenColumns#COUNTER}
 * @param lock the value of the {@code @Version} column
 */
public record RowState(RowRef row, long mark, long counter, @Nullable Object lock) {
  public boolean isTrashed() {
    return mark != 0;
  }

  /** Reads one row, if it exists under exactly this key. */
  public static Optional<RowState> read(
      SharedSessionContractImplementor session, Database database, RowRef row, RowLock lock) {
    return read(session, database, List.of(row), lock).stream()
        .filter(state -> state.row.equals(row))
        .findFirst();
  }

  /** Whether a row exists, and is trashed. */
  public static boolean isTrashed(
      SharedSessionContractImplementor session, Database database, RowRef row) {
    return isTrashed(session, database, row, RowLock.NONE);
  }

  /** The same, once the row has been locked. */
  public static boolean isTrashed(
      SharedSessionContractImplementor session, Database database, RowRef row, RowLock lock) {
    return read(session, database, row, lock).filter(RowState::isTrashed).isPresent();
  }

  /** Reads those of the rows that exist, and that the session's tenant may see. */
  public static List<RowState> read(
      SharedSessionContractImplementor session,
      Database database,
      Collection<RowRef> rows,
      RowLock lock) {
    List<RowState> states = new ArrayList<>();
    SelectBatch batch = new SelectBatch(session);
    for (List<RowRef> chunk : Sql.chunks(rows)) {
      RowRef.keysByType(chunk)
          .forEach(
              (type, keys) -> {
                for (KeyColumns table : type.tables()) {
                  select(
                      batch,
                      type,
                      table,
                      byKeys(session, database, type, table, keys, lock),
                      states);
                }
              });
      batch.run();
    }
    if (lock == RowLock.SHARE || lock == RowLock.EXCLUSIVE) {
      Placeholders.spreadLocks(session, database, states);
    }
    return states;
  }

  private static Sql byKeys(
      SharedSessionContractImplementor session,
      Database database,
      SmartType type,
      KeyColumns table,
      List<Object> keys,
      RowLock lock) {
    Sql sql =
        new Sql((lock == RowLock.NONE ? "" : database.primaryKeyHint()) + " where ")
            .add(table.in("", keys));
    SqlColumn tenant = type.tenant();
    if (tenant != null && Tenants.of(session) != null) {
      sql.add(
          " and " + tenant.name() + " = ?",
          tenant.parameter(tenant.mapping().convertToRelationalValue(Tenants.of(session))));
    }
    return sql.add(database.clause(lock));
  }

  /**
   * Reads the rows of one of a type's tables, of any tenant.
   *
   * @param rest what follows the table's name in the select
   */
  public static List<RowState> where(
      SharedSessionContractImplementor session, SmartType type, KeyColumns table, Sql rest) {
    List<RowState> states = new ArrayList<>();
    SelectBatch batch = new SelectBatch(session);
    select(batch, type, table, rest, states);
    batch.run();
    return states;
  }

  private static void select(
      SelectBatch batch, SmartType type, KeyColumns table, Sql rest, List<RowState> states) {
    SharedSessionContractImplementor session = batch.session();
    SqlColumn version = type.lock();
    batch.add(
        new Sql(
                "select "
                    + HiddenColumns.MARK
                    + ", "
                    + HiddenColumns.COUNTER
                    + ", "
                    + table.list(""))
            .add(version == null ? "" : ", " + version.name())
            .add(" from " + table.table())
            .add(rest),
        row ->
            states.add(
                new RowState(
                    type.row(requireNonNull(type.key().read(row, 3, session))),
                    row.getLong(1),
                    row.getLong(2),
                    version == null ? null : version.read(row, 3 + type.key().size(), session))));
  }
}
