package dev.smartid.spring.internal.units;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.internal.bridge.SpringBridge;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.dao.support.DataAccessUtils;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One persistence unit of the application, with Spring's transactions on it. */
public final class ManagedUnit {
  private final String beanName;
  private final EntityManagerFactory factory;
  private final Map<String, Class<?>> types;
  private final ListableBeanFactory beans;
  private final boolean jta;
  private volatile @Nullable PlatformTransactionManager transactionManager;

  ManagedUnit(String beanName, EntityManagerFactory factory, ListableBeanFactory beans) {
    this.beanName = beanName;
    this.factory = factory;
    this.types = SmartUnit.of(factory).types();
    this.beans = beans;
    this.jta = SpringBridge.usesJta(factory);
  }

  public String beanName() {
    return beanName;
  }

  public EntityManagerFactory factory() {
    return factory;
  }

  public Map<String, Class<?>> types() {
    return types;
  }

  /** The application's transaction manager for this persistence unit, or else a plain one. */
  public PlatformTransactionManager transactionManager() {
    PlatformTransactionManager found = transactionManager;
    if (found == null) {
      found =
          beans
              .getBeanProvider(PlatformTransactionManager.class)
              .orderedStream()
              .filter(this::isManagedBy)
              .findFirst()
              .orElseGet(this::plainTransactionManager);
      transactionManager = found;
    }
    return found;
  }

  private PlatformTransactionManager plainTransactionManager() {
    return jta
        ? new JtaTransactionManager(SpringBridge.jtaManagerOf(factory))
        : new JpaTransactionManager(factory);
  }

  public boolean usesJta() {
    return jta;
  }

  public boolean isManagedBy(Object candidate) {
    return jta
        ? candidate instanceof JtaTransactionManager
        : candidate instanceof ResourceTransactionManager manager
            && manager.getResourceFactory().equals(factory);
  }

  /** The entity manager of this thread's transaction, which must exist. */
  public EntityManager entityManager() {
    // A JTA transaction manager binds none, so the first use does.
    return requireNonNull(
        jta
            ? EntityManagerFactoryUtils.getTransactionalEntityManager(factory)
            : boundEntityManager());
  }

  public boolean isInTransaction() {
    if (jta) {
      return TransactionSynchronizationManager.isActualTransactionActive();
    }
    EntityManager current = boundEntityManager();
    return current != null && current.getTransaction().isActive();
  }

  /** Whether this thread has an entity manager that takes part in its transaction. */
  boolean hasJoinedEntityManager() {
    EntityManager current = boundEntityManager();
    return current != null && current.isJoinedToTransaction();
  }

  /**
   * Runs work in the current transaction, or else in a read-only one. That keeps it from flushing
   * what an open view has changed.
   */
  public <R> R read(Function<SmartSession, R> work) {
    return inTransaction(true, work);
  }

  /**
   * Opens the past, with the tenant and the filters of this thread's entity manager if it has one.
   */
  public EntityManager openPast(Instant time) {
    EntityManager current = isInTransaction() ? entityManager() : boundEntityManager();
    if (current != null) {
      return SmartSession.of(current).history().open(time);
    }
    try (EntityManager own = factory.createEntityManager()) {
      return SmartSession.of(own).history().open(time);
    }
  }

  /** Runs work in the current transaction, or else in a new one. */
  public <R extends @Nullable Object> R write(Function<SmartSession, R> work) {
    return inTransaction(false, work);
  }

  /** Keeps work from joining a transaction that has ended, and that Spring has yet to unbind. */
  void runOutsideTransaction(Runnable work) {
    TransactionTemplate template = new TransactionTemplate(transactionManager());
    template.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
    template.executeWithoutResult(status -> work.run());
  }

  /**
   * Runs work in a new transaction, whose repositories use the entity manager that is opened for
   * it.
   */
  void runInNewTransaction(Supplier<EntityManager> open, Consumer<EntityManager> work) {
    runOutsideTransaction(
        () -> {
          Object openView = TransactionSynchronizationManager.unbindResourceIfPossible(factory);
          try (EntityManager opened = open.get()) {
            TransactionSynchronizationManager.bindResource(
                factory, new EntityManagerHolder(opened));
            new TransactionTemplate(transactionManager())
                .executeWithoutResult(status -> work.accept(entityManager()));
          } finally {
            TransactionSynchronizationManager.unbindResourceIfPossible(factory);
            if (openView != null) {
              TransactionSynchronizationManager.bindResource(factory, openView);
            }
          }
        });
  }

  /**
   * Joins a current transaction without Spring's template, which would mark it for rollback on any
   * exception. The caller may go on after a refused restore.
   */
  private <R extends @Nullable Object> R inTransaction(
      boolean readOnly, Function<SmartSession, R> work) {
    if (isInTransaction()) {
      return translatingExceptions(work);
    }
    TransactionTemplate template = new TransactionTemplate(transactionManager());
    template.setReadOnly(readOnly);
    return template.execute(status -> translatingExceptions(work));
  }

  /** The entity manager of this thread's transaction, or of its open view. */
  private @Nullable EntityManager boundEntityManager() {
    return TransactionSynchronizationManager.getResource(factory)
            instanceof EntityManagerHolder holder
        ? holder.getEntityManager()
        : null;
  }

  private <R extends @Nullable Object> R translatingExceptions(Function<SmartSession, R> work) {
    try {
      return work.apply(SmartSession.of(entityManager()));
    } catch (PersistenceException e) {
      throw factory instanceof EntityManagerFactoryInfo info && info.getJpaDialect() != null
          ? DataAccessUtils.translateIfNecessary(e, info.getJpaDialect())
          : e;
    }
  }

  @Override
  public String toString() {
    return beanName;
  }
}
