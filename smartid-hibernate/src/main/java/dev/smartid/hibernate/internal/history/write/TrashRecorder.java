package dev.smartid.hibernate.internal.history.write;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Hears which entities one transaction has moved into and out of the trash, or found there. The
 * transaction has locked their rows.
 */
public interface TrashRecorder {
  /**
   * An entity in the trash.
   *
   * @param entityClass its JPA entity name, if its hierarchy has several classes
   * @param root the entity whose removal took it, which may be itself
   * @param found whether something other than the library trashed it, so that the transaction's
   *     actor and reason do not apply
   */
  record Trashed(
      SmartId id,
      String tenant,
      @Nullable String entityClass,
      long mark,
      SmartId root,
      TransactionInfo transaction,
      boolean found) {}

  /** Queues an entity's record. If it already has one with the same mark, that one stays. */
  void trashed(Trashed entity);

  /** Queues the removal of an entity's record. */
  void untrashed(SmartId id, String tenant);

  /**
   * Has InnoDB show the transaction the records of some hundreds of entities as they are now, and
   * not as its snapshot has them.
   *
   * @param versions the entities' versions that the snapshot has lacked
   */
  void refresh(List<StoredVersion> versions);

  /** Writes what has been queued last for each entity. */
  void write();

  /**
   * Returns a statement that writes one record, for a caller that sends it with others.
   *
   * @param source the {@code from} and {@code where} clauses of a select, or null for none. If it
   *     finds no row, the statement writes nothing.
   */
  Sql statementFor(Trashed entity, @Nullable Sql source);

  /**
   * Changes the time, actor and reason of the records that this has written, through any open
   * session of its transaction.
   */
  void restamp(SharedSessionContractImplementor through, TransactionInfo from, TransactionInfo to);
}
