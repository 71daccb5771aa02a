package dev.smartid.hibernate.internal.history;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@link HistoryTable#lastFrom} would find for one counted row, read in the row's own select.
 */
final class JoinedVersion {
  private static final String COLUMNS = ", h." + HistoryTable.COLUMNS.replace(", ", ", h.");

  private final HistoryTable table;
  private final RowRef row;
  private final String tenant;
  private final Map<SmartId, StoredVersion> found = new HashMap<>();

  JoinedVersion(HistoryTable table, RowRef row, String tenant) {
    this.table = table;
    this.row = row;
    this.tenant = tenant;
  }

  RowRef row() {
    return row;
  }

  /** Extends a select of the row, whose alias is {@code t0}. */
  Sql joinTo(String list, String from, Sql where) {
    return new Sql(list + COLUMNS + from + " left join " + table.name())
        .add(
            " h on h.entity_id = ? and h.tenant = ? and h.version_number >= abs(t0."
                + HiddenColumns.COUNTER
                + ") - 1",
            Sql.id(row.id()),
            Sql.text(tenant))
        .add(where);
  }

  /** Takes a row of that select. There are several only if the counter is behind the history. */
  void read(ResultSet result, int others) throws SQLException {
    if (result.getString(others + 1) != null) {
      found.merge(row.id(), table.read(result, others), StoredVersion::later);
    }
  }

  /** The version by its id, or none. Null if the row turned out to have another key or tenant. */
  @Nullable Map<SmartId, StoredVersion> of(RowReader.Row read) {
    return read.ref().equals(row) && read.tenant().equals(tenant) ? found : null;
  }
}
