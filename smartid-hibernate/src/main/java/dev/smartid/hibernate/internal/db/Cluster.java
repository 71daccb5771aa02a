package dev.smartid.hibernate.internal.db;

import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * A cluster whose nodes do not see each other's locks, and compare only the keys that they write.
 */
public interface Cluster {
  /**
   * Inserts rows whose keys stand for locks.
   *
   * @param into the table, and its columns in parentheses
   * @param column any of them outside the key
   */
  void insertLocks(
      SharedSessionContractImplementor session,
      String into,
      String column,
      List<List<Sql.Parameter>> rows);
}
