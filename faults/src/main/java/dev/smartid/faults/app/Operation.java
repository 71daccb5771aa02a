package dev.smartid.faults.app;

/** What one transaction does with the {@code subject} and {@code other} of its request. */
public enum Operation {
  /** Creates the accounts, and a purchase with two lines for each. */
  SET_UP,
  /** Moves money from one account to the other, with a flush between, and inserts a booking. */
  TRANSFER,
  /** Does a transfer, has its versions written, and rolls back. */
  ABANDON,
  /** Adds to two accounts with one HQL statement. */
  BULK,
  /** Adds to two accounts with plain SQL, past the application. */
  OUTSIDE,
  /** Adds to an account through a stateless session. */
  STATELESS,
  /** Creates the payment with a reference, and charges an account unless it was there. */
  PAY,
  /** Changes a purchase, its collections and its lines, unless it is in the trash. */
  EDIT,
  /** Removes a purchase with its lines, or restores it. */
  TOGGLE,
  /** Creates or changes a contact. */
  UPSERT,
  /** Gives a contact a tag, or takes it away. */
  TAG,
  /** Creates a batch of items under chosen keys, and one of bookings under random ones. */
  STOCK,
  /** Changes a batch of items. */
  COUNT,
  /**
   * Adds to some items of a batch with one HQL statement, removes others, and inserts a booking.
   */
  MISTAKE,
  /** Adds to the first item of a batch with one HQL statement. */
  RECOUNT,
  /** Takes back the transaction that the request names as {@code undone}. */
  UNDO,
  /** Removes a batch of items. */
  CLEAR,
  /** Creates a draft, as the commit's only write. */
  DRAFT,
  /** Changes a draft, as the commit's only write. */
  REVISE,
  /** Removes a draft, as the commit's only write. */
  DISCARD,
  /** Creates a ticket. */
  OPEN,
  /** Attaches a note to a ticket. */
  ATTACH,
  /** Removes a ticket, and so its note. */
  CLOSE
}
