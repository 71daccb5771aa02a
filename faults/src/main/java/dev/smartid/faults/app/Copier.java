package dev.smartid.faults.app;

import dev.smartid.faults.app.Reply.Result;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.hibernate.EntityVersion;
import jakarta.persistence.EntityManager;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/**
 * Builds a copy of every entity from the change feed alone. Each process runs one, under the same
 * name.
 */
public final class Copier {
  private static final long PAUSE_NANOS = 50_000_000;

  private final ChangeFeed feed;

  public Copier(Shop shop) {
    feed = ChangeFeed.builder(shop.factory(), "copy").batchSize(20).build();
  }

  /** Polls until the process ends. A failure that lasts fails the trial, which shows the log. */
  void start() {
    Thread thread =
        new Thread(
            () -> {
              while (true) {
                try {
                  feed.poll(Copier::copy);
                } catch (RuntimeException e) {
                  if (Failures.resultOf(e, false) == Result.UNEXPECTED) {
                    e.printStackTrace(System.err);
                  }
                }
                LockSupport.parkNanos(PAUSE_NANOS);
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  /** Polls once, and returns whether nothing is left. */
  public boolean catchUp() {
    return feed.poll(Copier::copy) == 0 && feed.lag().isZero();
  }

  private static void copy(ChangeSet changes) {
    EntityManager em = changes.entityManager();
    for (EntityVersion version : changes.versions()) {
      Copy copy =
          Objects.requireNonNullElseGet(em.find(Copy.class, version.id().toString()), Copy::new);
      copy.apply(version);
      em.persist(copy);
    }
  }
}
