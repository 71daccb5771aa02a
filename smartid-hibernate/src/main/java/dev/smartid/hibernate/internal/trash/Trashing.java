package dev.smartid.hibernate.internal.trash;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.history.Versions;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.TransactionLocal;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** The parts of the trash that all sessions of a persistence unit share. */
public final class Trashing {
  private final SmartModel model;
  private final Versions versions;
  private final UniqueValues uniqueValues;
  private final TransactionLocal<Removals> removals =
      new TransactionLocal<>(session -> new Removals());
  private final TransactionLocal<SharedCaches> caches;
  private final TransactionLocal<UniqueWatch> uniqueWatches;

  public Trashing(SmartModel model, Versions versions) {
    this.model = model;
    this.versions = versions;
    this.uniqueValues = new UniqueValues(model);
    this.caches = new TransactionLocal<>(session -> new SharedCaches(model));
    this.uniqueWatches = new TransactionLocal<>(session -> new UniqueWatch(this, session));
  }

  /**
   * Marks the rows whose removals a flush has just run, and checks what must hold after its writes.
   */
  public void flushed(SessionImplementor session) {
    Removals own = removals.peek(session);
    if (own != null) {
      markDue(session, own);
      List<RowRef> marked = List.copyOf(own.unguarded);
      Set<Removals.Link> released = Set.copyOf(own.released);
      own.unguarded.clear();
      own.released.clear();
      new DeleteGuards(model, session, marked).check(released);
    }
    UniqueWatch watch = uniqueWatches.peek(session);
    if (watch != null) {
      watch.check();
    }
  }

  /** A stateless session has updated an entity, and will now rewrite its collections. */
  public void updatedStatelessly(SharedSessionContractImplementor session, RowRef row) {
    removals(session).updated = row;
    removals(session).rewritten.clear();
  }

  public UniqueValues uniqueValues() {
    return uniqueValues;
  }

  public UniqueWatch uniqueWatch(SharedSessionContractImplementor session) {
    return uniqueWatches.get(session);
  }

  /** Runs the removals of a type ahead of Hibernate's order, which has deletes after inserts. */
  void markEarly(SharedSessionContractImplementor session, SmartType type) {
    Removals own = removals.peek(session);
    if (own == null || own.current != null) {
      return;
    }
    Set<Deletion> deletions =
        own.scheduled.stream()
            .filter(action -> action.type() == type)
            .map(TrashAction::deletion)
            .collect(toSet());
    own.scheduled.stream()
        .filter(
            action ->
                deletions.contains(action.deletion())
                    && action.getSession() == session
                    && action.isStored())
        .toList()
        .forEach(TrashAction::execute);
    markDue(session, own);
  }

  private void markDue(SharedSessionContractImplementor session, Removals own) {
    List<TrashAction> due = List.copyOf(own.due);
    own.due.clear();
    if (!due.isEmpty()) {
      new MarkWriter(this, session).trash(due);
      due.forEach(action -> own.unguarded.add(action.row()));
    }
  }

  SmartModel model() {
    return model;
  }

  Versions versions() {
    return versions;
  }

  Removals removals(SharedSessionContractImplementor session) {
    return removals.get(session);
  }

  SharedCaches caches(SharedSessionContractImplementor session) {
    return caches.get(session);
  }
}
