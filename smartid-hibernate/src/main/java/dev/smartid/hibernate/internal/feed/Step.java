package dev.smartid.hibernate.internal.feed;

import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer reads next.
 *
 * @param transaction null if there is only the position to move
 * @param after the consumer's position once it has read this
 */
record Step(
    @Nullable TransactionInfo transaction, List<FeedTable.Removal> removals, Position after) {}
