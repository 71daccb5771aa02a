package dev.smartid.hibernate.internal.db;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * An insert of one row that takes place only if the database is as expected, and the row's key is
 * free. {@link CheckedInserts#run} sends it together with the writes around it, where it can.
 *
 * @param write a write of one row that comes first. If it finds no row, the rest may be skipped.
 * @param into the table, and its columns in parentheses
 * @param required a {@code from .. where ..} that must find a row, by primary keys
 * @param forbidden a condition that must not hold. It is read without a lock.
 * @param probe a search that must find no row. It runs only if nothing forbidden is found, and only
 *     a database whose snapshot can lack such rows is given one.
 * @param following makes the insert of one more row, from the {@code from} clause that it depends
 *     on, if any. That row is written only if the first is.
 */
public record CheckedInsert(
    @Nullable Sql write,
    String into,
    List<Sql.Parameter> values,
    Sql required,
    @Nullable Sql forbidden,
    @Nullable Probe probe,
    @Nullable Function<@Nullable Sql, Sql> following) {

  /**
   * What has happened.
   *
   * @param written whether the first write found its row, or there was no such write
   */
  public record Outcome(boolean written, boolean inserted) {}

  /** The values as a select, which has one row if the required one exists. */
  public Sql select() {
    return new Sql(" select ?" + ",?".repeat(values.size() - 1) + " ").bind(values).add(required);
  }

  /** The same, which has no row either if the forbidden condition holds. */
  public Sql selectUnlessForbidden() {
    return forbidden == null
        ? select()
        : select().add(" and (").add(forbidden).add(") is not true");
  }

  /** Runs the statements one after another, given the work that inserts the row and counts it. */
  public Outcome runInTurn(SharedSessionContractImplementor session, IntSupplier insert) {
    if (write != null && Jdbc.update(session, write) == 0) {
      return new Outcome(false, false);
    }
    boolean inserted = insert.getAsInt() > 0;
    if (inserted && following != null) {
      Jdbc.update(session, following.apply(null));
    }
    return new Outcome(true, inserted);
  }
}
