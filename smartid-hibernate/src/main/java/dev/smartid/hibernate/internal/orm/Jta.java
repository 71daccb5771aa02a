package dev.smartid.hibernate.internal.orm;

import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import org.hibernate.TransactionException;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.engine.transaction.jta.platform.spi.JtaPlatform;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.jspecify.annotations.Nullable;

/** The JTA transaction manager of a persistence unit, reached through Hibernate's platform. */
public final class Jta {
  private Jta() {}

  public static boolean isUsedBy(SessionFactoryImplementor factory) {
    return factory.getServiceRegistry().requireService(TransactionCoordinatorBuilder.class).isJta();
  }

  /** False for the library's own sessions, whose transactions are resource-local in any unit. */
  public static boolean isUsedBy(SharedSessionContractImplementor session) {
    return session.getTransactionCoordinator().getTransactionCoordinatorBuilder().isJta();
  }

  /** Null if Hibernate has found no JTA platform. */
  public static @Nullable TransactionManager managerOf(SessionFactoryImplementor factory) {
    return platformOf(factory).retrieveTransactionManager();
  }

  /** The transaction of this thread. */
  public static @Nullable Transaction current(SessionFactoryImplementor factory) {
    return current(platformOf(factory));
  }

  static @Nullable Transaction current(JtaPlatform platform) {
    try {
      TransactionManager manager = platform.retrieveTransactionManager();
      return manager == null ? null : manager.getTransaction();
    } catch (SystemException e) {
      throw new TransactionException("Cannot get the current JTA transaction.", e);
    }
  }

  /** Whether a transaction can still commit. */
  public static boolean isActive(Transaction transaction) {
    try {
      int status = transaction.getStatus();
      return status == Status.STATUS_ACTIVE
          || status == Status.STATUS_PREPARING
          || status == Status.STATUS_COMMITTING;
    } catch (SystemException e) {
      throw new TransactionException("Cannot get the status of the JTA transaction.", e);
    }
  }

  /** Runs work before this thread's transaction commits. */
  public static void beforeCompletion(SessionFactoryImplementor factory, Runnable work) {
    platformOf(factory)
        .registerSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {
                work.run();
              }

              @Override
              public void afterCompletion(int status) {}
            });
  }

  /** Suspends this thread's transaction, if it has one, and returns what resumes it. */
  public static Runnable suspend(SessionFactoryImplementor factory) {
    TransactionManager manager = managerOf(factory);
    try {
      Transaction suspended = manager == null ? null : manager.suspend();
      return manager == null || suspended == null ? () -> {} : () -> resume(manager, suspended);
    } catch (SystemException e) {
      throw new TransactionException("Cannot suspend the current JTA transaction.", e);
    }
  }

  private static void resume(TransactionManager manager, Transaction suspended) {
    try {
      manager.resume(suspended);
    } catch (SystemException | InvalidTransactionException e) {
      throw new TransactionException("Cannot resume the suspended JTA transaction.", e);
    }
  }

  private static JtaPlatform platformOf(SessionFactoryImplementor factory) {
    return factory.getServiceRegistry().requireService(JtaPlatform.class);
  }
}
