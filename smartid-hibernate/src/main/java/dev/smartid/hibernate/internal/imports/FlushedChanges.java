package dev.smartid.hibernate.internal.imports;

import dev.smartid.hibernate.internal.idempotency.DirtyCheck;
import java.util.function.BooleanSupplier;
import org.hibernate.SessionEventListener;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** Detects that a query in a record's function has flushed the function's changes. */
@SuppressWarnings("serial") // the import's sessions are never serialised
final class FlushedChanges implements SessionEventListener {
  private final SessionImplementor session;
  private @Nullable Object watched;
  private boolean wasDirty;
  private boolean written;

  FlushedChanges(SessionImplementor session) {
    this.session = session;
  }

  /**
   * Runs work that returns whether it has left an entity dirty. Returns true as well if the work
   * has flushed a change.
   */
  boolean changes(Object entity, BooleanSupplier work) {
    watched = entity;
    written = false;
    try {
      return work.getAsBoolean() || written;
    } finally {
      watched = null;
    }
  }

  @Override
  public void flushStart() {
    wasDirty = isDirty();
  }

  @Override
  public void flushEnd(int entities, int collections) {
    written |= wasDirty && !isDirty();
  }

  @Override
  public void partialFlushStart() {
    flushStart();
  }

  @Override
  public void partialFlushEnd(int entities, int collections) {
    flushEnd(entities, collections);
  }

  private boolean isDirty() {
    return watched != null && !written && DirtyCheck.needsWrite(session, watched);
  }
}
