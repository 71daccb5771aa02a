package dev.smartid.hibernate.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.smartid.MappingRefusedException;
import dev.smartid.SmartIdException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Collects every mistake, so that start-up fails once and names them all. */
final class Faults {
  private final Set<String> lines = new TreeSet<>();

  /** Takes the class or field, and a sentence that goes on from it and ends in the remedy. */
  void add(String culprit, String problem) {
    lines.add(culprit + ": " + problem);
  }

  void addIf(boolean faulty, String culprit, String problem) {
    if (faulty) {
      add(culprit, problem);
    }
  }

  /** Notes a refusal that a step throws. */
  void collect(Supplier<?> step) {
    try {
      requireNonNull(step.get());
    } catch (SmartIdException e) {
      lines.add(String.valueOf(e.getMessage()));
    }
  }

  void throwIfAny() {
    if (!lines.isEmpty()) {
      throw new MappingRefusedException(List.copyOf(lines));
    }
  }
}
