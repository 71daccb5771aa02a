package dev.smartid.hibernate.internal.feed;

import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.FeedBranches;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Gives the entries that have committed their positions, and deletes those that every consumer has
 * read. Consumers and maintenance take turns at that, and writers never wait for it.
 */
public final class Sequencer {
  private Sequencer() {}

  /**
   * Does some of the work, in a transaction that sees what others commit. Returns whether there may
   * be more.
   */
  public static boolean step(HistoryServices history, SharedSessionContractImplementor session) {
    SmartModel model = history.model();
    FeedTable feed = new FeedTable(model, session);
    ConsumerTable consumers = new ConsumerTable(model, session);
    long readByAll = consumers.lowestPosition();
    if (feed.withoutPosition(1).isEmpty() && feed.between(0, readByAll, 1).isEmpty()) {
      return false;
    }
    model.database().cluster(session); // refuses a connection that is not safe on one
    long end = consumers.lockEnd();
    // One select, so that it shows no entry without those that committed before it.
    List<FeedTable.Entry> committed = feed.withoutPosition(Sql.CHUNK);
    if (history.capture().catchUp().hasPostponed(session)) {
      return false; // one of them may lack versions
    }
    if (!committed.isEmpty()) {
      consumers.moveEnd(feed.placeAfter(end, committed));
      feed.delete(repeatsAmong(committed));
      joinBranches(feed, new FeedBranches(model, session), committed);
    }
    List<FeedTable.Entry> read = feed.between(0, consumers.lowestPosition(), Sql.CHUNK);
    feed.delete(read);
    return committed.size() == Sql.CHUNK || read.size() == Sql.CHUNK;
  }

  /**
   * The branches of a JTA transaction each insert an entry, and commit one after the other. This
   * waits for the last, and deletes the entries that come after the one that has been placed.
   */
  private static void joinBranches(
      FeedTable feed, FeedBranches branches, List<FeedTable.Entry> placed) {
    List<FeedTable.Entry> split = placed.stream().filter(entry -> entry.branches() > 1).toList();
    branches.awaitAll(split);
    List<FeedTable.Entry> late =
        feed.of(split.stream().map(FeedTable.Entry::transaction).toList()).stream()
            .filter(entry -> entry.position() == 0)
            .toList();
    Sql.chunks(late).forEach(feed::delete);
  }

  /** A transaction's first entry leads to all its versions. */
  private static List<FeedTable.Entry> repeatsAmong(List<FeedTable.Entry> committed) {
    Set<String> seen = new HashSet<>();
    List<FeedTable.Entry> repeats = new ArrayList<>();
    for (FeedTable.Entry entry : committed) {
      if (!seen.add(entry.transaction().change()) && !entry.hasRemovals()) {
        repeats.add(entry);
      }
    }
    return repeats;
  }
}
