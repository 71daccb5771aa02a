package dev.smartid.hibernate.internal.history.capture;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.model.SessionFilters;
import dev.smartid.hibernate.internal.orm.Decorators;
import dev.smartid.hibernate.internal.orm.Jta;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.SessionEventListener;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.spi.EventSource;
import org.jspecify.annotations.Nullable;

/**
 * The second connection on which a read-only transaction reads the history, if its InnoDB snapshot
 * has outside changes but not their versions. It cannot bring those into view as {@link
 * OlderSnapshot} does, and the application's queries must keep their snapshot.
 */
@SuppressWarnings("serial") // Hibernate does not serialize a session's listeners
final class NewerSnapshot implements SessionEventListener {
  private final SharedSessionContractImplementor session;
  private @Nullable StatelessSession other;

  /** The changes that had their versions when the second connection's transaction began. */
  private Set<OutsideChange> shown = Set.of();

  /** It serves all of a session's transactions, and must be told when each ends. */
  NewerSnapshot(SharedSessionContractImplementor session) {
    this.session = session;
    session.getEventListenerManager().addListener(this);
  }

  static SmartIdException refusal() {
    return new SmartIdException(
        "This read-only transaction sees changes from outside, but not their versions, which it cannot write. Run it again, or without read-only.");
  }

  /** Whether it is open, and has the versions of all that the session sees in the queue. */
  boolean shows(CaptureQueue queue) {
    return other != null && shown.containsAll(queue.changes());
  }

  /** Takes a snapshot, once some changes have been drained. */
  void open(List<OutsideChange> drained) {
    if (Jta.isUsedBy(session)) {
      throw refusal(); // the pool would enlist the second connection, unless each use suspends
    }
    end();
    shown = new HashSet<>(drained);
    other = OwnSessions.stateless(session.getFactory(), session.getTenantIdentifierValue());
    OwnSessions.begin(other);
  }

  /**
   * A stand-in for a session, whose library SQL runs on the second connection while that is open.
   * So a stream or a lazy association that outlives the transaction goes on with the session's own.
   * Hibernate's loads always run there.
   */
  SessionImplementor readerFor(SessionImplementor caller) {
    return Decorators.around(
        EventSource.class,
        caller,
        (method, arguments, call) -> {
          if (!(other instanceof SharedSessionContractImplementor open)) {
            return call.get();
          }
          Object result =
              method.equals("getJdbcCoordinator") ? open.getJdbcCoordinator() : call.get();
          if (result == null && method.equals("internalLoad")) {
            refuseIfNewer(
                caller, (String) requireNonNull(arguments[0]), requireNonNull(arguments[1]));
          }
          return result;
        });
  }

  /** A newer version can refer to an entity that the caller's snapshot lacks. */
  private void refuseIfNewer(SessionImplementor caller, String entityName, Object id) {
    StatelessSession open = requireNonNull(other);
    SessionFilters.of(caller).applyTo((SharedSessionContractImplementor) open);
    if (open.get(entityName, id) != null) {
      throw new SmartIdException(
          "The history refers to a %s that is newer than this read-only transaction's snapshot. Run it again, or without read-only."
              .formatted(entityName));
    }
  }

  /** Gives the connection back. Hibernate calls this too, if the session closes first. */
  @Override
  public void end() {
    StatelessSession open = other;
    other = null;
    if (open != null) {
      try (open) {
        OwnSessions.transactionOf(open).rollback();
      }
    }
  }
}
