package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.AlreadyExistsException;
import dev.smartid.IdempotencyConflictException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.Outcome;
import dev.smartid.hibernate.SmartCounter;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.ApplicationCallbacks;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.model.Instances;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.List;
import java.util.Map;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** Carries out {@code persistOnce}. */
public final class OnceCreator {
  private final SmartModel model;
  private final VisibleRows visible;
  private final DerivedKeys keys;
  private final FirstCalls firstCalls;
  private final NewerRows newer;
  private final ApplicationCallbacks callbacks;
  private final SessionImplementor session;

  public OnceCreator(
      SmartModel model,
      VisibleRows visible,
      DerivedKeys keys,
      Trash trash,
      ApplicationCallbacks callbacks,
      SessionImplementor session) {
    this.callbacks = callbacks;
    this.model = model;
    this.visible = visible;
    this.keys = keys;
    this.firstCalls = keys.firstCalls();
    this.newer = new NewerRows(model, trash, session);
    this.session = session;
  }

  public <T> Outcome<T> persistOnce(SmartType type, T passed) {
    DerivedKey derived = keys.require(type);
    WritePaths.beforeWrite(session, "Creating a", type);
    Object entity = Hibernate.unproxy(passed);
    if (session.getPersistenceContextInternal().isEntryFor(entity)) {
      return new Outcome<>(passed, false);
    }
    SmartId key = keys.checkedKey(session, derived, entity);
    Fingerprinter retry = keys.fingerprinter(session, derived, key, entity);
    PendingCreates.Call scheduled = keys.scheduledCall(session, key);
    if (scheduled != null) {
      return replay(
          passed, scheduled.entity(), retry.differencesFrom(keys.accepted(session, scheduled)));
    }

    // The claim comes before any read, which on InnoDB would fix the snapshot ahead of the wait.
    Fingerprint given = retry.take();
    boolean claimed = firstCalls.claim(session, key, given);
    Object existing = find(derived, key, claimed ? RowLock.NONE : RowLock.EXCLUSIVE);
    if (existing == null && !claimed) { // SQL has deleted the row, or it was never flushed
      boolean stillThere = !firstCalls.read(session, List.of(key), RowLock.EXCLUSIVE).isEmpty();
      if (!stillThere) {
        return persistOnce(type, passed);
      }
      existing = find(derived, key, RowLock.EXCLUSIVE);
      if (existing == null) {
        firstCalls.rewrite(session, Map.of(key, given));
      }
    }
    if (existing == null) {
      keys.pending(session)
          .passed
          .put(
              entity,
              new PendingCreates.Call(
                  derived, key, entity, given, PendingCreates.Route.PERSIST_ONCE));
      session.persist(entity);
      return new Outcome<>(passed, true);
    }
    if (claimed) { // SQL has inserted the row, so nothing is known of its first call
      firstCalls.rewrite(session, Map.of(key, Fingerprint.NONE));
    }
    Fingerprint first =
        firstCalls.read(session, List.of(key), RowLock.CURRENT).getOrDefault(key, Fingerprint.NONE);
    return replay(passed, existing, retry.differencesFrom(first));
  }

  /**
   * Locks only when the snapshot lacks the row, as a lock on a missing key blocks its neighbours.
   */
  private @Nullable Object find(DerivedKey derived, SmartId key, RowLock lock) {
    List<RowState> rows = derived.rows(session, List.of(key), RowLock.NONE);
    if (rows.isEmpty() && lock != RowLock.NONE && model.database().readsLagBehindWrites()) {
      rows = derived.rows(session, List.of(key), lock);
    }
    if (rows.isEmpty()) {
      return null;
    }
    RowRef row = rows.get(0).row();
    Object entity = newer.load(row);
    if (entity == null || visible.hidesFromFind(row)) {
      throw new AlreadyExistsException(
          key,
          "Another %s has the same key, but a filter or restriction hides it from this session."
              .formatted(row.type()));
    }
    return entity;
  }

  private <T> Outcome<T> replay(T passed, Object existing, List<String> differences) {
    if (Hibernate.getClass(existing) != Hibernate.getClass(passed)) {
      throw new IdempotencyConflictException(model.rowOf(existing).id(), List.of("class"));
    }
    if (!differences.isEmpty()) {
      throw new IdempotencyConflictException(model.rowOf(existing).id(), differences);
    }
    callbacks.count(SmartCounter.Measure.REPLAYED, model.rowOf(existing).type().name(), 1);
    return new Outcome<>(Instances.as(Hibernate.getClass(passed), existing).orElseThrow(), false);
  }
}
