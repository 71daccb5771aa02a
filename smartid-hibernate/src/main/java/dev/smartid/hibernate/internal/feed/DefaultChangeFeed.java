package dev.smartid.hibernate.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.smartid.InvalidInputException;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.FeedHistory;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One consumer of the feed. */
final class DefaultChangeFeed implements ChangeFeed {
  private final HistoryServices history;
  private final SmartModel model;
  private final FeedSessions sessions;
  private final ConsumerTable.Key key;
  private final BatchSize batchSize;
  private final Consumer<@Nullable Object> beforeReading;

  DefaultChangeFeed(
      HistoryServices history,
      FeedSessions sessions,
      ConsumerTable.Key key,
      @Nullable Integer batchSize,
      Consumer<@Nullable Object> beforeReading) {
    this.history = history;
    this.model = history.model();
    this.sessions = sessions;
    this.key = key;
    this.batchSize = new BatchSize(batchSize);
    this.beforeReading = beforeReading;
  }

  /** Stores the consumer if it is new. It starts after all that has committed. */
  void register(boolean fromBeginning) {
    if (sessions.call(session -> new ConsumerTable(model, session).find(key)).isPresent()) {
      return;
    }
    if (fromBeginning) {
      recordBaselines();
    }
    catchUp();
    sessions.run(
        session -> {
          ConsumerTable table = new ConsumerTable(model, session);
          long end = table.lockEnd();
          if (isNew(table)) {
            table.moveEnd(end + 1); // a cluster sees only writes
            Optional<Instant> until =
                fromBeginning
                    ? new FeedHistory(history, session, key.tenants()).lastTime()
                    : Optional.empty();
            table.insert(
                key,
                new Position(
                    end + 1, until.map(time -> new Replay(time, null, Set.of())).orElse(null)));
          }
        });
  }

  /**
   * A row without a version, or with an outdated one, would be missing from the consumer's copy.
   */
  private void recordBaselines() {
    sessions.run(session -> new HiddenRows(history, session).refuseInEntities());
    SmartMaintenance maintenance = SmartMaintenance.of(model.factory()).withoutFilters();
    Object tenant = sessions.tenant();
    (tenant == null ? maintenance : maintenance.forTenant(tenant)).baseline();
  }

  private boolean isNew(ConsumerTable table) {
    List<ConsumerTable.Key> stored =
        table.consumers().stream().map(ConsumerTable.Row::key).toList();
    for (ConsumerTable.Key other : stored) {
      if (other.name().equalsIgnoreCase(key.name()) && !other.name().equals(key.name())) {
        throw new InvalidInputException(
            "The consumer '%s' differs from the stored '%s' only in its letter case. Use that spelling, or another name."
                .formatted(key.name(), other.name()));
      }
    }
    return !stored.contains(key);
  }

  @Override
  public int poll(Consumer<ChangeSet> handler) {
    requireNonNull(handler, "handler must not be null");
    catchUp();
    return new Poll(history, sessions, key, batchSize, handler).run();
  }

  /** Gives every transaction that has committed its position. */
  private void catchUp() {
    if (!model.database().rowSecurity().equals(RowSecurity.NONE)) {
      sessions.run(session -> new HiddenRows(history, session).refuseInHistory());
    }
    beforeReading.accept(sessions.tenant());
    sequence();
  }

  private void sequence() {
    boolean more = true;
    while (more) {
      more = sessions.call(session -> Sequencer.step(history, session));
    }
  }

  @Override
  public Duration lag() {
    return sessions.call(
        session ->
            new ConsumerLag(history, session)
                .of(new ConsumerTable(model, session).find(key).orElseThrow(() -> removed(key))));
  }

  @Override
  public void remove() {
    sessions.run(session -> new ConsumerTable(model, session).delete(key));
    sequence(); // which deletes what was kept for it
  }

  static SmartIdException removed(ConsumerTable.Key key) {
    return new SmartIdException(
        "The consumer '%s' has been removed. ChangeFeed.of(..) starts a new one under that name."
            .formatted(key));
  }
}
