package dev.smartid.hibernate.internal.history.capture;

/** Ends a drain that must not wait, at entries that another transaction has locked. */
final class EntriesLocked extends RuntimeException {
  private static final long serialVersionUID = 1;

  EntriesLocked() {
    super("Another transaction is draining the same entries.");
  }
}
