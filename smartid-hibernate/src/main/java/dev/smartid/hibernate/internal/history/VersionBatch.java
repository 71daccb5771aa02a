package dev.smartid.hibernate.internal.history;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Rows of one type and tenant, their new versions, and the counters that must be put right. */
final class VersionBatch {
  final RowReader reader;
  final HistoryTable table;
  final List<RowReader.Row> rows;
  private final Counters counters;
  private final Stamp stamp;
  private final Events events;
  private final List<StoredVersion> appended = new ArrayList<>();
  private final List<@Nullable StoredVersion> predecessors = new ArrayList<>();
  private final Map<Long, List<RowRef>> byShift = new HashMap<>();

  VersionBatch(
      RowReader reader,
      HistoryTable table,
      List<RowReader.Row> rows,
      Counters counters,
      Stamp stamp,
      Events events) {
    this.reader = reader;
    this.table = table;
    this.rows = rows;
    this.counters = counters;
    this.stamp = stamp;
    this.events = events;
  }

  void append(
      RowReader.Row row,
      @Nullable StoredVersion before,
      EntityVersion.Kind kind,
      @Nullable SmartId root) {
    Commit shared = stamp.commit();
    SmartId id = row.ref().id();
    boolean found = kind == EntityVersion.Kind.BASELINE;
    boolean live = row.mark() == 0;
    EntityVersion version =
        new EntityVersion(
            id,
            before == null ? 1 : before.number() + 1,
            shared.change(),
            shared.at(),
            found ? null : shared.actor(),
            found ? null : shared.reason(),
            live ? EntityVersion.Status.LIVE : EntityVersion.Status.TRASHED,
            kind,
            row.document());
    StoredVersion stored =
        new StoredVersion(
            version, row.tenant(), row.mark(), live ? null : Objects.requireNonNullElse(root, id));
    appended.add(stored);
    predecessors.add(before);
    count(row, version.number());
  }

  void count(RowReader.Row row, long number) {
    if (row.counter() != number) {
      byShift.computeIfAbsent(number - row.counter(), shift -> new ArrayList<>()).add(row.ref());
    }
  }

  /** If the insert fails, nothing else has happened. */
  void execute() {
    table.insert(appended);
    for (int i = 0; i < appended.size(); i++) {
      StoredVersion before = predecessors.get(i);
      if (before != null) {
        stamp.follows(before.version().at());
      }
      events.appended(before, appended.get(i));
    }
    shift();
  }

  void shift() {
    byShift.forEach((shift, shifted) -> counters.shift(shifted, shift));
    byShift.clear();
  }
}
