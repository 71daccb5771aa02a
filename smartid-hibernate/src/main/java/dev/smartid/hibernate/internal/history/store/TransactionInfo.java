package dev.smartid.hibernate.internal.history.store;

import java.security.SecureRandom;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What all versions of one transaction share.
 *
 * @param change the time in microseconds and a random number, as 16 hex digits each, so that the
 *     index on the time finds a change
 */
public record TransactionInfo(
    String change, Instant at, @Nullable String actor, @Nullable String reason) {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern CHANGE = Pattern.compile("[0-9a-f]{32}");

  public static TransactionInfo at(Instant now, @Nullable String actor, @Nullable String reason) {
    Instant at = now.truncatedTo(ChronoUnit.MICROS);
    long micros = at.getEpochSecond() * 1_000_000 + at.getNano() / 1_000;
    return new TransactionInfo(
        HexFormat.of().toHexDigits(micros) + HexFormat.of().toHexDigits(RANDOM.nextLong()),
        at,
        actor,
        reason);
  }

  public boolean isAttributed() {
    return actor != null || reason != null;
  }

  /** The time of a change, if the text names one. */
  static Optional<Instant> timeOf(String change) {
    return CHANGE.matcher(change).matches()
        ? Optional.of(
            Instant.EPOCH.plus(HexFormat.fromHexDigitsToLong(change, 0, 16), ChronoUnit.MICROS))
        : Optional.empty();
  }
}
