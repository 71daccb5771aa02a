package dev.smartid.hibernate.internal.history;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The last version of one counted row, read in the row's own select. */
final class JoinedVersion {

  private static final String COLUMNS =
      ", h.version_number, h.change_id, h.changed_at, h.kind, h.state, h.trash_mark, h.trash_root";

  private final HistoryTable table;
  private final RowRef row;
  private final String tenant;
  private final boolean presumed;
  private @Nullable StoredVersion found;

  /**
   * Takes whether to read only the version that the counter names, and presume that it is the last.
   * MariaDB finds that much sooner. Such a version lacks its actor and reason.
   */
  JoinedVersion(HistoryTable table, RowRef row, String tenant, boolean presumed) {
    this.table = table;
    this.row = row;
    this.tenant = tenant;
    this.presumed = presumed;
  }

  RowRef row() {
    return row;
  }

  boolean isPresumed() {
    return presumed;
  }

  /** Begins a select of the row, whose alias is {@code t0}. */
  Sql joinTo(String list, String from) {
    return new Sql(list)
        .add(presumed ? COLUMNS : COLUMNS + ", h.actor, h.reason")
        .add(from)
        .add(" left join ")
        .add(table.name())
        .add(
            " h on h.entity_id = ? and h.tenant = ? and h.version_number",
            Sql.id(row.id()),
            Sql.text(tenant))
        .add(
            presumed
                ? " = t0." + HiddenColumns.COUNTER + " - 1"
                : " >= abs(t0." + HiddenColumns.COUNTER + ") - 1");
  }

  /** Takes a row of that select. There are several only if the counter is behind the history. */
  void read(ResultSet result, int others) throws SQLException {
    long number = result.getLong(others + 1);
    if (result.wasNull() || (found != null && found.number() > number)) {
      return;
    }
    long mark = result.getLong(others + 6);
    found =
        new StoredVersion(
            new EntityVersion(
                row.id(),
                number,
                result.getString(others + 2),
                table.flavor().readTime(result, others + 3),
                presumed ? null : result.getString(others + 8),
                presumed ? null : result.getString(others + 9),
                mark == 0 ? EntityVersion.Status.LIVE : EntityVersion.Status.TRASHED,
                HistoryTable.constant(EntityVersion.Kind.class, result.getString(others + 4)),
                result.getString(others + 5)),
            tenant,
            mark,
            mark == 0 ? null : SmartId.parse(result.getString(others + 7)));
  }

  /** Whether a row has the key and the tenant that its version was looked for under. */
  boolean isOf(RowReader.Row read) {
    return read.ref().equals(row) && read.tenant().equals(tenant);
  }

  @Nullable StoredVersion found() {
    return found;
  }
}
