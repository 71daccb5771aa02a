package dev.smartid.hibernate.internal.repair;

import dev.smartid.InvalidInputException;
import dev.smartid.UndoConflictException;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.VersionSteps;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.retention.MaintenanceJob;
import dev.smartid.hibernate.internal.retention.spill.SpillSpace;
import dev.smartid.hibernate.internal.trash.TrashServices;
import dev.smartid.hibernate.internal.undo.Dependencies;
import dev.smartid.hibernate.internal.undo.Plan;
import dev.smartid.hibernate.internal.undo.Selection;
import dev.smartid.hibernate.internal.undo.Target;
import dev.smartid.hibernate.internal.undo.UndoSession;
import dev.smartid.hibernate.internal.undo.UndoneVersions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The part of a repair that lies in one persistence unit. It selects, prepares and applies, each in
 * short transactions. Only the last step locks, and it plans each batch anew.
 */
final class UnitRepair {
  private final MaintenanceJob job;
  private final TrashServices trash;
  private final HistoryServices history;
  private final VersionQuery query;
  private final OnConflict onConflict;
  private final RepairSessions sessions;
  private final RepairEntities entities;
  private final int batchSize;

  UnitRepair(
      MaintenanceJob job,
      TrashServices trash,
      VersionQuery query,
      OnConflict onConflict,
      int batchSize,
      SpillSpace space) {
    this.job = job;
    this.trash = trash;
    this.history = trash.history();
    this.query = query;
    this.onConflict = onConflict;
    this.batchSize = batchSize;
    this.sessions = new RepairSessions(job, history);
    this.entities = new RepairEntities(space);
  }

  /**
   * Notes the versions to undo. That is done first and once, as the query may select the repair's
   * own too.
   *
   * @return why the query does not fit this unit, if so
   */
  Optional<InvalidInputException> select() {
    try (SessionImplementor session = sessions.open(Tenants.SHARED)) {
      Iterator<List<StoredVersion>> blocks;
      try {
        blocks =
            sessions.inTransaction(
                session,
                () -> new UndoneVersions(new UndoSession(history, trash, session, false), query));
      } catch (InvalidInputException refusal) {
        return Optional.of(refusal);
      }
      while (true) {
        int read =
            sessions.inTransaction(
                session, () -> blocks.hasNext() ? note(session, blocks.next()) : 0);
        if (read == 0) {
          return Optional.empty();
        }
        job.advance(Progress.Step.VERSIONS_READ, read);
      }
    }
  }

  /** A small version may follow a large one, which the undo then has to read. */
  private int note(SessionImplementor session, List<StoredVersion> block) {
    List<StoredVersion> maybeLarge = new ArrayList<>();
    for (StoredVersion version : block) {
      SmartType type = history.model().typeNamed(version.id().type());
      if (type != null) {
        entities.add(version);
        if (!history.readerOf(type).hasSmallRows()) {
          maybeLarge.add(version);
        }
      }
    }
    new VersionSteps(history, session, Lookup.QUERY)
        .of(maybeLarge)
        .forEach(step -> entities.noteSize(step.version().id(), step.length()));
    return block.size();
  }

  /**
   * Finds out which entities need work, and what ties them together.
   *
   * @param foreseen takes what the repair would do, or is null if nobody asks
   */
  void prepare(@Nullable RepairTally foreseen) {
    RepairBatches.inAnyOrder(
        entities,
        batchSize,
        batch -> {
          sessions.read(
              batch.tenant(),
              session -> batch.steps().forEach(step -> prepare(session, step, foreseen)));
          job.advance(Progress.Step.ROWS_CHECKED, batch.size());
        });
    if (foreseen != null) {
      RepairBatches.inOrder(
          entities,
          batchSize,
          entities::hasDependencies,
          batch ->
              sessions.read(
                  batch.tenant(),
                  session -> batch.steps().forEach(step -> preview(session, step, foreseen))));
    }
  }

  /** An entity without dependencies is previewed at once, which saves reading it again. */
  private void prepare(
      SessionImplementor session, List<Integer> step, @Nullable RepairTally foreseen) {
    UndoSession undo = new UndoSession(history, trash, session, false);
    List<Target> targets = targetsOf(undo, step);
    targets.forEach(target -> entities.noteWork(target.row().id(), target.isRemoved()));
    new Dependencies(undo, entities).of(targets);
    if (foreseen != null) {
      List<Target> alone =
          targets.stream().filter(target -> !entities.hasDependencies(target.row().id())).toList();
      foreseen.add(new Plan(undo, alone, onConflict));
    }
  }

  private void preview(SessionImplementor session, List<Integer> step, RepairTally foreseen) {
    UndoSession undo = new UndoSession(history, trash, session, false);
    Plan plan = new Plan(undo, targetsOf(undo, step), onConflict, entities.outOfTheWay());
    foreseen.add(plan).changed().forEach(entities::notePassed);
  }

  void apply(RepairTally done) {
    RepairBatches.inOrder(
        entities,
        batchSize,
        entities::needsWork,
        batch -> {
          RepairTally committed =
              sessions.write(batch.tenant(), session -> apply(session, batch, done));
          done.add(committed);
          job.advance(Progress.Step.ENTITIES_UNDONE, committed.report().changed());
        });
  }

  private RepairTally apply(
      SessionImplementor session, RepairBatches.Batch batch, RepairTally earlier) {
    RepairTally tally = new RepairTally();
    for (List<Integer> step : batch.steps()) {
      history.journal(session).write();
      session.clear();
      UndoSession undo = new UndoSession(history, trash, session, true);
      Plan plan = new Plan(undo, targetsOf(undo, step), onConflict);
      tally.add(plan);
      if (tally.isRefused()) {
        throw new UndoConflictException(
            tally.report().conflicts(), tally.report().conflictCount(), earlier.report().changed());
      }
      plan.apply();
    }
    return tally;
  }

  private List<Target> targetsOf(UndoSession undo, List<Integer> step) {
    Selection selection = new Selection(undo, query);
    step.forEach(entity -> entities.forEachVersion(entity, selection::add));
    return selection.targets();
  }
}
