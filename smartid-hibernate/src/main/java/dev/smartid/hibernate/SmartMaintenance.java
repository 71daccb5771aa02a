package dev.smartid.hibernate;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.session.DefaultMaintenance;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;

/**
 * Work on a whole database. Each call opens its own sessions, uses short transactions, and may run
 * beside live traffic. It covers every tenant of a {@code @TenantId} column.
 */
public interface SmartMaintenance {
  /**
   * Returns the maintenance of a persistence unit.
   *
   * @throws SmartIdException if it has no {@code @SmartEntity}
   */
  static SmartMaintenance of(EntityManagerFactory factory) {
    return new DefaultMaintenance(factory, null);
  }

  /** Returns the maintenance of one tenant's schema or database, where each tenant has its own. */
  SmartMaintenance forTenant(Object tenant);

  /**
   * Records, as it is now, each row that has no version or differs from its last one. It commits
   * batch by batch, so after a failure a second call does the rest.
   */
  BaselineReport baseline();

  /**
   * Compares each row with its last version. It writes nothing, and locks only the rows in doubt.
   */
  VerifyReport verify();

  /**
   * Returns the statements that the database lacks, in its own SQL and without final semicolons:
   * the hidden columns, the history table and its indexes, and unique constraints that let trashed
   * rows free their values. Empty if it lacks nothing. It runs none of them.
   */
  List<String> missingDdl();
}
