package dev.smartid.hibernate.internal.history.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An outside transaction that has entries in the queue.
 *
 * <p>Row-level security can make a drain leave some of them behind. The change is then
 * <em>postponed</em>: those entries get a key that holds its change id and how many versions it
 * has, so that a later drain continues the same change.
 *
 * @param key the {@code change_key} of its entries
 * @param first the id of its first entry, and {@code last} that of its last
 * @param at the time of its last write
 */
public record OutsideChange(String key, long first, long last, Instant at) {
  /** Begins the key of a postponed change, and no key that a trigger makes. */
  static final String POSTPONED = "=";

  public static boolean isPostponed(String key) {
    return key.startsWith(POSTPONED);
  }

  static String postponedKey(TransactionInfo transaction, long versions) {
    return POSTPONED + transaction.change() + " " + versions;
  }

  /** The same on each try, as a transaction that has seen the change id may roll back. */
  public TransactionInfo transaction(@Nullable String actor, @Nullable String reason) {
    if (isPostponed(key)) {
      return TransactionInfo.parse(key.substring(POSTPONED.length(), key.indexOf(' ')))
          .orElseThrow()
          .by(actor, reason);
    }
    UUID digest = UUID.nameUUIDFromBytes((first + " " + key).getBytes(UTF_8));
    return new TransactionInfo(
        at.truncatedTo(ChronoUnit.MICROS),
        digest.getMostSignificantBits() ^ digest.getLeastSignificantBits(),
        actor,
        reason);
  }

  /** How many versions earlier drains have given it. */
  public long versions() {
    return isPostponed(key) ? Long.parseLong(key.substring(key.indexOf(' ') + 1)) : 0;
  }
}
