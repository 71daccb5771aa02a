package dev.smartid.hibernate.internal.retention;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;

/**
 * A length of time as ISO 8601 writes it. Its months and days are those of the calendar, in UTC.
 */
record RetentionPeriod(Period period, Duration duration) {
  static final RetentionPeriod FOREVER = new RetentionPeriod(Period.ofYears(10_000), Duration.ZERO);

  /** Empty if the text is no period, or a negative or absurd one. */
  static Optional<RetentionPeriod> parse(String text) {
    String upper = text.toUpperCase(Locale.ROOT);
    if (upper.equals("FOREVER")) {
      return Optional.of(FOREVER);
    }
    int time = upper.indexOf('T');
    try {
      RetentionPeriod age =
          new RetentionPeriod(
              upper.startsWith("PT")
                  ? Period.ZERO
                  : Period.parse(time < 0 ? upper : upper.substring(0, time)),
              time < 0 ? Duration.ZERO : Duration.parse("P" + upper.substring(time)));
      return Optional.of(age)
          .filter(
              valid ->
                  !upper.contains("-")
                      && valid.before(Instant.EPOCH).isAfter(FOREVER.before(Instant.EPOCH)));
    } catch (DateTimeException | ArithmeticException malformed) {
      return Optional.empty();
    }
  }

  /** When a period of this length began, if it ends at a time. */
  Instant before(Instant end) {
    return end.atOffset(ZoneOffset.UTC).minus(period).minus(duration).toInstant();
  }
}
