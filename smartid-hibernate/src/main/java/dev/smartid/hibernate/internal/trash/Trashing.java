package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.history.Versions;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.sql.TransactionLocal;
import java.util.List;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** The parts of the trash that all sessions of a persistence unit share. */
public final class Trashing {
  private final SmartModel model;
  private final Versions versions;
  private final TransactionLocal<Removals> removals =
      new TransactionLocal<>(session -> new Removals());
  private final TransactionLocal<SharedCaches> caches;

  public Trashing(SmartModel model, Versions versions) {
    this.model = model;
    this.versions = versions;
    this.caches = new TransactionLocal<>(session -> new SharedCaches(model));
  }

  /** Marks the rows whose removals a flush has just run. */
  public void flushed(SessionImplementor session) {
    Removals own = removals.peek(session);
    if (own == null) {
      return;
    }
    List<TrashAction> due = own.takeDue();
    if (!due.isEmpty()) {
      new MarkWriter(this, session).trash(due, own.released);
    }
    own.released.clear();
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
