package dev.smartid.hibernate.internal.history.write;

import dev.smartid.InvalidInputException;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** When, by whom and why one transaction changes what it does. The first version fixes the time. */
final class TransactionMetadata {
  private static final Duration WAIT = Duration.ofMillis(100);

  private final HistoryServices versions;
  private final SharedSessionContractImplementor session;
  private final TrashRecorder trash;
  private @Nullable TransactionInfo commit;
  private @Nullable String actor;
  private @Nullable String reason;
  private Instant latestPredecessor = Instant.MIN;

  /** Whether the application has gone on after the time was taken. */
  private boolean early;

  private boolean reattributed;

  TransactionMetadata(
      HistoryServices versions, SharedSessionContractImplementor session, TrashRecorder trash) {
    this.versions = versions;
    this.session = session;
    this.trash = trash;
  }

  void actor(String name) {
    actor = checked("An actor", name, HistoryTable.MAX_ACTOR, InvalidInputException::new);
    reattribute();
  }

  void reason(String text) {
    reason = checked("A reason", text, HistoryTable.MAX_REASON, InvalidInputException::new);
    reattribute();
  }

  TransactionInfo commit() {
    if (commit == null) {
      String found = actor == null ? versions.callbacks().actorOf(session) : null;
      if (found != null) { // the application's to mend, as no caller has passed it
        actor = checked("An actor", found, HistoryTable.MAX_ACTOR, SmartIdException::new);
      }
      commit = TransactionInfo.at(versions.clock().instant(), actor, reason);
    }
    return commit;
  }

  /** What the transaction's versions bear, if it has any. */
  @Nullable TransactionInfo used() {
    return commit;
  }

  /** Gives up a time that no version bears. */
  void forget() {
    commit = null;
  }

  /** Takes a new time, if so much has passed that a statement must have waited. */
  void renewAfterWait() {
    Instant now = versions.clock().instant();
    if (commit != null && now.isAfter(commit.at().plus(WAIT))) {
      replace(commit, TransactionInfo.at(now, actor, reason));
    }
  }

  /** A version of this transaction comes after one of this time. */
  void follows(Instant time) {
    if (time.isAfter(latestPredecessor)) {
      latestPredecessor = time;
    }
  }

  /** The application goes on, and may see what others commit from now on. */
  void continues() {
    early = commit != null;
  }

  /**
   * A transaction that began to write early must not be dated before one whose changes it has read
   * or overwritten. If there may be one, it takes the time of its commit.
   */
  void settle() {
    TransactionInfo used = commit;
    if (used == null) {
      return;
    }
    if (used.at().isBefore(latestPredecessor) || (early && maySeeLaterThan(used.at()))) {
      Instant now = versions.clock().instant();
      // Otherwise the other's clock is ahead, and no time would help.
      if (now.isAfter(used.at()) && !now.isBefore(latestPredecessor)) {
        replace(used, TransactionInfo.at(now, actor, reason));
        return;
      }
    }
    if (reattributed) { // which a rollback to a savepoint may have undone
      replace(used, used);
    }
  }

  /** On MariaDB, a locking read shows an entity whose versions the snapshot lacks. */
  private boolean maySeeLaterThan(Instant time) {
    return versions.table(session).hasVersionAfter(time)
        || (versions.model().database().readsLagBehindWrites()
            && Arrays.stream(session.getPersistenceContextInternal().reentrantSafeEntityEntries())
                .anyMatch(
                    entry -> entry.getValue().getLockMode().name().startsWith("PESSIMISTIC")));
  }

  private void reattribute() {
    if (commit != null
        && !(Objects.equals(commit.actor(), actor) && Objects.equals(commit.reason(), reason))) {
      replace(commit, commit.by(actor, reason));
      reattributed = true;
    }
  }

  private void replace(TransactionInfo from, TransactionInfo to) {
    versions.table(session).restamp(from, to);
    trash.restamp(from, to);
    commit = to;
  }

  private static String checked(
      String what, String text, int limit, Function<String, SmartIdException> refusal) {
    if (text.length() > limit) {
      throw refusal.apply(
          "%s has %d characters; the limit is %d.".formatted(what, text.length(), limit));
    }
    if (text.indexOf(0) >= 0) {
      throw refusal.apply(what + " cannot contain the character U+0000.");
    }
    return text;
  }
}
