package dev.smartid.hibernate.internal.history.write;

import static java.util.stream.Collectors.groupingBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Compares rows with their last versions, and records those that differ. */
public final class RowVerifier {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;

  /** How a row stands to its history. */
  public enum Finding {
    MATCHES,
    NO_VERSION,
    DIFFERS
  }

  public RowVerifier(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.session = session;
  }

  /**
   * Compares those of the rows that exist. Unless they are locked, a busy row can seem to differ.
   */
  public Map<RowRef, Finding> compare(SmartType type, List<RowRef> refs) {

    RowReader reader = history.readerOf(type);
    Map<RowRef, Finding> findings = new LinkedHashMap<>();
    reader.forEachBatch(
        session,
        refs,
        batch ->
            reader.read(session, batch.stream().map(RowRef::key).toList(), RowLock.NONE).stream()
                .collect(groupingBy(RowReader.Row::tenant))
                .forEach(
                    (tenant, rows) -> {
                      Map<SmartId, StoredVersion> last =
                          history
                              .table(session, tenant)
                              .latest(rows.stream().map(row -> row.ref().id()).toList());
                      rows.forEach(
                          row -> findings.put(row.ref(), compare(row, last.get(row.ref().id()))));
                    }));
    return findings;
  }

  /** Gives each of these rows a version as it is, if it has none or differs from it. */
  public void record(List<RowState> rows) {
    history.journal(session).recordBaselines(rows.stream().map(RowState::row).toList());
  }

  private Finding compare(RowReader.Row row, @Nullable StoredVersion last) {

    if (last == null) {
      return Finding.NO_VERSION;
    }
    return history.matches(session, last, row) ? Finding.MATCHES : Finding.DIFFERS;
  }
}
