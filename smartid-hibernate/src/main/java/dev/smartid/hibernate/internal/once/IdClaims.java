package dev.smartid.hibernate.internal.once;

import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.Placeholders;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.List;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of several transactions creates the entity with a chosen id.
 *
 * <p>Whoever creates it will write its version 1. So the claim is an insert of that version's key,
 * which waits for a racer and tells whether it committed.
 */
public final class IdClaims {
  private final SmartModel model;
  private final Trash trash;
  private final NewRows newRows;
  private final SessionImplementor session;

  public IdClaims(SmartModel model, Trash trash, NewRows newRows, SessionImplementor session) {
    this.model = model;
    this.trash = trash;
    this.newRows = newRows;
    this.session = session;
  }

  /** Returns the entity of a row, trashed or not, or null if this transaction is to create it. */
  public @Nullable Object findOrClaim(RowRef row) {
    Object entity = find(row);
    return entity != null ? entity : claim(row);
  }

  /** Like {@link #findOrClaim}, for a row whose ends the caller has just checked. */
  public @Nullable Object findOrClaimWithLiveEnds(RowRef row) {
    Object entity = find(row);
    return entity != null ? entity : race(row);
  }

  /** Like {@link #findOrClaim}, for a row that the caller has just failed to load. */
  public @Nullable Object claim(RowRef row) {
    NewRows.loadEnds(model, session, row);
    return race(row);
  }

  private @Nullable Object find(RowRef row) {
    WritePaths.requireTransaction(session, "Writing a", row.type());
    return row.load(session);
  }

  private @Nullable Object race(RowRef row) {
    if (!Placeholders.claimFirstVersion(session, model.flavor(), row)) {
      return new NewerRows(model, trash, session).load(row);
    }
    newRows.knownAbsent(List.of(row));
    return null;
  }
}
