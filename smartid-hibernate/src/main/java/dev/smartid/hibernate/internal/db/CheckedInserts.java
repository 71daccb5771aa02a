package dev.smartid.hibernate.internal.db;

import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** One database's SQL for writing a row and its version without reading either. */
public interface CheckedInserts {
  /** Runs the statements in as few round trips as the driver's defaults allow. */
  CheckedInsert.Outcome run(SharedSessionContractImplementor session, CheckedInsert insert);

  /**
   * A condition that a column equals a parameter, or that both are null.
   *
   * @param text whether to compare characters exactly, whatever the column's collation
   */
  String isSameValue(String column, boolean text);

  /** Whether an update of a table may fire a trigger or a rule even if it finds no row. */
  default boolean reactsToEmptyUpdates(SharedSessionContractImplementor session, String table) {
    return false;
  }

  /**
   * Hibernate's insert of a row, in a form after which the transaction can still look at a row that
   * has the key. It then fails or inserts nothing. Null if there is no such form.
   */
  default @Nullable Sql insertOfUncheckedKey(
      String insert, List<Sql.Parameter> values, KeyColumns columns, Object key) {
    return new Sql(insert).bind(values);
  }
}
