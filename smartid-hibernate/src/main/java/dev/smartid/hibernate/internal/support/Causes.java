package dev.smartid.hibernate.internal.support;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.stream.Stream;

/** The chain of causes behind a failure. */
public final class Causes {
  private Causes() {}

  /** A failure and its causes, each once even if they form a cycle. */
  public static Stream<Throwable> of(Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return Stream.iterate(failure, cause -> cause != null && seen.add(cause), Throwable::getCause);
  }
}
