package dev.smartid.hibernate.internal.db;

import dev.smartid.SmartId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Large objects that are kept apart from their rows. A {@code @Lob} column has only the number of
 * one, and the object outlives the row. Numbers are passed as text here. The <em>notes</em> are
 * rows of the erasures table, which each name an entity and an object of it.
 */
public interface LargeObjectSql {
  /**
   * A column that can hold the number of a large object, with its names as SQL has them.
   *
   * @param readable whether the connection can read it in every row
   * @param type what to compare its values as
   */
  record LobColumn(String table, String name, boolean readable, String type) {}

  /**
   * An insert of notes for the objects that some columns have for one key. It takes the entity's id
   * and the key, and locks the rows as their update would.
   */
  String insertNotes(String notes, KeyColumns key, List<String> columns);

  /** Marks the notes of some entities as released, and returns their numbers. */
  List<String> releaseNotes(
      SharedSessionContractImplementor session, String notes, List<SmartId> ids);

  /**
   * Deletes some released notes, and returns their numbers. It waits for any other transaction that
   * has done so, as both may name the same object.
   */
  List<String> takeReleasedNotes(SharedSessionContractImplementor session, String notes, int limit);

  /** Deletes the notes of objects that no longer exist, unless they are released. */
  void deleteStaleNotes(SharedSessionContractImplementor session, String notes);

  /** Those of some large objects that exist. */
  Set<String> existing(SharedSessionContractImplementor session, Collection<String> numbers);

  /** The roles that own any of some large objects, and whose rights the connection lacks. */
  Set<String> otherOwners(SharedSessionContractImplementor session, Collection<String> numbers);

  /**
   * The database's columns of a type for large objects, and the mapped LOB columns of any type, as
   * Hibernate 5 created them as text.
   *
   * @param mapped the names of the LOB columns, by table
   */
  List<LobColumn> columns(
      SharedSessionContractImplementor session, Map<String, List<String>> mapped);

  /** Those of some large objects that a column refers to. */
  Set<String> usedIn(
      SharedSessionContractImplementor session, LobColumn column, Collection<String> numbers);

  /** Deletes those of some large objects that exist. Each takes a lock until the commit. */
  void unlink(SharedSessionContractImplementor session, Collection<String> numbers);
}
