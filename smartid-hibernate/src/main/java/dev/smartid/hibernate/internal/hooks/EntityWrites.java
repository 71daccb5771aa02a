package dev.smartid.hibernate.internal.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.Journal;
import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.trash.WritePaths;
import java.util.EnumSet;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventTypeSets;
import org.hibernate.generator.Generator;
import org.hibernate.generator.values.GeneratedValues;
import org.hibernate.id.ForeignGenerator;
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

  EntityWrites(EntityPersister persister, Declaration declaration) {
    this.persister = persister;
    this.runtime = new LazyRuntime(persister.getFactory());
    this.generator =
        declaration.generated() || declaration.composed() != null ? new IdGenerator() : null;
  }

  /**
   * The generator behind {@code @GeneratedSmartId} and {@code @ComposedId}, if the id has either.
   */
  @Nullable Generator generator() {
    return generator;
  }

  /** Hibernate is scheduling an entity's insert. */
  void scheduling(Object entity, SharedSessionContractImplementor session) {
    InstanceMarks.set(entity, false);
    Generator source = persister.getGenerator();
    Object key = persister.getIdentifier(entity, session);
    boolean chosen =
        !source.generatesOnInsert() || source.allowAssignedIdentifiers() || isDerived(source);
    if (key != null && chosen && !source.generatedOnExecution(entity, session)) {
      if (key instanceof SmartId id) {
        runtime.get().ids().check(type(), id);
      }
      RowRef row = type().row(key);
      row.id(); // refuses a key that no id can hold
      runtime.get().newRows(session).scheduled(session, row, entity);
    }
  }

  InsertCoordinator inserts(InsertCoordinator standard) {
    return new InsertCoordinator() {
      @Override
      public GeneratedValues insert(
          Object entity, Object[] state, SharedSessionContractImplementor session) {
        inserting(state, session);
        GeneratedValues generated = requireNonNull(standard.insert(entity, state, session));
        inserted(generated.getGeneratedValue(persister.getIdentifierMapping()), session);
        return generated;
      }

      @Override
      public @Nullable GeneratedValues insert(
          Object entity, Object key, Object[] state, SharedSessionContractImplementor session) {
        inserting(state, session);
        GeneratedValues generated = standard.insert(entity, key, state, session);
        inserted(key, session);
        return generated;
      }

      @Override
      public MutationOperationGroup getStaticMutationOperationGroup() {
        return standard.getStaticMutationOperationGroup();
      }
    };
  }

  UpdateCoordinator updates(UpdateCoordinator standard) {
    return new UpdateCoordinator() {
      @Override
      public @Nullable GeneratedValues update(
          Object entity,
          Object key,
          Object rowId,
          Object[] state,
          Object oldLock,
          Object[] oldState,
          int[] dirty,
          boolean dirtyCollection,
          SharedSessionContractImplementor session) {
        WritePaths.requireSupported(session, type());
        runtime.get().ids().checkParentField(session, type().row(key), entity);
        journal(session).updating(type().row(key), persister, dirty);
        markVersioned(state);
        return standard.update(
            entity, key, rowId, state, oldLock, oldState, dirty, dirtyCollection, session);
      }

      @Override
      public void forceVersionIncrement(
          Object key, Object lock, Object nextLock, SharedSessionContractImplementor session) {
        standard.forceVersionIncrement(key, lock, nextLock, session);
      }

      @Override
      public void forceVersionIncrement(
          Object key,
          Object lock,
          Object nextLock,
          boolean batching,
          SharedSessionContractImplementor session) {
        standard.forceVersionIncrement(key, lock, nextLock, batching, session);
      }

      @Override
      public MutationOperationGroup getStaticMutationOperationGroup() {
        return standard.getStaticMutationOperationGroup();
      }
    };
  }

  /** No row of a smart entity is ever deleted this way. */
  DeleteCoordinator deletes(DeleteCoordinator standard) {
    return new DeleteCoordinator() {
      @Override
      public void delete(
          Object entity, Object key, Object lock, SharedSessionContractImplementor session) {
        WritePaths.requireSupported(session, type());
        throw new SmartIdException(
            "%s was about to be deleted for good, because another DeleteEventListener has taken the library's place. Append that listener instead."
                .formatted(type().row(key)));
      }

      @Override
      public MutationOperationGroup getStaticMutationOperationGroup() {
        return standard.getStaticMutationOperationGroup();
      }
    };
  }

  private void inserting(Object[] state, SharedSessionContractImplementor session) {
    WritePaths.requireSupported(session, type());
    runtime.get().newRows(session).check(session);
    journal(session).inserting(persister, state);
    markVersioned(state);
  }

  private void inserted(Object key, SharedSessionContractImplementor session) {
    RowRef row = type().row(key);
    journal(session).inserted(row, runtime.get().newRows(session).takeRandom(row));
  }

  /** The lock number of a row is about to be raised for a lock mode, past the coordinators. */
  void locking(Object key, SharedSessionContractImplementor session) {
    WritePaths.requireSupported(session, type());
    journal(session).changing(List.of(type().row(key)));
  }

  /** An insert writes this counter. After any write, the session keeps it as proof of a version. */
  private void markVersioned(Object[] state) {
    state[HiddenColumns.position(persister, HiddenColumns.COUNTER)] = 1L;
  }

  /** Whether the key is another entity's, as with {@code @MapsId}. */
  private static boolean isDerived(Generator source) {
    return source instanceof ForeignGenerator;
  }

  private Journal journal(SharedSessionContractImplementor session) {
    return runtime.get().versions().journal(session);
  }

  private SmartType type() {
    return runtime.get().model().requireType(persister);
  }

  private final class IdGenerator implements BeforeExecutionGenerator {
    @Override
    public Object generate(
        SharedSessionContractImplementor session,
        Object entity,
        @Nullable Object assigned,
        org.hibernate.generator.EventType event) {
      if (type().isComposed()) {
        return runtime.get().ids().composedId(session, type(), entity, (SmartId) assigned);
      }
      return assigned != null ? assigned : runtime.get().newRows(session).randomId(type());
    }

    @Override
    public boolean allowAssignedIdentifiers() {
      return true;
    }

    @Override
    public EnumSet<org.hibernate.generator.EventType> getEventTypes() {
      return EventTypeSets.INSERT_ONLY;
    }
  }
}
