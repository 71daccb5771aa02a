package dev.smartid.hibernate.internal.history.read;

import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.RowRef;
import org.jspecify.annotations.Nullable;

/**
 * An entity whose rows were not as they are now.
 *
 * @param document null if it had no row at the time, or the session may not see it
 * @param size the length of the document as it is stored
 * @param mark the value that {@code smartid_trashed} had
 * @param sameRow false if a row that has its key today belongs to another entity
 * @param listed false if an enabled filter hides it from queries, though not from a load by key
 */
public record PastEntity(
    RowRef row,
    Documents.@Nullable Document document,
    int size,
    long mark,
    boolean sameRow,
    boolean listed) {
  static PastEntity absent(RowRef row) {
    return new PastEntity(row, null, 0, 0, false, false);
  }
}
