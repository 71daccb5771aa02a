package dev.smartid.hibernate.internal.history.read;

import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.RowRef;
import java.time.Instant;

/**
 * The calls of {@code History} that change entities. It is an interface because they need the
 * trash, which depends on this package.
 */
public interface Repairs {
  UndoReport undo(VersionQuery query, OnConflict onConflict);

  UndoReport previewUndo(VersionQuery query, OnConflict onConflict);

  /** Gives a live row, which the transaction has locked and flushed, its state of some time. */
  <T> T revert(Class<T> type, RowRef row, Documents.Document state, Instant time);

  /** Gives a row and all that it cascades remove to their states of some time, after a flush. */
  <T> T revertAll(Class<T> type, RowRef root, Instant time);
}
