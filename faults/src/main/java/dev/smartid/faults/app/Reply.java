package dev.smartid.faults.app;

/**
 * What became of a request.
 *
 * @param detail the stack trace of an unexpected failure
 */
public record Reply(String attempt, Result result, String detail) {
  /** The application's first line of output, once it takes requests. */
  public static final String READY = "ready";

  /** What the client learns. */
  public enum Result {
    ACKNOWLEDGED,
    /** The application chose to roll back. */
    ABANDONED,
    /** The database chose it as a victim. Galera reports a conflict between nodes the same way. */
    DEADLOCK,
    /** It lost a race, in a way that the manual describes. */
    CONFLICT,
    /**
     * It gave up waiting for a lock, whose holder a slow machine or a cluster's state transfer can
     * stall.
     */
    LOCK_TIMEOUT,
    /** MariaDB has cached a trigger as broken, after an abort interrupted its parsing. */
    BROKEN_TRIGGER,
    /** The application or its connection was gone before the commit began. */
    DISCONNECTED,
    /** The application or its connection went when it may have committed. */
    IN_DOUBT,
    /** A failure that no fault explains. */
    UNEXPECTED;

    public boolean mayHaveCommitted() {
      return this == ACKNOWLEDGED || this == IN_DOUBT || this == UNEXPECTED;
    }
  }
}
