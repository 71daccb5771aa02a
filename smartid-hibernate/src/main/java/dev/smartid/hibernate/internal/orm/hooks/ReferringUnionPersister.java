package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.Declaration;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.persister.entity.UnionSubclassEntityPersister;
import org.hibernate.persister.entity.mutation.DeleteCoordinator;
import org.hibernate.persister.entity.mutation.InsertCoordinator;
import org.hibernate.persister.entity.mutation.UpdateCoordinator;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.jspecify.annotations.Nullable;

/** Like {@link ReferringSingleTablePersister}, for a hierarchy with a table per class. */
public sealed class ReferringUnionPersister extends UnionSubclassEntityPersister
    permits SmartUnionPersister {
  final WriteHooks hooks;

  public ReferringUnionPersister(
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
    return hooks == null // the superclass constructor asks too
        ? super.hasMultipleTables()
        : hooks.bulk.hasMultipleTables(super.hasMultipleTables());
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
