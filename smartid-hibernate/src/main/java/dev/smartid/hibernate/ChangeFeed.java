package dev.smartid.hibernate;

import static java.util.Objects.requireNonNull;

import dev.smartid.InvalidInputException;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.session.SmartRuntime;
import jakarta.persistence.EntityManagerFactory;
import java.time.Duration;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SessionFactoryImplementor;

/**
 * Hands a named consumer every transaction that has committed since the name was first used. It
 * needs {@code smartid.feed.enabled=true}.
 *
 * <p>No transaction is skipped, however late it commits, and an entity's versions arrive in the
 * order of their numbers. The consumer's position is stored in the database, so any number of
 * threads and nodes may poll under one name. One of them works at a time.
 *
 * <p>Like maintenance, a consumer works for the whole database: no Hibernate filter or row-level
 * security hides versions from it. Where a policy would, it throws {@link
 * dev.smartid.SmartIdException}. Each call runs transactions of its own. Instances are thread-safe,
 * and hold no resource between calls.
 */
public interface ChangeFeed {
  /**
   * Returns the feed of a consumer. A name that is new is stored at once, and gets what commits
   * from now on.
   *
   * @param consumer a name of up to 100 characters
   * @throws SmartIdException if the feed is not enabled
   * @throws InvalidInputException if the name is blank or too long, or differs from a stored one
   *     only in its letter case
   */
  static ChangeFeed of(EntityManagerFactory factory, String consumer) {
    return builder(factory, consumer).build();
  }

  /** Like {@link #of}, with options. */
  static Builder builder(EntityManagerFactory factory, String consumer) {
    return SmartRuntime.require(
            requireNonNull(factory, "factory must not be null")
                .unwrap(SessionFactoryImplementor.class))
        .feeds()
        .builder(consumer);
  }

  /**
   * Hands over the transactions that are waiting, one after the other, and returns how many. It
   * returns 0 if none is waiting, or if another thread or node is working for this consumer. An
   * interrupt ends it early.
   *
   * <p>Delivery is at least once. What the handler writes through {@link
   * ChangeSet#entityManager()}, or in Spring through any repository, is written exactly once. If
   * the handler throws, that is rolled back, this method throws the same exception, and the next
   * poll begins with the same transaction.
   *
   * @throws SmartIdException if the consumer has been removed
   */
  int poll(Consumer<ChangeSet> handler);

  /**
   * Returns the age of the next transaction that is waiting, or zero if none is.
   *
   * @throws SmartIdException if the consumer has been removed
   */
  Duration lag();

  /**
   * Forgets the consumer and its position, so that nothing is kept for it any more. It waits for a
   * handler that is running, so a handler must not call it.
   */
  void remove();

  /** The options of a consumer. It is immutable: each method returns another builder. */
  interface Builder {
    /**
     * Makes a new consumer begin with all the history that the database has, transaction by
     * transaction. So that no row is missing, {@link #build} first runs {@link
     * SmartMaintenance#baseline}, which reads every row. It does nothing to a consumer that is
     * stored already.
     */
    Builder fromBeginning();

    /**
     * Follows one tenant, with a position of its own. Where each tenant has its own schema or
     * database, the default is the current tenant. With a {@code @TenantId} column the default is
     * all tenants, and this narrows the feed to one tenant's entities and the shared ones.
     */
    Builder forTenant(Object tenant);

    /**
     * Sets how many change sets share a transaction of a handler that writes.
     *
     * <p>By default they share one only while more than 20 are waiting, and each finds what it
     * would find in a transaction of its own: the entity manager is flushed and cleared between
     * them, and one that changes a smart entity or registers a Spring synchronization is the last.
     * A size above 1 is faster, as they then share the persistence context too, and an entity that
     * several of them change gets one version.
     *
     * <p>A transaction takes no further change set after 100 ms. If one fails, the earlier ones of
     * its transaction are handed over again and committed, which repeats what the handler has done
     * outside the database. Without a size, an insert may fail only after later change sets have
     * been handed over, and those come again too. With a size of 1, a failure repeats only the
     * change set that has failed.
     *
     * @throws IllegalArgumentException if the size is below 1
     */
    Builder batchSize(int size);

    /** Returns the feed, as {@link ChangeFeed#of} does. */
    ChangeFeed build();
  }
}
