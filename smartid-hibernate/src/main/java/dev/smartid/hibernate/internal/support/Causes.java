package dev.smartid.hibernate.internal.support;

import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.stream.Stream;

/** The chain of causes behind a failure. */
public final class Causes {
  private static final Set<String> DEADLOCK = Set.of("40001", "40P01");

  private Causes() {}

  /** Whether the database has rolled a transaction back in favour of another. */
  public static boolean includeDeadlock(Throwable failure) {
    return of(failure)
        .anyMatch(
            cause ->
                cause instanceof SQLException sql
                    && DEADLOCK.contains(String.valueOf(sql.getSQLState())));
  }

  /** A failure and its causes, each once even if they form a cycle. */
  public static Stream<Throwable> of(Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return Stream.iterate(failure, cause -> cause != null && seen.add(cause), Throwable::getCause);
  }
}
