package dev.smartid.hibernate;

/**
 * Is notified of entities that a transaction has trashed, restored, reverted, purged, erased or
 * redacted, once it has committed. Register one, or a list, under the setting {@code
 * smartid.listeners}.
 *
 * <p>It gets one event for each entity, cascades and bulk deletes included, on the committing
 * thread. What it throws is logged, and neither fails the commit nor stops other events. Events are
 * not stored, so a crash just after the commit loses them; {@link History#find} has the versions.
 */
@FunctionalInterface
public interface SmartListener {
  /** Handles one event. To read or write, it must open an entity manager of its own. */
  void afterCommit(SmartEvent event);
}
