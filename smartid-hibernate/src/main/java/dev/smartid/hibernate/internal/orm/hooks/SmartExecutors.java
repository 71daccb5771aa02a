package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.SmartPersister;
import java.util.Map;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.engine.jdbc.mutation.MutationExecutor;
import org.hibernate.engine.jdbc.mutation.internal.MutationExecutorServiceInitiator;
import org.hibernate.engine.jdbc.mutation.spi.BatchKeyAccess;
import org.hibernate.engine.jdbc.mutation.spi.MutationExecutorService;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.hibernate.sql.model.MutationOperationGroup;

/** Lets a {@link RowWrite} choose what runs its statements. Any other write stays as it is. */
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
    return write == null
        ? standard.createExecutor(batchKey, group, session)
        : write.executor(standard, batchKey, group);
  }
}
