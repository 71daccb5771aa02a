package dev.smartid.hibernate.internal.db;

/**
 * How a transaction that has written a reference reads its target, so that it sees a concurrent
 * remove without waiting where the foreign key would not.
 *
 * @param afterWrite the lock of the read that follows the write
 * @param againAtCommit whether the target must still be locked. Such a lock would also block those
 *     who only edit the target, so it is taken as late as possible.
 */
public record ReferenceLock(RowLock afterWrite, boolean againAtCommit) {}
