package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.orm.BulkStrategies;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.mutation.DeleteCoordinator;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;
import org.hibernate.sql.model.MutationOperationGroup;
import org.jspecify.annotations.Nullable;

/** Chains the hooks around the writes of one entity, which is smart or related to a smart one. */
final class WriteHooks {
  final BulkStrategies bulk;

  /** Null for a plain entity. */
  final @Nullable EntityWrites smart;

  private final ReferenceHooks references;
  private final MemberHooks members;
  private final EntityPersister persister;
  private final LazyRuntime runtime;
  private final boolean hasTrash;

  WriteHooks(EntityPersister persister, @Nullable Declaration declaration) {
    bulk =
        declaration == null
            ? EntityBulk.ofReferringEntity(persister)
            : EntityBulk.ofSmartEntity(persister);
    smart = declaration == null ? null : new EntityWrites(persister, declaration);
    references = new ReferenceHooks(persister);
    this.persister = persister;
    runtime = new LazyRuntime(persister.getFactory());
    members = new MemberHooks(persister, runtime);
    hasTrash = declaration != null && declaration.hasTrash();
  }

  InsertCoordinator inserts(InsertCoordinator standard) {
    return references.inserts(
        smart != null
            ? smart.inserts(standard)
            : isListed() ? members.inserts(standard) : standard);
  }

  UpdateCoordinator updates(UpdateCoordinator standard) {
    return references.updates(
        smart != null
            ? smart.updates(standard)
            : isListed() ? members.updates(standard) : standard);
  }

  DeleteCoordinator deletes(DeleteCoordinator standard) {
    if (smart != null && hasTrash) {
      return smart.deletes(standard);
    }
    return new DeleteCoordinator() {
      @Override
      public void delete(
          Object entity, Object id, Object version, SharedSessionContractImplementor session) {
        runtime
            .get()
            .deletes()
            .delete(session, persister, id, () -> standard.delete(entity, id, version, session));
      }

      @Override
      public MutationOperationGroup getStaticMutationOperationGroup() {
        return standard.getStaticMutationOperationGroup();
      }
    };
  }

  UpdateCoordinator upserts(UpdateCoordinator standard) {
    return smart == null ? updates(standard) : smart.upserts(standard);
  }

  private boolean isListed() {
    return runtime.get().history().collectionRows().include(persister);
  }
}
