package dev.smartid.hibernate.internal.transactions;

import java.util.Map;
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
import org.jspecify.annotations.Nullable;

/**
 * Tells the flush of a commit from any other. No listener can, so this stands between Hibernate's
 * own transaction coordinator and the session. With any other coordinator, no flush is known to be
 * the last.
 */
public final class CommitDetector
    implements StandardServiceInitiator<TransactionCoordinatorBuilder> {
  private static final ThreadLocal<@Nullable Object> COMMITTING = new ThreadLocal<>();

  /** Whether a session is being flushed because its transaction commits. */
  public static boolean isFlushing(SharedSessionContractImplementor session) {
    return COMMITTING.get() == session.getJdbcCoordinator();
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

  private static final class Builder extends JdbcResourceLocalTransactionCoordinatorBuilderImpl {
    @Override
    public TransactionCoordinator buildTransactionCoordinator(
        TransactionCoordinatorOwner owner, TransactionCoordinatorBuilder.Options options) {
      return super.buildTransactionCoordinator(
          owner instanceof JdbcResourceTransactionAccess access
              ? new Watched(owner, access)
              : owner,
          options);
    }
  }

  private record Watched(TransactionCoordinatorOwner owner, JdbcResourceTransactionAccess access)
      implements TransactionCoordinatorOwner, JdbcResourceTransactionAccess {
    @Override
    public void beforeTransactionCompletion() {
      Object outer = COMMITTING.get();
      COMMITTING.set(owner);
      try {
        owner.beforeTransactionCompletion();
      } finally {
        COMMITTING.set(outer);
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
