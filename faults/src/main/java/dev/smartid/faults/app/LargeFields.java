package dev.smartid.faults.app;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The fields of a purchase that are too large to stay in a version's document. They follow from its
 * amount, so every version can be checked. Some edits change them, and some do not.
 */
public final class LargeFields {
  static final int MAX_TERMS = 8_000;

  private static final long FIRST_SERIAL = 1_000_000_000_000_000L;
  private static final int SERIALS = 150;

  private LargeFields() {}

  public static String terms(long amount) {
    return ("Edition " + amount / 150 + ". ").repeat(400);
  }

  /** A window that moves by a few elements at a time. */
  public static Set<Long> serials(long amount) {
    long first = FIRST_SERIAL + amount / 30;
    return LongStream.range(first, first + SERIALS).boxed().collect(Collectors.toSet());
  }
}
