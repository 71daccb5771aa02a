package dev.smartid.hibernate.internal.db;

/** What a select does to the rows that it reads. */
public enum RowLock {
  /** Nothing. It may read the transaction's snapshot. */
  NONE,
  /** It reads the rows that a write would meet, and locks only if that takes a lock. */
  CURRENT,
  /** It keeps others from taking {@link #EXCLUSIVE}, as a foreign key check does. */
  SHARE,
  /** It locks the rows as an update does, which lets others go on referring to them. */
  UPDATE,
  /** It locks the rows as a delete does. */
  EXCLUSIVE
}
