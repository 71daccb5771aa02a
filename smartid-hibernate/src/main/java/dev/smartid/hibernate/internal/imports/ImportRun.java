package dev.smartid.hibernate.internal.imports;

import static java.util.Objects.requireNonNull;

import dev.smartid.AlreadyExistsException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.session.SmartRuntime;
import dev.smartid.hibernate.internal.support.Causes;
import jakarta.persistence.OptimisticLockException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.hibernate.StaleStateException;
import org.hibernate.exception.ConstraintViolationException;
import org.hibernate.exception.JDBCConnectionException;
import org.hibernate.exception.LockAcquisitionException;
import org.hibernate.exception.SQLGrammarException;

/**
 * Cuts one stream into batches, narrows a failed batch down to its records, and keeps the totals.
 */
final class ImportRun<R, T> {
  /**
   * How often to try the same records, if a concurrent transaction may be the cause of their
   * failure.
   */
  private static final int ATTEMPTS = 4;

  private final DefaultImporter<T> options;
  private final Function<? super R, SmartId> ids;
  private final Comparator<ImportBatch.Item<R>> order;
  private final SmartRuntime runtime;
  private final ImportBatch<R, T> batches;
  private final Map<RowRef, ImportBatch.Item<R>> waiting = new LinkedHashMap<>();
  private final Map<ImportBatch.Result, Long> counts = new EnumMap<>(ImportBatch.Result.class);
  private final List<SmartId> trashed = new ArrayList<>();
  private final List<ImportReport.Failure> failures = new ArrayList<>();
  private long position;
  private long reported;
  private long failed;

  /**
   * Creates a run. Writing each batch in the order of its ids keeps concurrent imports from
   * deadlocking.
   */
  ImportRun(
      DefaultImporter<T> options,
      Function<? super R, SmartId> ids,
      Importer.Fill<? super R, T> fill,
      boolean byId) {
    this.order =
        byId
            ? Comparator.comparing(item -> item.row().id())
            : Comparator.comparingLong(ImportBatch.Item::position);
    this.options = options;
    this.ids = ids;
    this.runtime = SmartRuntime.of(options.factory());
    this.batches = new ImportBatch<>(runtime, options, fill);
  }

  void add(R record) {
    position++;
    SmartId id = null;
    RowRef row;
    try {
      id = requireNonNull(ids.apply(record), "The record has no id.");
      row = runtime.ids().rowOf(runtime.model().requireType(options.type()), id);
    } catch (RuntimeException e) {
      fail(new ImportReport.Failure(position, id, e));
      return;
    }
    if (waiting.containsKey(row)) { // the later record must see what the earlier one has written
      write();
    }
    waiting.put(row, new ImportBatch.Item<>(position, row, record));
    if (waiting.size() == options.size()) {
      write();
    }
  }

  ImportReport finish() {
    if (!waiting.isEmpty() || reported < position) {
      write();
    }
    return report();
  }

  private void write() {
    List<ImportBatch.Item<R>> items = List.copyOf(waiting.values());
    waiting.clear();
    write(items, 1);
    ImportReport report = report();
    reported = report.total();
    options.progress().accept(report);
  }

  private void write(List<ImportBatch.Item<R>> items, int attempt) {
    if (items.isEmpty()) {
      return;
    }
    ImportBatch.Attempt result = batches.attempt(items.stream().sorted(order).toList());
    RuntimeException refusal = result.refusal();
    if (refusal == null && result.failures().isEmpty()) {
      result.results().forEach(this::count);
    } else if (refusal == null) {
      result.failures().values().forEach(this::fail);
      write(items.stream().filter(item -> !result.failures().containsKey(item.row())).toList(), 1);
    } else if (causedBy(refusal, JDBCConnectionException.class, SQLGrammarException.class)) {
      throw refusal;
    } else if (attempt < ATTEMPTS && mayBeARace(refusal, attempt)) {
      write(items, attempt + 1);
    } else if (items.size() > 1) {
      write(items.subList(0, items.size() / 2), 1);
      write(items.subList(items.size() / 2, items.size()), 1);
    } else {
      fail(new ImportReport.Failure(items.get(0).position(), items.get(0).row().id(), refusal));
    }
  }

  /**
   * Whether a concurrent insert may have caused a failure. A second attempt then finds that row.
   */
  private static boolean mayBeARace(RuntimeException refusal, int attempt) {
    return causedBy(
            refusal,
            LockAcquisitionException.class,
            OptimisticLockException.class,
            StaleStateException.class,
            org.hibernate.PessimisticLockException.class)
        || (attempt == 1
            && causedBy(refusal, ConstraintViolationException.class, AlreadyExistsException.class));
  }

  private static boolean causedBy(Throwable thrown, Class<?>... kinds) {
    return Causes.of(thrown)
        .anyMatch(cause -> Arrays.stream(kinds).anyMatch(kind -> kind.isInstance(cause)));
  }

  private void count(RowRef row, ImportBatch.Result result) {
    counts.merge(result, 1L, Long::sum);
    if (result == ImportBatch.Result.TRASHED) {
      keep(trashed, row.id());
      options.trashed().accept(row.id());
    }
  }

  private void fail(ImportReport.Failure failure) {
    failed++;
    keep(failures, failure);
    options.failures().accept(failure);
  }

  private static <E> void keep(List<E> kept, E entry) {
    if (kept.size() < ImportReport.KEPT) {
      kept.add(entry);
    }
  }

  private ImportReport report() {
    return new ImportReport(
        counts.getOrDefault(ImportBatch.Result.CREATED, 0L),
        counts.getOrDefault(ImportBatch.Result.UPDATED, 0L),
        counts.getOrDefault(ImportBatch.Result.UNCHANGED, 0L),
        counts.getOrDefault(ImportBatch.Result.TRASHED, 0L),
        failed,
        trashed,
        failures.stream()
            .sorted(Comparator.comparingLong(ImportReport.Failure::position))
            .toList());
  }
}
