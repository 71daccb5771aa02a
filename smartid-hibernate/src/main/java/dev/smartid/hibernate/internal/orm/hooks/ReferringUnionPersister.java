package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.orm.BulkStrategies;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.persister.entity.UnionSubclassEntityPersister;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.jspecify.annotations.Nullable;

/** Like {@link ReferringSingleTablePersister}, for a hierarchy with a table per class. */
public final class ReferringUnionPersister extends UnionSubclassEntityPersister {
  private final ReferenceHooks references;
  private final BulkStrategies bulk;

  public ReferringUnionPersister(
      PersistentClass entity,
      EntityDataAccess cache,
      NaturalIdDataAccess naturalIdCache,
      RuntimeModelCreationContext context) {
    super(entity, cache, naturalIdCache, context);
    references = new ReferenceHooks(this);
    bulk = EntityBulk.ofReferringEntity(this);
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

  @Override
  public boolean hasMultipleTables() {
    return bulk == null
        ? super.hasMultipleTables()
        : bulk.hasMultipleTables(super.hasMultipleTables());
  }

  @Override
  public @Nullable SqmMultiTableMutationStrategy getSqmMultiTableMutationStrategy() {
    return bulk.mutations(super.getSqmMultiTableMutationStrategy());
  }

  @Override
  public @Nullable SqmMultiTableInsertStrategy getSqmMultiTableInsertStrategy() {
    return bulk.inserts(super.getSqmMultiTableInsertStrategy(), super.hasMultipleTables());
  }
}
