package dev.smartid.hibernate.internal.history.write;

import dev.smartid.InvalidInputException;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.AttributeTable;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.orm.Jta;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * When, by whom and why one transaction changes what it does. The first version fixes the time. The
 * sessions of a JTA transaction have all that in common.
 */
final class TransactionMetadata {
  private static final Duration WAIT = Duration.ofMillis(100);

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final TrashRecorder trash;
  private final Shared shared;

  private static final class Shared {
    final List<TransactionMetadata> sessions = new ArrayList<>(1);
    final TransactionAttributes attributes = new TransactionAttributes();
    final FeedEntries feed = new FeedEntries();
    @Nullable TransactionInfo transaction;
    @Nullable String actor;
    @Nullable String reason;
    Instant latestPredecessor = Instant.MIN;

    /** Whether the application has gone on after the time was taken. */
    boolean early;

    boolean reattributed;
    long versions;
  }

  TransactionMetadata(
      HistoryServices history, SharedSessionContractImplementor session, TrashRecorder trash) {
    this.history = history;
    this.session = session;
    this.trash = trash;
    this.shared = TransactionLocal.shared(session, Shared.class, Shared.class, Shared::new);
    shared.sessions.add(this);
  }

  /**
   * Takes over the actor, reason and attributes that were set before the session joined its
   * transaction.
   */
  void attributeAs(TransactionMetadata before) {
    Optional.ofNullable(before.shared.actor).ifPresent(this::actor);
    Optional.ofNullable(before.shared.reason).ifPresent(this::reason);
    before.attributes().forEach(each -> attribute(each.getKey(), each.getValue()));
  }

  void actor(String name) {
    shared.actor = checked("An actor", name, HistoryTable.MAX_ACTOR, InvalidInputException::new);
    reattribute();
  }

  void reason(String text) {
    shared.reason = checked("A reason", text, HistoryTable.MAX_REASON, InvalidInputException::new);
    reattribute();
  }

  void attribute(String name, String value) {
    shared.attributes.add(
        checked(
            "The name of an attribute", name, AttributeTable.MAX_NAME, InvalidInputException::new),
        checked(
            "The value of an attribute",
            value,
            AttributeTable.MAX_VALUE,
            InvalidInputException::new));
  }

  Set<Map.Entry<String, String>> attributes() {
    return shared.attributes.all();
  }

  /** Whether the transaction has no time, actor, reason or attribute yet. */
  boolean isBlank() {
    return shared.transaction == null
        && shared.actor == null
        && shared.reason == null
        && attributes().isEmpty();
  }

  TransactionInfo transaction() {
    if (shared.transaction == null) {
      String found = shared.actor == null ? history.callbacks().actorOf(session) : null;
      if (found != null) { // the application's to mend, as no caller has passed it
        shared.actor = checked("An actor", found, HistoryTable.MAX_ACTOR, SmartIdException::new);
      }
      shared.transaction =
          TransactionInfo.at(history.clock().instant(), shared.actor, shared.reason);
    }
    return shared.transaction;
  }

  /** What the transaction's versions bear, if it has any. */
  @Nullable TransactionInfo used() {
    return shared.transaction;
  }

  /**
   * The block of the next version. Blocks only rise, so they keep an entity's versions in order.
   */
  int nextBlock() {
    return (int) (shared.versions++ / StoredVersion.BLOCK_SIZE);
  }

  FeedEntries feed() {
    return shared.feed;
  }

  /** Gives up a time that no version bears. */
  void forget() {
    shared.transaction = null;
  }

  /** Takes a new time, if so much has passed that a statement must have waited. */
  void renewAfterWait() {
    Instant now = history.clock().instant();
    if (shared.transaction != null && now.isAfter(shared.transaction.at().plus(WAIT))) {
      replace(shared.transaction, TransactionInfo.at(now, shared.actor, shared.reason));
    }
  }

  /** A version of this transaction comes after one of this time. */
  void follows(Instant time) {
    if (time.isAfter(shared.latestPredecessor)) {
      shared.latestPredecessor = time;
    }
  }

  /** The application goes on, and may see what others commit from now on. */
  void continues() {
    shared.early = shared.transaction != null;
  }

  /** The transaction is about to commit. */
  void settle() {
    settleTime();
    TransactionInfo settled = shared.transaction;
    if (settled != null && !attributes().isEmpty()) {
      boolean oneTenant =
          shared.sessions.stream()
                  .map(each -> Optional.ofNullable(each.session.getTenantIdentifierValue()))
                  .distinct()
                  .count()
              == 1;
      forEachHistory(
          (open, sessions) ->
              shared.attributes.store(
                  sessions.get(0).history,
                  open,
                  settled,
                  oneTenant ? Tenants.ownerOf(open) : Tenants.SHARED));
    }
    if (shared.feed.exist(settled)
        && shared.sessions.stream().anyMatch(TransactionMetadata::isFed)) {
      List<List<TransactionMetadata>> branches = byHistory();
      forEachHistory(
          (open, sessions) -> {
            if (sessions.get(0).isFed()) {
              shared.feed.store(
                  sessions.get(0).history.model(),
                  open,
                  settled,
                  branches.indexOf(sessions),
                  branches.size());
            }
          });
    }
  }

  private boolean isFed() {
    return history.feed().isOn(session);
  }

  /**
   * A transaction that began to write early must not be dated before one whose changes it has read
   * or overwritten. If there may be one, it takes the time of its commit.
   */
  private void settleTime() {
    TransactionInfo used = shared.transaction;
    if (used == null) {
      return;
    }
    boolean early = shared.early;
    boolean reattributed = shared.reattributed;
    shared.early = false; // each session of a JTA transaction comes here, and one look serves all
    shared.reattributed = false;
    if (used.at().isBefore(shared.latestPredecessor) || (early && maySeeLaterThan(used.at()))) {
      Instant now = history.clock().instant();
      // Otherwise the other's clock is ahead, and no time would help.
      if (now.isAfter(used.at()) && !now.isBefore(shared.latestPredecessor)) {
        replace(used, TransactionInfo.at(now, shared.actor, shared.reason));
        return;
      }
    }
    if (reattributed) { // which a rollback to a savepoint may have undone
      replace(used, used);
    }
  }

  private boolean maySeeLaterThan(Instant time) {
    AtomicBoolean found =
        new AtomicBoolean(
            shared.sessions.stream().anyMatch(TransactionMetadata::readsPastSnapshot));
    forEachHistory(
        (open, sessions) ->
            found.set(found.get() || sessions.get(0).history.table(open).hasVersionAfter(time)));
    return found.get();
  }

  /** On InnoDB, a locking read shows an entity whose versions the snapshot lacks. */
  private boolean readsPastSnapshot() {
    return history.model().database().readsLagBehindWrites()
        && Arrays.stream(session.getPersistenceContextInternal().reentrantSafeEntityEntries())
            .anyMatch(entry -> entry.getValue().getLockMode().name().startsWith("PESSIMISTIC"));
  }

  private void reattribute() {
    if (shared.transaction != null
        && !(Objects.equals(shared.transaction.actor(), shared.actor)
            && Objects.equals(shared.transaction.reason(), shared.reason))) {
      replace(shared.transaction, shared.transaction.by(shared.actor, shared.reason));
      shared.reattributed = true;
    }
  }

  private void replace(TransactionInfo from, TransactionInfo to) {
    forEachHistory(
        (open, sessions) -> {
          sessions.get(0).history.table(open).restamp(from, to);
          sessions.forEach(each -> each.trash.restamp(open, from, to));
        });
    shared.transaction = to;
  }

  /** Runs work for the sessions of each unit and tenant, and gives it one that is still open. */
  private void forEachHistory(
      BiConsumer<SharedSessionContractImplementor, List<TransactionMetadata>> work) {
    for (List<TransactionMetadata> group : byHistory()) {
      SharedSessionContractImplementor first = group.get(0).session;
      if (first.isOpenOrWaitingForAutoClose() || !Jta.isUsedBy(first)) {
        work.accept(first, group);
      } else {
        try (Session other = OwnSessions.insteadOf(first)) {
          work.accept((SharedSessionContractImplementor) other, group);
        }
      }
    }
  }

  /** The sessions of each unit and tenant, in the order in which they have joined. */
  private List<List<TransactionMetadata>> byHistory() {
    Map<List<?>, List<TransactionMetadata>> groups = new LinkedHashMap<>();
    for (TransactionMetadata each : shared.sessions) {
      groups
          .computeIfAbsent(
              Arrays.asList(each.history, each.session.getTenantIdentifierValue()),
              absent -> new ArrayList<>())
          .add(each);
    }
    return List.copyOf(groups.values());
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
