package dev.smartid.hibernate.internal.feed;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The right of one poll to work for a consumer, on a cluster whose nodes do not see each other's
 * locks. It only keeps handlers from running side by side. If two do, the cluster still lets just
 * one commit.
 *
 * @param seconds how long it was taken for
 */
record Lease(String holder, Instant until, long seconds) {
  private static final long SHORTEST = 10;
  private static final long LONGEST = 3_600;

  /**
   * Returns the lease for a poll, or null while another has it. Taking over one that has run out
   * doubles its length, or two nodes with a slow handler would abort each other for ever.
   */
  static @Nullable Lease take(@Nullable Lease stored, String holder, Instant now) {
    if (stored == null) {
      return lasting(SHORTEST, holder, now);
    }
    if (stored.holder.equals(holder)) {
      return stored.extended(now);
    }
    return now.isBefore(stored.until)
        ? null
        : lasting(Math.min(2 * stored.seconds, LONGEST), holder, now);
  }

  Lease extended(Instant now) {
    return lasting(seconds, holder, now);
  }

  /** The same lease after a commit, which shows that its holder gets on. */
  Lease afterProgress(Instant now) {
    return lasting(SHORTEST, holder, now);
  }

  private static Lease lasting(long seconds, String holder, Instant now) {
    return new Lease(holder, now.plusSeconds(seconds).truncatedTo(ChronoUnit.MICROS), seconds);
  }
}
