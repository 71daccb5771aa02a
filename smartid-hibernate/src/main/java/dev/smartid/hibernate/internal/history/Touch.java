package dev.smartid.hibernate.internal.history;

import dev.smartid.SmartId;
import org.jspecify.annotations.Nullable;

/** What a transaction has done to one row since its version was last written. */
final class Touch {
  /** It has not changed the row, and only records it as it is. */
  boolean found;

  /** It inserted the row. */
  boolean created;

  /** The id is random and new, so no earlier row can have left versions under it. */
  boolean freshId;

  /**
   * How often it has raised the row's counter. At 1 that holds the number of the coming version. A
   * rollback to a savepoint makes this too high, which the writer finds out.
   */
  int counted;

  /** A bulk statement has written it. */
  boolean inBulk;

  /** It changed a field that is not versioned, which may be all that moved the lock number. */
  boolean changedUnversioned;

  /** It wrote to the row in the belief that the row is live. */
  boolean expectsLive;

  /** Its own earlier version of the row, which the writer has just taken back. */
  @Nullable StoredVersion withdrawn;

  /** The entity whose removal took the row, if this transaction trashed it. */
  @Nullable SmartId trashedWith;
}
