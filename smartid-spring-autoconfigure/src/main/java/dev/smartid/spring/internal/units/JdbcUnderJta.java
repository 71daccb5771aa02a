package dev.smartid.spring.internal.units;

import dev.smartid.hibernate.internal.bridge.SpringBridge;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tells the capture of a JTA transaction that has used JDBC and no entity manager, so that its SQL
 * becomes one change with the transaction's actor. A transaction without JDBC is left alone.
 */
public final class JdbcUnderJta implements SmartInitializingSingleton {
  private final ListableBeanFactory beans;
  private final PersistenceUnits units;

  public JdbcUnderJta(ListableBeanFactory beans, PersistenceUnits units) {
    this.beans = beans;
    this.units = units;
  }

  @Override
  public void afterSingletonsInstantiated() {
    List<ManagedUnit> captured =
        units.all().stream()
            .filter(unit -> unit.usesJta() && SpringBridge.captures(unit.factory()))
            .toList();
    if (!captured.isEmpty()) {
      beans
          .getBeanProvider(JtaTransactionManager.class)
          .forEach(manager -> manager.addListener(new Listener(captured)));
    }
  }

  private record Listener(List<ManagedUnit> units) implements TransactionExecutionListener {
    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
      if (failure == null && TransactionSynchronizationManager.isSynchronizationActive()) {
        TransactionSynchronizationManager.registerSynchronization(new Commit(units));
        if (!transaction.isReadOnly()) {
          units.forEach(unit -> FirstConnection.await(unit.factory()));
        }
      }
    }
  }

  /** It acts after every {@code beforeCommit} callback, and before Spring unbinds any resource. */
  private static final class Commit implements TransactionSynchronization {
    private final List<ManagedUnit> units;
    private boolean mayHaveWritten;

    Commit(List<ManagedUnit> units) {
      this.units = units;
    }

    @Override
    public int getOrder() {
      return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void beforeCommit(boolean readOnly) {
      mayHaveWritten = !readOnly;
    }

    @Override
    public void beforeCompletion() {
      if (mayHaveWritten
          && TransactionSynchronizationManager.getResourceMap().values().stream()
              .anyMatch(
                  each ->
                      each instanceof ConnectionHolder holder
                          && holder.isSynchronizedWithTransaction())) {
        units.stream()
            .filter(unit -> !unit.hasJoinedEntityManager())
            .forEach(unit -> SpringBridge.recordNativeSql(unit.factory()));
      }
    }
  }
}
