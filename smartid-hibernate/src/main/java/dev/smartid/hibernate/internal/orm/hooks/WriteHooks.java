package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.orm.BulkStrategies;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;
import org.jspecify.annotations.Nullable;

/** Chains the hooks around the writes of one entity, which is smart or refers to a smart one. */
final class WriteHooks {
  final BulkStrategies bulk;

  /** Null for a plain entity. */
  final @Nullable EntityWrites smart;

  private final ReferenceHooks references;

  WriteHooks(EntityPersister persister, @Nullable Declaration declaration) {
    bulk =
        declaration == null
            ? EntityBulk.ofReferringEntity(persister)
            : EntityBulk.ofSmartEntity(persister);
    smart = declaration == null ? null : new EntityWrites(persister, declaration);
    references = new ReferenceHooks(persister);
  }

  InsertCoordinator inserts(InsertCoordinator standard) {
    return references.inserts(smart == null ? standard : smart.inserts(standard));
  }

  UpdateCoordinator updates(UpdateCoordinator standard) {
    return references.updates(smart == null ? standard : smart.updates(standard));
  }

  UpdateCoordinator upserts(UpdateCoordinator standard) {
    return smart == null ? references.updates(standard) : smart.upserts(standard);
  }
}
