package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.write.DetachedCopyGuard;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.history.write.RedactionGuard;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.hibernate.engine.jdbc.batch.internal.BasicBatchKey;
import org.hibernate.engine.jdbc.batch.spi.BatchKey;
import org.hibernate.engine.jdbc.mutation.MutationExecutor;
import org.hibernate.engine.jdbc.mutation.spi.BatchKeyAccess;
import org.hibernate.engine.jdbc.mutation.spi.MutationExecutorService;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.values.GeneratedValues;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.model.MutationOperationGroup;
import org.hibernate.sql.model.MutationType;
import org.hibernate.sql.model.PreparableMutationOperation;
import org.hibernate.sql.model.internal.MutationOperationGroupFactory;
import org.jspecify.annotations.Nullable;

/** The update of one entity, on the fast route if it can be, and otherwise on the general one. */
final class RowUpdate extends RowWrite {
  private final HistoryServices history;
  private final Journal journal;
  private final CounterUpdates counterUpdates;
  private final EntityPersister persister;
  private final Object entity;
  private final @Nullable Object @Nullable [] loaded;
  private final @Nullable Object[] state;
  private final int @Nullable [] dirty;

  /** Whether the general route has locked the row. */
  private boolean locked;

  /** Whether the fast route has written the row. */
  private boolean sent;

  /** The {@code smartid_version} for the statement to set, if it is to set one. */
  private @Nullable Long counter;

  RowUpdate(
      HistoryServices history,
      SharedSessionContractImplementor session,
      CounterUpdates counterUpdates,
      RowRef row,
      Object entity,
      @Nullable Object @Nullable [] loaded,
      @Nullable Object[] state,
      int @Nullable [] dirty) {
    super(session, row);
    this.history = history;
    this.journal = history.journal(session);
    this.counterUpdates = counterUpdates;
    this.persister = counterUpdates.persister();
    this.entity = entity;
    this.loaded = loaded;
    this.state = state;
    this.dirty = dirty;
  }

  /** Runs Hibernate's update. If the fast route writes nothing, that takes a second call. */
  @Nullable GeneratedValues run(Supplier<@Nullable GeneratedValues> standard) {
    if (isAlone(session) && journal.mayUpdateFast(row, loaded, dirty)) {
      counter = HiddenColumns.counterIn(persister, requireNonNull(loaded)) + 1;
      GeneratedValues generated = this.<@Nullable GeneratedValues>during(standard);
      if (sent || locked) {
        return generated;
      }
    }
    lock();
    return this.<@Nullable GeneratedValues>during(standard);
  }

  @Override
  MutationExecutor executor(
      MutationExecutorService standard,
      BatchKeyAccess batchKey,
      MutationOperationGroup statements) {
    PreparableMutationOperation plain =
        counter == null
            ? null
            : SingleStatementExecutor.plainStatementOf(standard, statements, row);
    PreparableMutationOperation statement =
        plain == null ? null : counterUpdates.withCounter(plain);
    if (statement == null) {
      if (!locked) {
        lock();
      }
      return standard.createExecutor(batchKey, statements, session);
    }
    MutationExecutor executor =
        locked
            ? standard.createExecutor(
                () -> keyWithCounter(batchKey.getBatchKey()),
                MutationOperationGroupFactory.singleOperation(
                    MutationType.UPDATE, statements.getMutationTarget(), statement),
                session)
            : new SingleStatementExecutor(
                statement, session, (sql, values, unused) -> send(sql, values));
    counterUpdates.bind(executor, requireNonNull(counter));
    return executor;
  }

  private void send(String sql, @Nullable List<Sql.Parameter> values) {
    sent =
        values != null
            && journal.sendUpdate(
                new Sql(sql).bind(values), row, requireNonNull(loaded), state, 0, null);
    if (sent) {
      HiddenColumns.setCounter(persister, state, counter);
    }
  }

  /** The general route's first step, which records the row's baseline if it needs one. */
  private void lock() {
    locked = true;
    Long found = journal.updating(row, persister, dirty);
    if (loaded == null && found != null) {
      DetachedCopyGuard.beforeUpdate(history, session, row, persister, entity, found);
    }
    Long next = journal.counterAfterUpdate(row);
    counter = mayChangeNothing(found, next) ? null : next;
    history.largeObjects().noteBeforeUpdate(session, List.of(row));
    Optional<RedactionGuard> guard = RedactionGuard.of(history, session, row, found);
    guard.ifPresent(redacted -> redacted.beforeUpdate(state));
    // After a redaction it stays unknown, as the entity's collections may still be older.
    HiddenColumns.setCounter(
        persister,
        state,
        guard.isPresent()
            ? null
            : counter != null
                ? counter
                : Objects.requireNonNullElse(found, HiddenColumns.FIRST_COUNTER));
  }

  /**
   * Whether the row may hold the new values already, as Hibernate has not compared them, or another
   * transaction has written it since the load. A new counter would then be the only change, and set
   * off the row's {@code on update} columns and the triggers that look for one.
   */
  private boolean mayChangeNothing(@Nullable Long found, @Nullable Long next) {
    if (dirty == null || loaded == null) {
      return true;
    }
    Long known = HiddenColumns.counterIn(persister, loaded);
    return known >= 0 && !known.equals(found) && !known.equals(next);
  }

  /** Hibernate batches by key, and also makes such updates without the counter. */
  private static @Nullable BatchKey keyWithCounter(@Nullable BatchKey key) {
    return key == null ? null : new BasicBatchKey(key.toLoggableString() + "#COUNTER");
  }
}
