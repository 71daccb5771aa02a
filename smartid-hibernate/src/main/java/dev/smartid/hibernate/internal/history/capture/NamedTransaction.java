package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.orm.Jta;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.sql.Connection;
import java.sql.Statement;
import java.util.UUID;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Follows a session's transaction, so that the native SQL in it gets that transaction's versions.
 */
final class NamedTransaction implements TransactionLocal.Value {
  /** The name that no entry has. */
  static final String NONE = "none";

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private @Nullable Shared shared;
  private boolean lookedForEarlierSql;
  private boolean mayWait = true;
  private @Nullable OlderSnapshot older;
  private @Nullable NewerSnapshot newer;

  /** What the sessions of a JTA transaction have in common. */
  private static final class Shared {
    final String name = UUID.randomUUID().toString().replace("-", "");
    boolean hasEarlierSql;
  }

  NamedTransaction(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.session = session;
  }

  /** Names the transaction to the triggers. */
  void beginUnlessNamed() {
    if (shared == null) {
      shared = TransactionLocal.shared(session, Shared.class, Shared.class, Shared::new);
      history.model().database().capture().nameTransaction(shared.name).ifPresent(this::run);
    }
  }

  /** It bypasses Hibernate, which would count it as the transaction's first statement. */
  private void run(String sql) {
    session.doWork(
        connection -> {
          try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
          }
        });
  }

  boolean mayWait() {
    return mayWait;
  }

  /** For a session that lasts for one drain. */
  void mayWait(boolean waits) {
    mayWait = waits;
  }

  /** The name that all the entries of the transaction have. */
  String name() {
    Shared named = adoptEarlierSql();
    return named == null ? NONE : named.name;
  }

  /** Whether the transaction has queued something before it had its name. */
  boolean hasEarlierSql() {
    Shared named = adoptEarlierSql();
    return named != null && named.hasEarlierSql;
  }

  /** This waits until the queue is read anyway, as a select starts the snapshot on InnoDB. */
  private @Nullable Shared adoptEarlierSql() {
    Shared named = shared;
    if (named != null && !lookedForEarlierSql && Jta.isUsedBy(session)) {
      lookedForEarlierSql = true;
      named.hasEarlierSql |= new EarlierSql(history.capture(), session, named.name).adopt();
    }
    return named;
  }

  OlderSnapshot olderSnapshot() {
    if (older == null) {
      older = new OlderSnapshot(history, session);
    }
    return older;
  }

  NewerSnapshot newerSnapshot() {
    if (newer == null) {
      newer = new NewerSnapshot(session);
    }
    return newer;
  }

  /** A journal looks at the queue itself. Without one, only native SQL can have written. */
  @Override
  public void beforeCompletion() {
    Capture capture = history.capture();
    if (history.existingJournal(session) == null
        && (Jta.isUsedBy(session)
            || session.getJdbcCoordinator().getLogicalConnection().isPhysicallyConnected())
        && !(session.isDefaultReadOnly() && session.doReturningWork(Connection::isReadOnly))
        && capture.isOn(session)
        && !capture.queue(session).own(0).isEmpty()) {
      history.journal(session).beforeCompletion();
    }
  }

  @Override
  public void handOver() {}

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    shared = null;
    lookedForEarlierSql = false;
    older = null;
    if (newer != null) {
      newer.end();
    }
  }
}
