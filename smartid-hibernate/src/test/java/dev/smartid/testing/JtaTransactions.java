package dev.smartid.testing;

import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.RollbackException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.transaction.jta.platform.spi.JtaPlatform;

/** Runs JTA transactions as a container would. */
public record JtaTransactions(TransactionManager manager) {
  static JtaTransactions of(EntityManagerFactory factory) {
    return new JtaTransactions(
        factory
            .unwrap(SessionFactoryImplementor.class)
            .getServiceRegistry()
            .requireService(JtaPlatform.class)
            .retrieveTransactionManager());
  }

  /** Runs work in a new transaction, while any current one is suspended, and commits. */
  public <T> T call(Supplier<T> work) {
    return unchecked(
        () -> {
          Transaction outer = manager.suspend();
          manager.begin();
          try {
            T result = work.get();
            manager.commit();
            return result;
          } finally {
            if (manager.getTransaction() != null) {
              manager.rollback();
            }
            if (outer != null) {
              manager.resume(outer);
            }
          }
        });
  }

  public void run(Runnable work) {
    Object unused =
        call(
            () -> {
              work.run();
              return work;
            });
  }

  public static <T> T unchecked(Callable<T> work) {
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (jakarta.transaction.RollbackException e) {
      throw new RollbackException(e);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
