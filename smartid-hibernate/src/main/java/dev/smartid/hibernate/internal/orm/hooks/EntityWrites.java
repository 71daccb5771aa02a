package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.LoadedRedactions;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.Decorators;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import dev.smartid.hibernate.internal.trash.BulkTrasher;
import dev.smartid.hibernate.internal.trash.KeyReuse;
import dev.smartid.hibernate.internal.trash.UniqueWatch;
import java.util.List;
import java.util.function.Supplier;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.Generator;
import org.hibernate.generator.values.GeneratedValues;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.mutation.DeleteCoordinator;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;
import org.hibernate.sql.model.MutationOperationGroup;
import org.jspecify.annotations.Nullable;

/** What the persister of a smart entity does differently when it writes. */
final class EntityWrites {
  private final EntityPersister persister;
  private final LazyRuntime runtime;
  private final @Nullable Generator generator;
  private final CounterUpdates counterUpdates;

  /** Once a key has been used again, keys are looked up first: drivers log each failed insert. */
  private volatile boolean hasMetTrashedKey;

  EntityWrites(EntityPersister persister, Declaration declaration) {
    this.persister = persister;
    this.runtime = new LazyRuntime(persister.getFactory());
    this.counterUpdates = new CounterUpdates(persister);
    this.generator =
        declaration.generated() || declaration.composed() != null || declaration.hasDerivedId()
            ? new SmartIdGenerator(persister, runtime)
            : null;
  }

  /** The generator of the id, if one of the library's annotations makes it. */
  @Nullable Generator generator() {
    return generator;
  }

  /** Hibernate is scheduling an entity's insert. */
  void scheduling(Object entity, SharedSessionContractImplementor session) {
    scheduling(entity, persister.getIdentifier(entity, session), session);
  }

  InsertCoordinator inserts(InsertCoordinator standard) {
    return new InsertCoordinator() {
      @Override
      public GeneratedValues insert(
          Object entity, Object[] state, SharedSessionContractImplementor session) {
        inserting(entity, null, state, session, false);
        GeneratedValues generated = requireNonNull(standard.insert(entity, state, session));
        inserted(
            type().rowOf(generated.getGeneratedValue(persister.getIdentifierMapping())),
            state,
            session);
        return generated;
      }

      @Override
      public @Nullable GeneratedValues insert(
          Object entity, Object id, Object[] state, SharedSessionContractImplementor session) {
        RowRef row = type().rowOf(id);
        NewRows.InTrash inTrash = runtime.get().newRows(session).inTrash(row);
        boolean upsert = mayUpdate(session, row);
        boolean alone =
            !upsert
                && inTrash == null
                && RowWrite.isAlone(session)
                && !journal(session).isPending(row);
        Supplier<List<RowRef>> keyCheck =
            inserting(entity, id, state, session, alone && !hasMetTrashedKey);
        Supplier<@Nullable GeneratedValues> insert =
            () -> standard.insert(entity, id, state, session);
        if (upsert) {
          journal(session).updating(row, persister, null);
          uniqueWatch(session).wrote(session, persister, row, null);
          return insert.get();
        }
        if (inTrash != null) {
          GeneratedValues generated =
              new TrashedInsert(session, runtime.get().model(), row, inTrash.mark())
                  .<@Nullable GeneratedValues>during(insert);
          inserted(row, state, session);
          journal(session).trashed(row, inTrash.root());
          return generated;
        }
        if (alone && keyReuse(session).claimed(row) == null) {
          inserted(row, state, session); // its version may go with it
          RowInsert lone =
              new RowInsert(
                  session,
                  journal(session),
                  row,
                  keyCheck == null ? null : () -> claimLate(session, row, keyCheck.get()));
          GeneratedValues generated = lone.<@Nullable GeneratedValues>during(insert);
          if (!lone.metTrashedRow()) {
            return generated;
          }
        }
        RowState trashed = keyReuse(session).claimed(row);
        if (trashed != null) {
          HiddenColumns.setCounter(persister, state, trashed.counter());
          LoadedRedactions.note(entity, trashed.counter());
          uniqueWatch(session).wrote(session, persister, row, null);
          return new OverwritingInsert(session, keyReuse(session), persister, row)
              .<@Nullable GeneratedValues>during(insert);
        }
        GeneratedValues generated = insert.get();
        inserted(row, state, session);
        return generated;
      }

      @Override
      public MutationOperationGroup getStaticMutationOperationGroup() {
        return standard.getStaticMutationOperationGroup();
      }
    };
  }

  UpdateCoordinator updates(UpdateCoordinator standard) {
    return new HookedUpdates(
        standard,
        (entity, id, loaded, state, dirty, session, update) ->
            updating(entity, id, loaded, state, dirty, session).run(update));
  }

  /**
   * A stateless upsert would overwrite {@code smartid_version}, and the state of a trashed row. So
   * it first looks.
   */
  UpdateCoordinator upserts(UpdateCoordinator standard) {
    return Decorators.around(
        UpdateCoordinator.class,
        standard,
        (method, arguments, call) -> {
          if (!method.equals("update")) {
            return call.get();
          }
          Object entity = requireNonNull(arguments[0]);
          Object id = requireNonNull(arguments[1]);
          Object[] state = (Object[]) requireNonNull(arguments[3]);
          SharedSessionContractImplementor session =
              (SharedSessionContractImplementor) requireNonNull(arguments[8]);
          WritePaths.beforeWrite(session, "Writing a", type());
          RowState present =
              RowState.read(
                      session,
                      runtime.get().model().database(),
                      List.of(type().rowOf(id)),
                      RowLock.NONE)
                  .stream()
                  .findFirst()
                  .orElse(null);
          if (present == null) {
            return persister.getInsertCoordinator().insert(entity, id, state, session);
          }
          if (present.isTrashed()) {
            throw Refusals.trashedId(present.row());
          }
          return persister
              .getUpdateCoordinator()
              .update(entity, id, null, state, arguments[4], null, null, false, session);
        });
  }

  /** Only a stateless session comes this way, as no listener hears of its deletes in time. */
  DeleteCoordinator deletes(DeleteCoordinator standard) {
    return Decorators.around(
        DeleteCoordinator.class,
        standard,
        (method, arguments, call) -> {
          if (!(method.equals("delete")
              && arguments[3] instanceof SharedSessionContractImplementor session)) {
            return call.get();
          }
          RowRef row = type().rowOf(requireNonNull(arguments[1]));
          if (!(session instanceof StatelessSession)) {
            throw new SmartIdException(
                "%s was about to be deleted for good, because another DeleteEventListener has replaced SmartId's. Append that listener instead."
                    .formatted(row));
          }
          WritePaths.beforeWrite(session, "Deleting", row);
          return WritePaths.<@Nullable Object>allOrNothing(
              session,
              () -> {
                new BulkTrasher(runtime.get().trash(), session).trash(row, arguments[2]);
                return null;
              });
        });
  }

  /** The {@code @Version} of a row is about to be raised for a lock mode, past the coordinators. */
  void locking(Object id, SharedSessionContractImplementor session) {
    WritePaths.beforeWrite(session, "Locking a", type());
    journal(session).changing(List.of(type().rowOf(id)));
  }

  private void scheduling(
      Object entity, @Nullable Object id, SharedSessionContractImplementor session) {
    InstanceMarks.set(entity, false);
    runtime.get().derivedKeys().scheduled(session, type(), entity);
    uniqueWatch(session).expect(session, persister, entity, null);
    Generator source = persister.getGenerator();
    boolean chosen = type().takesAssignedKeys();
    RowRef row =
        chosen && !source.generatedOnExecution(entity, session) ? type().rowIfComplete(id) : null;
    if (row != null) {
      runtime.get().ids().checkStored(type(), row.id());
      runtime.get().newRows(session).scheduled(session, row, entity);
    }
  }

  /** Returns the check of the key, if an insert that is alone can do without it until it fails. */
  private @Nullable Supplier<List<RowRef>> inserting(
      Object entity,
      @Nullable Object id,
      Object[] state,
      SharedSessionContractImplementor session,
      boolean alone) {
    WritePaths.beforeWrite(session, "Writing a", type());
    if (session instanceof StatelessSession) {
      journal(session).flushed(false);
      scheduling(entity, id, session);
    }
    runtime.get().derivedKeys().inserting(session, type(), entity, state);
    NewRows newRows = runtime.get().newRows(session);
    Supplier<List<RowRef>> keyCheck =
        alone ? newRows.postpone(session, type().rowOf(requireNonNull(id))) : null;
    keyReuse(session).claim(session, newRows.check(session));
    uniqueWatch(session).writing(session);
    journal(session).inserting(persister, state);
    HiddenColumns.setCounter(persister, state, HiddenColumns.FIRST_COUNTER);
    return keyCheck;
  }

  /** Claims the trashed row that an insert has met, if there is one. */
  private boolean claimLate(
      SharedSessionContractImplementor session, RowRef row, List<RowRef> taken) {
    if (taken.isEmpty()) {
      return false;
    }
    journal(session).notInserted(row);
    keyReuse(session).claim(session, taken);
    if (keyReuse(session).claimed(row) != null) {
      hasMetTrashedKey = true;
      return true;
    }
    journal(session).inserted(row, null, false); // the row is live, unless it has just been purged
    return false;
  }

  /** An {@code @SQLInsert} that meets a live row may update it, instead of failing. */
  private boolean mayUpdate(SharedSessionContractImplementor session, RowRef row) {
    return HiddenColumns.hasCustomInsert(persister)
        && RowState.read(session, runtime.get().model().database(), row, RowLock.NONE)
            .filter(state -> !state.isTrashed())
            .isPresent();
  }

  private void inserted(RowRef row, Object[] state, SharedSessionContractImplementor session) {
    journal(session).inserted(row, state, runtime.get().newRows(session).takeRandom(row));
    uniqueWatch(session).wrote(session, persister, row, null);
  }

  private RowUpdate updating(
      Object entity,
      Object id,
      Object @Nullable [] loaded,
      Object[] state,
      int @Nullable [] dirty,
      SharedSessionContractImplementor session) {
    RowRef row = type().rowOf(id);
    WritePaths.beforeWrite(session, "Writing a", type());
    if (session instanceof StatelessSession) {
      journal(session).flushed(false);
      uniqueWatch(session).expect(session, persister, entity, null);
      runtime.get().trash().updatedStatelessly(session, row);
    }
    runtime.get().ids().checkEndFields(session, row, entity);
    runtime.get().derivedKeys().updating(session, row, entity, state);
    uniqueWatch(session).writing(session);
    uniqueWatch(session).wrote(session, persister, row, dirty);
    return new RowUpdate(
        runtime.get().history(), session, counterUpdates, row, entity, loaded, state, dirty);
  }

  private Journal journal(SharedSessionContractImplementor session) {
    return runtime.get().history().journal(session);
  }

  private KeyReuse keyReuse(SharedSessionContractImplementor session) {
    return runtime.get().trash().keyReuse(session);
  }

  private UniqueWatch uniqueWatch(SharedSessionContractImplementor session) {
    return runtime.get().trash().uniqueWatch(session);
  }

  private SmartType type() {
    return runtime.get().model().requireType(persister);
  }
}
