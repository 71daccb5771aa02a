package dev.smartid.hibernate.internal.hooks;

import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.persister.entity.UnionSubclassEntityPersister;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;

/** Like {@link ReferringSingleTablePersister}, for a hierarchy with a table per class. */
public final class ReferringUnionPersister extends UnionSubclassEntityPersister {
  private final ReferenceHooks references;

  public ReferringUnionPersister(
      PersistentClass entity,
      EntityDataAccess cache,
      NaturalIdDataAccess naturalIdCache,
      RuntimeModelCreationContext context) {
    super(entity, cache, naturalIdCache, context);
    references = new ReferenceHooks(this);
  }

  @Override
  public InsertCoordinator getInsertCoordinator() {
    return references.inserts(super.getInsertCoordinator());
  }

  @Override
  public UpdateCoordinator getUpdateCoordinator() {
    return references.updates(super.getUpdateCoordinator());
  }

  @Override
  public UpdateCoordinator getMergeCoordinator() {
    return references.updates(super.getMergeCoordinator());
  }
}
