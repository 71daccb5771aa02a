package dev.smartid.hibernate.internal.db;

/**
 * How a transaction that has written a reference reads its target, so that it sees a concurrent
 * remove without waiting where the foreign key would not.
 *
 * @param afterWrite the lock of the read that follows the write
 * @param againAtCommit whether the target must still be locked. Such a lock would also block those
 *     who only edit the target, so it is taken as late as possible.
 */
public record ReferenceLock(RowLock afterWrite, boolean againAtCommit) {
  /**
   * Chooses the lock for one kind of reference.
   *
   * @param constrained whether a foreign key leads to the table that has the target's mark
   * @param toKey whether the reference holds the target's primary key
   * @param forbidsRemove whether the target may not be removed while it is referred to
   */
  public static ReferenceLock of(
      Database database, boolean constrained, boolean toKey, boolean forbidsRemove) {
    return switch (database) {
      // Its foreign keys take no lock, and it has no shared one.
      case H2 -> new ReferenceLock(RowLock.NONE, forbidsRemove);
      // A locking read needs the right to update, which the foreign key's own lock does not.
      case POSTGRESQL ->
          new ReferenceLock(constrained && !forbidsRemove ? RowLock.NONE : RowLock.SHARE, false);
      // A foreign key to other columns locks only the entry of their index.
      case MARIADB ->
          constrained && toKey
              ? new ReferenceLock(RowLock.CURRENT, false)
              : new ReferenceLock(RowLock.NONE, true);
    };
  }

  /** Whether a row's update lets references to it go by, so that a remove must lock it first. */
  public static boolean passesUpdates(Database database) {
    return database == Database.POSTGRESQL;
  }
}
