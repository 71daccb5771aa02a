package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartPersister;
import java.util.Map;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.engine.jdbc.mutation.MutationExecutor;
import org.hibernate.engine.jdbc.mutation.internal.MutationExecutorServiceInitiator;
import org.hibernate.engine.jdbc.mutation.internal.StandardMutationExecutorService;
import org.hibernate.engine.jdbc.mutation.spi.BatchKeyAccess;
import org.hibernate.engine.jdbc.mutation.spi.MutationExecutorService;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.hibernate.sql.model.MutationOperationGroup;
import org.hibernate.sql.model.MutationType;
import org.hibernate.sql.model.PreparableMutationOperation;
import org.hibernate.sql.model.TableMapping;
import org.jspecify.annotations.Nullable;

/**
 * Saves statements around Hibernate's own write of a smart entity: a write that is alone goes to a
 * {@link LoneWrite}. Any statement that it does not know stays as it is.
 */
record SmartExecutors(MutationExecutorService standard) implements MutationExecutorService {

  /** Wraps the service that Hibernate would have used. */
  static final class Initiator implements StandardServiceInitiator<MutationExecutorService> {
    @Override
    public Class<MutationExecutorService> getServiceInitiated() {
      return MutationExecutorService.class;
    }

    @Override
    public MutationExecutorService initiateService(
        Map<String, Object> settings, ServiceRegistryImplementor registry) {
      return new SmartExecutors(
          MutationExecutorServiceInitiator.INSTANCE.initiateService(settings, registry));
    }
  }

  @Override
  public MutationExecutor createExecutor(
      BatchKeyAccess batchKey,
      MutationOperationGroup operations,
      SharedSessionContractImplementor session) {
    MutationOperationGroup group = TagLinkInserts.withoutSnapshotCheck(operations, session);
    RowWrite write =
        group.getMutationTarget() instanceof SmartPersister
            ? RowWrite.take((EntityPersister) group.getMutationTarget(), session)
            : null;
    if (write == null) {
      return standard.createExecutor(batchKey, group, session);
    }
    PreparableMutationOperation own = generatedStatementOf(group, write.row());
    if (own != null
        && write.alone()
        && standard instanceof StandardMutationExecutorService
        && group.asEntityMutationOperationGroup().getMutationDelegate() == null) {
      return new LoneWrite(own, write);
    }
    write.checkKey();
    return standard.createExecutor(batchKey, group, session);
  }

  /** The only statement, if Hibernate wrote it and it goes to the table with the hidden columns. */
  private static @Nullable PreparableMutationOperation generatedStatementOf(
      MutationOperationGroup group, RowRef row) {
    if (group.getNumberOfOperations() != 1
        || !(group.getSingleOperation() instanceof PreparableMutationOperation statement)) {
      return null;
    }
    TableMapping table = statement.getTableDetails();
    return row.type().tables().size() == 1
            && table.getTableName().equals(row.type().key().table())
            && (group.getMutationType() == MutationType.INSERT
                || table.getUpdateDetails().getCustomSql() == null)
            && !statement.isCallable()
        ? statement
        : null;
  }
}
