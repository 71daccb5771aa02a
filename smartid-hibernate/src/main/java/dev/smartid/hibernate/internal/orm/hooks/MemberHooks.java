package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.orm.Decorators;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;
import org.jspecify.annotations.Nullable;

/**
 * Tells the journal of the writes to a plain entity whose rows are those of a smart entity's
 * collection.
 */
record MemberHooks(EntityPersister persister, LazyRuntime runtime) {

  InsertCoordinator inserts(InsertCoordinator standard) {
    return Decorators.around(
        InsertCoordinator.class,
        standard,
        (method, arguments, call) -> {
          if (method.equals("insert")) {
            Object[] state = (Object[]) requireNonNull(arguments[arguments.length - 2]);
            Journal journal = journalOf(arguments);
            journal.inserting(persister, state);
            journal.writingElement(persister, arguments.length == 4 ? arguments[1] : null, state);
          }
          return call.get();
        });
  }

  UpdateCoordinator updates(UpdateCoordinator standard) {
    return Decorators.around(
        UpdateCoordinator.class,
        standard,
        (method, arguments, call) -> {
          if (method.equals("update")) {
            Object key = Keys.keyOf(persister.getIdentifierMapping(), requireNonNull(arguments[1]));
            Journal journal = journalOf(arguments);
            journal.updatingMembers(persister, List.of(requireNonNull(key)));
            journal.writingElement(
                persister, arguments[1], (Object[]) requireNonNull(arguments[3]));
          }
          return call.get();
        });
  }

  /** Each coordinator takes the session last. */
  private Journal journalOf(@Nullable Object[] arguments) {
    SharedSessionContractImplementor session =
        (SharedSessionContractImplementor) requireNonNull(arguments[arguments.length - 1]);
    WritePaths.beforeWrite(session, "Writing a", persister.getMappedClass().getSimpleName());
    return runtime.get().history().journal(session);
  }
}
