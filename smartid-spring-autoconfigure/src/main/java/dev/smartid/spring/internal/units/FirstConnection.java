package dev.smartid.spring.internal.units;

import dev.smartid.hibernate.internal.bridge.SpringBridge;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Names a JTA transaction to the triggers when Spring's JDBC support first takes a connection in
 * it. Finding its SQL afterwards would take a second connection, which a full pool does not have.
 *
 * <p>It binds an empty holder. {@code DataSourceUtils} fills that, and manages it from then on.
 */
final class FirstConnection implements TransactionSynchronization {
  private final EntityManagerFactory factory;
  private final DataSource dataSource;
  private final Holder holder = new Holder();
  private volatile @Nullable Session naming;

  /** A callback may suspend and resume it even after the commit. */
  private boolean completing;

  private FirstConnection(EntityManagerFactory factory, DataSource dataSource) {
    this.factory = factory;
    this.dataSource = dataSource;
  }

  /** Call this when a transaction has begun. */
  static void await(EntityManagerFactory factory) {
    DataSource dataSource =
        factory instanceof EntityManagerFactoryInfo info ? info.getDataSource() : null;
    if (dataSource != null
        && SpringBridge.namesTransactions(factory)
        && !TransactionSynchronizationManager.hasResource(dataSource)) {
      FirstConnection first = new FirstConnection(factory, dataSource);
      TransactionSynchronizationManager.registerSynchronization(first);
      first.resume();
    }
  }

  @Override
  public void resume() {
    if (isWaiting()) {
      TransactionSynchronizationManager.bindResource(dataSource, holder);
    }
  }

  @Override
  public void suspend() {
    if (isWaiting()) {
      TransactionSynchronizationManager.unbindResourceIfPossible(dataSource);
    }
  }

  @Override
  public void beforeCompletion() {
    suspend();
    completing = true;
  }

  @Override
  public void afterCompletion(int status) {
    Session session = naming;
    if (session != null) {
      session.close();
    }
  }

  private boolean isWaiting() {
    return naming == null && !completing;
  }

  private final class Holder extends ConnectionHolder {
    /** Spring has no constructor for an empty holder. */
    Holder() {
      super(
          () -> {
            throw new IllegalStateException("The holder has no connection yet.");
          });
      super.setConnection(null);
    }

    @Override
    protected void setConnection(@Nullable Connection connection) {
      if (connection != null && naming == null) {
        naming = SpringBridge.nameTransaction(factory);
      }
      super.setConnection(connection);
    }
  }
}
