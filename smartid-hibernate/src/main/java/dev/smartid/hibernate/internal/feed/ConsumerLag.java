package dev.smartid.hibernate.internal.feed;

import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.capture.QueueAge;
import dev.smartid.hibernate.internal.history.store.FeedHistory;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.model.Tenants;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Finds the age of the next transaction that is waiting for a consumer, in the feed or in the
 * capture's queue. Neither tells tenants apart.
 */
public record ConsumerLag(HistoryServices history, SharedSessionContractImplementor session) {
  /** The lag of each consumer that gets the versions of the session's tenant, by name. */
  public Map<String, Duration> ofAll() {
    List<String> tenants = Tenants.scopes(session);
    Map<String, Duration> lags = new TreeMap<>();
    for (ConsumerTable.Row consumer : new ConsumerTable(history.model(), session).consumers()) {
      if (tenants.isEmpty() || tenants.contains(consumer.key().tenant())) {
        lags.put(consumer.key().toString(), of(consumer));
      }
    }
    return lags;
  }

  Duration of(ConsumerTable.Row consumer) {
    // In this order, an outside change that is just entering the feed is in one of them.
    Optional<Instant> queued = QueueAge.oldest(history.capture(), session);
    Optional<Instant> fed = nextTime(consumer.key(), consumer.position());
    Optional<Instant> next =
        Stream.concat(queued.stream(), fed.stream()).min(Comparator.naturalOrder());
    Instant now = history.clock().instant();
    return next.filter(now::isAfter).map(time -> Duration.between(time, now)).orElse(Duration.ZERO);
  }

  private Optional<Instant> nextTime(ConsumerTable.Key key, Position position) {
    Replay replay = position.replay();
    if (replay != null) {
      return replay.last() != null
          ? Optional.of(replay.last().at())
          : new FeedHistory(history, session, key.tenants())
              .timesBetween(null, replay.until(), 1).stream().findFirst();
    }
    FeedTable feed = new FeedTable(history.model(), session);
    // In this order, an entry that is just getting its position is in one of them.
    List<FeedTable.Entry> unplaced = feed.withoutPosition(1);
    return Stream.concat(
            feed.between(position.entry(), Long.MAX_VALUE, 1).stream(), unplaced.stream())
        .map(entry -> entry.transaction().at())
        .findFirst();
  }
}
