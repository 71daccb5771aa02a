package dev.smartid.hibernate.internal.history.store;

import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.RowRef;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The last version of one row, read in the row's own select. */
public final class JoinedVersion {
  private final HistoryTable table;
  private final RowRef row;
  private final String tenant;
  private @Nullable StoredVersion found;

  public JoinedVersion(HistoryTable table, RowRef row, String tenant) {
    this.table = table;
    this.row = row;
    this.tenant = tenant;
  }

  /** Begins a select of the row, whose alias is {@code t0}. */
  Sql joinTo(String list, String from) {
    return new Sql(list + ", " + HistoryTable.COLUMNS + from + " left join " + table.name())
        .add(
            " h on h.entity_id = ? and h.tenant = ? and h.version_number = (",
            Sql.id(row.id()),
            Sql.text(tenant))
        .add(table.lastNumberOf(row.id()))
        .add(")");
  }

  /** Takes a row of that select, which has some other columns first. */
  void read(ResultSet result, int others) throws SQLException {
    found = result.getString(others + 1) == null ? null : table.read(result, others);
  }

  /** Whether a row has the key and the tenant that its version was looked for under. */
  public boolean isOf(RowReader.Values read) {
    return read.ref().equals(row) && read.tenant().equals(tenant);
  }

  public @Nullable StoredVersion found() {
    return found;
  }
}
