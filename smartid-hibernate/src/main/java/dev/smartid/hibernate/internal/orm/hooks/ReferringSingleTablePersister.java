package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.Declaration;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.persister.entity.SingleTableEntityPersister;
import org.hibernate.persister.entity.mutation.DeleteCoordinator;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.jspecify.annotations.Nullable;

/**
 * The persister of an entity that can refer to a smart one, or whose delete can reach one, alone or
 * in a single-table hierarchy. Plain entities use it as it is. Each kind of hierarchy needs another
 * superclass, so each has a class like this one, whose overrides only forward.
 */
public sealed class ReferringSingleTablePersister extends SingleTableEntityPersister
    permits SmartSingleTablePersister {
  final WriteHooks hooks;

  public ReferringSingleTablePersister(
      PersistentClass entity,
      EntityDataAccess cache,
      NaturalIdDataAccess naturalIdCache,
      RuntimeModelCreationContext context) {
    super(entity, cache, naturalIdCache, context);
    hooks = new WriteHooks(this, Declaration.of(entity));
  }

  @Override
  public InsertCoordinator getInsertCoordinator() {
    return hooks.inserts(super.getInsertCoordinator());
  }

  @Override
  public UpdateCoordinator getUpdateCoordinator() {
    return hooks.updates(super.getUpdateCoordinator());
  }

  @Override
  public UpdateCoordinator getMergeCoordinator() {
    return hooks.upserts(super.getMergeCoordinator());
  }

  @Override
  public DeleteCoordinator getDeleteCoordinator() {
    return hooks.deletes(super.getDeleteCoordinator());
  }

  @Override
  public boolean hasMultipleTables() {
    return hooks.bulk.hasMultipleTables(super.hasMultipleTables());
  }

  @Override
  public @Nullable SqmMultiTableMutationStrategy getSqmMultiTableMutationStrategy() {
    return hooks.bulk.mutations(super.getSqmMultiTableMutationStrategy());
  }

  @Override
  public @Nullable SqmMultiTableInsertStrategy getSqmMultiTableInsertStrategy() {
    return hooks.bulk.inserts(super.getSqmMultiTableInsertStrategy(), super.hasMultipleTables());
  }
}
