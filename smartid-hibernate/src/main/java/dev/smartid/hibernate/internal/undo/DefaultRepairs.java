package dev.smartid.hibernate.internal.undo;

import dev.smartid.UndoConflictException;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.Repairs;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import dev.smartid.hibernate.internal.trash.TrashServices;
import java.time.Instant;
import org.hibernate.engine.spi.SessionImplementor;

/** Undo and revert for one session. */
public final class DefaultRepairs implements Repairs {

  private final HistoryServices history;
  private final TrashServices trash;
  private final SessionImplementor session;

  public DefaultRepairs(HistoryServices history, TrashServices trash, SessionImplementor session) {
    this.history = history;
    this.trash = trash;
    this.session = session;
  }

  @Override
  public UndoReport undo(VersionQuery query, OnConflict onConflict) {
    Selection.checkNarrowed(query);
    session.checkOpen();
    WritePaths.beforeWrite(session, "Undoing", "a change");
    history.catchUpToWrite(session);
    Plan plan = plan(session, query, onConflict, true);
    UndoReport report = plan.report();
    if (plan.isRefused()) {
      throw new UndoConflictException(report.conflicts());
    }
    plan.apply();
    return report;
  }

  @Override
  public UndoReport previewUndo(VersionQuery query, OnConflict onConflict) {
    Selection.checkNarrowed(query);
    return plan(history.catchUp(session), query, onConflict, false).report();
  }

  @Override
  public <T> T revert(Class<T> type, RowRef row, Documents.Document state, Instant time) {
    return new Reverter(new UndoSession(history, trash, session, true))
        .revert(type, row, state, time);
  }

  @Override
  public <T> T revertAll(Class<T> type, RowRef root, Instant time) {
    return new AggregateReverter(new UndoSession(history, trash, session, true), root, time)
        .revert(type);
  }

  private Plan plan(
      SessionImplementor reader, VersionQuery query, OnConflict onConflict, boolean writes) {
    UndoSession undo = new UndoSession(history, trash, reader, writes);
    Selection selection = new Selection(undo, query);
    new UndoneVersions(undo, query)
        .forEachRemaining(
            block -> block.forEach(version -> selection.add(version.id(), version.number())));
    return new Plan(undo, selection.targets(), onConflict);
  }
}
