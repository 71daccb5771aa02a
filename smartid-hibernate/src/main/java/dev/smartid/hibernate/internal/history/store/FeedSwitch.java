package dev.smartid.hibernate.internal.history.store;

import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Knows whether a persistence unit's transactions enter the change feed. */
public final class FeedSwitch {
  private final SmartModel model;
  private final boolean enabled;

  /** The databases that have consumers, although this unit has the feed off. */
  private final Set<Object> followed = ConcurrentHashMap.newKeySet();

  public FeedSwitch(SmartModel model, boolean enabled) {
    this.model = model;
    this.enabled = enabled;
  }

  /** What {@code smartid.feed.enabled} says. */
  public boolean isEnabled() {
    return enabled;
  }

  /** Whether transactions in a session's database enter the feed. It runs no SQL. */
  public boolean isOn(SharedSessionContractImplementor session) {
    return enabled || (!followed.isEmpty() && followed.contains(Tenants.databaseOf(session)));
  }

  /** Switches it on for a session's database, whatever the setting. */
  public void keepOn(SharedSessionContractImplementor session) {
    followed.add(Tenants.databaseOf(session));
  }

  /**
   * Enters other transactions than the session's own, in their order. The session has just written
   * all their versions, and still keeps other writers off those entities.
   */
  public void enter(SharedSessionContractImplementor session, List<TransactionInfo> transactions) {
    if (isOn(session)) {
      new FeedTable(model, session).insertAll(transactions);
    }
  }
}
