package dev.smartid.hibernate.internal.trash;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.compat.HibernateVersions;
import dev.smartid.hibernate.internal.model.SmartType;
import jakarta.persistence.TransactionRequiredException;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.tree.SqmDmlStatement;
import org.hibernate.spi.NavigablePath;
import org.hibernate.sql.ast.spi.SqlAstCreationState;

/** Refuses the ways of writing that would get past the trash or the history. */
public final class WritePaths {
  private WritePaths() {}

  /** Refuses a write by a stateless session, or outside a transaction. */
  public static void requireSupported(SharedSessionContractImplementor session, SmartType type) {
    if (session instanceof StatelessSession) {
      throw new SmartIdException(
          "A StatelessSession cannot write %s, which is a @SmartEntity. Use an EntityManager, and flush and clear it in batches."
              .formatted(type.persister().getMappedClass().getSimpleName()));
    }
    requireTransaction(session, "Writing a " + type);
  }

  static void requireTransaction(SharedSessionContractImplementor session, String what) {
    if (!session.isTransactionInProgress()) {
      throw new TransactionRequiredException(
          what + " needs a transaction, so that the row and its version commit together.");
    }
  }

  /** Refuses to translate an HQL or Criteria statement that writes to the entity at a path. */
  public static void refuseBulk(
      EntityPersister entity, NavigablePath path, SqlAstCreationState state) {
    if (HibernateVersions.statementOf(state) instanceof SqmDmlStatement<?> statement
        && statement.getTarget().getNavigablePath().equals(path)) {
      throw new SmartIdException(
          "An HQL or Criteria update, delete or insert cannot write %s, which is a @SmartEntity. Load the entities, and change or remove each."
              .formatted(entity.getMappedClass().getSimpleName()));
    }
  }
}
