package dev.smartid.hibernate.internal.orm;

import org.hibernate.action.internal.BulkOperationCleanupAction;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;

/** Invalidates Hibernate's shared caches. */
public final class Caches {
  private Caches() {}

  /**
   * Drops the cached entities, collections and query results of some types as a bulk statement
   * does: now, and again when the transaction ends.
   */
  public static void invalidate(
      SharedSessionContractImplementor session, EntityPersister... types) {
    BulkOperationCleanupAction.schedule(session, types);
  }
}
