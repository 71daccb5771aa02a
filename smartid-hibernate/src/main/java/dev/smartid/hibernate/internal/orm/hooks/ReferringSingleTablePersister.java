package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.orm.BulkStrategies;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.persister.entity.SingleTableEntityPersister;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.jspecify.annotations.Nullable;

/**
 * The persister of a plain entity that refers to a smart one, alone or in a single-table hierarchy.
 * Each override only forwards, and the persisters for the other kinds of hierarchy have the same.
 */
public final class ReferringSingleTablePersister extends SingleTableEntityPersister {
  private final ReferenceHooks references;
  private final BulkStrategies bulk;

  public ReferringSingleTablePersister(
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
    return bulk.hasMultipleTables(super.hasMultipleTables());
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
