package dev.smartid.hibernate.internal.feed;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Guards the import of old versions, which the feed has no way to announce. */
public final class NoConsumers {
  private NoConsumers() {}

  /**
   * Throws if the session's database has consumers, whether or not this node has the feed on. The
   * transaction must see what others commit.
   *
   * @param untilCommit whether a new consumer must wait for the transaction, and so starts after it
   */
  public static void require(
      SmartModel model, SharedSessionContractImplementor session, boolean untilCommit) {
    if (!ConsumerTable.exists(model, session)) {
      return;
    }
    ConsumerTable table = new ConsumerTable(model, session);
    if (untilCommit) {
      table.moveEnd(table.lockEnd() + 1); // a cluster sees only writes
    }
    List<String> names =
        table.consumers().stream().map(row -> row.key().toString()).sorted().toList();
    if (!names.isEmpty()) {
      throw new SmartIdException(
          "Cannot import while the change feed has the consumers %s, as they would miss the imported versions and the new version numbers. Stop them, call ChangeFeed.remove() for each, run the import again, and then start them anew, with fromBeginning if they keep a copy."
              .formatted(names));
    }
  }
}
