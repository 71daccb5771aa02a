package dev.smartid.hibernate.internal.db;

import dev.smartid.SmartId;
import java.util.List;
import java.util.Map;

/** Selects one version each of some hundreds of entities, by the history table's primary key. */
public interface VersionQueries {
  /**
   * The history table, as one session sees it.
   *
   * @param columns those to return, under the alias {@code h}
   * @param visible a condition for the rows that count
   */
  record Source(String table, String columns, Sql visible) {
    /** A select under the alias {@code h}, which further conditions can follow. */
    public Sql select(String list, String hint) {
      return new Sql("select " + list + " from " + table + " h" + hint + " where ").add(visible);
    }
  }

  /** The versions with some ids and numbers. */
  Sql byNumber(Source history, List<Map.Entry<SmartId, Long>> numbers, RowLock lock);

  /** The versions of each entity from a given number on, in any order. */
  Sql fromNumber(Source history, Map<SmartId, Long> numbers, RowLock lock);

  /** The last version of each entity. */
  Sql latest(Source history, List<SmartId> ids, RowLock lock);
}
