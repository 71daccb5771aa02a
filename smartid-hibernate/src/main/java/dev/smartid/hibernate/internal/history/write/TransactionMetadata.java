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

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final TrashRecorder trash;
  private @Nullable TransactionInfo transaction;
  private @Nullable String actor;
  private @Nullable String reason;
  private Instant latestPredecessor = Instant.MIN;

  /** Whether the application has gone on after the time was taken. */
  private boolean early;

  private boolean reattributed;

  TransactionMetadata(
      HistoryServices history, SharedSessionContractImplementor session, TrashRecorder trash) {
    this.history = history;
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

  TransactionInfo transaction() {
    if (transaction == null) {
      String found = actor == null ? history.callbacks().actorOf(session) : null;
      if (found != null) { // the application's to mend, as no caller has passed it
        actor = checked("An actor", found, HistoryTable.MAX_ACTOR, SmartIdException::new);
      }
      transaction = TransactionInfo.at(history.clock().instant(), actor, reason);
    }
    return transaction;
  }

  /** What the transaction's versions bear, if it has any. */
  @Nullable TransactionInfo used() {
    return transaction;
  }

  /** Gives up a time that no version bears. */
  void forget() {
    transaction = null;
  }

  /** Takes a new time, if so much has passed that a statement must have waited. */
  void renewAfterWait() {
    Instant now = history.clock().instant();
    if (transaction != null && now.isAfter(transaction.at().plus(WAIT))) {
      replace(transaction, TransactionInfo.at(now, actor, reason));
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
    early = transaction != null;
  }

  /**
   * A transaction that began to write early must not be dated before one whose changes it has read
   * or overwritten. If there may be one, it takes the time of its commit.
   */
  void settle() {
    TransactionInfo used = transaction;
    if (used == null) {
      return;
    }
    if (used.at().isBefore(latestPredecessor) || (early && maySeeLaterThan(used.at()))) {
      Instant now = history.clock().instant();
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

  /** On InnoDB, a locking read shows an entity whose versions the snapshot lacks. */
  private boolean maySeeLaterThan(Instant time) {
    return history.table(session).hasVersionAfter(time)
        || (history.model().database().readsLagBehindWrites()
            && Arrays.stream(session.getPersistenceContextInternal().reentrantSafeEntityEntries())
                .anyMatch(
                    entry -> entry.getValue().getLockMode().name().startsWith("PESSIMISTIC")));
  }

  private void reattribute() {
    if (transaction != null
        && !(Objects.equals(transaction.actor(), actor)
            && Objects.equals(transaction.reason(), reason))) {
      replace(transaction, transaction.by(actor, reason));
      reattributed = true;
    }
  }

  private void replace(TransactionInfo from, TransactionInfo to) {
    history.table(session).restamp(from, to);
    trash.restamp(from, to);
    transaction = to;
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
