package dev.smartid.hibernate.internal.orm;

import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.jdbc.spi.JdbcSessionOwner;
import org.hibernate.resource.transaction.backend.jdbc.internal.JdbcResourceLocalTransactionCoordinatorBuilderImpl;
import org.hibernate.resource.transaction.backend.jdbc.spi.JdbcResourceTransaction;
import org.hibernate.resource.transaction.backend.jdbc.spi.JdbcResourceTransactionAccess;
import org.hibernate.resource.transaction.internal.TransactionCoordinatorBuilderInitiator;
import org.hibernate.resource.transaction.spi.TransactionCoordinator;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorOwner;
import org.hibernate.service.spi.ServiceRegistryImplementor;

/**
 * Tells the flush of a commit from any other. No listener can, so this stands between Hibernate's
 * own transaction coordinator and the session. With any other coordinator, no flush is known to be
 * the last.
 */
public final class CommitDetector
    implements StandardServiceInitiator<TransactionCoordinatorBuilder> {

  private final Consumer<SharedSessionContractImplementor> afterBegin;

  /**
   * Takes what to call when a session has begun a transaction, for which there is no listener
   * either.
   */
  public CommitDetector(Consumer<SharedSessionContractImplementor> afterBegin) {
    this.afterBegin = afterBegin;
  }

  /** Whether a session is being flushed because its transaction commits. */
  public static boolean isFlushing(SharedSessionContractImplementor session) {
    return session.getTransactionCoordinator().getTransactionCoordinatorBuilder()
            instanceof SessionBuilder own
        && own.committing;
  }

  @Override
  public Class<TransactionCoordinatorBuilder> getServiceInitiated() {
    return TransactionCoordinatorBuilder.class;
  }

  @Override
  public TransactionCoordinatorBuilder initiateService(
      Map<String, Object> settings, ServiceRegistryImplementor registry) {
    TransactionCoordinatorBuilder standard =
        TransactionCoordinatorBuilderInitiator.INSTANCE.initiateService(settings, registry);
    return standard.getClass() == JdbcResourceLocalTransactionCoordinatorBuilderImpl.class
        ? new Builder()
        : standard;
  }

  private final class Builder extends JdbcResourceLocalTransactionCoordinatorBuilderImpl {
    @Override
    public TransactionCoordinator buildTransactionCoordinator(
        TransactionCoordinatorOwner owner, TransactionCoordinatorBuilder.Options options) {
      return new SessionBuilder().build(owner, options);
    }
  }

  /**
   * Builds one coordinator, which can be asked for its builder. That is where its state is kept.
   */
  private final class SessionBuilder extends JdbcResourceLocalTransactionCoordinatorBuilderImpl {
    boolean committing;

    void begun(JdbcSessionOwner owner) {
      if (owner instanceof SharedSessionContractImplementor session) {
        afterBegin.accept(session);
      }
    }

    TransactionCoordinator build(
        TransactionCoordinatorOwner owner, TransactionCoordinatorBuilder.Options options) {
      return buildTransactionCoordinator(
          owner instanceof JdbcResourceTransactionAccess access
              ? new Watched(owner, access, this)
              : owner,
          options);
    }
  }

  private record Watched(
      TransactionCoordinatorOwner owner,
      JdbcResourceTransactionAccess access,
      SessionBuilder builder)
      implements TransactionCoordinatorOwner, JdbcResourceTransactionAccess {
    @Override
    public void beforeTransactionCompletion() {
      builder.committing = true;
      try {
        owner.beforeTransactionCompletion();
      } finally {
        builder.committing = false;
      }
    }

    @Override
    public boolean isActive() {
      return owner.isActive();
    }

    @Override
    public void startTransactionBoundary() {
      owner.startTransactionBoundary();
    }

    @Override
    public void afterTransactionBegin() {
      owner.afterTransactionBegin();
      builder.begun(owner.getJdbcSessionOwner());
    }

    @Override
    public void afterTransactionCompletion(boolean successful, boolean delayed) {
      owner.afterTransactionCompletion(successful, delayed);
    }

    @Override
    public JdbcSessionOwner getJdbcSessionOwner() {
      return owner.getJdbcSessionOwner();
    }

    @Override
    public void setTransactionTimeOut(int seconds) {
      owner.setTransactionTimeOut(seconds);
    }

    @Override
    public void flushBeforeTransactionCompletion() {
      owner.flushBeforeTransactionCompletion();
    }

    @Override
    public JdbcResourceTransaction getResourceLocalTransaction() {
      return access.getResourceLocalTransaction();
    }
  }
}
