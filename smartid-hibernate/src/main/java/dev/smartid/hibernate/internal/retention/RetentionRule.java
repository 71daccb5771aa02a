package dev.smartid.hibernate.internal.retention;

import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one type keeps. A part that is null is not given. */
record RetentionRule(
    @Nullable RetentionPeriod age, @Nullable Long versions, @Nullable RetentionPeriod trashed) {
  static final RetentionRule NONE = new RetentionRule(null, null, null);

  boolean prunes() {
    return (age != null || versions != null)
        && !RetentionPeriod.FOREVER.equals(age)
        && !Objects.equals(versions, Long.MAX_VALUE);
  }

  boolean purges() {
    return trashed != null && !trashed.equals(RetentionPeriod.FOREVER);
  }

  /**
   * The lowest number that stays. Only a prefix goes, so that clocks which differ leave no gap.
   *
   * @param span divided at the start of the kept period
   */
  long firstKept(HistoryMaintenance.Span span) {
    long kept = span.last();
    if (versions != null) {
      kept = span.last() - versions + 1;
    }
    if (age != null) {
      kept = Math.min(kept, span.lastOld());
      kept = span.firstYoung() == 0 ? kept : Math.min(kept, span.firstYoung());
    }
    return Math.max(kept, span.first());
  }
}
