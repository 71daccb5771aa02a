package dev.smartid.hibernate.internal.feed;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.FeedHistory;
import dev.smartid.hibernate.internal.history.store.VersionKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The versions of some entities that the feed's consumers have yet to read, and that a prune must
 * spare.
 */
public final class UnreadVersions {
  public static final UnreadVersions NONE = new UnreadVersions(Map.of());

  private final Map<List<?>, Map<String, Long>> firstByConsumer;

  private UnreadVersions(Map<List<?>, Map<String, Long>> firstByConsumer) {
    this.firstByConsumer = firstByConsumer;
  }

  /** Whether a database can have consumers. Another node may have the feed on. */
  public static boolean mayExist(
      HistoryServices history, SharedSessionContractImplementor session) {
    return history.feed().isOn(session) || ConsumerTable.exists(history.model(), session);
  }

  /** Those of the entities after one id and up to another. */
  public static UnreadVersions between(
      HistoryServices history,
      SharedSessionContractImplementor session,
      String after,
      String upTo) {
    Map<List<?>, Map<String, Long>> first = new HashMap<>();
    for (ConsumerTable.Row consumer : new ConsumerTable(history.model(), session).consumers()) {
      Replay replay = consumer.position().replay();
      for (VersionKey version :
          new FeedHistory(history, session, consumer.key().tenants())
              .firstUnread(
                  after,
                  upTo,
                  consumer.position().entry(),
                  replay == null ? null : replay.unreadFrom())) {
        first
            .computeIfAbsent(List.of(version.id(), version.tenant()), entity -> new HashMap<>())
            .merge(consumer.key().name(), version.number(), Math::min);
      }
    }
    return new UnreadVersions(first);
  }

  /** The number of an entity's first unread version, for each consumer that has one. */
  public Map<String, Long> firstOf(SmartId id, String tenant) {
    return firstByConsumer.getOrDefault(List.of(id, tenant), Map.of());
  }
}
