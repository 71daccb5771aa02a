package dev.smartid.faults.app;

import java.util.UUID;

/**
 * One attempt at a transaction.
 *
 * @param attempt names the attempt, and becomes the actor of its versions
 * @param pauseUntil a time in milliseconds since 1970, which the transaction awaits with its first
 *     locks held, so that two can be made to collide; or 0
 * @param undone the attempt that an undo takes back, or the empty text
 */
public record Request(
    String attempt,
    Operation operation,
    long subject,
    long other,
    long amount,
    long pauseUntil,
    String undone) {
  /** Accounts and purchases are numbered from 0. So few make transactions meet. */
  public static final int ACCOUNTS = 12;

  public static Request of(Operation operation, long subject, long other, long amount) {
    return new Request(UUID.randomUUID().toString(), operation, subject, other, amount, 0, "");
  }

  /** The same work, as a new attempt. */
  public Request again() {
    return new Request(UUID.randomUUID().toString(), operation, subject, other, amount, 0, undone);
  }

  /** A request that takes this one back. */
  public Request undo() {
    return new Request(UUID.randomUUID().toString(), Operation.UNDO, subject, 0, 0, 0, attempt);
  }

  public Request pausingUntil(long time) {
    return new Request(attempt, operation, subject, other, amount, time, undone);
  }
}
