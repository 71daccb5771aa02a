package dev.smartid.hibernate.internal.model;

import jakarta.persistence.OptimisticLockException;
import org.hibernate.StaleStateException;

/** Reports a lost race as JPA does, so that the application's retry logic takes it. */
public final class Conflicts {
  private Conflicts() {}

  public static OptimisticLockException stale(RowRef row, String what) {
    return new OptimisticLockException(
        row + " " + what + ".", new StaleStateException(row + " " + what + "."));
  }
}
