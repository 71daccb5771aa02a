package dev.smartid.hibernate.internal.transactions;

import dev.smartid.hibernate.internal.support.PastSessions;
import jakarta.persistence.TransactionRequiredException;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** What every write to a smart entity needs. */
public final class WritePaths {
  private WritePaths() {}

  /**
   * Comes before each write, and refuses one without a transaction. It takes the description of the
   * write in two parts, which are joined only for the error.
   */
  public static void beforeWrite(
      SharedSessionContractImplementor session, String verb, Object subject) {
    if (PastSessions.isPast(session.getLoadQueryInfluencers())) {
      throw PastSessions.readOnly(verb + " " + subject);
    }
    if (!session.isTransactionInProgress()) {
      throw new TransactionRequiredException(
          verb
              + " "
              + subject
              + " needs a transaction, so that the row and its version commit together.");
    }
    SerializableWriters.writing(session);
  }

  /** Runs a write of several steps. If one fails, the others cannot be committed. */
  public static <T extends @Nullable Object> T allOrNothing(
      SharedSessionContractImplementor session, Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      doom(session);
      throw e;
    }
  }

  /** Keeps the transaction, if there is one, from committing. */
  public static void doom(SharedSessionContractImplementor session) {
    if (session.isTransactionInProgress()) {
      session.getTransactionCoordinator().getTransactionDriverControl().markRollbackOnly();
      SerializableWriters.failed(session);
    }
  }
}
