package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity.Write;
import dev.smartid.hibernate.internal.history.capture.TableRow.Missing;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.Documents.Document;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fills the columns that a trigger has not kept, in the tables that have one row for an entity, so
 * that no write appears to have changed them. Each keeps the value that it was last known to have,
 * in an earlier write or in the last version. Failing that, it has the next one that is known.
 */
final class MissingColumns {
  private MissingColumns() {}

  /**
   * Returns the writes with their rows filled.
   *
   * @param end the entity's rows after them
   * @param recorded its last version, if it existed before them
   */
  static List<Write> fill(List<Write> known, EntityRows end, @Nullable Document recorded) {
    List<Write> writes = new ArrayList<>(known);
    fillFromEarlier(writes, recorded);
    fillFromLater(writes, end);
    return writes;
  }

  private static void fillFromEarlier(List<Write> writes, @Nullable Document recorded) {
    Map<CaptureSource, Write> last = new HashMap<>();
    Set<List<Object>> renamed = new HashSet<>();
    for (int i = 0; i < writes.size(); i++) {
      Write write = writes.get(i);
      TableRow row = write.row();
      if (row.source().collections.isEmpty()) {
        Write previous = last.get(row.source());
        List<Object> guess = List.of(row.source(), row.missing());
        if (previous == null && recorded != null && isRightGuess(row, recorded)) {
          renamed.add(guess);
        }
        if (renamed.contains(guess)) {
          row = row.with(Missing.NOTHING);
        } else if (previous != null && write.continues(previous)) {
          row = row.filledFrom(previous.row());
        } else if (previous == null && !write.entry().added()) {
          row = row.with(new Missing(row.missing().columns(), false, recorded));
        }
        writes.set(i, write.with(row));
        last.put(row.source(), writes.get(i));
      }
    }
  }

  /** Whether a column has been renamed, as the last version has the value of the former one. */
  private static boolean isRightGuess(TableRow row, Document recorded) {
    Map<SqlColumn, @Nullable Object> values = row.values();
    try {
      return row.missing().guessed()
          && values != null
          && DocumentField.of(recorded.schema())
              .filter(field -> field.mapping().columns().anyMatch(row::lacks))
              .filter(field -> field.isIn(recorded.json()))
              .anyMatch(
                  field ->
                      Documents.isSame(
                          field.valueIn(recorded.json()), field.mapping().encode(values::get)));
    } catch (RuntimeException ofAnotherKind) {
      return false;
    }
  }

  /**
   * The running transaction's version will have the row as it is now, so its writes take the later
   * values in any case. The others still need them for the row's class and tenant.
   */
  private static void fillFromLater(List<Write> writes, EntityRows end) {
    Map<CaptureSource, Write> following = new HashMap<>();
    for (int i = writes.size() - 1; i >= 0; i--) {
      Write write = writes.get(i);
      TableRow row = write.row();
      Write next = following.get(row.source());
      TableRow later =
          next == null
              ? write.entry().added() ? end.rowIn(row.source()) : null
              : next.continues(write) ? next.row() : null;
      if (later != null && row.source().collections.isEmpty()) {
        TableRow filled = row.filledFrom(later);
        boolean keeps = row.missing().standIn() != null && !write.entry().own();
        writes.set(i, write.with(keeps ? filled.with(row.missing()) : filled));
      }
      following.put(row.source(), writes.get(i));
    }
  }
}
