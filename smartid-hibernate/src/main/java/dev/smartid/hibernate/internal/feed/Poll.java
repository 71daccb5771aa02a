package dev.smartid.hibernate.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.FeedHistory;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.orm.Filters;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.hibernate.FlushMode;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.transaction.spi.TransactionStatus;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link ChangeFeed#poll}. It reads a block of change sets ahead, and hands them over
 * in transactions that lock the consumer's row and move its position.
 *
 * <p>A handler that only reads costs one commit for many change sets. Once it may have written,
 * {@link BatchSize} says how many more the transaction takes.
 */
final class Poll {
  private static final System.Logger LOG = System.getLogger(ChangeFeed.class.getName());

  /** How many transactions are read ahead. */
  private static final int BLOCK = 200;

  /**
   * After this long, a transaction takes no further change set. That bounds how long it holds
   * locks, and how much work a rollback makes the handler repeat.
   */
  private static final Duration LONGEST = Duration.ofMillis(100);

  private final HistoryServices history;
  private final SmartModel model;
  private final FeedSessions sessions;
  private final ConsumerTable.Key key;
  private final BatchSize batchSize;
  private final Consumer<ChangeSet> handler;
  private final String leaseHolder = UUID.randomUUID().toString();
  private final Deque<StoredChangeSet> waiting = new ArrayDeque<>();

  /** The consumer's row, as this poll has last read or written it. */
  private ConsumerTable.@Nullable Row stored;

  /** The end of the feed when the poll began, so that writers cannot keep it going. */
  private long end = -1;

  private int count;

  Poll(
      HistoryServices history,
      FeedSessions sessions,
      ConsumerTable.Key key,
      BatchSize batchSize,
      Consumer<ChangeSet> handler) {
    this.history = history;
    this.model = history.model();
    this.sessions = sessions;
    this.key = key;
    this.batchSize = batchSize;
    this.handler = handler;
  }

  int run() {
    try {
      boolean working = true;
      while (working && !Thread.currentThread().isInterrupted()) {
        if (waiting.isEmpty()) {
          waiting.addAll(sessions.call(this::readAhead));
        }
        working = !waiting.isEmpty() && new Batch().run();
      }
      return count;
    } finally {
      ConsumerTable.Row row = stored;
      if (row != null && row.lease() != null) {
        tryToStore(new ConsumerTable.Row(key, row.position(), null));
      }
    }
  }

  /** Returns nothing if another poll is working. */
  private List<StoredChangeSet> readAhead(SharedSessionContractImplementor session) {
    ConsumerTable table = new ConsumerTable(model, session);
    ConsumerTable.Row row = table.tryLock(key).orElse(null);
    if (row == null) {
      if (table.find(key).isEmpty()) {
        throw DefaultChangeFeed.removed(key);
      }
      return List.of();
    }
    if (end < 0) {
      end = table.find(ConsumerTable.END).orElseThrow().position().entry();
    }
    Lease lease = null;
    if (model.database().cluster(session).isPresent()) {
      lease = Lease.take(row.lease(), leaseHolder, history.clock().instant());
      if (lease == null) {
        return List.of();
      }
    }
    List<Step> steps = stepsAfter(session, row.position());
    if (steps.isEmpty()) {
      return List.of();
    }
    List<StoredChangeSet> block =
        new ChangeSetReader(history, sessions, key.tenants()).read(session, steps);
    ConsumerTable.Row claimed = new ConsumerTable.Row(key, row.position(), lease);
    if (!claimed.equals(row)) {
      table.update(claimed);
    }
    stored = claimed;
    return block;
  }

  private List<Step> stepsAfter(SharedSessionContractImplementor session, Position position) {
    FeedTable feed = new FeedTable(model, session);
    if (position.replay() != null) {
      return new ReplayOrder(
              new FeedHistory(history, session, key.tenants()),
              feed,
              position.entry(),
              position.replay())
          .next(BLOCK);
    }
    List<Step> steps = new ArrayList<>();
    for (FeedTable.Entry entry : feed.between(position.entry(), end, BLOCK)) {
      steps.add(
          new Step(
              entry.transaction(), feed.removalsOf(entry), new Position(entry.position(), null)));
      if (entry.hasRemovals()) {
        break; // they may be many
      }
    }
    return steps;
  }

  /** Locks the consumer's row, unless another poll has it, or has moved it. */
  private boolean lock(ConsumerTable table) {
    return table.tryLock(key).filter(row -> row.equals(stored)).isPresent();
  }

  /** Stores what only saves work. Without it, change sets arrive again, or a lease runs out. */
  private void tryToStore(ConsumerTable.Row row) {
    try {
      boolean written =
          sessions.call(
              session -> {
                ConsumerTable table = new ConsumerTable(model, session);
                boolean locked = lock(table);
                if (locked) {
                  table.update(row);
                }
                return locked;
              });
      stored = written ? row : stored;
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.DEBUG, "Cannot update the consumer " + key + ".", e);
    }
  }

  /** What a handler may set for the rest of its transaction, and no {@code clear} takes back. */
  private record Settings(
      int callbacks, boolean readOnly, FlushMode flushMode, Map<String, Map<String, ?>> filters) {}

  private Settings settingsOf(SessionImplementor session) {
    return new Settings(
        sessions.callbacks(),
        session.isDefaultReadOnly(),
        session.getHibernateFlushMode(),
        Filters.enabledIn(session));
  }

  /** One transaction of the handler's. */
  private final class Batch {
    private final ConsumerTable.Row before = requireNonNull(stored);
    private final String tenant = waiting.getFirst().tenant();
    private final int size = batchSize.with(waiting.size());
    private ConsumerTable.@Nullable Row after;

    /**
     * The position after the change sets that no rollback takes back, as they came before any
     * write.
     */
    private Position safe = before.position();

    /** The change sets that have been handed over since the first that may have written. */
    private final List<StoredChangeSet> writing = new ArrayList<>();

    /** Returns false if another poll has taken over. */
    boolean run() {
      try {
        sessions.forHandler(tenant, size > 1 && batchSize.keepsApart(), this::handOver);
      } catch (Throwable e) {
        batchSize.rolledBack(writing.size());
        if (!safe.equals(before.position())) {
          tryToStore(new ConsumerTable.Row(key, safe, before.lease()));
        }
        repeatAllButLast(e);
        throw e;
      }
      if (after == null) {
        return false;
      }
      batchSize.committed(writing.size());
      stored = after;
      return true;
    }

    /** Commits the change sets that were rolled back with the last, one by one. */
    private void repeatAllButLast(Throwable failure) {
      waiting.clear();
      waiting.addAll(writing);
      waiting.pollLast();
      try {
        boolean working = true;
        while (working && !waiting.isEmpty() && !Thread.currentThread().isInterrupted()) {
          working = new Batch().run();
        }
      } catch (RuntimeException | Error earlier) {
        if (!earlier.equals(failure)) {
          earlier.addSuppressed(failure);
        }
        throw earlier;
      }
    }

    private void handOver(EntityManager entityManager, HeldInserts inserts) {
      SessionImplementor session = entityManager.unwrap(SessionImplementor.class);
      ConsumerTable table = new ConsumerTable(model, session);
      if (!lock(table)) {
        return;
      }
      long turn = table.beginTurn(key);
      long start = System.nanoTime();
      Settings atStart = settingsOf(session);
      Position position;
      do {
        StoredChangeSet next = waiting.removeFirst();
        if (!next.isEmpty()) {
          handOver(next, entityManager, session);
        }
        position = next.after();
        safe = writing.isEmpty() ? position : safe;
      } while (takesNext()
          && System.nanoTime() - start < LONGEST.toNanos()
          && separates(session, inserts, atStart));
      inserts.finish(session);
      Lease lease = before.lease();
      after =
          new ConsumerTable.Row(
              key, position, lease == null ? null : lease.afterProgress(history.clock().instant()));
      if (!table.endTurn(after, turn)) {
        throw new SmartIdException(
            "The transaction of the consumer '%s' was rolled back while its handler ran, as after a deadlock that the handler has caught. Let such exceptions through. The change sets will be handed over again."
                .formatted(key));
      }
    }

    private void handOver(
        StoredChangeSet next, EntityManager entityManager, SessionImplementor session) {
      try {
        next.handTo(handler, entityManager);
      } finally {
        if (!writing.isEmpty() || next.gaveEntityManager() || sessions.areManaged()) {
          writing.add(next);
        }
      }
      if (!session.isOpen()
          || OwnSessions.transactionOf(session).getStatus() != TransactionStatus.ACTIVE) {
        throw new SmartIdException(
            "The handler of the consumer '%s' has ended its transaction, or has caught an exception that marked it for rollback. The change set %s will be handed over again."
                .formatted(key, next.id()));
      }
      count++;
    }

    private boolean takesNext() {
      StoredChangeSet next = waiting.peekFirst();
      return next != null
          && (next.isEmpty() || (writing.size() < size && next.tenant().equals(tenant)))
          && !Thread.currentThread().isInterrupted();
    }

    /**
     * Gives the next change set a fresh persistence context, where it needs one. Returns false if
     * it needs a transaction of its own: it would share the versions, actor, reason or settings of
     * the last, or a callback at the commit may need the last one's entities.
     */
    private boolean separates(SessionImplementor session, HeldInserts inserts, Settings atStart) {
      if (writing.isEmpty() || !batchSize.keepsApart()) {
        return true;
      }
      inserts.flush(session);
      Journal journal = history.existingJournal(session);
      if ((journal != null && !journal.isBlank()) || !settingsOf(session).equals(atStart)) {
        return false;
      }
      session.clear();
      return true;
    }
  }
}
