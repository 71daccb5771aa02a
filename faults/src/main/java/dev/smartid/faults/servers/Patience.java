package dev.smartid.faults.servers;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits that a slow machine outlasts, and that end. */
public final class Patience {
  public static final Duration LIMIT = Duration.ofMinutes(3);

  private static final Duration PAUSE = Duration.ofMillis(50);

  private Patience() {}

  /** Tries something until it succeeds. */
  public static void until(String what, BooleanSupplier attempt) {
    long start = System.nanoTime();
    while (!attempt.getAsBoolean()) {
      if (System.nanoTime() - start > LIMIT.toNanos()) {
        throw new IllegalStateException(
            "Waited %d minutes for %s.".formatted(LIMIT.toMinutes(), what));
      }
      pause();
    }
  }

  public static void pause() {
    LockSupport.parkNanos(PAUSE.toNanos());
  }
}
