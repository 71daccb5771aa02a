package dev.smartid.hibernate.internal.repair;

import dev.smartid.UndoConflict;
import dev.smartid.hibernate.RepairReport;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.internal.undo.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Adds up the reports of any number of plans, in memory that does not grow. */
final class RepairTally {
  private final List<UndoConflict> conflicts = new ArrayList<>();
  private final Map<String, List<String>> lost = new HashMap<>();
  private long changed;
  private long removed;
  private long restored;
  private long conflictCount;
  private boolean refused;

  /** Adds a plan that has not been applied yet, and returns its own report. */
  UndoReport add(Plan plan) {
    UndoReport report = plan.report();
    changed += report.changed().size();
    removed += report.removed().size();
    restored += report.restored().size();
    conflictCount += report.conflicts().size();
    refused |= plan.isRefused();
    list(report.conflicts());
    report.lost().forEach((id, paths) -> lose(id.type(), paths));
    return report;
  }

  void add(RepairTally other) {
    changed += other.changed;
    removed += other.removed;
    restored += other.restored;
    conflictCount += other.conflictCount;
    refused |= other.refused;
    list(other.conflicts);
    other.lost.forEach(this::lose);
  }

  /** Whether the conflicts of some plan keep it from being applied. */
  boolean isRefused() {
    return refused;
  }

  RepairReport report() {
    return new RepairReport(changed, removed, restored, conflictCount, conflicts, lost);
  }

  private void list(List<UndoConflict> more) {
    conflicts.addAll(more);
    conflicts.sort(Comparator.comparing(UndoConflict::overwritable));
    conflicts
        .subList(Math.min(conflicts.size(), RepairReport.MAX_LISTED), conflicts.size())
        .clear();
  }

  private void lose(String type, List<String> paths) {
    lost.merge(
        type,
        paths,
        (known, more) -> Stream.concat(known.stream(), more.stream()).distinct().toList());
  }
}
