package dev.smartid.hibernate.internal.repair;

import dev.smartid.InvalidInputException;
import dev.smartid.UndoConflictException;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RepairReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.retention.MaintenanceJob;
import dev.smartid.hibernate.internal.retention.spill.SpillSpace;
import dev.smartid.hibernate.internal.trash.TrashServices;
import dev.smartid.hibernate.internal.undo.Selection;
import java.util.ArrayList;
import java.util.List;

/** One call of {@code SmartMaintenance.undo}. It checks every unit before it changes any. */
public final class Repair {
  private final MaintenanceJob job;
  private final VersionQuery query;
  private final OnConflict onConflict;
  private final int batchSize;

  public Repair(MaintenanceJob job, VersionQuery query, OnConflict onConflict, int batchSize) {
    this.job = job;
    this.query = query;
    this.onConflict = onConflict;
    this.batchSize = batchSize;
  }

  /** Takes the trash of each persistence unit, which leads to the rest of it. */
  public RepairReport run(List<TrashServices> units) {
    Selection.checkNarrowed(query);
    boolean dryRun = job.options().dryRun();
    boolean mayFail = onConflict == OnConflict.FAIL || onConflict == OnConflict.OVERWRITE;
    try (SpillSpace space = new SpillSpace()) {
      List<UnitRepair> repairs = select(units, space);
      RepairTally foreseen = new RepairTally();
      for (UnitRepair repair : repairs) {
        repair.prepare(dryRun || mayFail ? foreseen : null);
      }
      if (dryRun) {
        job.advance(Progress.Step.ENTITIES_UNDONE, foreseen.report().changed());
        return foreseen.report();
      }
      if (foreseen.isRefused()) {
        throw new UndoConflictException(
            foreseen.report().conflicts(), foreseen.report().conflictCount());
      }
      RepairTally done = new RepairTally();
      repairs.forEach(repair -> repair.apply(done));
      return done.report();
    }
  }

  /** A unit that lacks the query's class or field has no match, so all must refuse the query. */
  private List<UnitRepair> select(List<TrashServices> units, SpillSpace space) {
    List<UnitRepair> repairs = new ArrayList<>();
    List<InvalidInputException> refusals = new ArrayList<>();
    for (TrashServices unit : units) {
      UnitRepair repair = new UnitRepair(job, unit, query, onConflict, batchSize, space);
      repair.select().ifPresentOrElse(refusals::add, () -> repairs.add(repair));
    }
    if (repairs.isEmpty()) {
      throw refusals.get(0);
    }
    return repairs;
  }
}
