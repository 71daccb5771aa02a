package dev.smartid.hibernate.internal.orm;

import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import jakarta.transaction.Transaction;
import java.sql.Connection;
import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.SessionEventListener;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.engine.jdbc.spi.JdbcCoordinator;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.engine.transaction.jta.platform.spi.JtaPlatform;
import org.hibernate.resource.jdbc.spi.JdbcSessionOwner;
import org.hibernate.resource.transaction.backend.jdbc.internal.JdbcResourceLocalTransactionCoordinatorBuilderImpl;
import org.hibernate.resource.transaction.backend.jdbc.spi.JdbcResourceTransaction;
import org.hibernate.resource.transaction.backend.jdbc.spi.JdbcResourceTransactionAccess;
import org.hibernate.resource.transaction.backend.jta.internal.JtaTransactionCoordinatorBuilderImpl;
import org.hibernate.resource.transaction.internal.TransactionCoordinatorBuilderInitiator;
import org.hibernate.resource.transaction.spi.TransactionCoordinator;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorOwner;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Tells the flush of a commit from any other, and which JTA transaction a session has joined. No
 * listener can, so this stands between Hibernate's own transaction coordinators and the session.
 * With any other coordinator, no flush is known to be the last.
 */
public final class CommitDetector
    implements StandardServiceInitiator<TransactionCoordinatorBuilder> {
  private static final WeakIdentityMap<Boolean> OUT_OF_JTA = new WeakIdentityMap<>();

  private final Consumer<SharedSessionContractImplementor> afterBegin;
  private final Consumer<SharedSessionContractImplementor> beforeFirstInJta;

  /**
   * Takes what to call when a session has begun a resource-local transaction, and in one of JTA
   * before its first statement, or else the commit. There are no listeners for those either.
   */
  public CommitDetector(
      Consumer<SharedSessionContractImplementor> afterBegin,
      Consumer<SharedSessionContractImplementor> beforeFirstInJta) {
    this.afterBegin = afterBegin;
    this.beforeFirstInJta = beforeFirstInJta;
  }

  /** Whether a session is being flushed because its transaction commits. */
  public static boolean isFlushing(SharedSessionContractImplementor session) {
    Watched watched = watchedOf(session);
    return watched != null && watched.committing;
  }

  /** The JTA transaction that a session has joined, and that has not ended. */
  public static @Nullable Transaction joinedTransaction(SharedSessionContractImplementor session) {
    Watched watched = watchedOf(session);
    return watched == null ? null : watched.joined;
  }

  /** Whether a unit's coordinators use JTA, and are not Hibernate's own. */
  public static boolean isUnknownJta(TransactionCoordinatorBuilder builder) {
    return builder.isJta() && !(builder instanceof JtaBuilder);
  }

  /** Says whether a session that is given this connection gets a resource-local coordinator. */
  public static void keepOutOfJta(Connection connection, boolean local) {
    if (local) {
      OUT_OF_JTA.put(connection, true);
    } else {
      OUT_OF_JTA.remove(connection);
    }
  }

  private static @Nullable Watched watchedOf(SharedSessionContractImplementor session) {
    return session.getTransactionCoordinator().getTransactionCoordinatorBuilder()
            instanceof SessionBuilder own
        ? own.watched()
        : null;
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
    if (standard.getClass() == JtaTransactionCoordinatorBuilderImpl.class) {
      return new JtaBuilder(registry);
    }
    return standard.getClass() == JdbcResourceLocalTransactionCoordinatorBuilderImpl.class
        ? new LocalBuilder()
        : standard;
  }

  private final class LocalBuilder extends JdbcResourceLocalTransactionCoordinatorBuilderImpl {
    @Override
    public TransactionCoordinator buildTransactionCoordinator(
        TransactionCoordinatorOwner owner, TransactionCoordinatorBuilder.Options options) {
      Watched watched = new Watched(owner, null);
      return new LocalSessionBuilder(watched).buildTransactionCoordinator(watched, options);
    }
  }

  private final class JtaBuilder extends JtaTransactionCoordinatorBuilderImpl {
    private final ServiceRegistryImplementor registry;

    JtaBuilder(ServiceRegistryImplementor registry) {
      this.registry = registry;
    }

    @Override
    public TransactionCoordinator buildTransactionCoordinator(
        TransactionCoordinatorOwner owner, TransactionCoordinatorBuilder.Options options) {
      if (owner instanceof JdbcCoordinator jdbc
          && jdbc.getLogicalConnection().isPhysicallyConnected()
          && OUT_OF_JTA.get(jdbc.getLogicalConnection().getPhysicalConnection()) != null) {
        return new LocalBuilder().buildTransactionCoordinator(owner, options);
      }
      Watched watched = new Watched(owner, registry.requireService(JtaPlatform.class));
      JtaSessionBuilder builder = new JtaSessionBuilder(watched);
      builder.injectServices(registry);
      return builder.buildTransactionCoordinator(watched, options);
    }
  }

  /** Builds one coordinator, which can be asked for its builder. That leads to its state. */
  private interface SessionBuilder {
    Watched watched();
  }

  private static final class LocalSessionBuilder
      extends JdbcResourceLocalTransactionCoordinatorBuilderImpl implements SessionBuilder {
    private final Watched watched;

    LocalSessionBuilder(Watched watched) {
      this.watched = watched;
    }

    @Override
    public Watched watched() {
      return watched;
    }
  }

  private static final class JtaSessionBuilder extends JtaTransactionCoordinatorBuilderImpl
      implements SessionBuilder {
    private final Watched watched;

    JtaSessionBuilder(Watched watched) {
      this.watched = watched;
    }

    @Override
    public Watched watched() {
      return watched;
    }
  }

  /** A session can join a JTA transaction while it is being built, when it cannot run SQL yet. */
  @SuppressWarnings("serial") // Hibernate does not serialize a session's listeners
  private static final class FirstStatement implements SessionEventListener {
    private final Runnable work;
    boolean awaited;

    FirstStatement(Runnable work) {
      this.work = work;
    }

    @Override
    public void jdbcPrepareStatementStart() {
      runIfAwaited();
    }

    void runIfAwaited() {
      if (awaited) {
        awaited = false;
        work.run();
      }
    }
  }

  private final class Watched
      implements TransactionCoordinatorOwner, JdbcResourceTransactionAccess {
    private final TransactionCoordinatorOwner owner;
    private final @Nullable JtaPlatform jta;
    boolean committing;
    @Nullable Transaction joined;
    private @Nullable FirstStatement firstStatement;

    Watched(TransactionCoordinatorOwner owner, @Nullable JtaPlatform jta) {
      this.owner = owner;
      this.jta = jta;
    }

    @Override
    public void beforeTransactionCompletion() {
      committing = true;
      try {
        owner.beforeTransactionCompletion();
        if (firstStatement != null) {
          firstStatement.runIfAwaited();
        }
      } finally {
        committing = false;
      }
    }

    @Override
    public boolean isActive() {
      return owner.isActive();
    }

    @Override
    public void startTransactionBoundary() {
      joined = jta == null ? null : Jta.current(jta);
      owner.startTransactionBoundary();
      if (joined != null
          && owner.getJdbcSessionOwner() instanceof SharedSessionContractImplementor session) {
        if (firstStatement == null) {
          firstStatement = new FirstStatement(() -> runsFirstStatement(session));
          session.getEventListenerManager().addListener(firstStatement);
        }
        firstStatement.awaited = true;
      }
    }

    private void runsFirstStatement(SharedSessionContractImplementor session) {
      if (joined != null
          && jta != null
          && joined.equals(Jta.current(jta))
          && Jta.isActive(joined)
          && session.isOpenOrWaitingForAutoClose()) {
        beforeFirstInJta.accept(session);
      }
    }

    @Override
    public void afterTransactionBegin() {
      owner.afterTransactionBegin();
      if (owner.getJdbcSessionOwner() instanceof SharedSessionContractImplementor session) {
        afterBegin.accept(session);
      }
    }

    @Override
    public void afterTransactionCompletion(boolean successful, boolean delayed) {
      joined = null;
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
      return ((JdbcResourceTransactionAccess) owner).getResourceLocalTransaction();
    }
  }
}
