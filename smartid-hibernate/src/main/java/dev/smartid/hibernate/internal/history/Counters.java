package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Writes the hidden counter. A bulk statement tags its rows by negating it, which no other
 * transaction ever sees.
 */
final class Counters {
  private static final String COUNTER = HiddenColumns.COUNTER;

  private final SharedSessionContractImplementor session;
  private final SqlFlavor flavor;

  Counters(SharedSessionContractImplementor session, SqlFlavor flavor) {
    this.session = session;
    this.flavor = flavor;
  }

  /** Counts the coming version, and so locks the rows. */
  void raise(Collection<RowRef> rows) {
    set(rows, COUNTER + " + 1");
  }

  /** Brings each row's counter to the number of its coming version, however often it was raised. */
  void countOnce(Map<RowRef, Touch> touched) {
    Map<Integer, List<RowRef>> byExcess = new TreeMap<>();
    touched.forEach(
        (row, touch) -> {
          if (touch.counted != 1) {
            byExcess.computeIfAbsent(touch.counted - 1, excess -> new ArrayList<>()).add(row);
            touch.counted = 1;
          }
        });
    byExcess.forEach(
        (excess, rows) -> set(rows, "greatest(" + COUNTER + " - ?, 1)", Sql.value((long) excess)));
  }

  /** Counts the coming version, and tags the rows. */
  void tag(Collection<RowRef> rows) {
    set(rows, "-" + COUNTER + " - 1");
  }

  /** Corrects counters, and takes any tag off. */
  void shift(Collection<RowRef> rows, long by) {
    set(rows, "abs(" + COUNTER + ") + ?", Sql.value(by));
  }

  private void set(Collection<RowRef> rows, String value, Sql.Parameter... parameters) {
    if (rows.isEmpty()) {
      return;
    }
    RowRef.keysByType(rows)
        .forEach(
            (type, all) ->
                type.byTable(session, all)
                    .forEach(
                        (table, keys) -> {
                          for (List<Object> chunk : Sql.chunks(keys)) {
                            Jdbc.update(
                                session,
                                new Sql("update " + table.table() + flavor.primaryKeyHint())
                                    .add(" set " + COUNTER + " = " + value + " where ", parameters)
                                    .add(table.in("", chunk)));
                          }
                        }));
  }
}
