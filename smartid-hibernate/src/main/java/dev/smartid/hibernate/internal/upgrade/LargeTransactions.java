package dev.smartid.hibernate.internal.upgrade;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The upgrade's first step. It notes each time that has more than one block of versions, so that
 * the second step can number the blocks while it walks the primary key.
 *
 * <p>Blocks are counted for each time, and not for each change id. Versions of the same time then
 * keep the order that release 0.1.0 gave them, which is that of the primary key.
 */
final class LargeTransactions {
  /** How many index entries a transaction reads, besides the rest of its last time. */
  private static final int BATCH = 20_000;

  private final SharedSessionContractImplementor session;
  private final Database database;
  private final String history;
  private final UpgradeTable progress;

  LargeTransactions(SmartModel model, SharedSessionContractImplementor session) {
    this.session = session;
    this.database = model.database();
    this.history = model.tables().ownName(HistoryTable.NAME);
    this.progress = new UpgradeTable(model, session);
  }

  /** Looks at the next times after one, or with null at the first. */
  Upgrade.Batch findAfter(@Nullable Instant after) {
    List<Instant> end = new ArrayList<>();
    Jdbc.lookUp(
        session,
        select("changed_at", after)
            .add(" order by changed_at")
            .add(database.limits().slice(BATCH, 1)),
        row -> end.add(database.readTime(row, 1)));
    Sql counts = select("changed_at, count(*)", after);
    end.forEach(time -> counts.add(" and changed_at <= ?", Sql.value(database.timeValue(time))));
    List<Instant> large = new ArrayList<>();
    long[] versions = {0};
    Jdbc.query(
        session,
        counts.add(" group by changed_at"),
        row -> {
          versions[0] += row.getLong(2);
          if (row.getLong(2) > StoredVersion.BLOCK_SIZE) {
            large.add(database.readTime(row, 1));
          }
        });
    progress.addCounts(large);
    return new Upgrade.Batch(
        end.isEmpty() ? Position.FIRST_VERSION : Position.after(end.get(0)), versions[0], 0);
  }

  private Sql select(String columns, @Nullable Instant after) {
    Sql sql = new Sql("select " + columns + " from " + history + " where ");
    return after == null
        ? sql.add("1 = 1")
        : sql.add("changed_at > ?", Sql.value(database.timeValue(after)));
  }
}
