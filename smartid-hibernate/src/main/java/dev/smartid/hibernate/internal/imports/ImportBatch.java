package dev.smartid.hibernate.internal.imports;

import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.idempotency.Upserter;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.session.SmartRuntime;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import dev.smartid.hibernate.internal.trash.Resolver;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.JDBCException;
import org.hibernate.Session;
import org.hibernate.Transaction;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** Writes some records in one transaction, all or none. */
record ImportBatch<R, T>(
    SmartRuntime runtime, DefaultImporter<T> options, Importer.Fill<? super R, T> fill) {
  record Item<R>(long position, RowRef row, R record) {}

  enum Result {
    CREATED,
    UPDATED,
    UNCHANGED,
    TRASHED
  }

  /**
   * The outcome of one attempt, which has committed if there are no failures and no refusal.
   *
   * @param failures the records that are known to be at fault
   * @param refusal a failure that any of the records may have caused
   */
  record Attempt(
      Map<RowRef, Result> results,
      Map<RowRef, ImportReport.Failure> failures,
      @Nullable RuntimeException refusal) {}

  Attempt attempt(List<Item<R>> items) {
    try (Session opened = OwnSessions.stateful(runtime.model().factory(), options.tenant())) {
      SessionImplementor session = opened.unwrap(SessionImplementor.class);
      session.setJdbcBatchSize(options.size());
      opened.setFetchBatchSize(options.size());
      Transaction transaction = OwnSessions.begin(opened);
      RuntimeException first = null;
      try {
        options.metadata().accept(SmartSession.of(opened));
        runtime.model().database().planAfresh().ifPresent(sql -> Jdbc.update(session, sql));
        List<RowRef> rows = items.stream().map(Item::row).toList();
        Map<RowRef, Object> existing = new Resolver(runtime.trash(), session).load(rows);
        runtime
            .newRows(session)
            .knownAbsent(rows.stream().filter(row -> !existing.containsKey(row)).toList());
        Attempt attempt = write(session, transaction, items, existing);
        first = attempt.refusal();
        return attempt;
      } catch (RuntimeException e) {
        first = e;
        throw e;
      } finally {
        rollBack(transaction, first);
      }
    }
  }

  /**
   * Rolls back. If that fails, as on a lost connection, the import ends with the original failure.
   */
  private static void rollBack(Transaction transaction, @Nullable RuntimeException first) {
    try {
      if (transaction.isActive()) {
        transaction.rollback();
      }
    } catch (RuntimeException e) {
      if (first == null) {
        throw e;
      }
      first.addSuppressed(e);
      throw first;
    }
  }

  private Attempt write(
      SessionImplementor session,
      Transaction transaction,
      List<Item<R>> items,
      Map<RowRef, Object> existing) {
    Upserter<T> upserter = new Upserter<>(runtime.model(), runtime.ids(), session, options.type());
    FlushedChanges flushed = new FlushedChanges(session);
    session.addEventListeners(flushed);
    Set<RowRef> hidden =
        new VisibleRows(runtime.history(), session).hiddenFromFind(existing.keySet());
    Map<RowRef, Result> results = new LinkedHashMap<>();
    Map<RowRef, ImportReport.Failure> failures = new LinkedHashMap<>();
    for (Item<R> item : items) {
      try {
        if (hidden.contains(item.row)) {
          throw Refusals.takenByHidden(item.row);
        }
        if (items.size() == 1 && !existing.containsKey(item.row)) { // where a failed batch ends up
          upserter.checkSpelling(item.row);
        }
        results.put(item.row, write(session, upserter, flushed, item, existing.get(item.row)));
      } catch (RuntimeException e) {
        // Such a failure may be that of an earlier record, and may have ended the transaction.
        if (transaction.getRollbackOnly() || e instanceof JDBCException) {
          return new Attempt(results, failures, e);
        }
        failures.put(item.row, new ImportReport.Failure(item.position, item.row.id(), e));
      }
    }
    try {
      if (failures.isEmpty()) {
        session.flush();
        transaction.commit();
      }
      return new Attempt(results, failures, null);
    } catch (RuntimeException e) {
      return new Attempt(results, failures, e);
    }
  }

  private Result write(
      SessionImplementor session,
      Upserter<T> upserter,
      FlushedChanges flushed,
      Item<R> item,
      @Nullable Object found) {
    Consumer<T> filler = entity -> fill.accept(item.record, entity, session);
    // The function of another record may have created it.
    Object existing = found != null ? found : item.row.instanceIn(session);
    if (existing == null) {
      upserter.create(item.row, filler);
      return Result.CREATED;
    }
    if (InstanceMarks.isTrashed(runtime.model(), session, existing)) {
      return Result.TRASHED;
    }
    T entity = upserter.live(item.row, existing);
    return flushed.changes(entity, () -> upserter.update(entity, filler))
        ? Result.UPDATED
        : Result.UNCHANGED;
  }
}
